"""Detections and masks from one of Detectron2's models, in place of DETR's and SAM's."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Final

import numpy as np

from phosa.ecosystem.companion import ADAPTERS, Companion, Package
from phosa.ecosystem.detectron_files import read_config, read_weights
from phosa.model.errors import PhosaError
from phosa.model.mask import Box, Mask
from phosa.model.observation import Annotation
from phosa.model.photo import Photo

DETECTRON2: Final = Package("Detectron2", ADAPTERS / "detectron.py", "detectron2 py-opencv")
POINTREND_FILE: Final = "model_final_edd263.pkl"
_POINTREND: Final = "pointrend_rcnn_R_50_FPN_3x_coco"
_POINTREND_ADDRESS: Final = (
    f"https://dl.fbaipublicfiles.com/detectron2/PointRend/InstanceSegmentation/{_POINTREND}/164955410/{POINTREND_FILE}"
)
_DIGEST_LENGTH: Final = 12


def model_name(config: Path | None, weights: Path | None) -> str:
    """Tells models apart by their files' content, and holds no path."""
    if config and not weights:
        raise PhosaError(f"{config} needs its weights. Name them too, with --detectron2-weights.")
    if not weights:
        return f"Detectron2 {_POINTREND}"
    try:
        weights_digest = _file_digest(weights, weights.stat().st_mtime_ns)
    except OSError as error:
        raise PhosaError(f"Cannot read {weights}: {error.strerror}. Check the weights' path.") from error
    if not config:
        return f"Detectron2 {_POINTREND} with weights {weights_digest}"
    config_digest = hashlib.sha256(read_config(config).encode()).hexdigest()[:_DIGEST_LENGTH]
    return f"Detectron2 config {config_digest} with weights {weights_digest}"


@lru_cache(maxsize=4)
def _file_digest(path: Path, _modified_ns: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_DIGEST_LENGTH]


class Detectron2:
    """With no config it is the paper's PointRend, whose weights are looked for in the models folder."""

    def __init__(self, config: Path | None, weights: Path | None, device: str, models_folder: Path) -> None:
        self.name = model_name(config, weights)
        if not (path := weights or models_folder / POINTREND_FILE).exists():
            raise PhosaError(
                f"PointRend's weights are missing. Download {_POINTREND_ADDRESS} into {models_folder}, "
                "or name others with --detectron2-weights."
            )
        layers = read_config(config) if config else "[]"
        self._model = Companion(DETECTRON2, lambda: {**read_weights(path), "config_layers": layers, "device": device})
        self._categories: list[str] = self._model.start()["class_names"].tolist()

    def detect(self, photo: Photo) -> list[Annotation]:
        found = self._model.call("segment", pixels=photo.pixels)
        rows = zip(_masks(found, photo), found["pred_classes"], found["scores"].tolist(), strict=True)
        return [Annotation(self._categories[kind], mask.box, mask, score=score) for mask, kind, score in rows if mask]

    def outline(self, photo: Photo, annotations: Sequence[Annotation]) -> list[Annotation]:
        """The same, each with a mask unless nothing was found in its box."""
        if not (bare := [each for each in annotations if each.mask is None]):
            return list(annotations)
        if unknown := [each.category for each in bare if each.category not in self._categories]:
            raise PhosaError(
                f"Detectron2's model has no class {unknown[0]!r}, so it cannot outline that box in {photo.name}. "
                "Give the mask, or use the built-in segmenter."
            )
        boxes = np.array([each.box for each in bare], float) / np.tile((photo.width, photo.height), 2)
        boxes[:, 2:] += boxes[:, :2]
        classes = [self._categories.index(each.category) for each in bare]
        found = self._model.call("segment", pixels=photo.pixels, boxes=boxes, classes=classes)
        masks = dict(zip((bare[index] for index in found["box"]), _masks(found, photo), strict=True))
        return [replace(each, mask=each.mask or masks.get(each)) for each in annotations]


def _masks(found: dict[str, Any], photo: Photo) -> list[Mask | None]:
    return [Mask.cropped_from(cells, Box(0, 0, photo.width, photo.height)) for cells in found["pred_masks"]]
