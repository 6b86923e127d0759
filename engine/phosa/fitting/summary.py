"""Turns the solver's layout into a scene: its contacts' gaps, and a ground to stand it on."""

from dataclasses import replace
from typing import Final

import numpy as np
from jaxtyping import Float

from phosa.kernels.probes import closest
from phosa.losses.layout import Layout, Link
from phosa.losses.posed import Posed
from phosa.losses.rig import WHOLE_SURFACE
from phosa.losses.upright import USUAL_UP
from phosa.model.appearance import subjects
from phosa.model.observation import LANDMARKS
from phosa.model.scene import Contact, Ground, Scene

_ANKLES, _SHOULDERS = (
    [LANDMARKS.index(f"{side}_{joint}") for side in ("left", "right")] for joint in ("ankle", "shoulder")
)
_STANDING_M: Final = 1.2  # from ankles to shoulders, of an adult who is upright
_AGREEING_COSINE: Final = 0.75  # anything that leans farther from the photo's up says nothing of gravity


def _contact(layout: Layout, link: Link) -> Contact:
    person, thing = layout.posed[link.person], layout.posed[link.object]
    surface = thing.rig.part_surfaces[link.pair.part]
    gaps_m = closest(person.part_m(link.pair.body_part), thing.points_m(surface), surface.faces).distances_m
    return Contact(link.person, link.pair.body_part, link.object, link.pair.part, float(gaps_m.min()))


def _vote_for_up(layout: Layout, posed: Posed) -> Float[np.ndarray, "3"]:
    """Which way an instance takes to be up, the longer the more it can be trusted."""
    instance = posed.instance
    if instance.is_person:
        landmarks_m = posed.points_m(posed.rig.landmarks)
        along_m = landmarks_m[_SHOULDERS].mean(axis=0) - landmarks_m[_ANKLES].mean(axis=0)
        length_m = np.linalg.norm(along_m)
        up, trust = along_m / length_m, 0.5 * (length_m > _STANDING_M * instance.scale)
    else:
        up, trust = instance.rotation[:, 1], 3.0 * layout.category(posed).upright
    size = instance.observation.mask.box.longer_side / max(posed.camera.width, posed.camera.height)
    return up * trust * min(2 * size, 1.0) * (up @ USUAL_UP > _AGREEING_COSINE)


def _ground(layout: Layout, scene: Scene) -> Ground:
    """Level as the scene's upright things and people have it, under the lowest of its main subjects."""
    up = USUAL_UP + sum(_vote_for_up(layout, posed) for posed in layout.posed.values())
    up[0] *= 0.5  # things lean sideways more often than cameras do
    up /= np.linalg.norm(up)
    main = (layout.posed[instance.id] for instance in subjects(scene))
    return Ground(tuple(up.tolist()), -min(float((posed.points_m(posed.proxy) @ up).min()) for posed in main))


def summarise(layout: Layout, scene: Scene) -> Scene:
    """The scene with the layout's instances in it, and no longer waiting for them."""
    scene = replace(
        scene,
        instances=tuple(posed.instance for posed in layout.posed.values()),
        pending=tuple(each for each in scene.pending if each.id not in layout.posed),
        contacts=tuple(_contact(layout, link) for link in layout.links if link.pair.body_part != WHOLE_SURFACE),
    )
    return replace(scene, ground=_ground(layout, scene) if layout.posed else None)
