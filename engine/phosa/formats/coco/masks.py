"""COCO's polygons and run lengths, to masks of bounded size and back. Malformed ones raise ValueError."""

import math
from typing import Any, Final

import msgspec
import numpy as np
import pycocotools.mask
from jaxtyping import Int

from phosa.model.mask import Box, Mask

_MOST_POLYGONS: Final = 2_000
_MOST_OUTLINE_CELLS: Final = 10**6  # a thousand times across the grid


class RunLengths(msgspec.Struct):
    """Alternate runs of clear and set pixels, down each column in turn."""

    size: tuple[int, ...] = ()  # height, width
    counts: list[int] | str = ""

    def __bool__(self) -> bool:
        """Some tools write an empty one beside a box."""
        return bool(self.counts)


def decode_mask(segmentation: list[list[float]] | RunLengths, width: int, height: int) -> Mask | None:
    """None where no pixel of the image is set."""
    if isinstance(segmentation, RunLengths):
        return _from_runs(segmentation, width, height)
    return _from_polygons(segmentation, width, height)


def encode_mask(mask: Mask, width: int, height: int) -> dict[str, Any]:
    """COCO's `segmentation`, `area` and `bbox`. Only the mask's own box is laid out in pixels."""
    x, y, wide, high = mask.box.intersection(Box(0, 0, width, height))
    left, top = math.floor(x), math.floor(y)
    columns, rows = math.ceil(x + wide) - left, math.ceil(y + high) - top
    pixels = np.pad(mask.on_grid(Box(left, top, columns, rows), columns, rows).T, ((0, 0), (1, 1)))
    column, row = np.nonzero(pixels[:, 1:] != pixels[:, :-1])
    # A run that ends at the foot of one column and starts again at the top of the next is one run.
    flips, repeats = np.unique((left + column) * height + top + row, return_counts=True)
    flips = flips[(repeats == 1) & (flips < width * height)]
    counts = np.diff(flips, prepend=0, append=width * height).tolist()
    runs = pycocotools.mask.frPyObjects({"size": [height, width], "counts": counts}, height, width)
    return {
        "segmentation": {"size": [height, width], "counts": runs["counts"].decode()},
        "area": int(pycocotools.mask.area(runs)),
        "bbox": pycocotools.mask.toBbox(runs).tolist(),
    }


def _from_polygons(polygons: list[list[float]], width: int, height: int) -> Mask | None:
    if len(polygons) > _MOST_POLYGONS:
        raise ValueError(f"its segmentation has more than {_MOST_POLYGONS:,} polygons")
    if any(len(polygon) % 2 for polygon in polygons):
        raise ValueError("a polygon has an odd number of coordinates")
    # Fewer than three corners enclose nothing, and pycocotools would take two for a box.
    outlines = [np.reshape(polygon, (-1, 2)) for polygon in polygons if len(polygon) >= 6]
    if not outlines:
        return None
    corners, size = np.concatenate(outlines), np.array([width, height])
    # pycocotools allocates by the outline's length, and checks nothing.
    if not ((corners >= -size) & (corners <= 2 * size)).all():
        raise ValueError("a polygon lies far outside the image")
    low, high = np.floor(corners.min(axis=0)).clip(0, size), np.ceil(corners.max(axis=0)).clip(0, size)
    box = Box(*low.tolist(), *(high - low).tolist())
    if not box.area:
        return None
    columns, rows = box.grid()
    scaled = [(outline - low) * (columns / box.width, rows / box.height) for outline in outlines]
    if sum(np.abs(each - np.roll(each, 1, axis=0)).sum() for each in scaled) > _MOST_OUTLINE_CELLS:
        raise ValueError("its segmentation is too long an outline to be an object's")
    runs = pycocotools.mask.merge(
        pycocotools.mask.frPyObjects([each.ravel().tolist() for each in scaled], rows, columns)
    )
    cells = np.repeat(np.arange(len(counts := _unpacked(runs["counts"]))) % 2 == 1, counts)
    return Mask.cropped_from(cells.reshape(columns, rows).T, box)


def _from_runs(runs: RunLengths, width: int, height: int) -> Mask | None:
    """Looks each cell up among the runs, so a mask of a huge image is never laid out in full."""
    if runs.size != (height, width):
        stated = " x ".join(map(str, runs.size[::-1])) or "no"
        raise ValueError(f"its mask is {stated} px, but the image is {width} x {height}")
    counts = _unpacked(runs.counts.encode()) if isinstance(runs.counts, str) else runs.counts
    if sum(counts) != width * height or min(counts) < 0:
        raise ValueError("its run lengths do not add up to the image's size")
    ends = np.cumsum(counts)
    if (box := _box_of_runs(ends, height)) is None:
        return None
    x, y = np.moveaxis(box.cell_centres(*box.grid()).astype(np.int64), -1, 0)
    return Mask.cropped_from(np.searchsorted(ends, x * height + y, side="right") % 2 == 1, box)


def _box_of_runs(ends: Int[np.ndarray, "runs"], height: int) -> Box | None:
    first, last = ends[:-1:2], ends[1::2] - 1
    filled = last >= first
    if not filled.any():
        return None
    (left, top), (right, bottom) = np.divmod(first[filled], height), np.divmod(last[filled], height)
    y, end = (0, height) if (left != right).any() else (int(top.min()), int(bottom.max()) + 1)
    return Box(int(left[0]), y, int(right[-1] - left[0]) + 1, end - y)


def _unpacked(text: bytes) -> list[int]:
    """COCO's compressed counts. pycocotools does not expose them, and trusts the text that it decodes.

    Each character, less 48, holds five bits of a signed number, lowest first, and a sixth that says
    more follow. From the fourth count on, the number is the difference from the count two before.
    """
    counts: list[int] = []
    number = bits = 0
    for character in text:
        code = character - 48
        if not 0 <= code < 64 or bits > 60:
            raise ValueError("its compressed run lengths are damaged")
        number |= (code & 31) << bits
        bits += 5
        if not code & 32:
            number -= (1 << bits) if code & 16 else 0
            counts.append(number + (counts[-2] if len(counts) > 2 else 0))
            number = bits = 0
    if bits:
        raise ValueError("its compressed run lengths are cut off")
    return counts
