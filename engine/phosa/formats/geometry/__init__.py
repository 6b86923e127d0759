"""What readers, writers and pictures all need of a mesh: its normals, its seams, and its coloured surface."""
