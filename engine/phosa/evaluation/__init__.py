"""Accuracy figures on labelled photos."""
