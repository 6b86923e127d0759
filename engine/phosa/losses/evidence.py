"""The masks of one photo, in the forms that the search and the terms read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from phosa.kernels.outlines import sample_distances
from phosa.model.camera import Camera
from phosa.model.mask import Box, Mask
from phosa.model.observation import PERSON, Observation

_FIELD_CELLS: Final = 168  # along the longer side
_FIELD_MARGIN: Final = 0.25  # of the mask's longer side
_BACKDROP_SHARE: Final = 0.8
_STRIP_SHARE, _FILLING_SHARE = 0.12, 0.3  # of a mask's longer side, and of the strip
_EDGE_SAMPLES: Final = 100
_ORDER_MARGIN: Final = 0.015  # of a mask's longer side
_ORDER_SAMPLES: Final = 20  # along each side


class Visibility(NamedTuple):
    mask: Bool[np.ndarray, "rows columns"]
    hidden: Bool[np.ndarray, "rows columns"]  # by another instance, or outside the photo: the paper's 1 - I


@dataclass(frozen=True)
class MaskField:
    """Signed distances in pixels, negative inside, on a grid around one mask."""

    window: Box
    to_mask_px: Float[np.ndarray, "rows columns"]
    to_allowed_px: Float[np.ndarray, "rows columns"]  # to the mask, or to whatever may hide the instance
    edge_px: Float[np.ndarray, "n 2"]  # evenly along the mask's edge
    perimeter_px: float

    def sample(self, grid: np.ndarray, points_px: Float[np.ndarray, "n 2"]) -> Float[np.ndarray, "n 3"]:
        """One of the two grids at each point: the distance, and the unit vector along which it grows."""
        x, y, width, _ = self.window
        return sample_distances(grid, float(x), float(y), width / grid.shape[1], points_px)


def _grown(cells: Bool[np.ndarray, "rows columns"]) -> Bool[np.ndarray, "rows columns"]:
    """By one cell each way. SciPy's dilation takes ten times as long."""
    grown = cells.copy()
    grown[1:] |= cells[:-1]
    grown[:-1] |= cells[1:]
    grown[:, 1:] |= cells[:, :-1]
    grown[:, :-1] |= cells[:, 1:]
    return grown


def edge_of(cells: Bool[np.ndarray, "rows columns"]) -> Bool[np.ndarray, "rows columns"]:
    """The set cells that are beside a clear one."""
    return cells & _grown(~cells)


def _filled(cells: Bool[np.ndarray, "rows columns"]) -> Bool[np.ndarray, "rows columns"]:
    regions, _ = ndimage.label(np.pad(~cells, 1, constant_values=True))
    return regions[1:-1, 1:-1] != regions[0, 0]


def _signed_distances(inside: np.ndarray, cell_px: float) -> Float[np.ndarray, "rows columns"]:
    if inside.all() or not inside.any():
        return np.full(inside.shape, -1.0 if inside.all() else 1.0, np.float32)
    cells = ndimage.distance_transform_edt(~edge_of(inside)).astype(np.float32)
    return ndimage.gaussian_filter((np.where(inside, -cells, cells) - 0.5) * np.float32(cell_px), 0.7, radius=2)


class Evidence:
    def __init__(self, camera: Camera, observations: Sequence[Observation]) -> None:
        self.camera, self._observations = camera, observations
        self._masks: dict[Observation, Mask] = {}
        self._fields: dict[Observation, MaskField] = {}
        self._beneath: dict[Observation, list[Observation]] = {}
        self._in_front: dict[tuple[Observation, Observation], tuple[np.ndarray, float]] = {}

    def _mask(self, observation: Observation) -> Mask:
        """An object's holes are filled, as its proxy's are."""
        if observation not in self._masks:
            mask = observation.mask
            filled = mask if observation.category == PERSON else Mask(mask.box, _filled(mask.cells))
            self._masks[observation] = filled
        return self._masks[observation]

    def _is_backdrop(self, observation: Observation) -> bool:
        """A thing that fills the photo, such as the train that it was taken in, is behind the rest."""
        photo_px = self.camera.width * self.camera.height
        return observation.category != PERSON and observation.mask.box.area > _BACKDROP_SHARE * photo_px

    def visibility(self, observation: Observation, window: Box, columns: int, rows: int) -> Visibility:
        mask = self._mask(observation).on_grid(window, columns, rows)
        others = np.zeros_like(mask)
        for other in self._observations:
            if other is not observation and not self._is_backdrop(other) and other.mask.box.intersection(window).area:
                others |= other.mask.on_grid(window, columns, rows)
        # Neighbouring masks leave slivers between them that belong to neither.
        others = _grown(_grown(others)) if columns > 128 else _grown(others)
        photo = Mask(Box(0, 0, self.camera.width, self.camera.height).grown(-1), np.ones((1, 1), bool))
        return Visibility(mask, (others | ~photo.on_grid(window, columns, rows)) & ~mask)

    def field(self, observation: Observation) -> MaskField:
        if observation not in self._fields:
            box = observation.mask.box
            x, y, width, height = box.grown(_FIELD_MARGIN * box.longer_side + 2)
            cell_px = max(max(width, height) / _FIELD_CELLS, 0.7)
            columns, rows = int(np.ceil(width / cell_px)), int(np.ceil(height / cell_px))
            window = Box(x, y, columns * cell_px, rows * cell_px)
            mask, hidden = self.visibility(observation, window, columns, rows)
            edge_px = (x, y) + (np.argwhere(edge_of(mask))[:, ::-1] + 0.5) * cell_px
            self._fields[observation] = MaskField(
                window,
                _signed_distances(mask, cell_px),
                _signed_distances(mask | hidden, cell_px),
                np.random.default_rng(0).permutation(edge_px)[:_EDGE_SAMPLES],
                perimeter_px=max(len(edge_px), 1) * cell_px,
            )
        return self._fields[observation]

    def beneath(self, observation: Observation) -> list[Observation]:
        """The others that show along most of the strip just below a mask, those that fill more of it first."""
        if observation not in self._beneath:
            x, y, width, height = box = observation.mask.box
            strip_px = Box(x, y + height, width, _STRIP_SHARE * box.longer_side + 2).cell_centres(6, 3)
            shares = {each: each.mask.contains(strip_px).mean() for each in self._observations}
            filling = (each for each, share in shares.items() if share >= _FILLING_SHARE)
            self._beneath[observation] = sorted(filling, key=lambda each: -shares[each])
        return self._beneath[observation]

    def in_front(self, front: Observation, back: Observation) -> tuple[Float[np.ndarray, "n 2"], float]:
        """Points near `back` where the photo shows `front` alone, and the area in pixels that each stands for."""
        if (front, back) not in self._in_front:
            near = front.mask.box.intersection(back.mask.box.grown(0.1 * back.mask.box.longer_side))
            points_px = near.cell_centres(_ORDER_SAMPLES, _ORDER_SAMPLES).reshape(-1, 2)
            alone = front.mask.contains(points_px) & ~back.mask.contains(points_px) & (near.area > 0)
            # Just outside a mask, and in its holes, a near miss of the outline would pass for a wrong order.
            field, margin_px = self.field(back), _ORDER_MARGIN * back.mask.box.longer_side + 0.5
            clear = field.sample(field.to_mask_px, points_px[alone])[:, 0] > margin_px
            self._in_front[front, back] = points_px[alone][clear], near.area / len(points_px)
        return self._in_front[front, back]
