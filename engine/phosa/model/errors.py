"""Failures that a user can put right."""


class PhosaError(Exception):
    """Shown to the user as it is: one line that names the cause and the fix. Anything else is a bug."""
