"""Every change that a user makes to a scene is one of these values, applied by `apply`.

An edit takes effect at once, and notes in `Scene.todo` what the next fit must do about it.
"""

from dataclasses import dataclass, replace
from typing import TypeAlias, assert_never

import numpy as np
from jaxtyping import Float

from phosa.model import editing
from phosa.model.category import Category
from phosa.model.corrections import Holds, Pin, Refusal
from phosa.model.keypoint_edits import with_keypoint, with_mode
from phosa.model.mask import Mask, Pixel
from phosa.model.observation import Landmarks, Observation, new_id
from phosa.model.scene import Instance, Redo, Scene
from phosa.model.shape import Shape
from phosa.model.stretching import stretched
from phosa.model.using import usual_pin


@dataclass(frozen=True)
class Add:
    """Something that was missed. Its id is `new_id(category, ...)`, and the fit finds a person's landmarks."""

    category: str
    mask: Mask


@dataclass(frozen=True)
class Delete:
    id: str


@dataclass(frozen=True)
class SetHidden:
    """In the views only: it is still fitted, saved and exported."""

    id: str
    hidden: bool


@dataclass(frozen=True)
class SetCategory:
    """It gets a new id, as if deleted and added."""

    id: str
    category: str


@dataclass(frozen=True)
class SetMask:
    id: str
    mask: Mask


@dataclass(frozen=True)
class SetLandmarks:
    """`phosa.model.landmark_edits` makes the new landmarks."""

    id: str
    landmarks: Landmarks


@dataclass(frozen=True)
class PushLimb:
    id: str
    landmark: str
    farther_m: float


@dataclass(frozen=True)
class TurnJoint:
    id: str
    joint: str
    angles_rad: Float[np.ndarray, "3"]  # kept within the joint's limits


@dataclass(frozen=True)
class Place:
    """It stays exactly there, and whatever it is in contact with follows."""

    id: str
    rotation: Float[np.ndarray, "3 3"]
    translation_m: Float[np.ndarray, "3"]
    scale: float


@dataclass(frozen=True)
class SetSize:
    """A known `Instance.size_m`. It looks the same in the photo, so its distance changes with it."""

    id: str
    size_m: float


@dataclass(frozen=True)
class SetStretch:
    """One of an object's `stretching.SIDES`, as a multiple of its exemplar's. All three are then held."""

    id: str
    side: int
    factor: float


@dataclass(frozen=True)
class SetMode:
    """One of `flexing.modes`, in standard deviations from the category's mean. All proportions are then held."""

    id: str
    mode: int
    spreads: float


@dataclass(frozen=True)
class SetKeypoint:
    """Where one of an object's keypoints is in the photo, beyond doubt; or with None, that nobody knows."""

    id: str
    name: str
    point_px: Pixel | None


@dataclass(frozen=True)
class SetLocked:
    id: str
    locked: bool


@dataclass(frozen=True)
class Release:
    """Gives up an instance's holds, and fits it to the photo again from where it is."""

    id: str


@dataclass(frozen=True)
class ChooseExemplar:
    """Another exemplar for the object of the same id. The fit looks for its best pose that faces the same way."""

    instance: Instance


@dataclass(frozen=True)
class ChoosePose:
    """Another candidate for the object of the same id. The fit only refines it."""

    instance: Instance


@dataclass(frozen=True)
class UseShape:
    """An object or an occluder takes a mesh that need not be in the library, such as a stand-in."""

    id: str
    shape: Shape
    hold_size: bool = False  # the mesh's size is the object's true one


@dataclass(frozen=True)
class UseLibrary:
    """The scene takes over a changed category, and changed shapes of it in place of those with their names."""

    category: Category
    shapes: tuple[Shape, ...] = ()


@dataclass(frozen=True)
class TurnAround:
    id: str


@dataclass(frozen=True)
class SetFocal:
    focal_px: float


@dataclass(frozen=True)
class SetPin:
    pin: Pin
    on: bool = True


@dataclass(frozen=True)
class Use:
    """The person rides, sits on or holds the object: a pin between the parts that its category values most."""

    person: str
    object: str


@dataclass(frozen=True)
class SetRefusal:
    refusal: Refusal
    on: bool = True


@dataclass(frozen=True)
class Refit:
    """Everything, from where it is: after a change of terms or weights."""

    redo: Redo = Redo.SETTLE


@dataclass(frozen=True)
class Restart:
    """Everything, from its observation. Only what the user holds is kept."""


