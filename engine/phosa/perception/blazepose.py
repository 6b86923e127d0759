"""One pass of Google's BlazePose GHUM network over one crop."""

import os
from dataclasses import dataclass
from typing import Final

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from jaxtyping import Bool, Float
from scipy.special import expit

from phosa.perception.crops import Crop, Portrait

_SIDE: Final = 256
# The network's points that make up `LANDMARKS`: the nose, then pairs of left and right.
_POINTS: Final = np.array([0, 2, 5, 7, 8, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 19, 20, 17, 18])
OTHER_SIDE: Final = np.array([0, *(np.arange(len(_POINTS) - 1) ^ 1) + 1])
_HIPS, _ABOVE_HEAD = 33, 34
_CROP_MARGIN = 1.25  # as the network was trained
_HEATMAP_REACH: Final = 3  # in cells


@dataclass(frozen=True)
class Sighting:
    """What one pass saw, in the photo's pixels and axes."""

    crop: Crop
    points_px: Float[np.ndarray, "landmarks 2"]
    points_m: Float[np.ndarray, "landmarks 3"]
    visibility: Float[np.ndarray, "landmarks"]
    peaks: Float[np.ndarray, "landmarks"]  # how strongly the heatmaps bear each point out
    presence: float  # that the crop shows a person
    silhouette: Bool[np.ndarray, "rows columns"]  # over the crop
    next_crop: Crop  # where the network would like to look
    raw_px: np.ndarray


class BlazePose:
    def __init__(self, weights: bytes) -> None:
        self._interpreter = Interpreter(model_content=weights, num_threads=int(os.environ.get("TH", 1)))
        self._interpreter.allocate_tensors()
        self._input = self._interpreter.get_input_details()[0]["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def look(self, portrait: Portrait, crop: Crop) -> Sighting:
        self._interpreter.set_tensor(self._input, portrait.cut(crop, _SIDE)[None] / np.float32(255))
        self._interpreter.invoke()
        points, presence, silhouette, heatmaps, points_m = (self._interpreter.get_tensor(i)[0] for i in self._outputs)
        points, points_m = points.reshape(-1, 5).astype(float), points_m.reshape(-1, 3).astype(float)
        refined, peaks = _refined(points[:, :2] / _SIDE, heatmaps)
        points_px = crop.to_photo(refined)
        points_m[:, :2] = points_m[:, :2] @ crop.photo_from_crop.T
        up_px = points_px[_ABOVE_HEAD] - points_px[_HIPS]
        side_px = max(2 * _CROP_MARGIN * float(np.hypot(*up_px)), 1.0)
        order = _POINTS[OTHER_SIDE] if crop.mirrored else _POINTS
        return Sighting(
            crop,
            points_px[order],
            points_m[order],
            expit(points[order, 3]),
            peaks[order],
            float(presence[0]),
            silhouette[2::4, 2::4, 0] > 0,
            Crop(points_px[_HIPS], side_px, float(np.arctan2(up_px[0], -up_px[1]))),
            crop.to_photo(points[order, :2] / _SIDE),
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
