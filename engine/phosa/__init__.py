"""PHOSA Studio's engine: one photo in, a metric 3D scene of people and objects out."""
