"""The widgets around the two views."""
