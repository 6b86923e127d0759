"""The studio's responses, which scripts of their own measure."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Final

from phosa.model.errors import PhosaError
from sections.measuring import Memory, Options, Row

_WINDOW_SCRIPTS: Final = {"window.py": ("--only", "example"), "window_review.py": ("--photos", "200"), "brush.py": ()}


def _judged(line: str) -> Row:
    """A line with a target counts by the worst of its columns."""
    if not (match := re.fullmatch(r".*?(<=|>=) ([\d.]+)((?: +[\d.]+)+)", line)):
        return Row(line)
    bound, values = float(match[2]), [float(each) for each in match[3].split()]
    return Row(line, max(values), at_most=bound) if match[1] == "<=" else Row(line, min(values), at_least=bound)


def _rows(script: str, *arguments: str) -> list[Row]:
    """The scripts print their own targets."""
    display = []
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        if not shutil.which("xvfb-run"):
            raise PhosaError("The window needs a display. Install Xvfb.")
        display = ["xvfb-run", "-a", "-s", "-screen 0 1920x1080x24"]
    command = [*display, sys.executable, str(Path(__file__).parents[1] / script), *arguments]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [_judged(line) for line in printed.splitlines()]


def window(options: Options) -> Iterator[Row]:
    for script, when_quick in _WINDOW_SCRIPTS.items():
        with Memory(with_self=False) as memory:
            rows = _rows(script, *when_quick * options.quick)
        yield from rows
        if script == "window.py":
            yield Row("Peak memory of the window, its engine and any Xvfb together", memory.peak_gb, "GB", at_most=3)


def endurance(options: Options) -> Iterator[Row]:
    yield from _rows("window_endurance.py", *("--actions=40", "--photos=3", "--kills=1") * options.quick)
