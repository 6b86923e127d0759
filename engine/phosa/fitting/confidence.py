"""How far each fitted instance can be trusted. Each sign of trouble takes its share away.

The figure ranks instances, and is no probability.
"""

from typing import Final

import numpy as np

from phosa.fitting.links import link_cost, worth
from phosa.fitting.sketches import Sketcher
from phosa.losses.layout import Layout
from phosa.losses.posed import Posed
from phosa.losses.proportions import usual_share
from phosa.model.observation import left_and_right
from phosa.model.scene import Scene

_LIMB_JOINTS: Final = [
    joint for name in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle") for joint in left_and_right(name)
]
_ON_LANDMARK: Final = 0.08  # of the person's longer side
_CELLS: Final = 24
_UNUSED_BESIDE_SOMEONE: Final = 0.75  # the fit may have missed a use, and has only its size to tell its distance


def _ramp(value: float, bad: float, good: float, least: float) -> float:
    return least + (1 - least) * float(np.clip((value - bad) / (good - bad), 0, 1))


def _joints_explained(person: Posed) -> float:
    """The share of the limbs' joints that the photo shows, and that the body reaches."""
    if (seen := person.instance.observation.landmarks) is None:
        return 0.0
    misses_px = np.linalg.norm(person.camera.project(person.points_m(person.rig.landmarks)) - seen.points_px, axis=1)
    reach_px = _ON_LANDMARK * person.instance.observation.mask.box.longer_side
    return float((seen.confidence * np.exp(-((misses_px / reach_px) ** 2)))[_LIMB_JOINTS].mean())


def _shown(thing: Posed) -> float:
    """The share of its silhouette that is in its mask, and so neither hidden nor outside the photo."""
    points_px = thing.box.cell_centres(_CELLS, _CELLS).reshape(-1, 2)
    covered_px = points_px[thing.seen_at(points_px).faces >= 0]
    return float(thing.instance.observation.mask.contains(covered_px).sum() / max(len(covered_px), 1))


def confidence(layout: Layout, scene: Scene, posed: Posed) -> float:
    """Of an instance of a scene whose overlaps and collisions are known."""
    instance, category = posed.instance, layout.category(posed)
    links = [link for link in layout.links if posed.id in link[:2] and not link.pin]
    depths_m = [each.depth_m for each in scene.collisions if posed.id in (each.first, each.second)]
    shares = [
        _ramp(scene.overlaps[posed.id], 0.3, 0.8, least=0.15),
        _ramp(instance.observation.score, 0.3, 1.0, least=0.3),
        _ramp(instance.observation.mask.box.longer_side, 15, 80, least=0.5),
        _ramp(max(depths_m, default=0.0), 0.1, 0.03, least=0.6),
    ]
    if not instance.holds.fixes_size:
        usual = category.scale * (usual_share(instance) if instance.is_person else 1.0)
        shares.append(_ramp(abs(np.log(instance.scale / usual)) / category.spread, 5, 1, least=0.5))
    if layout.recipe.contact == "surfaces" and "interaction" in layout.recipe.weights:
        strain = max((link_cost(layout, link) / worth(layout, link) for link in links), default=0.0)
        shares.append(_ramp(strain, 1.0, 0.2, least=0.7))
    if instance.is_person:
        shares.append(_ramp(_joints_explained(posed), 0.1, 0.8, least=0.25))
    else:
        shares.append(_ramp(_shown(posed), 0.15, 0.7, least=0.4))
        if not any(link.object == posed.id for link in layout.links) and Sketcher(layout, posed).within_reach():
            shares.append(_UNUSED_BESIDE_SOMEONE)
    return float(np.prod(shares))
