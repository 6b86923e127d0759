"""All the models that a photo may need: checking them, and getting them ahead of time."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Final

from phosa.formats.placing import workspace
from phosa.library.atomic import write_atomically, writing
from phosa.model.errors import PhosaError
from phosa.model.snapshot import Report
from phosa.perception.detr import DETR
from phosa.perception.dino import DINO
from phosa.perception.hub import FILES
from phosa.perception.pose_weights import FULL, HEAVY, pose_weights
from phosa.perception.sam import SAM

HUB_MODELS: Final = (DETR, SAM, DINO)


def missing_models(folder: Path, report: Report) -> list[str]:
    """It uses no network. A model that is here but damaged raises its error."""
    missing = [model.repository for model in HUB_MODELS if not model.is_here(folder)]
    for model in HUB_MODELS:
        if model.repository not in missing:
            model.load(folder, "cpu", report)
    if not any((folder / weights.file_name).exists() for weights in (HEAVY, FULL)):
        return [*missing, HEAVY.name]
    pose_weights(folder, report)
    return missing


def download_models(folder: Path, report: Report) -> None:
    for model in HUB_MODELS:
        model.make_whole(folder, report)
    if (folder / FULL.file_name).exists():  # a run makes do with that one, and never tries for the better again
        with suppress(PhosaError):
            pose_weights(folder, report, [HEAVY])
    pose_weights(folder, report)


def copy_models(folder: Path, out: Path) -> None:
    """Makes `out` a models folder that needs no cache. They must be here already."""
    weights, content = pose_weights(folder, lambda _: None)
    write_atomically(out / weights.file_name, content)
    for model in HUB_MODELS:
        if (target := model.own_folder(out)).is_dir():
            model.load(out, "cpu", lambda _: None)
            continue
        source = model.folder(folder, lambda _: None)
        with writing(out), workspace(target) as partial:
            partial.mkdir()
            for name in FILES:
                shutil.copyfile(source / name, partial / name)
            partial.rename(target)