Edit: TypeAlias = (
    Add | Delete | SetHidden | SetCategory | SetMask | SetLandmarks | PushLimb | TurnJoint | Place | SetSize | SetLocked
    | Release | ChooseExemplar | ChoosePose | UseShape | UseLibrary | TurnAround | SetFocal | SetPin | Use | SetRefusal
    | Refit | Restart | SetStretch | SetMode | SetKeypoint
)  # fmt: skip


def apply(scene: Scene, edit: Edit) -> Scene:
    """Raises `PhosaError` for a change to a locked instance, or a number that makes no sense."""
    match edit:
        case Add(category, mask):
            taken = {each.id for each in scene.observations}
            return replace(scene, pending=(*scene.pending, Observation(new_id(category, taken), category, mask)))
        case Delete(name):
            return editing.without(scene, name)
        case SetHidden(name, hidden):
            return replace(scene, hidden=scene.hidden | {name} if hidden else scene.hidden - {name})
        case SetCategory(name, category):
            return apply(editing.without(scene, name), Add(category, scene.observation(name).mask))
        case SetMask(name, mask):
            return editing.masked_anew(scene, name, mask)
        case SetLandmarks(name, landmarks):
            return editing.observed_anew(scene, replace(scene.observation(name), landmarks=landmarks))
        case PushLimb(name, landmark, farther_m):
            return editing.changed(scene, editing.pushed(scene.instance(name), landmark, farther_m), Redo.REFINE)
        case TurnJoint(name, joint, angles_rad):
            return editing.changed(scene, editing.bent(scene.instance(name), joint, angles_rad), Redo.REFINE)
        case Place(name, rotation, translation_m, scale):
            placed = editing.placed(scene.instance(name), rotation, translation_m, scale)
            return editing.changed(scene, placed, Redo.SETTLE if scene.in_contact_with(name) else Redo.RELINK)
        case SetSize(name, size_m):
            return editing.resized(scene, name, size_m)
        case SetStretch(name, side, factor):
            return editing.changed(scene, stretched(scene.instance(name), side, factor), Redo.REFINE)
        case SetMode(name, mode, spreads):
            return editing.changed(scene, with_mode(scene.instance(name), mode, spreads), Redo.REFINE)
        case SetKeypoint(name, keypoint, point_px):
            return editing.changed(scene, with_keypoint(scene.instance(name), keypoint, point_px), Redo.SEARCH)
        case SetLocked(name, locked):
            return scene.with_instance(scene.instance(name).holding(locked=locked))
        case Release(name):
            return editing.changed(scene, replace(scene.instance(name), holds=Holds()), Redo.REFINE)
        case ChooseExemplar(instance):
            turned = replace(instance, rotation=scene.instance(instance.id).rotation)
            return editing.exchanged(scene, turned, heading=True, redo=Redo.SEARCH)
        case ChoosePose(instance):
            return editing.exchanged(scene, instance, heading=True, redo=Redo.RELINK)
        case UseShape(name, shape, hold_size):
            return editing.reshaped(scene, name, shape, hold_size)
        case UseLibrary(category, shapes):
            return editing.taught(scene, category, shapes)
        case TurnAround(name):
            turned = replace(scene.instance(name), rotation=scene.instance(name).rotation * (-1, 1, -1))
            return editing.changed(scene, turned.holding(heading=True, place=False), Redo.SEARCH)
        case SetFocal(focal_px):
            return editing.refocused(scene, focal_px)
        case SetPin(pin, on):
            pins = (*(each for each in scene.pins if each != pin), *(pin,) * on)
            contacts = tuple(each for each in scene.contacts if each.pin != pin)
            return replace(scene, pins=pins, contacts=contacts).needing(Redo.SETTLE, pin.person, pin.object)
        case Use(person, thing):
            # The pin is a point of this exemplar.
            scene = scene.with_instance(scene.instance(thing).holding(exemplar=True))
            return apply(scene, SetPin(usual_pin(scene, person, thing))).needing(Redo.RELINK, thing)
        case SetRefusal(refusal, True):
            contacts = tuple(each for each in scene.contacts if each.pin or each.refusal != refusal)
            scene = replace(scene, refusals=scene.refusals | {refusal}, contacts=contacts)
            return scene.needing(Redo.REFINE, refusal.person, refusal.object)
        case SetRefusal(refusal):
            return replace(scene, refusals=scene.refusals - {refusal}).needing(Redo.RELINK, refusal.object)
        case Refit(redo):
            return scene.needing(redo, *(each.id for each in scene.instances))
        case Restart():
            return editing.restarted(scene)
    assert_never(edit)
