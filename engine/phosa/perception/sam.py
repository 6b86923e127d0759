"""Turns boxes and clicks into masks with SAM 2.1."""

import math
from collections.abc import Sequence
from pathlib import Path
from threading import Lock
from typing import Final, NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
import torch
from jaxtyping import Float

from phosa.model.mask import Box, Pixel
from phosa.model.photo import Photo
from phosa.model.snapshot import Report
from phosa.perception.hub import HubModel
from phosa.perception.layers import Grid, Layers, fastest_dtype
from phosa.perception.network_input import network_input, size_in_steps
from phosa.perception.sam_decoder import Mark, decode
from phosa.perception.sam_encoder import Embedding, embed
from phosa.perception.soft_mask import SoftMask
from phosa.perception.windows import window_around

SAM: Final = HubModel("facebook/sam2.1-hiera-tiny", "de431c4043854a71d8101e17995dfe596bf101a5", tensor_count=469)
_TRAINED_SIDE_PX: Final = 1024
_STEP_PX: Final = 224  # the encoder's attention windows, which it would otherwise pad
_AREA_RANGE_PX: Final = (5 * _STEP_PX**2, 11 * _STEP_PX**2)
_ENOUGH_PX: Final = 64  # along an instance: more pixels hardly mend its mask
_MARGIN_SHARE: Final = 0.2
_LEAST_WINDOW_PX: Final = 336  # along its longer side: a smaller one would be blown up to a blur
_CLOSE_AREA_PX: Final = 4 * _STEP_PX**2
_CLOSE_MARGIN_SHARE: Final = 0.3
# The chance from which a pixel is the instance's. Under a half, since SAM doubts strings, spokes and dark parts.
_INSIDE_CHANCE: Final = 1 / 3

_Logits: TypeAlias = Float[np.ndarray, "masks rows columns"]


class _View(NamedTuple):
    """A window of a photo, and the size that the encoder sees it at."""

    window: Box
    width: int
    height: int

    @classmethod
    def full(cls, photo: Photo) -> "_View":
        return cls(Box(0, 0, photo.width, photo.height), _TRAINED_SIDE_PX, _TRAINED_SIDE_PX)

    @classmethod
    def enough_for(cls, boxes: Sequence[Box], photo: Photo) -> "_View":
        window = window_around(boxes, _MARGIN_SHARE, photo)
        window = window_around([window], max(_LEAST_WINDOW_PX / window.longer_side - 1, 0) / 2, photo)
        scale = _ENOUGH_PX / min(box.longer_side for box in boxes)
        return cls(window, *size_in_steps(window, np.clip(window.area * scale**2, *_AREA_RANGE_PX), _STEP_PX))


class Sam:
    name = SAM.repository

    def __init__(self, models_folder: Path, device: str, report: Report) -> None:
        stored, dtype = SAM.load(models_folder, device, report).tensors, fastest_dtype(device)
        # Places are worked out in float32: bfloat16 would move the prompts by pixels.
        self._layers = Layers({name: each if "positional" in name else each.to(dtype) for name, each in stored.items()})
        self._device = device
        self._latest: WeakKeyDictionary[Photo, dict[_View, Embedding]] = WeakKeyDictionary()
        self._embedding_lock = Lock()

    def prepare(self, photo: Photo) -> None:
        self._embedding(photo, _View.full(photo))

    def segment(self, photo: Photo, box: Box, boxes: Sequence[Box]) -> SoftMask:
        view = _View.enough_for(boxes, photo)
        return _consensus(view.window, self._decode(self._embedding(photo, view), view.window, _corners(box)))

    def segment_closely(self, photo: Photo, box: Box) -> SoftMask:
        """Mirrored, so that it makes other mistakes than `segment`."""
        window = window_around([box], _CLOSE_MARGIN_SHARE, photo)
        pixels = network_input(photo, window, *size_in_steps(window, _CLOSE_AREA_PX, _STEP_PX))
        mirrored = box._replace(x=2 * window.x + window.width - box.x - box.width)
        return _consensus(window, self._decode(self._embed(pixels.flip(2)), window, _corners(mirrored))[..., ::-1])

    def readings(
        self, photo: Photo, box: Box | None, include_px: Sequence[Pixel], exclude_px: Sequence[Pixel]
    ) -> list[SoftMask]:
        view = _View.full(photo)
        clicks = [(point, Mark.INCLUDE) for point in include_px] + [(point, Mark.EXCLUDE) for point in exclude_px]
        logits = self._decode(self._embedding(photo, view), view.window, clicks + (_corners(box) if box else []))
        return [SoftMask(view.window, each) for each in (logits[:1] if box else logits[1:])]

    @torch.inference_mode()
    def _decode(self, embedding: Embedding, window: Box, marked: Sequence[tuple[Pixel, Mark]]) -> _Logits:
        shares = (np.array([point for point, _ in marked]) - window[:2]) / window[2:]
        points = torch.tensor(shares, dtype=torch.float32, device=self._device)
        return decode(self._layers, embedding, points, [mark for _, mark in marked]).cpu().numpy()

    @torch.inference_mode()
    def _embed(self, pixels: Grid) -> Embedding:
        return embed(self._layers, pixels.to(self._device))

    def _embedding(self, photo: Photo, view: _View) -> Embedding:
        """The latest photo's last two are kept, so that a further box or click costs only the small decoder."""
        with self._embedding_lock:
            kept = self._latest.get(photo, {})
            embedding = kept.pop(view, None) or self._embed(network_input(photo, *view))
            self._latest = WeakKeyDictionary({photo: dict([*kept.items(), (view, embedding)][-2:])})
            return embedding


def _consensus(window: Box, logits: _Logits) -> SoftMask:
    """All four masks together are right more often than the one that SAM would choose."""
    return SoftMask(window, logits.mean(axis=0) - math.log(_INSIDE_CHANCE / (1 - _INSIDE_CHANCE)))


def _corners(box: Box) -> list[tuple[Pixel, Mark]]:
    return [((box.x, box.y), Mark.TOP_LEFT), ((box.x + box.width, box.y + box.height), Mark.BOTTOM_RIGHT)]
