"""Masks on a common grid, so that they can be joined and cut."""

import math
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from jaxtyping import Bool

from phosa.model.camera import Camera
from phosa.model.mask import MAX_MASK_CELLS, Box, Mask, Pixel

Cells: TypeAlias = Bool[np.ndarray, "rows columns"]


class Grid(NamedTuple):
    window: Box
    columns: int
    rows: int

    @classmethod
    def over(cls, camera: Camera, *boxes: Box, most_cells: int = MAX_MASK_CELLS) -> Self:
        """Within the photo. Cells are whole powers of two from its corner, so edit after edit shifts no edge."""
        corners = np.array([(box[:2], np.add(box[:2], box[2:])) for box in boxes]).reshape(-1, 2)
        size_px = np.array([camera.width, camera.height])
        around = Box.around(corners.clip(0, size_px))
        cell_px = 2 ** math.ceil(math.log2(max(around.longer_side / most_cells, 1)))
        whole = np.maximum(size_px // cell_px, 1)
        first = np.minimum(np.floor(np.divide(around[:2], cell_px)), whole - 1)
        counts = np.ceil(np.add(around[:2], around[2:]) / cell_px).clip(first + 1, whole) - first
        return cls(Box(*(first * cell_px).tolist(), *(counts * cell_px).tolist()), *map(int, counts))

    @property
    def cell_px(self) -> float:
        return self.window.width / self.columns

    def cells(self, *masks: Mask) -> Cells:
        """Those in any of the masks."""
        cells = np.zeros((self.rows, self.columns), bool)
        for mask in masks:
            if mask.box.intersection(self.window).area:
                cells |= mask.on_grid(*self)
        return cells

    def mask(self, cells: Cells) -> Mask | None:
        return Mask.cropped_from(cells, self.window)

    def centre_of(self, row: int, column: int) -> Pixel:
        return self.window.x + (column + 0.5) * self.cell_px, self.window.y + (row + 0.5) * self.cell_px

    def distances_px(self, point_px: Pixel) -> np.ndarray:
        """From each cell."""
        x, y = np.subtract(self.centre_of(0, 0), point_px)
        return np.hypot(x + self.cell_px * np.arange(self.columns), y + self.cell_px * np.arange(self.rows)[:, None])
