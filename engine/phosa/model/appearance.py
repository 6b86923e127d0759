"""What every view of a scene shares, in the window and in pictures: colours, the level frame, what to frame."""

from dataclasses import replace
from itertools import count, filterfalse
from typing import Final

import numpy as np
from jaxtyping import Float, UInt8

from phosa.model.observation import PERSON, Observation
from phosa.model.scene import Instance, Scene
from phosa.model.shape import Shape

Colour = tuple[int, int, int]

# People are cool and objects warm, so that a pair in contact is always easy to tell apart.
_PEOPLE: Final = (
    (92, 160, 235),
    (72, 196, 178),
    (158, 138, 235),
    (120, 200, 120),
    (110, 205, 235),
    (128, 140, 200),
)
_OBJECTS: Final = (
    (245, 150, 50),
    (235, 92, 92),
    (240, 200, 70),
    (232, 120, 180),
    (200, 130, 90),
    (250, 170, 140),
)
OCCLUDER_COLOUR: Final = (160, 164, 170)
_DARKEST_MATERIAL: Final = 0.4  # as a share of the instance's colour, so that a tyre still shows whose it is
# Anything this many times farther away than the main subject is background.
_BACKGROUND_DEPTH_RATIO: Final = 1.6


def colours(scene: Scene) -> dict[str, Colour]:
    """Each observation's colour, by id. It does not change as the fit goes on, unless one is left out."""
    ranks, palettes = _ranks(scene), {each.id: _palette(each) for each in scene.observations}
    chosen = {name: palette[ranks[name] % len(palette)] for name, palette in palettes.items()}
    return chosen | {occluder.observation.id: OCCLUDER_COLOUR for occluder in scene.occluders}


def with_colours_kept(scene: Scene) -> Scene:
    """So that adding, deleting or resizing one recolours no other."""
    return replace(scene, colour_ranks=_ranks(scene))


def _palette(seen: Observation) -> tuple[Colour, ...]:
    return _PEOPLE if seen.category == PERSON else _OBJECTS


def _ranks(scene: Scene) -> dict[str, int]:
    """Each one's place in its palette. Those with none yet take the free places, largest first."""
    seen, ranks = sorted(scene.observations, key=lambda each: (-each.mask.box.area, each.id)), dict[str, int]()
    for palette in (_PEOPLE, _OBJECTS):
        group = [each.id for each in seen if _palette(each) is palette]
        kept = {name: scene.colour_ranks[name] for name in group if name in scene.colour_ranks}
        free = filterfalse(set(kept.values()).__contains__, count())
        ranks |= {name: kept[name] if name in kept else next(free) for name in group}
    return ranks


def vertex_colours(shape: Shape, colour: Colour) -> UInt8[np.ndarray, "vertices 3"]:
    """An instance's colour at each display vertex, darker where its material is."""
    shade = np.ones(len(shape.display.vertices_m))
    if shape.colours is not None:
        lightness = shape.colours.max(axis=1)
        shade = np.interp(lightness, (0, max(lightness.max(), 1)), (_DARKEST_MATERIAL, 1))
    return np.outer(shade, colour).round().astype(np.uint8)


def world_from_camera(scene: Scene) -> Float[np.ndarray, "4 4"]:
    """To the level frame, as glTF has it: +Y up, the ground at y = 0, the camera above the origin facing -Z."""
    up = scene.up
    right = np.cross((0.0, 0.0, 1.0), up)
    right /= np.linalg.norm(right)
    transform = np.eye(4)
    transform[:3, :3] = right, up, np.cross(right, up)
    transform[1, 3] = scene.ground.camera_height_m if scene.ground else 0.0
    return transform


def subjects(scene: Scene) -> tuple[Instance, ...]:
    """What a view should frame: those that interact, or else the largest, without a far-off crowd."""
    if not scene.instances:
        return ()
    touching = {name for contact in scene.contacts for name in (contact.person, contact.object)}
    largest = max(scene.instances, key=lambda each: each.observation.mask.area_px)
    chosen = [each for each in scene.instances if each.id in touching or each is largest or not touching]
    limit_m = _BACKGROUND_DEPTH_RATIO * largest.translation_m[2] + 1.0
    return tuple(each for each in chosen if each.translation_m[2] <= limit_m)
