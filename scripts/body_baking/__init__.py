"""The steps of `bake_body.py`."""
