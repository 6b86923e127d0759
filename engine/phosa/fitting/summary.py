"""Turns the solver's layout into a scene: its contacts' gaps, and a ground to stand it on."""

from dataclasses import replace

from phosa.kernels.probes import closest
from phosa.losses.layout import Layout, Link
from phosa.losses.rig import WHOLE_SURFACE
from phosa.model.appearance import subjects
from phosa.model.scene import Contact, Ground, Scene


def _contact(layout: Layout, link: Link) -> Contact:
    person, thing = layout.posed[link.person], layout.posed[link.object]
    surface = thing.rig.part_surfaces[link.pair.part]
    gaps_m = closest(person.part_m(link.pair.body_part), thing.points_m(surface), surface.faces).distances_m
    return Contact(link.person, link.pair.body_part, link.object, link.pair.part, float(gaps_m.min()))


def _ground(layout: Layout, scene: Scene) -> Ground:
    """Under the lowest of the scene's main subjects."""
    main = (layout.posed[instance.id] for instance in subjects(scene))
    lowest_m = min(float((posed.points_m(posed.proxy) @ layout.up).min()) for posed in main)
    return Ground(tuple(layout.up.tolist()), -lowest_m)


def summarise(layout: Layout, scene: Scene) -> Scene:
    """The scene with the layout's instances in it, and no longer waiting for them."""
    scene = replace(
        scene,
        instances=tuple(posed.instance for posed in layout.posed.values()),
        pending=tuple(each for each in scene.pending if each.id not in layout.posed),
        contacts=tuple(_contact(layout, link) for link in layout.links if link.pair.body_part != WHOLE_SURFACE),
    )
    return replace(scene, ground=_ground(layout, scene) if layout.posed else None)
