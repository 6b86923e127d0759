"""Failures that a user can put right."""

from collections.abc import Collection


class PhosaError(Exception):
    """Shown to the user as it is: one line that names the cause and the fix. Anything else is a bug."""


def shown(value: object) -> str:
    """Whatever a user gave, short and on one line."""
    return " ".join(repr(value).split())[:80]


def require_among(what: str, name: object, known: Collection[str]) -> None:
    if not isinstance(name, str) or name not in known:
        choices = f"Choose from {', '.join(known)}." if known else "There are none."
        raise PhosaError(f"There is no {what} {shown(name)}. {choices}")


def require_within(what: str, value: float, least: float, most: float, unit: str = "") -> None:
    if not least <= value <= most:
        raise PhosaError(f"{what} must be from {least:g} to {most:g}{unit and ' '}{unit}, not {value:g}.")
