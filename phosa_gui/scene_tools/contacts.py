"""Contacts with their gaps, and collisions."""

from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float

from phosa.model.category import WHOLE_SURFACE
from phosa.model.corrections import Pin
from phosa.model.edits import SetPin, SetRefusal
from phosa.model.scene import Contact, Instance, Scene
from phosa.model.shape import Mesh, Shape
from phosa.model.value import kept_with_value
from phosa_gui.memo import memo
from phosa_gui.scene_tools.ink import HOT_COLOUR, PLAIN_COLOUR, Ink, length_text
from phosa_gui.scene_tools.spots import Spot, nearest_on
from phosa_gui.viewport.lens import Lens, Pixel, Sight
from phosa_gui.wording import spoken

_SAMPLES: Final = 100  # of a part's vertices
_NEAR_FACES: Final = 100
_REACH_PX: Final = 8.0
_SMALLEST_TAGGED_PX: Final = 100.0  # a person less tall on screen would be buried under their tags
_MOST_ASSUMED: Final = 8  # any more are slow to follow, and hide a crowd


class Marker(NamedTuple):
    """One contact, as it is drawn."""

    ends_m: Float[np.ndarray, "2 3"]  # on the body, then on the object
    gap_m: float
    title: str
    removal: SetPin | SetRefusal
    owners: tuple[str, str]

    @property
    def pinned(self) -> bool:
        return isinstance(self.removal, SetPin)


def markers(scene: Scene, lens: Lens, selection: str | None = None) -> list[Marker]:
    """Every pin, even one that no fit has seen, then the selection's contacts and those nearest the middle."""

    def rank(contact: Contact) -> tuple[bool, float]:
        off_m = np.linalg.norm(scene.instance(contact.person).translation_m - lens.target_m)
        return selection not in (contact.person, contact.object), float(off_m)

    assumed = sorted((each for each in scene.contacts if not each.pin), key=rank)[:_MOST_ASSUMED]
    made = [_pinned(scene, lens, pin) for pin in scene.pins]
    made += [_assumed(scene, contact) for contact in assumed]
    return [each for each in made if each and lens.faces(each.ends_m)]


def marker_at(scene: Scene, lens: Lens, selection: str | None, point_px: Pixel) -> Marker | None:
    def distance_px(marker: Marker) -> float:
        return float(np.linalg.norm(lens.project(marker.ends_m) - point_px, axis=1).min())

    nearest = min(markers(scene, lens, selection), key=distance_px, default=None)
    return nearest if nearest and distance_px(nearest) <= _REACH_PX else None


def paint_contacts(ink: Ink, sight: Sight, selection: str | None, hovered: Marker | None, tagged: bool) -> None:
    scene, lens = sight
    tags = []
    for marker in markers(scene, lens, selection):
        ends_px = lens.project(marker.ends_m)
        hot = hovered is not None and marker.removal == hovered.removal
        colour = HOT_COLOUR if hot else ink.colours.accent if marker.pinned else PLAIN_COLOUR
        person_px = 1.7 / lens.metres_per_px(marker.ends_m[0])
        ink.line(ends_px, colour, 1.5)
        for end_px in ends_px:
            ink.knob(end_px, "dot", colour, 5 if hot else 3.5 if person_px > _SMALLEST_TAGGED_PX else 2.5)
            ink.keep_clear(end_px, 4)
        if marker.pinned:
            ink.badge(ends_px[1], "pin", colour)
        if hot:
            ink.tag(ends_px.mean(axis=0), f"{marker.title}\ngap {length_text(marker.gap_m)}", gap=14)
        elif person_px > _SMALLEST_TAGGED_PX or selection in marker.owners:
            tags.append((ends_px.mean(axis=0), length_text(marker.gap_m), ink.colours.accent if marker.pinned else ""))
    for tag in tags if tagged else ():
        ink.tag(*tag, minor=True)


def paint_collisions(ink: Ink, scene: Scene, lens: Lens) -> None:
    """They are from the last finished fit, so one is left out while either instance is on the move."""
    for collision in scene.collisions:
        point_m = np.array(collision.point_m)
        if lens.faces(point_m) and {collision.first, collision.second}.isdisjoint({*scene.hidden, *scene.todo}):
            ink.badge(point_px := lens.project(point_m), "exclamation-thick", ink.colours.error)
            ink.tag(point_px, f"{length_text(collision.depth_m)} inside", ink.colours.error, minor=True)


def _pinned(scene: Scene, lens: Lens, pin: Pin) -> Marker | None:
    on_body_m = Spot(pin.person, pin.body_point_m).find(scene, lens)
    on_object_m = Spot(pin.object, pin.object_point_m).find(scene, lens)
    if on_body_m is None or on_object_m is None:
        return None
    ends_m, gap_m = np.array([on_body_m, on_object_m]), float(np.linalg.norm(on_body_m - on_object_m))
    return Marker(ends_m, gap_m, f"{pin.person} pinned to {pin.object}", SetPin(pin, False), (pin.person, pin.object))


def _assumed(scene: Scene, contact: Contact) -> Marker:
    owners = contact.person, contact.object
    ends_m = _nearest_ends(
        scene.instance(contact.person), contact.body_part, scene.instance(contact.object), contact.part
    )
    # The fit's figure is the finer one, but it is out of date while either is being moved.
    gap_m = float(np.linalg.norm(ends_m[0] - ends_m[1])) if scene.todo.keys() & set(owners) else contact.gap_m
    title = spoken(f"{contact.person}'s {contact.body_part} on {contact.object}'s {contact.part}")
    return Marker(ends_m, gap_m, title, SetRefusal(contact.refusal), owners)


@memo
def _nearest_ends(person: Instance, body_part: str, thing: Instance, part: str) -> Float[np.ndarray, "2 3"]:
    surface = _part(thing.shape, part)
    ours_m, theirs_m = person.vertices_m(_part(person.shape, body_part)), thing.vertices_m(surface)
    ours_m = ours_m[:: 1 + len(ours_m) // _SAMPLES]
    squared_m2 = (ours_m**2).sum(axis=1)[:, None] + (theirs_m**2).sum(axis=1) - 2 * ours_m @ theirs_m.T
    ours, theirs = np.unravel_index(squared_m2.argmin(), squared_m2.shape)
    on_object_m = theirs_m[theirs]
    if len(surface.faces):  # a slat's vertices are far apart
        corners_m = theirs_m[surface.faces[np.argsort(squared_m2[ours][surface.faces].min(axis=1))[:_NEAR_FACES]]]
        face, weights = nearest_on(corners_m, ours_m[ours])
        on_object_m = weights @ corners_m[face]
    return np.array([ours_m[np.linalg.norm(ours_m - on_object_m, axis=1).argmin()], on_object_m])


@kept_with_value
def _part(shape: Shape, name: str) -> Mesh:
    """Only that part of the display mesh, which is far quicker to pose."""
    if name == WHOLE_SURFACE:
        return shape.display
    mesh, vertices = shape.display, np.unique(shape.parts[name])
    faces = np.searchsorted(vertices, mesh.faces[np.isin(mesh.faces, vertices).all(axis=1)])
    return mesh.picked(vertices, faces)
