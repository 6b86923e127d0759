"""Turns the solver's layout into a scene: its contacts' gaps, a ground to stand it on, and how well it fits."""

from dataclasses import replace
from typing import Final

import numpy as np

from phosa.fitting.confidence import confidence
from phosa.kernels.probes import closest
from phosa.losses.collision import penetrations
from phosa.losses.evidence import Evidence
from phosa.losses.layout import Freedom, Layout, Link
from phosa.losses.pins import pinned_points
from phosa.losses.posed import Posed
from phosa.model.appearance import subjects
from phosa.model.category import WHOLE_SURFACE, PartPair
from phosa.model.scene import Collision, Contact, Ground, Scene
from phosa.model.value import kept_with_value

_OVERLAP_CELLS: Final = 64
_NOTICEABLE_DEPTH_M: Final = 0.04  # flesh and clothes give about this much


@kept_with_value  # most instances do not move from one snapshot to the next
def _gap_m(person: Posed, thing: Posed, pair: PartPair) -> float:
    surface = thing.rig.part_surfaces[pair.part]
    return closest(person.part_m(pair.body_part), thing.points_m(surface), surface.faces).distances_m.min()


def _contact(layout: Layout, link: Link) -> Contact:
    if link.pin:
        on_body, on_object = pinned_points(layout, link.pin)
        gap_m = float(np.linalg.norm(on_body.values - on_object.values))
    else:
        gap_m = _gap_m(layout.posed[link.person], layout.posed[link.object], link.pair)
    return Contact(link.person, link.pair.body_part, link.object, link.pair.part, float(gap_m), link.pin, link.pair.way)


def summarise(layout: Layout, scene: Scene) -> Scene:
    """The scene with the layout's instances in it, and no longer waiting for them."""
    between_parts = (link for link in layout.links if link.pin or link.pair.body_part != WHOLE_SURFACE)
    return replace(
        scene,
        instances=tuple(posed.instance for posed in layout.posed.values()),
        pending=tuple(each for each in scene.pending if each.id not in layout.posed),
        categories={posed.instance.category: layout.category(posed) for posed in layout.posed.values()}
        | {**scene.categories},
        contacts=tuple(_contact(layout, link) for link in between_parts),
    )


def ground_under(layout: Layout, scene: Scene) -> Ground | None:
    """The one that the fit found, but under all of the scene's main subjects."""
    main = [layout.posed[instance.id] for instance in subjects(scene)]
    if not main:
        return None
    lowest_m = min(float((posed.points_m(posed.proxy) @ layout.up).min()) for posed in main)
    found_m = -np.inf if layout.camera_height_m is None else layout.camera_height_m
    return Ground(tuple(layout.up.tolist()), max(-lowest_m, found_m))


def mask_overlap(posed: Posed, evidence: Evidence) -> float:
    """The intersection over union of an instance's silhouette and its mask, wherever nothing else hides it."""
    observation = posed.instance.observation
    window = evidence.field(observation).window
    mask, hidden = evidence.visibility(observation, window, _OVERLAP_CELLS, _OVERLAP_CELLS)
    points_px = window.cell_centres(_OVERLAP_CELLS, _OVERLAP_CELLS)[~hidden]
    hits = posed.seen_at(points_px)
    covered, wanted = hits.faces >= 0, mask[~hidden]
    # A limb that is not seen may be behind something that has no mask.
    spilled = posed.confidence(posed.proxy)[posed.proxy.faces[hits.faces[covered & ~wanted], 0]].sum()
    return float((covered & wanted).sum() / max(wanted.sum() + spilled, 1))


def assessed(layout: Layout, scene: Scene) -> Scene:
    """With each instance's overlap with its mask and its confidence, and the collisions that are left."""
    deepest: dict[frozenset[str], Collision] = {}
    for inside, surface, _ in penetrations(replace(layout, freedom=dict.fromkeys(layout.posed, Freedom.SIZE))):
        depths_m, names = np.linalg.norm(inside.values - surface.values, axis=1), (inside.owner.id, surface.owner.id)
        known = deepest.get(frozenset(names))
        if depths_m.max() > (known.depth_m if known else _NOTICEABLE_DEPTH_M):
            point_m = tuple(inside.values[depths_m.argmax()].tolist())
            deepest[frozenset(names)] = Collision(*names, point_m, float(depths_m.max()))
    overlaps = {name: mask_overlap(posed, layout.evidence) for name, posed in layout.posed.items()}
    scene = replace(scene, overlaps=overlaps, collisions=tuple(deepest.values()))
    return replace(scene, confidences={name: confidence(layout, scene, each) for name, each in layout.posed.items()})
