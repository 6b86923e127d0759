"""The Library workspace: importing meshes, painting their parts, and saying who touches them."""
