"""The sections of `run.py`. Each is a function from `Options` to `Row`s, and raises `PhosaError` to be skipped."""
