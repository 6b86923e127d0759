"""CSV that a spreadsheet opens as it was written."""

import csv
import io
from collections.abc import Iterable, Sequence


def _cell(value: str | float | None) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    if not isinstance(value, str):
        return "" if value is None else str(value)
    # A spreadsheet would run such text as a formula. Some take the full-width signs too.
    is_formula = value.startswith(("\t", "\r", "\n")) or value.lstrip().startswith(
        tuple("=+-@\uff1d\uff0b\uff0d\uff20")
    )
    return f"'{value}" if is_formula else value


def encode_table(columns: Sequence[str], rows: Iterable[Sequence[str | float | None]]) -> bytes:
    """With a byte order mark, without which Excel misreads accents. Quotes keep a semicolon from starting a cell."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([columns, *(map(_cell, row) for row in rows)])
    return text.getvalue().encode("utf-8-sig", errors="replace")
