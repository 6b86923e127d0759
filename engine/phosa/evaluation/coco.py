"""Scores a data set's result folders, and sums them up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from phosa.evaluation.exported import Exported
from phosa.evaluation.figures import Case, Figure, Mean, means
from phosa.evaluation.labels import LabelledPhoto
from phosa.evaluation.ranking import ranking
from phosa.evaluation.scoring import score
from phosa.formats.json_text import indented
from phosa.model.errors import PhosaError


@dataclass(frozen=True)
class ScoredPhoto:
    photo: LabelledPhoto
    folder: Path | None  # None if there is no result to use
    cases: Sequence[Case]
    problem: str | None = None  # why a folder could not be used


def score_folder(photo: LabelledPhoto, folder: Path | None) -> ScoredPhoto:
    """`folder` is None for a photo whose fit failed. That, or a result that cannot be read, fails every case."""
    try:
        result = Exported.read(folder) if folder else None
        if result and (result.camera.width, result.camera.height) != photo.size_px:
            raise PhosaError(f"{folder} is of a photo of another size than {photo.path}. Reconstruct that one.")
    except PhosaError as error:
        return ScoredPhoto(photo, None, score(photo, None), str(error))
    return ScoredPhoto(photo, folder, score(photo, result))


def overall(scored: Sequence[ScoredPhoto]) -> dict[Figure, Mean]:
    return means(case for each in scored for case in each.cases)


def by_category(scored: Sequence[ScoredPhoto]) -> dict[str, dict[Figure, Mean]]:
    cases = [case for each in scored for case in each.cases]
    names = sorted({case.category for case in cases})
    return {name: means(case for case in cases if case.category == name) for name in names}


def encode_figures(scored: Sequence[ScoredPhoto], run: Mapping[str, Any] | None) -> bytes:
    """`figures.json`. `run` says how the results were made, if this run made them."""
    photos = {
        each.photo.id: {"failed": each.folder is None, "figures": means(each.cases), "cases": each.cases}
        for each in scored
    }
    figures = {"figures": overall(scored), "confidence": ranking(each.cases for each in scored)}
    document = {"run": run, **figures, "by_category": by_category(scored), "photos": photos}
    return indented(msgspec.json.encode(document))
