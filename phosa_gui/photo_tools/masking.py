"""What a stroke, a click or a new outline does to the masks of a scene."""

from collections.abc import Iterator
from typing import Final, NamedTuple

import numpy as np
import scipy  # which loads `ndimage` only when it is used

from phosa.model.camera import Camera
from phosa.model.edits import SetMask
from phosa.model.mask import Box, Mask, Pixel
from phosa.model.observation import Observation
from phosa.model.scene import Scene
from phosa_gui.photo_tools.grid import Cells, Grid

_ROUGH_CELLS: Final = 128
_PIECE_CELLS: Final = 512
_SAME_IOU: Final = 0.7
_YIELDED_SHARES: Final = (0.005, 0.7)  # of a mask: less is not worth its refit, and more means that it lies on top
_LARGE_PIECE: Final = 0.6  # as a share of the mask's area
_CLICK_REACH: Final = 0.5  # as a share of the mask's longer side


class Prompts(NamedTuple):
    box: Box | None = None
    include_px: tuple[Pixel, ...] = ()
    exclude_px: tuple[Pixel, ...] = ()


def joined(camera: Camera, mask: Mask, piece: Mask) -> Mask | None:
    grid = Grid.over(camera, mask.box, piece.box)
    return grid.mask(grid.cells(mask, piece))


def without(camera: Camera, mask: Mask, piece: Mask) -> Mask | None:
    grid = Grid.over(camera, mask.box)
    return grid.mask(grid.cells(mask) & ~grid.cells(piece))


def share_in(camera: Camera, mask: Mask, other: Mask) -> float:
    """How much of `mask` lies in `other`."""
    if not mask.box.intersection(other.box).area:
        return 0.0
    grid = Grid.over(camera, mask.box)
    cells = grid.cells(mask)
    return float(grid.cells(other)[cells].mean()) if cells.any() else 0.0


def open_to_change(scene: Scene) -> list[Observation]:
    """Those that a change to another's mask may change in passing."""
    kept = scene.hidden | {each.id for each in scene.instances if each.holds.locked}
    return [each for each in scene.observations if each.id not in kept and not each.crowd]


def yielding(scene: Scene, piece: Mask, but: str | None) -> Iterator[SetMask]:
    """A pixel shows one thing, so the others give up what one gains. None is ever wiped out in passing."""
    least, most = _YIELDED_SHARES
    for other in open_to_change(scene):
        shared = other.id != but and least < share_in(scene.camera, other.mask, piece) < most
        if shared and (rest := without(scene.camera, other.mask, piece)):
            yield SetMask(other.id, rest)


def twin_of(scene: Scene, mask: Mask) -> Observation | None:
    """The observation that already has much the same mask."""
    for other in open_to_change(scene):
        shared_px = share_in(scene.camera, mask, other.mask) * mask.area_px
        if shared_px > _SAME_IOU * (mask.area_px + other.mask.area_px - shared_px):
            return other
    return None


def swallowed_points(scene: Scene, mask: Mask, click_px: Pixel) -> tuple[Pixel, ...]:
    """A point on each known thing that the outline of a click took in, as a racket's takes in its player."""
    grid = Grid.over(scene.camera, mask.box, most_cells=_ROUGH_CELLS)
    cells, points_px = grid.cells(mask), []
    for other in scene.observations:
        shared = cells & grid.cells(other.mask)
        large = shared.sum() > 0.15 * cells.sum() and shared.sum() * grid.cell_px**2 > 0.3 * other.mask.area_px
        if large and not other.mask.contains(np.array(click_px)):
            points_px.append(_deepest(grid, shared))
    return tuple(points_px)


def prompts_to_fix(camera: Camera, mask: Mask, click_px: Pixel, include: bool) -> Prompts:
    """The click, and a point that stands for the mask: well inside its half that is farther from the click."""
    grid = Grid.over(camera, mask.box, most_cells=_ROUGH_CELLS)
    cells, distances_px = grid.cells(mask), grid.distances_px(click_px)
    far = cells & (distances_px >= np.median(distances_px[cells])) if cells.any() else cells
    anchor_px = _deepest(grid, far)
    return Prompts(None, (anchor_px, click_px)) if include else Prompts(None, (anchor_px,), (click_px,))


def piece_at(scene: Scene, name: str, answer: Mask, click_px: Pixel, include: bool) -> Mask | None:
    """The one connected patch, under the click, on which the segmenter's answer differs from the mask."""
    mask = scene.observation(name).mask
    grid = Grid.over(scene.camera, mask.box, answer.box if include else mask.box, most_cells=_PIECE_CELLS)
    own, distances_px = grid.cells(mask), grid.distances_px(click_px)
    if include:
        others = (each.mask for each in scene.observations if not each.mask.contains(np.array(click_px)))
        differing = grid.cells(answer) & ~own & ~grid.cells(*others)
    else:
        differing = own & ~grid.cells(answer)
    # Two outlines of one edge differ by slivers, along which the patch must not creep.
    solid = scipy.ndimage.binary_opening(differing)
    near = distances_px <= 2 * grid.cell_px
    patches, _ = scipy.ndimage.label(solid if (solid & near).any() else differing)
    piece = np.isin(patches, patches[near & (patches > 0)])
    if piece.sum() > _LARGE_PIECE * own.sum():
        piece &= distances_px <= _CLICK_REACH * mask.box.longer_side
    # One cell wider than the patch, so that a cut leaves no rim on the mask's finer grid.
    return grid.mask(scipy.ndimage.binary_dilation(piece, iterations=2, mask=differing | (own if include else ~own)))


def _deepest(grid: Grid, cells: Cells) -> Pixel:
    depths = scipy.ndimage.distance_transform_edt(np.pad(cells, 1))[1:-1, 1:-1]
    return grid.centre_of(*divmod(int(depths.argmax()), grid.columns))
