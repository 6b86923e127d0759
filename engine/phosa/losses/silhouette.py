"""The occlusion-aware silhouette term (the paper's equation 3).

The area by which a silhouette misses its mask is the distance between their outlines, summed along them. In that form
it has a slope at every point.
"""

from collections.abc import Iterator
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float

from phosa.losses.evidence import MaskField
from phosa.losses.layout import Freedom, Layout
from phosa.losses.posed import Posed
from phosa.losses.rows import LINEAR, Anchors, Column, Points, Rows, project_px

# How far an outline usually lies from its mask, as a share of the mask's longer side, and how many independent
# measurements a whole outline is worth. Clothes and hair make a person's outline the weaker guide.
_OBJECT_ERROR, _OBJECT_WORTH = 0.012, 12.0
_PERSON_ERROR, _PERSON_WORTH = 0.015, 8.0
# Without a slight pull from behind its occluders, a mostly hidden thing could grow there without end.
HIDDEN_SHARE: Final = 0.06
_OUTLINE_SAMPLES: Final = 100


def outline_residuals(
    points_m: Points, focal_px: np.ndarray, centre_px: np.ndarray, targets_px: np.ndarray, normals_per_px: np.ndarray
) -> Column:
    return ((project_px(points_m, focal_px, centre_px) - targets_px) * normals_per_px).sum(axis=-1, keepdims=True)


class _Outline(NamedTuple):
    anchors: Anchors
    points_px: Float[np.ndarray, "n 2"]
    lengths_px: Float[np.ndarray, "n"]


def _covered(posed: Posed, points_px: Float[np.ndarray, "n 2"]) -> np.ndarray:
    return posed.seen_at(points_px).faces >= 0


def _outline(posed: Posed, spacing_px: float) -> _Outline:
    """Samples of the edges between seen and unseen faces, where no other part of the proxy lies behind them."""
    vertices_px, edges = posed.projected[:, :2], posed.proxy.edges
    x, y = posed.projected[:, 0][posed.proxy.faces.T], posed.projected[:, 1][posed.proxy.faces.T]
    seen = (x[1] - x[0]) * (y[2] - y[0]) < (y[1] - y[0]) * (x[2] - x[0])
    edges = edges[seen[edges[:, 2]] != seen[edges[:, 3]]]
    ends = np.where(seen[edges[:, 2], None], edges[:, :2], edges[:, 1::-1])
    along_px = vertices_px[ends[:, 1]] - vertices_px[ends[:, 0]]
    lengths_px = np.hypot(*along_px.T) + 1e-9
    counts = np.ceil(lengths_px / spacing_px).clip(1, _OUTLINE_SAMPLES).astype(int)
    edge = np.repeat(np.arange(len(ends)), counts)
    fractions = (np.arange(len(edge)) - (counts.cumsum() - counts)[edge] + 0.5) / counts[edge]
    anchors = Anchors(posed, posed.proxy, ends[edge], np.column_stack([1 - fractions, fractions]))
    points_px = posed.camera.project(anchors.values)
    outward = (along_px[:, ::-1] * (-1, 1) / lengths_px[:, None])[edge]
    outermost = ~_covered(posed, points_px + 0.01 * spacing_px * outward)
    return _Outline(anchors[outermost], points_px[outermost], (lengths_px / counts)[edge][outermost])


def _towards_mask(outline: _Outline, field: MaskField) -> tuple[np.ndarray, ...]:
    """For each sample of the outline: its index, its target, the way to measure, and the length that it stands for."""
    to_mask = field.sample(field.to_mask_px, outline.points_px)
    to_allowed = field.sample(field.to_allowed_px, outline.points_px)
    # Where it spills onto the background, it need only retreat to wherever it could be hidden.
    spills, outside_mask = to_allowed[:, 0] > 0, to_mask[:, 0] > 0
    distance = np.where(spills[:, None], to_allowed, to_mask)
    normals = distance[:, 1:] / (np.hypot(*distance[:, 1:].T)[:, None] + 1e-9)
    posed = outline.anchors.owner
    shares = np.where(outside_mask & ~spills, 0.0 if posed.instance.is_person else HIDDEN_SHARE / 2, 1.0)
    # Fences and tables hide limbs too, and have no masks.
    shares *= posed.confidence(posed.proxy)[outline.anchors.vertices[:, 0]] ** 2
    return np.arange(len(normals)), outline.points_px - distance[:, :1] * normals, normals, shares * outline.lengths_px


def _towards_outline(outline: _Outline, field: MaskField, posed: Posed) -> tuple[np.ndarray, ...]:
    """Likewise for each point of the mask's edge that is left bare, and the sample nearest to it."""
    bare_px = field.edge_px[~_covered(posed, field.edge_px)]
    nearest = ((outline.points_px**2).sum(axis=1) - 2 * bare_px @ outline.points_px.T).argmin(axis=1)
    away_px = outline.points_px[nearest] - bare_px
    normals = away_px / (np.hypot(*away_px.T)[:, None] + 1e-9)
    return nearest, bare_px, normals, np.full(len(bare_px), field.perimeter_px / max(len(field.edge_px), 1))


def rows(layout: Layout) -> Iterator[Rows]:
    for posed in layout.free(Freedom.PLACE):
        observation, camera = posed.instance.observation, posed.camera
        field = layout.evidence.field(observation)
        outline = _outline(posed, field.perimeter_px / _OUTLINE_SAMPLES)
        if not len(outline.points_px):
            continue
        both_ways = zip(_towards_mask(outline, field), _towards_outline(outline, field, posed), strict=True)
        samples, targets_px, normals, lengths_px = map(np.concatenate, both_ways)
        error, worth = (_PERSON_ERROR, _PERSON_WORTH) if posed.instance.is_person else (_OBJECT_ERROR, _OBJECT_WORTH)
        error_px = np.hypot(error * observation.mask.box.longer_side, 0.7)
        constants = camera.focal_px, camera.centre_px, targets_px, normals / error_px
        weights = worth * lengths_px / field.perimeter_px
        yield Rows(outline_residuals, (outline.anchors[samples],), constants, weights, LINEAR)
