"""What a batch leaves beside its results: a table of its photos, and a gallery of everything in the folder."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Final

from phosa.batches.inputs import Inputs
from phosa.batches.outcomes import Outcome
from phosa.formats.result_folder import list_results
from phosa.formats.writers.gallery import GALLERY, GALLERY_START, encode_gallery
from phosa.formats.writers.tables import encode_table
from phosa.library.atomic import write_atomically, writing
from phosa.library.resources import home_folder
from phosa.model.errors import PhosaError
from phosa.results.naming import SUMMARY

_COLUMNS: Final = ("photo", "status", "folder", "confidence", "instances", "contacts", "seconds", "problem")


def write_report(out: Path, outcomes: Sequence[Outcome], inputs: Inputs) -> Iterator[str]:
    """Yields whatever stood in its way. A lone result needs no report."""
    results = list_results(out)
    if len(outcomes) < 2 and len(results) < 2 and not (out / GALLERY).exists():
        return

    def name(outcome: Outcome) -> str:
        return inputs.photos.get(outcome.photo, outcome.photo.name)

    def problem(outcome: Outcome) -> str:
        """With no local path, since the folder may be passed on."""
        folders = {Path.home(): f"~{os.sep}", home_folder(): f"PHOSA_HOME{os.sep}", out.resolve(): "", out: ""}
        short = {f"{folder}{os.sep}": text for folder, text in folders.items()} | {str(outcome.photo): name(outcome)}
        if inputs.coco:
            short[str(inputs.coco.path)] = inputs.coco.path.name
        # Only where a path starts, since `out/` is also the end of `workout/`.
        paths = "|".join(map(re.escape, sorted(short, key=len, reverse=True)))
        return re.sub(rf"(?<![^\s('\"])({paths})", lambda found: short[found[1]], outcome.problem)

    def row(outcome: Outcome) -> tuple[str | float | None, ...]:
        if not (result := outcome.result):
            return name(outcome), outcome.status, None, None, None, None, None, problem(outcome)
        counts = len(result.instances), result.contact_count, sum(result.seconds.values())
        return name(outcome), outcome.status, result.folder.name, result.confidence, *counts, None

    failures = [problem(each) for each in outcomes if each.problem]
    names = {each.folder: name(each) for each in outcomes if each.result}
    for file, content, start in (
        (SUMMARY, encode_table(_COLUMNS, map(row, sorted(outcomes, key=name))), encode_table(_COLUMNS, ())),
        (GALLERY, encode_gallery(out.resolve().name, results, names, failures), GALLERY_START),
    ):
        try:
            _replace_ours(out / file, content, start)
        except PhosaError as error:
            yield str(error)


def _replace_ours(path: Path, content: bytes, start: bytes) -> None:
    with writing(path):
        if path.exists() and not path.read_bytes().startswith(start):
            raise PhosaError(f"{path} is not ours, so it was kept. Rename it, and the next run writes its own.")
    write_atomically(path, content)
