"""The photo view and the 3D view."""
