"""From observations to a 3D scene."""
