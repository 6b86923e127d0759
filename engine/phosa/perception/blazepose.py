"""One pass of Google's BlazePose GHUM network over one crop."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from jaxtyping import Float
from scipy.special import expit

from phosa.perception.calibration import calibrated
from phosa.perception.crops import Backdrop, Crop, Portrait

_SIDE: Final = 256
# The network's points that make up `LANDMARKS`: the nose, then pairs of left and right.
_POINTS: Final = np.array(
    [0, 2, 5, 7, 8, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 19, 20, 17, 18]
)
_OTHER_SIDE: Final = np.array([0, *(np.arange(len(_POINTS) - 1) ^ 1) + 1])
_HIPS: Final = 33
_ABOVE_HEAD: Final = 34
_CROP_MARGIN: Final = 1.25  # as the network was trained
_HEATMAP_REACH: Final = 3  # in cells


@dataclass(frozen=True)
class Sighting:
    """What one pass saw, in the photo's pixels and axes."""

    points_px: Float[np.ndarray, "landmarks 2"]
    points_m: Float[np.ndarray, "landmarks 3"]
    visibility: Float[np.ndarray, "landmarks"]
    peaks: Float[np.ndarray, "landmarks"]  # how strongly the heatmaps bear each point out
    next_crop: Crop  # where the network would like to look


class BlazePose:
    def __init__(self, weights: bytes) -> None:
        with _native_log_hidden():
            self._interpreter = Interpreter(model_content=weights, num_threads=min(os.cpu_count() or 1, 4))
            self._interpreter.allocate_tensors()
        self._input = self._interpreter.get_input_details()[0]["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def look(self, portrait: Portrait, crop: Crop, backdrop: Backdrop) -> Sighting:
        self._interpreter.set_tensor(self._input, portrait.cut(crop, backdrop, _SIDE)[None] / np.float32(255))
        self._interpreter.invoke()
        points, _, _, heatmaps, points_m = (self._interpreter.get_tensor(i)[0] for i in self._outputs)
        points, points_m = points.reshape(-1, 5).astype(float), points_m.reshape(-1, 3).astype(float)
        refined, peaks = _refined(points[:, :2] / _SIDE, heatmaps)
        points_px = crop.to_photo(refined)
        points_m[:, :2] = points_m[:, :2] @ crop.photo_from_crop.T
        up_px = points_px[_ABOVE_HEAD] - points_px[_HIPS]
        side_px = max(2 * _CROP_MARGIN * float(np.hypot(*up_px)), 1.0)
        order = _POINTS[_OTHER_SIDE] if crop.mirrored else _POINTS
        return Sighting(
            *calibrated(points_px[order], points_m[order]),
            expit(points[order, 3]),
            peaks[order],
            Crop(points_px[_HIPS], side_px, float(np.arctan2(up_px[0], -up_px[1]))),
        )


def _refined(
    points: Float[np.ndarray, "n 2"], heatmaps: Float[np.ndarray, "side side n"]
) -> tuple[Float[np.ndarray, "n 2"], Float[np.ndarray, "n"]]:
    """Moves each regressed point to the middle of its heatmap's nearby heat, where there is enough of it."""
    side = len(heatmaps)
    steps = np.arange(-_HEATMAP_REACH, _HEATMAP_REACH + 1)
    cells = np.floor(points * side).astype(int)[:, None] + np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    x, y = np.moveaxis(cells.clip(0, side - 1), -1, 0)
    heat = expit(heatmaps[y, x, np.arange(len(points))[:, None]]) * ((cells >= 0) & (cells < side)).all(axis=-1)
    middles = (heat[..., None] * cells).sum(axis=1) / np.maximum(heat.sum(axis=1, keepdims=True), 1e-9) / side
    peaks = heat.max(axis=1)
    return np.where(peaks[:, None] > 0.5, middles, points), peaks


@contextmanager
def _native_log_hidden() -> Iterator[None]:
    """LiteRT announces its delegate on the process's standard error, and has no switch for that."""
    if sys.__stderr__ is None:  # a windowed program on Windows
        yield
        return
    saved = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
