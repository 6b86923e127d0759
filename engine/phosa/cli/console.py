"""Results go to standard output; progress, notices and errors go to standard error."""

from typing import Final

from rich import box
from rich.console import Console
from rich.table import Column, Table

# Users' text stays text: no markup, no emoji codes, and no wrapping, which would split a path.
stdout: Final = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
stderr: Final = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def one_line(text: str) -> str:
    """With line breaks and terminal codes spelled out, since a file's name may hold them."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def say(text: str, style: str | None = None) -> None:
    stdout.print(one_line(text), style=style)


def note(text: str) -> None:
    stderr.print(one_line(text), style="yellow")


def complain(text: str) -> None:
    stderr.print(f"Error: {one_line(text)}", style="red")


def counted(count: int, singular: str, plural: str | None = None) -> str:
    return f"{count} {singular if count == 1 else plural or singular + 's'}"


def plain_table(*headers: str, first: str = "") -> Table:
    """Names down the left, and numbers beside them."""
    columns = (Column(header, justify="right") for header in headers)
    return Table(first, *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
