"""What a render is made of: varied objects, people, and blocks and lumps, each in a random finish."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Final, Self

import numpy as np
import trimesh
from jaxtyping import Float, Int
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from phosa.library.library import Library
from phosa.model.posing import pose_bones, pose_vertices
from phosa.model.shape import Shape
from phosa.shapes.car import MATERIALS
from phosa.shapes.variety import VARIED
from phosa.training.shading import PATTERNS

_CLOTHES: Final = {"hip": 1, "pelvis": 1, "knee": 1, "ankle": 2, "foot": 2, "head": 3, "neck": 3, "wrist": 3, "hand": 3}


@dataclass(frozen=True)
class Prop:
    """It stands on y = 0."""

    vertices_m: Float[np.ndarray, "vertices 3"]
    faces: Int[np.ndarray, "faces 3"]
    normals: Float[np.ndarray, "vertices 3"]
    materials: Int[np.ndarray, "vertices"]  # indices of `material_names`
    material_names: tuple[str, ...]
    keypoints_m: Float[np.ndarray, "keypoints 3"]

    def moved(self, shift_m: ArrayLike = (0, 0, 0), yaw_rad: float = 0.0, stretch: ArrayLike = (1, 1, 1)) -> Self:
        turn = Rotation.from_rotvec((0, yaw_rad, 0)).as_matrix().T
        vertices_m, keypoints_m = (each * stretch @ turn + shift_m for each in (self.vertices_m, self.keypoints_m))
        return replace(self, vertices_m=vertices_m, keypoints_m=keypoints_m, normals=self.normals @ turn)

    def finishes(self, random: Generator) -> Float[np.ndarray, "vertices 9"]:
        rows = np.array([finish(random, name) for name in self.material_names])
        if self.material_names[0] == "plain" and random.random() < 0.65:  # all of one stuff
            rows[:] = rows[0]
        return rows.take(self.materials, axis=0)


def _prop(vertices_m: np.ndarray, faces: np.ndarray, materials: np.ndarray, names: tuple[str, ...]) -> Prop:
    corners_m, normals = vertices_m[faces], np.zeros_like(vertices_m)
    areas = np.cross(corners_m[:, 1] - corners_m[:, 0], corners_m[:, 2] - corners_m[:, 0])
    np.add.at(normals, faces, areas[:, None])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    return Prop(vertices_m, faces, normals, materials, names, np.zeros((0, 3)))


def thing(random: Generator, category: str) -> Prop:
    shape = VARIED[category](random).shape(category)
    assert shape.keypoints is not None and shape.colours is not None
    colours, materials = np.unique(shape.colours, axis=0, return_inverse=True)
    names = tuple(MATERIALS.get(tuple(each), "paint") if category == "car" else "plain" for each in colours.tolist())
    made = _prop(shape.display.vertices_m, shape.display.faces, materials.ravel(), names)
    return replace(made, keypoints_m=shape.keypoints.points.vertices_m).moved((0, -made.vertices_m[:, 1].min(), 0))


@cache
def _body() -> Shape:
    return Library().body


def person(random: Generator, seated: bool) -> Prop:
    """A seated one has the seat, not the ground, at y = 0."""
    body = _body()
    skeleton = body.skeleton
    angles_rad = skeleton.relaxed_rad + random.normal(0, 0.5, skeleton.spread_rad.shape) * skeleton.spread_rad
    for side in ("left", "right"):
        for joint, bend_rad in (("hip", -1.35), ("knee", 1.3)):
            angles_rad[skeleton.names.index(f"{side}_{joint}")] = random.normal((seated * bend_rad, 0, 0), 0.17)
    build = random.normal(size=len(skeleton.directions_m))
    bones = pose_bones(skeleton, build, angles_rad.clip(skeleton.lower_rad, skeleton.upper_rad))
    clothes = np.array([_CLOTHES.get(name.split("_")[-1], 0) for name in skeleton.names])
    materials, names = clothes[body.proxy.weights.argmax(axis=1)], ("cloth", "cloth", "trim", "skin")
    made = _prop(pose_vertices(body.proxy, build, bones), body.proxy.faces, materials, names)
    lowest_m = skeleton.joints_m[0, 1] - 0.13 if seated else made.vertices_m[:, 1].min()
    return replace(made, vertices_m=made.vertices_m + 0.015 * made.normals).moved((0, -lowest_m, 0))


@cache
def solid(rounded: bool) -> Prop:
    """A cube or a ball, a metre across."""
    mesh = trimesh.creation.icosphere(1, 0.5) if rounded else trimesh.creation.box()
    if not rounded:
        mesh.unmerge_vertices()
    return _prop(np.add(mesh.vertices, (0, 0.5, 0)), np.array(mesh.faces), np.zeros(len(mesh.vertices), int), ("busy",))


def _colour(random: Generator, vivid_share: float) -> np.ndarray:
    if random.random() < vivid_share:
        return random.random(3) ** 1.5 * random.uniform(0.4, 1)
    warmth = random.choice([random.normal(0, 0.04), random.uniform(0, 0.5)], p=[1 - vivid_share, vivid_share])
    return random.uniform(0.15, 1) ** 1.7 * (1 - warmth * np.array([0, 0.6, 1.2]))


def finish(random: Generator, material: str) -> Float[np.ndarray, "9"]:
    """A row as `shade` reads it."""
    colour, gloss, contrast, patterned = _colour(random, 0.4), random.uniform(0, 0.25), random.uniform(0, 0.35), 0.25
    match material:
        case "paint":
            colour, gloss, contrast, patterned = _colour(random, 0.3), random.uniform(0.1, 0.8), contrast / 2, 0.04
        case "glass":
            colour, gloss, contrast, patterned = random.uniform(0.02, 0.25) * np.ones(3), random.random(), 0.8, 0
        case "headlight" | "plate" | "rim":
            colour, contrast, patterned = random.uniform(0.3, 1) * np.ones(3), 0.6, 0
        case "tail_light":
            colour, contrast, patterned = random.uniform(0.3, 0.9) * np.array([1, 0.15, 0.12]), 0.5, 0
        case "tyre" | "grille" | "trim":
            colour, patterned = random.uniform(0.02, 0.16) * np.ones(3), 0
        case "skin":
            colour, patterned = random.uniform(0.3, 1) * np.array([0.95, 0.72, 0.6]), 0.3
        case "busy":
            patterned = 0.65
    other = _colour(random, 0.4) if random.random() < patterned else colour * (1 - contrast)
    return np.array([*colour, *other, random.integers(PATTERNS), np.exp(random.uniform(2.7, 4.8)), gloss])
