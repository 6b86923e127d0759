"""Overlays and side views, drawn without OpenGL."""
