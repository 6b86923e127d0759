"""The longer steps of `edits.apply`."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Final

import numpy as np
from jaxtyping import Float

from phosa.model.camera import NEAR_PLANE_M, check_focal
from phosa.model.category import Category
from phosa.model.corrections import Holds
from phosa.model.errors import PhosaError, require_within
from phosa.model.flexing import with_shape
from phosa.model.mask import Mask
from phosa.model.observation import LANDMARKS, PERSON, Observation, left_and_right
from phosa.model.scene import Instance, Omission, Redo, Scene
from phosa.model.shape import Shape
from phosa.model.stretching import flexed_as_held

SIZES_M: Final = (0.01, 100.0)
_SAME_PERSON_IOU: Final = 0.7
_TOUCH_UP: Final = 0.1  # a smaller change to a mask calls for no new search


def _require_unlocked(scene: Scene, name: str) -> None:
    if any(each.id == name and each.holds.locked for each in scene.instances):
        raise PhosaError(f"{name} is locked. Unlock it to change it.")


def changed(scene: Scene, instance: Instance, redo: Redo) -> Scene:
    _require_unlocked(scene, instance.id)
    return scene.with_instance(instance).needing(redo, instance.id)


def _no_longer_waiting(scene: Scene, name: str) -> Scene:
    occluders = tuple(each for each in scene.occluders if each.observation.id != name)
    return replace(scene, occluders=occluders, pending=tuple(each for each in scene.pending if each.id != name))


def without(scene: Scene, name: str) -> Scene:
    _require_unlocked(scene, name)
    gone = scene.observation(name).mask.box
    # What it hid is now taken to be background.
    behind = (
        each.id for each in scene.instances if not each.is_person and each.observation.mask.box.intersection(gone).area
    )
    scene = scene.needing(Redo.REFINE, *behind)
    return replace(
        _no_longer_waiting(scene.unfitted(name), name),
        pins=tuple(each for each in scene.pins if name not in (each.person, each.object)),
        refusals=frozenset(each for each in scene.refusals if name not in (each.person, each.object)),
        hidden=scene.hidden - {name},
    ).needing(Redo.SETTLE, *scene.in_contact_with(name))


def observed_anew(scene: Scene, observation: Observation, redo: Redo = Redo.SEARCH) -> Scene:
    """An instance is fitted again; an occluder gets another chance."""
    name = observation.id
    if any(each.id == name for each in scene.instances):
        return changed(scene, replace(scene.instance(name), observation=observation), redo)
    scene = _no_longer_waiting(scene, name)
    return replace(scene, pending=(*scene.pending, observation))


def masked_anew(scene: Scene, name: str, mask: Mask) -> Scene:
    """Landmarks that a network found in a quite different mask are looked for again."""
    before = scene.observation(name)
    observation = replace(before, mask=mask, crowd=False)
    if before.keypoints and not before.keypoints.placed and mask.box.iou(before.mask.box) < _SAME_PERSON_IOU:
        observation = replace(observation, keypoints=None)
    if before.landmarks and not before.landmarks.placed and mask.box.iou(before.mask.box) < _SAME_PERSON_IOU:
        _require_unlocked(scene, name)
        return observed_anew(scene.unfitted(name), replace(observation, landmarks=None))
    touched_up = (
        abs(mask.area_px / before.mask.area_px - 1) < _TOUCH_UP and mask.box.iou(before.mask.box) > 1 - _TOUCH_UP
    )
    return observed_anew(scene, observation, Redo.REFINE if touched_up else Redo.SEARCH)


def pushed(person: Instance, landmark: str, farther_m: float) -> Instance:
    require_within("A push", farther_m, -2, 2, "m")
    depths_m = person.landmarks_m()[:, 2]
    behind_hips_m = depths_m[LANDMARKS.index(landmark)] + farther_m - depths_m[left_and_right("hip")].mean()
    return person.holding(depths_m={**person.holds.depths_m, landmark: float(behind_hips_m / person.scale)})


def bent(person: Instance, joint: str, angles_rad: Float[np.ndarray, "3"]) -> Instance:
    skeleton, all_rad = person.shape.skeleton, person.angles_rad.copy()
    all_rad[skeleton.names.index(joint)] = angles_rad
    person = replace(person, angles_rad=all_rad.clip(skeleton.lower_rad, skeleton.upper_rad))
    return person.holding(joints=person.holds.joints | {joint}, exemplar=not person.is_person)


def placed(
    instance: Instance, rotation: Float[np.ndarray, "3 3"], translation_m: Float[np.ndarray, "3"], scale: float
) -> Instance:
    moved = replace(instance, rotation=np.array(rotation), translation_m=np.array(translation_m, float), scale=scale)
    require_within("The size", math.copysign(moved.size_m, scale), *SIZES_M, "m")
    if not (np.isfinite(translation_m).all() and translation_m[2] > NEAR_PLANE_M):
        raise PhosaError(f"{instance.id} must stay in front of the camera.")
    return moved.holding(place=True)


def resized(scene: Scene, name: str, size_m: float) -> Scene:
    """Whatever is in contact with it, and not held, keeps step."""
    require_within("The size", size_m, *SIZES_M, "m")
    instance = scene.instance(name)
    factor = size_m / instance.size_m
    for other in map(scene.instance, scene.in_contact_with(name)):
        if not other.holds.fixes_size:
            scene = scene.with_instance(other.grown(factor))
    return changed(scene, instance.grown(factor).holding(size=True), Redo.SETTLE)


def exchanged(scene: Scene, chosen: Instance, heading: bool, redo: Redo) -> Scene:
    before = scene.instance(chosen.id)
    chosen = flexed_as_held(chosen, before)
    chosen = chosen.grown(before.size_m / chosen.size_m) if before.holds.size else chosen
    holds = replace(chosen.holds, exemplar=True, heading=heading, place=False)
    # The old contacts may name parts that this exemplar lacks.
    contacts = tuple(each for each in scene.contacts if each.object != chosen.id)
    scene = replace(scene, contacts=contacts).needing(Redo.SETTLE, *scene.in_contact_with(chosen.id))
    return changed(scene, replace(chosen, observation=before.observation, holds=holds), redo)


def reshaped(scene: Scene, name: str, shape: Shape, hold_size: bool) -> Scene:
    observation, camera = scene.observation(name), scene.camera
    if observation.category == PERSON:
        raise PhosaError(f"{name} is a person. Only an object can take another mesh.")
    facing_camera = Instance.relaxed(observation, shape, np.diag([1.0, -1.0, -1.0]), np.zeros(3))
    if any(each.id == name for each in scene.instances):
        before = scene.instance(name)
        chosen = replace(facing_camera, rotation=before.rotation, translation_m=before.translation_m)
        scene = exchanged(
            scene.with_instance(before.holding(size=before.holds.size and not hold_size)), chosen, False, Redo.SEARCH
        )
    else:
        box = observation.mask.box
        depth_m = facing_camera.size_m * max(camera.fx / box.longer_side, 1.0)
        chosen = replace(facing_camera, translation_m=depth_m * camera.rays(box.centre)).holding(exemplar=True)
        scene = replace(_no_longer_waiting(scene, name), instances=(*scene.instances, chosen))
    instance = scene.instance(name)
    return changed(scene, instance.holding(size=hold_size or instance.holds.size), Redo.SEARCH)


def taught(scene: Scene, category: Category, shapes: Sequence[Shape]) -> Scene:
    """A locked instance takes the new labels too, since that does not move it."""
    by_name, own = (
        {shape.name: shape for shape in shapes},
        [each for each in scene.instances if each.category == category.name],
    )
    affected = (
        own if scene.categories.get(category.name) != category else [each for each in own if each.shape.name in by_name]
    )
    growth = category.scale / scene.categories.get(category.name, category).scale
    for instance in affected:
        instance = instance if instance.holds.fixes_size else instance.grown(growth)
        scene = scene.with_instance(with_shape(instance, by_name.get(instance.shape.name, instance.shape)))
    names = {each.id for each in affected}
    stands_anew = scene.categories.get(category.name, category).upright != category.upright
    scene = scene.needing(Redo.SEARCH if stands_anew else Redo.RELINK, *names)
    scene = scene.needing(Redo.RELINK, *(each.object for each in scene.contacts if each.person in names))
    scene = scene.needing(Redo.SETTLE, *(each.person for each in scene.contacts if each.object in names))
    # The old contacts may name parts that are gone.
    contacts = tuple(each for each in scene.contacts if not names & {each.person, each.object})
    for occluder in scene.occluders:
        if occluder.omission is Omission.NO_MESH and occluder.observation.category == category.name:
            scene = observed_anew(scene, occluder.observation)
    return replace(scene, categories={**scene.categories, category.name: category}, contacts=contacts)


def refocused(scene: Scene, focal_px: float) -> Scene:
    """Everything, held or not, moves in depth so as to stay where the photo shows it."""
    camera = scene.camera
    check_focal(focal_px, camera.width, camera.height)
    stretch = np.array([1.0, camera.fy / camera.fx, focal_px / camera.fx])
    instances = tuple(replace(each, translation_m=each.translation_m * stretch) for each in scene.instances)
    camera = replace(camera, fx=focal_px, fy=focal_px, focal_source="given")
    return replace(scene, camera=camera, instances=instances).needing(Redo.REFINE, *(each.id for each in instances))


def restarted(scene: Scene) -> Scene:
    """Objects stay until their search replaces them, since the library may not have their shapes."""
    free = [each.observation for each in scene.instances if each.is_person and each.holds == Holds()]
    waiting = (*free, *(each.observation for each in scene.occluders), *scene.pending)
    for observation in free:
        scene = scene.unfitted(observation.id)
    scene = replace(scene, occluders=(), pending=waiting, ground=scene.ground if scene.instances else None)
    return scene.needing(Redo.SEARCH, *(each.id for each in scene.instances))
