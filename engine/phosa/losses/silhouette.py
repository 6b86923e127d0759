"""The occlusion-aware silhouette term (the paper's equation 3).

The area by which a silhouette misses its mask is the distance between their outlines, summed along them. In that form
it has a slope at every point.
"""

from collections.abc import Iterator
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float

from phosa.kernels.launch import plain
from phosa.kernels.outlines import sample_outline
from phosa.losses.evidence import MaskField
from phosa.losses.layout import Freedom, Layout
from phosa.losses.posed import Posed
from phosa.losses.rows import Anchors, Column, Penalty, Points, Rows, project_px, unit


class _Trust(NamedTuple):
    error: float  # how far an outline usually lies from its mask, as a share of the mask's longer side
    worth: float  # how many independent measurements a whole outline is worth
    penalty: Penalty


# A piece that a mask misses or adds is far from the outline, and pulls the less the farther it is.
_OBJECT: Final = _Trust(0.018, 22.0, Penalty(power=0.5, knee=1.5))
_PERSON: Final = _Trust(0.014, 13.0, Penalty(power=0.7, knee=1.5))  # clothes and hair make an outline the weaker guide
_OUTLINE_SAMPLES: Final = 100


def outline_residuals(
    points_m: Points, focal_px: np.ndarray, centre_px: np.ndarray, targets_px: np.ndarray, normals_per_px: np.ndarray
) -> Column:
    return ((project_px(points_m, focal_px, centre_px) - targets_px) * normals_per_px).sum(axis=-1, keepdims=True)


def _towards_mask(points_px: Float[np.ndarray, "n 2"], field: MaskField) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each point of the outline: its target, the way to measure, and whether something may be hiding it."""
    to_mask, to_allowed = field.sample(field.to_mask_px, points_px), field.sample(field.to_allowed_px, points_px)
    # Where it spills onto the background, it need only retreat to wherever it could be hidden.
    spills = to_allowed[:, :1] > 0
    distance = np.where(spills, to_allowed, to_mask)
    return points_px - distance[:, :1] * distance[:, 1:], distance[:, 1:], (to_mask[:, 0] > 0) & ~spills[:, 0]


def _towards_outline(points_px: Float[np.ndarray, "n 2"], bare_px: Float[np.ndarray, "m 2"]) -> tuple[np.ndarray, ...]:
    """For each point of the mask's edge that is left bare: the nearest point of the outline, and the way to it."""
    nearest = (np.vecdot(points_px, points_px) - 2 * bare_px @ points_px.T).argmin(axis=1)
    return nearest, unit(points_px[nearest] - bare_px)


def _rows(layout: Layout, posed: Posed) -> Iterator[Rows]:
    observation, camera, proxy = posed.instance.observation, posed.camera, posed.proxy
    field = layout.evidence.field(observation)
    ends, shares, points_px, outside_px, lengths_px = sample_outline(
        posed.projected, plain(proxy.faces, np.int64), proxy.edges, field.perimeter_px / _OUTLINE_SAMPLES
    )
    uncovered = layout.seen_at(posed, np.concatenate([outside_px, field.edge_px])).faces < 0
    # An edge is on the outline only where no other part of the proxy lies behind it.
    outermost, bare_px = np.flatnonzero(uncovered[: len(ends)]), field.edge_px[uncovered[len(ends) :]]
    if not outermost.size:
        return
    points_px = points_px[outermost]
    targets_px, normals, hidden = _towards_mask(points_px, field)
    nearest, ways = _towards_outline(points_px, bare_px)
    error, worth, penalty = _PERSON if posed.instance.is_person else _OBJECT
    worth *= 1.0 if posed.instance.is_person else layout.recipe.snugness
    # Fences and tables hide limbs too, and have no masks.
    trust = posed.confidence(proxy)[ends[outermost, 0]] ** 2
    spans = np.append(
        (trust * lengths_px[outermost])[~hidden] / field.perimeter_px,
        np.full(len(bare_px), 1 / max(len(field.edge_px), 1)),
    )
    samples = outermost[np.append(np.flatnonzero(~hidden), nearest)]
    error_px = np.hypot(error * observation.mask.box.longer_side, 0.7)
    targets_px, normals = np.concatenate([targets_px[~hidden], bare_px]), np.concatenate([normals[~hidden], ways])
    constants = camera.focal_px, camera.centre_px, targets_px, normals / error_px
    if len(samples):
        anchors = Anchors(posed, proxy, ends[samples], shares[samples])
        yield Rows(outline_residuals, (anchors,), constants, worth * spans, penalty)


def rows(layout: Layout) -> Iterator[Rows]:
    for posed in layout.free(Freedom.PLACE):
        yield from _rows(layout, posed)
