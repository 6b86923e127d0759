"""What a result holds and what it leaves out, in a few lines, and the table that ends a batch."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import fmean

from rich.table import Table

from phosa.batches.outcomes import Outcome, Status
from phosa.cli.console import counted, one_line, plain_table, say, stdout
from phosa.formats.result_folder import ListedInstance, Result, listed
from phosa.formats.verdicts import read_review
from phosa.formats.writers.gallery import GALLERY
from phosa.model.errors import PhosaError
from phosa.model.observation import PERSON


def headline(result: Result) -> str:
    if not result.instances:
        return "nothing to reconstruct, so the scene is empty"
    objects = [each.category for each in result.instances if each.category != PERSON]
    kinds = f" ({listed(objects)})" if objects else ""
    return (
        f"{counted(len(result.instances) - len(objects), 'person', 'people')}, "
        f"{counted(len(objects), 'object')}{kinds}, {counted(result.contact_count, 'contact')}"
    )


def remarks(result: Result) -> Iterator[str]:
    """One line for each reason to leave something out, with its remedy."""
    left_out: dict[tuple[str, str], list[str]] = defaultdict(list)
    for occluder in result.occluders:
        left_out[occluder.reason, occluder.remedy].append(occluder.category)
    for (reason, remedy), categories in left_out.items():
        yield f"Seen but not reconstructed: {listed(categories)} ({reason}). {remedy}"
    with suppress(PhosaError):
        if outdated := read_review(result).outdated:
            yield f"The result before this one was {outdated}. This one has no verdict yet."


def times(seconds: Mapping[str, float]) -> str:
    stages = ", ".join(f"{stage} {spent:.2f}" for stage, spent in seconds.items() if spent >= 0.005)
    return f"{sum(seconds.values()):.1f} s ({stages})"


def show_totals(outcomes: Sequence[Outcome], out: Path, elapsed_s: float) -> None:
    if results := [each.result for each in outcomes if each.result and each.result.instances]:
        say("")
        stdout.print(_by_category(results), soft_wrap=False)
        say("")
    if timed := [each.seconds for each in outcomes if each.seconds]:
        stages = dict.fromkeys(stage for each in sorted(timed, key=len, reverse=True) for stage in each)
        means = {stage: fmean(each.get(stage, 0) for each in timed) for stage in stages if stage != "start"}
        say(f"A photo took {times(means)} on average, and the run {elapsed_s:.0f} s.")
    tally = Counter(outcome.status for outcome in outcomes)
    say(f"{len(outcomes)} photos: {', '.join(f'{tally[status]} {status}' for status in Status if tally[status])}.")
    if any(each.result for each in outcomes):
        say(f"Look through them in {out / GALLERY}, or review them with: phosa-studio {out}")


def _by_category(results: Sequence[Result]) -> Table:
    found: dict[str, list[tuple[ListedInstance, Path]]] = defaultdict(list)
    for result in results:
        for instance in result.instances:
            found[instance.category].append((instance, result.folder))
    table = plain_table("Photos", "Instances", "Mean confidence", first="Category")
    table.add_column("Least confident")
    for category, cases in sorted(found.items(), key=lambda item: -len(item[1])):
        rated = [(each.confidence, folder.name) for each, folder in cases if each.confidence is not None]
        confidences = (f"{fmean(value for value, _ in rated):.2f}", one_line(min(rated)[1])) if rated else ()
        table.add_row(one_line(category), str(len({folder for _, folder in cases})), str(len(cases)), *confidences)
    return table
