"""The back ends that settings choose."""

from functools import lru_cache
from pathlib import Path
from typing import Final

from phosa.ecosystem.detectron import Detectron2, model_name
from phosa.library.resources import home_folder
from phosa.model.settings import Settings

RECORDED: Final = ("segmenter",)


def recorded(settings: Settings) -> dict[str, str]:
    """What a result must say beyond its settings, which hold no path. It loads no model."""
    if settings.segmenter != "detectron2":
        return {}
    return {"segmenter": model_name(settings.detectron2_config, settings.detectron2_weights)}


def start(settings: Settings, device: str, models_folder: Path | None = None) -> Detectron2 | None:
    """Readies them, or says how to get what is missing. Returns the segmenter, unless that is the built-in one."""
    if settings.renderer == "pytorch3d":
        from phosa.ecosystem.torch3d import RASTERISER  # loads Numba

        RASTERISER.start()
    if not (name := recorded(settings).get("segmenter")):
        return None
    folder = models_folder or home_folder() / "models"
    return _segmenter(name, settings.detectron2_config, settings.detectron2_weights, device, folder)


@lru_cache(maxsize=1)
def _segmenter(_name: str, config: Path | None, weights: Path | None, device: str, folder: Path) -> Detectron2:
    """The name changes with the files' content, so a model that was trained further is loaded again."""
    return Detectron2(config, weights, device, folder)
