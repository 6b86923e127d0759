"""Puts planted instances before the solver, disturbs them, and measures how far off they end."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from phosa.fitting.stages import Fit
from phosa.losses.evidence import Evidence
from phosa.losses.layout import Layout, Link
from phosa.losses.posed import Posed
from phosa.model.corrections import Pin
from phosa.model.recipe import RECIPES
from phosa.model.scene import Scene
from phosa.model.settings import Settings


def layout_of(library, scene, starts, freedom, uses=(), recipe=RECIPES["default"]):
    """`uses` names (person, object) pairs, which are linked by all the parts of the category's first way of use."""
    links = tuple(
        Link(person, thing, pair)
        for person, thing in uses
        for pair in next(iter(library.categories[scene.instance(thing).category].ways.values()))
    )
    posed = {start.id: Posed(start, scene.camera) for start in starts}
    evidence = Evidence(scene.camera, scene.observations)
    return Layout(evidence, library.categories, recipe, posed, freedom, links, np.array(scene.ground.up))


def fit(library, scene, **settings):
    *_, last = Fit(Scene(scene.camera, pending=scene.observations), library, Settings(**settings), "cpu")
    return last.scene


def nudged(instance, turn_deg=(0, 0, 0), shift_m=(0, 0, 0)):
    rotation = Rotation.from_rotvec(turn_deg, degrees=True).as_matrix() @ instance.rotation
    return replace(instance, rotation=rotation, translation_m=instance.translation_m + shift_m)


def bent(instance, **change_deg):
    angles_rad = instance.angles_rad.copy()
    for joint, change in change_deg.items():
        angles_rad[instance.shape.skeleton.names.index(joint)] += np.radians(change)
    return replace(instance, angles_rad=angles_rad)


def pin_between(person, body_part, thing):
    """The part's vertex that is nearest to the object, and the object's nearest to that."""
    part = person.shape.parts[body_part]
    distances_m, nearest = KDTree(thing.vertices_m()).query(person.vertices_m()[part])
    ends = (person, part[distances_m.argmin()]), (thing, nearest[distances_m.argmin()])
    on_body, on_object = (tuple(each.shape.display.vertices_m[vertex].tolist()) for each, vertex in ends)
    return Pin(person.id, on_body, thing.id, on_object)


def error_m(found, truth):
    return np.linalg.norm(found.vertices_m() - truth.vertices_m(), axis=1).mean()


def angle_deg(first, second):
    return np.degrees(np.arccos(np.clip(first @ second / np.linalg.norm(first) / np.linalg.norm(second), -1, 1)))
