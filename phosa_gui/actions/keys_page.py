"""The page that lists the mouse's gestures and every key. It holds only our own words."""

import html
from collections.abc import Sequence
from typing import Final

from phosa_gui.actions import MENUS, MOUSE, key_names

_COLUMNS: Final = 3


def keys_page() -> str:
    sections = {**MOUSE}
    for menu, groups in MENUS.items():
        keyed = [action for group in groups for action in group if action.shortcut]
        sections[menu.replace("&", "")] = tuple((key_names(each), each.title.rstrip("…")) for each in keyed)
    blocks = [(len(rows) + 2, _section(title, rows)) for title, rows in sections.items() if rows]
    columns, lines, total = [""] * _COLUMNS, 0, sum(length for length, _ in blocks)
    for length, block in blocks:
        columns[int(_COLUMNS * (lines + length / 2) / total)] += block
        lines += length
    cells = "".join(f"<td valign=top><table cellspacing=0 cellpadding=1>{each}</table></td>" for each in columns)
    return f"<table width=100% cellspacing=10><tr>{cells}</tr></table>"


def _section(title: str, rows: Sequence[tuple[str, str]]) -> str:
    lines = (f"<tr><td><b>{html.escape(how)}</b>&ensp;</td><td>{html.escape(what)}</td></tr>" for how, what in rows)
    return f"<tr><td colspan=2><h3>{title}</h3></td></tr>{''.join(lines)}<tr><td></td></tr>"
