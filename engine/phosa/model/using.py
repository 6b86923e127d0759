"""The pin that says a person uses an object, for when the fit did not see it."""

import numpy as np

from phosa.model.corrections import Pin
from phosa.model.errors import PhosaError
from phosa.model.scene import Instance, Scene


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
        middle = on_body[np.linalg.norm(body_m[on_body] - body_m[on_body].mean(axis=0), axis=1).argmin()]
        gaps_px = np.linalg.norm(thing_px[on_thing] - body_px[middle], axis=1)
        point_m = thing.shape.display.vertices_m[on_thing[gaps_px.argmin()]] * (not pair.astride, 1, 1)
        pin = Pin(person_id, tuple(body_m[middle].tolist()), object_id, tuple(point_m.tolist()))
        choices.append((-pair.worth, gaps_px.min(), pin))
    return min(choices, key=lambda choice: choice[:2])[2]
