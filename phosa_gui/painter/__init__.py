"""Painting parts on a shape. `boxes`, `surface`, `lasso`, `tints` and `transfer` are plain NumPy and SciPy."""
