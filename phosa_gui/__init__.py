"""The studio's window. It loads neither torch nor Numba."""
