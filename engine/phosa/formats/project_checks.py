"""Whether the parts of a scene fit together. A project is checked as it is saved, and again as it is opened."""

from phosa.library.checks import require
from phosa.model.observation import LANDMARKS, Observation
from phosa.model.scene import Instance, Scene


def check_scene(scene: Scene) -> None:
    """Raises `ValueError` if they do not."""
    seen, fitted = {each.id for each in scene.observations}, {each.id for each in scene.instances}
    require(len(seen) == len(scene.observations), "two instances share an id")
    for what, names, known in (
        ("a contact", {name for each in scene.contacts for name in (each.person, each.object)}, fitted),
        ("a collision", {name for each in scene.collisions for name in (each.first, each.second)}, fitted),
        # What the user has said of an instance is kept while it waits for a fit, or fails one.
        ("a pin", {name for each in scene.pins for name in (each.person, each.object)}, seen),
        ("a refused contact", {name for each in scene.refusals for name in (each.person, each.object)}, seen),
        ("the hidden list", scene.hidden, seen),
        ("the work left", scene.todo.keys(), seen),
        ("an overlap", scene.overlaps.keys(), seen),
    ):
        require(names <= known, f"{what} names no instance")
    for observation in scene.observations:
        _check_landmarks(observation)
    for instance in scene.instances:
        _check_pose(instance)


def _check_landmarks(observation: Observation) -> None:
    if landmarks := observation.landmarks:
        arrays = landmarks.points_px, landmarks.confidence, landmarks.points_m
        whole = all(len(array) == len(LANDMARKS) for array in arrays if array is not None)
        require(whole and landmarks.placed <= set(LANDMARKS), f"{observation.id} has other landmarks")


def _check_pose(instance: Instance) -> None:
    joints, holds = instance.shape.skeleton.names, instance.holds
    expected = len(instance.shape.display.directions_m), len(joints)
    require((len(instance.coefficients), len(instance.angles_rad)) == expected, "a pose does not suit its shape")
    require(holds.joints <= set(joints) and holds.depths_m.keys() <= set(LANDMARKS), "a hold names no joint")
