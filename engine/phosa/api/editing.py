"""Edits in users' terms, of arrays and names, and the checks that the window's own tools make needless."""

from dataclasses import dataclass, fields, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from phosa.api.arrays import as_mask, numbers, rotations
from phosa.api.detections import as_category
from phosa.library.library import Library
from phosa.model import edits, landmark_edits
from phosa.model.corrections import Pin, Refusal
from phosa.model.errors import PhosaError, require_among
from phosa.model.observation import LANDMARKS, PERSON
from phosa.model.scene import Instance, Scene
from phosa.model.stretching import SIDES
from phosa.model.wireframes import keypoints_m


@dataclass(frozen=True, eq=False)
class Add:
    """Something that was missed. The fit finds a person's keypoints."""

    category: str
    mask: ArrayLike


@dataclass(frozen=True, eq=False)
class SetMask:
    id: str
    mask: ArrayLike


@dataclass(frozen=True, eq=False)
class SetKeypoint:
    """One of an instance's `keypoints_m` is at that pixel, beyond doubt. With None it is not seen."""

    id: str
    name: str
    point_px: ArrayLike | None


@dataclass(frozen=True)
class SetExemplar:
    """An object takes the library's mesh of that name."""

    id: str
    exemplar: str


@dataclass(frozen=True)
class PinVertices:
    """A vertex of a person touches one of an object, which keeps its exemplar. With `on` False the pin is removed."""

    person: str
    body_vertex: int
    object: str
    object_vertex: int
    on: bool = True


@dataclass(frozen=True)
class RefuseContact:
    """The fit may not assume that this part of the person touches the object. With `on` False it may again."""

    person: str
    body_part: str
    object: str
    on: bool = True


Edit: TypeAlias = edits.Edit | Add | SetMask | SetKeypoint | SetExemplar | PinVertices | RefuseContact


def applied(scene: Scene, edit: Edit) -> Scene:
    if not isinstance(edit, Edit):
        raise PhosaError(f"An edit is one of those in phosa.edits, not {type(edit).__name__}.")
    if hasattr(edit, "id"):
        needs_no_mesh = isinstance(edit, edits.Delete | edits.SetCategory | edits.UseShape | SetMask | SetKeypoint)
        require_among(
            "instance", edit.id, [each.id for each in (scene.observations if needs_no_mesh else scene.instances)]
        )
    if isinstance(edit, edits.Use | PinVertices | RefuseContact):
        require_among("person", edit.person, [each.id for each in scene.instances if each.is_person])
        require_among("object", edit.object, [each.id for each in scene.instances if not each.is_person])
    if isinstance(edit, PinVertices) and edit.on:
        scene = scene.with_instance(scene.instance(edit.object).holding(exemplar=True))
    typed = [each.name for each in fields(edit) if each.type is float]
    floats: dict[str, Any] = {name: float(numbers(name, getattr(edit, name))) for name in typed}
    return edits.apply(scene, _engines(scene, replace(edit, **floats)))


def _engines(scene: Scene, edit: Edit) -> edits.Edit:
    match edit:
        case Add(category, mask):
            return edits.Add(as_category(category), as_mask("The mask", mask, scene.camera))
        case edits.SetCategory(name, category):
            return edits.SetCategory(name, as_category(category))
        case SetMask(name, mask):
            return edits.SetMask(name, as_mask("The mask", mask, scene.camera))
        case SetKeypoint():
            return _with_keypoint(scene, edit)
        case SetExemplar(name, exemplar):
            thing = scene.instance(name)
            shapes = {each.name: each for each in Library().exemplars(thing.category) if not thing.is_person}
            require_among(f"exemplar for {name} called", exemplar, shapes)
            chosen = Instance.relaxed(thing.observation, shapes[exemplar], thing.rotation, thing.translation_m)
            return edits.ChooseExemplar(replace(chosen, scale=thing.scale))
        case PinVertices(person, body_vertex, thing_id, object_vertex, on):
            on_body, on_thing = _rest_m(scene, person, body_vertex), _rest_m(scene, thing_id, object_vertex)
            return edits.SetPin(Pin(person, on_body, thing_id, on_thing), on)
        case RefuseContact(person, body_part, thing_id, on):
            require_among("body part", body_part, scene.instance(person).shape.parts)
            return edits.SetRefusal(Refusal(person, body_part, thing_id), on)
        case edits.Place(name, rotation, translation_m, scale):
            place = rotations("The rotation", rotation), numbers("The translation", translation_m, 3)
            return edits.Place(name, *place, scale)
        case edits.TurnJoint(name, joint, angles_rad):
            require_among(f"joint of {name} called", joint, scene.instance(name).shape.skeleton.names[1:])
            return edits.TurnJoint(name, joint, numbers("The angles", angles_rad, 3))
        case edits.SetStretch(_, side) if not (isinstance(side, int | np.integer) and 0 <= side < len(SIDES)):
            raise PhosaError(f"A side is 0, 1 or 2, for the {', '.join(SIDES)}, not {side!r}.")
        case edits.SetMode(_, mode) if not isinstance(mode, int | np.integer):
            raise PhosaError(f"A shape mode is a whole number, counted from 0, not {mode!r}.")
        case edits.PushLimb(name, landmark):
            require_among(f"keypoint of {name} called", landmark, LANDMARKS * scene.instance(name).is_person)
    return edit


def _rest_m(scene: Scene, name: str, vertex: int) -> tuple[float, float, float]:
    vertices_m = scene.instance(name).shape.display.vertices_m
    if not (isinstance(vertex, int | np.integer) and 0 <= vertex < len(vertices_m)):
        raise PhosaError(f"The vertices of {name} are numbered from 0 to {len(vertices_m) - 1}, not {vertex!r}.")
    return tuple(vertices_m[vertex].tolist())


def _with_keypoint(scene: Scene, edit: SetKeypoint) -> edits.SetLandmarks | edits.SetKeypoint:
    seen = scene.observation(edit.id)
    point_px = None if edit.point_px is None else numbers("The keypoint", edit.point_px, 2)
    if seen.category != PERSON:
        require_among("fitted instance", edit.id, [each.id for each in scene.instances])
        require_among(f"keypoint of {edit.id} called", edit.name, keypoints_m(scene.instance(edit.id)))
        return edits.SetKeypoint(edit.id, edit.name, None if point_px is None else tuple(point_px.tolist()))
    require_among(f"keypoint of {edit.id} called", edit.name, LANDMARKS)
    landmarks = seen.landmarks or landmark_edits.standing_in(seen.mask.box, Library().body)
    if point_px is None:
        return edits.SetLandmarks(edit.id, landmark_edits.unseen(landmarks, edit.name))
    return edits.SetLandmarks(edit.id, landmark_edits.moved(landmarks, edit.name, point_px))
