"""Which body a fit uses, and moving a scene's people into it with everything that the user has said of them."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from phosa.library.bodies import Bodies
from phosa.library.library import Library
from phosa.model.corrections import Pin, Point
from phosa.model.scene import Redo, Scene
from phosa.model.shape import Shape
from phosa.shapes.matching import Skin, at_rest, laid_over, posed_as


def body_for(scene: Scene, library: Library, name: str | None) -> Shape:
    """The scene's own comes first, since the library here may know that model by another name."""
    if name is None:
        return library.body
    own = (each.shape for each in scene.instances if each.shape.licensed and each.shape.name == name)
    return next(own, None) or Bodies(library.folder).read(name)


def with_body(scene: Scene, body: Shape) -> Scene:
    """People who have another body take this one, in the same pose, and wait to be refined."""
    others = {each.id: each for each in scene.instances if each.is_person and _model(each.shape) != _model(body)}
    for person in others.values():
        scene = scene.with_instance(posed_as(body, person))

    def carried(pin: Pin) -> Pin:
        if pin.person not in others:
            return pin
        return replace(pin, body_point_m=_same_place(pin.body_point_m, others[pin.person].shape, body))

    contacts = tuple(
        replace(each, pin=each.pin and carried(each.pin))
        for each in scene.contacts
        if each.person not in others or each.pin or each.body_part in body.parts
    )
    return replace(scene, pins=tuple(map(carried, scene.pins)), contacts=contacts).needing(Redo.REFINE, *others)


def _model(body: Shape) -> str | None:
    return body.licensed.sha256 if body.licensed else None


@lru_cache(maxsize=2)
def _overlaid(old: Shape, new: Shape) -> tuple[Skin, Skin]:
    return Skin.of(at_rest(old)), Skin.of(laid_over(new, at_rest(old)))


def _same_place(rest_m: Point, old: Shape, new: Shape) -> Point:
    """A point of a part stays on that part."""
    old_skin, new_skin = _overlaid(old, new)
    vertex = np.linalg.norm(old.display.vertices_m - rest_m, axis=1).argmin(keepdims=True)
    parts = (new.parts[name] for name, part in old.parts.items() if vertex in part and len(new.parts.get(name, ())))
    among = min(parts, key=len, default=np.arange(len(new.display.vertices_m)))
    return tuple(new.display.vertices_m[among[new_skin.only(among).nearest_to(old_skin.only(vertex))[0]]].tolist())
