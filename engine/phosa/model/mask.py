"""Which of a photo's pixels show one instance."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Final, NamedTuple, Self, TypeAlias

import numpy as np
from jaxtyping import Bool, Float

from phosa.model.value import Value

Pixel: TypeAlias = tuple[float, float]  # x and y in the photo
MAX_MASK_CELLS: Final = 1024  # along a side


class Box(NamedTuple):
    """A rectangle in the photo's pixels."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, points_px: Float[np.ndarray, "n 2"]) -> "Box":
        (x, y), (right, bottom) = points_px.min(axis=0).tolist(), points_px.max(axis=0).tolist()
        return cls(x, y, right - x, bottom - y)

    @property
    def centre(self) -> Float[np.ndarray, "2"]:
        return np.array([self.x + self.width / 2, self.y + self.height / 2])

    @property
    def longer_side(self) -> float:
        return max(self.width, self.height)

    @property
    def area(self) -> float:
        return self.width * self.height

    def grown(self, margin_px: float) -> "Box":
        x, y, width, height = self
        return Box(x - margin_px, y - margin_px, width + 2 * margin_px, height + 2 * margin_px)

    def intersection(self, other: "Box") -> "Box":
        """Has no area where the boxes do not meet."""
        x, y = max(self.x, other.x), max(self.y, other.y)
        right = min(self.x + self.width, other.x + other.width)
        bottom = min(self.y + self.height, other.y + other.height)
        return Box(x, y, max(right - x, 0.0), max(bottom - y, 0.0))

    def iou(self, other: "Box") -> float:
        shared = self.intersection(other).area
        return shared / (self.area + other.area - shared) if shared else 0.0

    def grid(self) -> tuple[int, int]:
        """The columns and rows of a mask over it: one cell to a pixel, unless that is too many."""
        scale = min(1, MAX_MASK_CELLS / self.longer_side)
        return math.ceil(self.width * scale), math.ceil(self.height * scale)

    def cell_centres(self, columns: int, rows: int) -> Float[np.ndarray, "rows columns 2"]:
        """The centres of an even grid of cells laid over the box."""
        x = self.x + (np.arange(columns) + 0.5) * self.width / columns
        y = self.y + (np.arange(rows) + 0.5) * self.height / rows
        return np.stack(np.meshgrid(x, y), axis=-1)


@dataclass(frozen=True, eq=False)
class Mask(Value):
    """A grid of cells stretched over a tight box. In a very large photo a cell covers several pixels."""

    box: Box
    cells: Bool[np.ndarray, "rows columns"]

    @classmethod
    def cropped_from(cls, cells: Bool[np.ndarray, "rows columns"], covered: Box) -> Self | None:
        """The set cells of a grid that lies over `covered`, or None if there are none."""
        rows, columns = np.flatnonzero(cells.any(axis=1)), np.flatnonzero(cells.any(axis=0))
        if not rows.size:
            return None
        top, bottom, left, right = int(rows[0]), int(rows[-1]) + 1, int(columns[0]), int(columns[-1]) + 1
        wide, high = covered.width / cells.shape[1], covered.height / cells.shape[0]
        box = Box(covered.x + left * wide, covered.y + top * high, (right - left) * wide, (bottom - top) * high)
        return cls(box, cells[top:bottom, left:right].copy())

    @cached_property
    def area_px(self) -> float:
        return float(self.cells.mean() * self.box.area)

    def contains(self, points_px: Float[np.ndarray, "*n 2"]) -> Bool[np.ndarray, "*n"]:
        rows, columns = self.cells.shape
        column = np.floor((points_px[..., 0] - self.box.x) * (columns / self.box.width)).astype(int)
        row = np.floor((points_px[..., 1] - self.box.y) * (rows / self.box.height)).astype(int)
        inside = (column >= 0) & (column < columns) & (row >= 0) & (row < rows)
        return inside & self.cells[row * inside, column * inside]

    def on_grid(self, window: Box, columns: int, rows: int) -> Bool[np.ndarray, "rows columns"]:
        """Whether it contains each of `window.cell_centres(columns, rows)`, found an axis at a time."""
        picks, insides = [], []
        for axis, count, cells in ((0, columns, self.cells.shape[1]), (1, rows, self.cells.shape[0])):
            centres = window[axis] + (np.arange(count) + 0.5) * window[axis + 2] / count
            index = np.floor((centres - self.box[axis]) * (cells / self.box[axis + 2])).astype(int)
            picks.append(index.clip(0, cells - 1))
            insides.append(index == picks[-1])
        return self.cells[picks[1]][:, picks[0]] & insides[0] & insides[1][:, None]
