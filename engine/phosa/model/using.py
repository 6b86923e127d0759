"""The pin that says a person uses an object, for when the fit did not see it."""

from typing import Final

import numpy as np
from jaxtyping import Int

from phosa.model.corrections import Pin
from phosa.model.errors import PhosaError
from phosa.model.scene import Instance, Scene

_ROOM_M: Final = 0.35  # between two people on one seat


def likeliest_partner(scene: Scene, instance: Instance) -> Instance | None:
    """For a person the object, and for an object the person, that overlaps it most and is not yet pinned to it."""
    box, pinned = instance.observation.mask.box, [{pin.person, pin.object} for pin in scene.pins]
    near = box.grown(0.2 * box.longer_side)
    others = [
        each
        for each in scene.instances
        if each.is_person != instance.is_person
        and {each.id, instance.id} not in pinned
        and near.iou(each.observation.mask.box)
    ]
    return max(others, key=lambda each: near.iou(each.observation.mask.box), default=None)


def _free_of_pins(scene: Scene, thing: Instance, vertices: Int[np.ndarray, "_"]) -> Int[np.ndarray, "_"]:
    """Those that leave room for whoever is pinned there already, or else the one that leaves most."""
    taken_m = np.array([pin.object_point_m for pin in scene.pins if pin.object == thing.id]).reshape(-1, 1, 3)
    room_m = np.linalg.norm(thing.shape.display.vertices_m[vertices] - taken_m, axis=2).min(axis=0, initial=np.inf)
    return vertices[room_m >= min(_ROOM_M, room_m.max())]


def usual_pin(scene: Scene, person_id: str, object_id: str) -> Pin:
    """Of the pairs that the category values most, the one whose parts the photo shows closest, pinned there."""
    person, thing = scene.instance(person_id), scene.instance(object_id)
    category = scene.categories.get(thing.category)
    pairs = [
        pair
        for pair in (category.pairs if category else ())
        if len(thing.shape.parts.get(pair.part, ())) and len(person.shape.parts.get(pair.body_part, ()))
    ]
    if not pairs:
        raise PhosaError(f"{object_id} has no part that is paired with the body. Paint one, or pin two points.")
    body_px, thing_px = (scene.camera.project(each.vertices_m()) for each in (person, thing))
    body_m, choices = person.shape.display.vertices_m, []
    for pair in pairs:
        on_body, on_thing = person.shape.parts[pair.body_part], thing.shape.parts[pair.part]
        on_thing = _free_of_pins(scene, thing, on_thing)
        middle = on_body[np.linalg.norm(body_m[on_body] - body_m[on_body].mean(axis=0), axis=1).argmin()]
        gaps_px = np.linalg.norm(thing_px[on_thing] - body_px[middle], axis=1)
        point_m = thing.shape.display.vertices_m[on_thing[gaps_px.argmin()]] * (not pair.astride, 1, 1)
        pin = Pin(person_id, tuple(body_m[middle].tolist()), object_id, tuple(point_m.tolist()))
        choices.append((-pair.worth, gaps_px.min(), pin))
    return min(choices, key=lambda choice: choice[:2])[2]
