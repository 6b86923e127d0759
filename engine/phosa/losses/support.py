"""Which loose things the photo shows standing on furniture."""

from typing import Final

import numpy as np

from phosa.losses.layout import Layout
from phosa.losses.posed import Posed
from phosa.losses.rows import Anchors, unit

_BASE: Final = np.array([(0.5, 1.0), (0.25, 0.95), (0.75, 0.95), (0.5, 1.08)])  # in shares of a mask's box
_LEVEL_COSINE: Final = 0.9
_DOUBT_OF_DEPTH: Final = 1.8  # a factor. A ball in the air may have a distant bench just below it in the photo.


def _level_spot(furniture: Posed, thing: Posed) -> Anchors | None:
    """Where the photo shows the thing's base, if the furniture's top faces up there."""
    box, proxy = thing.instance.observation.mask.box, furniture.proxy
    hits = furniture.seen_at(box[:2] + _BASE * box[2:])
    a, b, c = proxy.vertices_m[proxy.faces[hits.faces].T]
    near = abs(np.log(hits.distances_m / thing.instance.translation_m[2])) < np.log(_DOUBT_OF_DEPTH)
    level = np.flatnonzero(near & (unit(np.cross(b - a, c - a))[:, 1] > _LEVEL_COSINE))
    return Anchors.at_hits(furniture, proxy, hits)[level[:1]] if level.size else None


def _is_nearer_the_ground(layout: Layout, thing: Posed, spot: Anchors) -> bool:
    """As what lies behind a bench is, though its base shows just above the seat."""
    if layout.camera_height_m is None:
        return False
    return (thing.points_m(thing.proxy) @ layout.up).min() < (spot.values[0] @ layout.up - layout.camera_height_m) / 2


def support_of(layout: Layout, thing: Posed) -> Anchors | None:
    """The spot that a loose thing stands on, of whatever piece of furniture shows right beneath it."""
    if thing.instance.is_person or layout.category(thing).grounded:
        return None
    beneath = (layout.posed.get(each.id) for each in layout.evidence.beneath(thing.instance.observation))
    furniture = (each for each in beneath if each and not each.instance.is_person and layout.category(each).grounded)
    spot = next(filter(None, (_level_spot(each, thing) for each in furniture)), None)
    return spot if spot and not _is_nearer_the_ground(layout, thing, spot) else None
