"""The masks of one photo, in the forms that the search and the terms read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from phosa.model.camera import Camera
from phosa.model.mask import Box, Mask
from phosa.model.observation import PERSON, Observation

_FIELD_CELLS: Final = 192  # along the longer side
_FIELD_MARGIN: Final = 0.25  # of the mask's longer side
_BACKDROP_SHARE: Final = 0.8
_EDGE_SAMPLES: Final = 100
_ORDER_SAMPLES: Final = 20  # along each side


class Visibility(NamedTuple):
    mask: Bool[np.ndarray, "rows columns"]
    hidden: Bool[np.ndarray, "rows columns"]  # by another instance, or outside the photo: the paper's 1 - I


@dataclass(frozen=True)
class MaskField:
    """Signed distances in pixels, negative inside, on a grid around one mask."""

    window: Box
    to_mask_px: Float[np.ndarray, "rows columns 3"]  # the distance, then its slopes along x and y
    to_allowed_px: Float[np.ndarray, "rows columns 3"]  # likewise, to the mask or to whatever may hide the instance
    edge_px: Float[np.ndarray, "n 2"]  # evenly along the mask's edge
    perimeter_px: float

    def sample(self, grid: np.ndarray, points_px: Float[np.ndarray, "n 2"]) -> Float[np.ndarray, "n 3"]:
        """One of the two grids at each point, carried on along its slope from the nearest cell's centre."""
        cell_px, corner_px = self.window.width / grid.shape[1], np.array(self.window[:2])
        cells = np.floor((points_px - corner_px) / cell_px).clip(0, (grid.shape[1] - 1, grid.shape[0] - 1))
        sampled = grid[cells[:, 1].astype(int), cells[:, 0].astype(int)].astype(float)
        sampled[:, 0] += (sampled[:, 1:] * (points_px - corner_px - (cells + 0.5) * cell_px)).sum(axis=1)
        return sampled


def _signed_distances(inside: np.ndarray, cell_px: float) -> Float[np.ndarray, "rows columns 3"]:
    if inside.all() or not inside.any():
        return np.zeros((*inside.shape, 3), np.float32) + np.array([-1.0 if inside.all() else 1.0, 0, 0], np.float32)
    cells = np.where(
        inside, 0.5 - ndimage.distance_transform_edt(inside), ndimage.distance_transform_edt(~inside) - 0.5
    )
    cells = ndimage.gaussian_filter(cells, 0.6)
    along_y, along_x = np.gradient(cells)
    return np.stack([cells * cell_px, along_x, along_y], axis=-1).astype(np.float32)


class Evidence:
    def __init__(self, camera: Camera, observations: Sequence[Observation]) -> None:
        self.camera, self._observations = camera, observations
        self._masks: dict[Observation, Mask] = {}
        self._fields: dict[Observation, MaskField] = {}
        self._in_front: dict[tuple[Observation, Observation], tuple[np.ndarray, float]] = {}

    def _mask(self, observation: Observation) -> Mask:
        """An object's holes are filled, as its proxy's are."""
        if observation not in self._masks:
            mask = observation.mask
            filled = mask if observation.category == PERSON else Mask(mask.box, ndimage.binary_fill_holes(mask.cells))
            self._masks[observation] = filled
        return self._masks[observation]

    def _is_backdrop(self, observation: Observation) -> bool:
        """A thing that fills the photo, such as the train that it was taken in, is behind the rest."""
        photo_px = self.camera.width * self.camera.height
        return observation.category != PERSON and observation.mask.box.area > _BACKDROP_SHARE * photo_px

    def visibility(self, observation: Observation, window: Box, columns: int, rows: int) -> Visibility:
        points_px = window.cell_centres(columns, rows)
        mask = self._mask(observation).on_grid(window, columns, rows)
        others = np.zeros_like(mask)
        for other in self._observations:
            if other is not observation and not self._is_backdrop(other) and other.mask.box.intersection(window).area:
                others |= other.mask.on_grid(window, columns, rows)
        # Neighbouring masks leave slivers between them that belong to neither.
        others = ndimage.binary_dilation(others, iterations=max(1, round(columns / 128)))
        outside = ((points_px < 1) | (points_px > (self.camera.width - 1, self.camera.height - 1))).any(axis=-1)
        return Visibility(mask, (others | outside) & ~mask)

    def field(self, observation: Observation) -> MaskField:
        if observation not in self._fields:
            box = observation.mask.box
            x, y, width, height = box.grown(_FIELD_MARGIN * box.longer_side + 2)
            cell_px = max(max(width, height) / _FIELD_CELLS, 0.5)
            columns, rows = int(np.ceil(width / cell_px)), int(np.ceil(height / cell_px))
            window = Box(x, y, columns * cell_px, rows * cell_px)
            mask, hidden = self.visibility(observation, window, columns, rows)
            edge_px = window.cell_centres(columns, rows)[mask & ~ndimage.binary_erosion(mask)]
            self._fields[observation] = MaskField(
                window,
                _signed_distances(mask, cell_px),
                _signed_distances(mask | hidden, cell_px),
                np.random.default_rng(0).permutation(edge_px)[:_EDGE_SAMPLES],
                perimeter_px=max(len(edge_px), 1) * cell_px,
            )
        return self._fields[observation]

    def in_front(self, front: Observation, back: Observation) -> tuple[Float[np.ndarray, "n 2"], float]:
        """Points near `back` where the photo shows `front` alone, and the area in pixels that each stands for."""
        if (front, back) not in self._in_front:
            near = front.mask.box.intersection(back.mask.box.grown(0.1 * back.mask.box.longer_side))
            points_px = near.cell_centres(_ORDER_SAMPLES, _ORDER_SAMPLES).reshape(-1, 2)
            alone = front.mask.contains(points_px) & ~back.mask.contains(points_px) & (near.area > 0)
            self._in_front[front, back] = points_px[alone], near.area / len(points_px)
        return self._in_front[front, back]
