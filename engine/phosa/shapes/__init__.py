"""Parametric generators of the built-in exemplars."""
