"""`phosa ablate`: the runs for the paper's six comparisons."""

import shlex
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Final

from typer import Exit

from phosa.cli.batch_options import with_batch_options
from phosa.cli.console import say
from phosa.model.errors import PhosaError
from phosa.model.settings import Settings

if TYPE_CHECKING:
    from phosa.batches.batch import Batch

_FULL: Final = "full"
_PAPER_TERMS: Final = ("silhouette", "interaction", "scale", "depth", "collision")


@with_batch_options
def ablate(batch: "partial[Batch]", out: Path, full: Settings) -> None:
    """Make the runs for the paper's six comparisons: in full, independent, and without each of its five terms.

    Each gets a folder in DIR. The networks see each photo once. Stopped at any time, the same command carries on.
    """
    from phosa.cli.batch import run

    if full.recipe == "independent":
        raise PhosaError("The independent recipe has no terms to leave out. Give --recipe default or paper.")
    runs = {_FULL: full, "independent": replace(full, recipe="independent")}
    runs |= {f"no-{term}": replace(full, without=(*full.without, term)) for term in _PAPER_TERMS}
    failed = False
    for number, (name, settings) in enumerate(runs.items(), start=1):
        say(f"Run {number} of {len(runs)}: {name}", style="bold")
        outcomes = run(batch(out / name, settings, observed_in=None if name == _FULL else out / _FULL))
        failed |= any(outcome.problem for outcome in outcomes)
    say(f"To judge them: {shlex.join(['phosa', 'compare', *(str(out / name) for name in runs)])}")
    if failed:
        raise Exit(1)
