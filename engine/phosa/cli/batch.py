"""Runs a batch on a terminal: progress, a few lines for each photo, and a table at the end."""

import time
from contextlib import closing

from phosa.batches.batch import Batch
from phosa.batches.outcomes import Outcome, Status
from phosa.cli import summary
from phosa.cli.batch_bar import BatchBar
from phosa.cli.console import complain, note, say, stderr


def run(batch: Batch) -> list[Outcome]:
    """Raises only for what would fail every photo."""
    outcomes: list[Outcome] = []
    started = time.perf_counter()
    try:
        with BatchBar(len(batch)) as bar, closing(batch.outcomes(bar.listen)) as coming:
            for outcome in coming:
                outcomes.append(outcome)
                with bar.one_more():
                    _tell(outcome, f"[{len(outcomes)}/{len(batch)}] " if len(batch) > 1 else "")
    except KeyboardInterrupt:
        note("Stopped. Finished results are kept, and the same command carries on from here.")
        raise
    if len(outcomes) > 1:
        summary.show_totals(outcomes, batch.out, time.perf_counter() - started)
    return outcomes


def _tell(outcome: Outcome, count: str) -> None:
    title = f"{count}{outcome.photo}"
    if outcome.status is Status.FAILED:
        stderr.print(outcome.traceback, end="")
        complain(outcome.problem)
    elif not outcome.result:
        say(f"{title}: shows none of those categories", style="dim")
    elif outcome.status is Status.SKIPPED:
        say(f"{title}: skipped, already done in {outcome.folder}", style="dim")
    else:
        say(f"{title}: {summary.headline(outcome.result)}", style="bold")
        for line in summary.remarks(outcome.result):
            say(f"  {line}")
        say(f"  Wrote {outcome.folder} in {summary.times(outcome.seconds)}.")
