"""A small renderer that makes the built-in example's photo: clothes, a park, and daylight."""
