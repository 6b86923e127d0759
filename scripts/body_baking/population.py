"""Bodies drawn from Anny, in our frame and T-pose, all of one stature."""

from dataclasses import dataclass
from typing import Final

import anny
import numpy as np
import torch
from anny.paths import get_anny_root_dir
from anny.shape_distribution import SimpleShapeDistribution
from scipy.spatial import KDTree
from torch.distributions import Beta, Categorical, MixtureSameFamily, Uniform

from body_baking.rig import ANNY_BONES, NAMES
from body_baking.t_pose import t_pose
from phosa.model.observation import LANDMARKS

_STATURE_M: Final = 1.70
_COUNT: Final = 400
_CHILD_SHARE: Final = 0.15
_AGES: Final = (6.0, 18.0, 75.0)  # the youngest child, the youngest adult, the oldest adult
# Anny's phenotypes leave these nearly fixed at a given stature, though people differ in them.
_LOCAL_CHANGES: Final = (
    "measure-upperleg-height-incr",
    "measure-lowerleg-height-incr",
    "measure-upperarm-length-incr",
    "measure-lowerarm-length-incr",
    "measure-shoulder-dist-incr",
    "measure-waist-circ-incr",
    "measure-hips-circ-incr",
)
_LOCAL_SPREAD: Final = 0.3
_OURS_FROM_ANNY: Final = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
_ANNY_KEYPOINTS: Final = {"left_toe": "left_big_toe", "right_toe": "right_big_toe"}
_KNUCKLES: Final = {
    f"{side}_{name}": f"finger{finger}-1.{side[0].upper()}"
    for side in ("left", "right")
    for name, finger in (("index", 2), ("pinky", 5))
}


@dataclass(frozen=True)
class Population:
    vertices_m: np.ndarray  # bodies, vertices, 3
    joints_m: np.ndarray  # bodies, our joints, 3
    landmarks_m: np.ndarray  # bodies, landmarks, 3
    adult: np.ndarray  # bodies
    faces: np.ndarray
    weights: np.ndarray  # vertices, our joints
    landmark_weights: np.ndarray  # landmarks, our joints
    hidden: np.ndarray  # vertices: whether inside the mouth or an eye socket


def _bone_weights(model: anny.Anny) -> np.ndarray:
    dense = torch.zeros(len(model.template_vertices), model.bone_count, dtype=model.dtype)
    return dense.scatter_add(1, model.vertex_bone_indices, model.vertex_bone_weights).numpy()


def _joint_of_each_bone(model: anny.Anny) -> np.ndarray:
    """One row for each of Anny's bones, with a 1 at the joint of ours that it follows."""
    joints: list[int] = []
    for bone, parent in zip(model.bone_labels, model.bone_parents, strict=True):
        # Our hand and foot joints carry all the fingers and toes, not only the middle ones.
        for digit in ("finger2", "finger4", "finger5", "toe1", "toe2", "toe4", "toe5"):
            bone = bone.replace(digit, f"{digit[:-1]}3")
        joints.append(ANNY_BONES.index(bone) if bone in ANNY_BONES else joints[parent])
    return np.eye(len(NAMES))[joints]


def _draw(model: anny.Anny) -> tuple[np.ndarray, dict[str, dict[str, torch.Tensor]]]:
    torch.manual_seed(0)
    limits = torch.tensor(_AGES, dtype=model.dtype)
    shares = Categorical(torch.tensor([_CHILD_SHARE, 1 - _CHILD_SHARE]))
    ages = MixtureSameFamily(shares, Uniform(limits[:-1], limits[1:], validate_args=False), validate_args=False)
    sexes = Beta(*torch.tensor([0.2, 0.2], dtype=model.dtype))  # mostly near one end or the other
    years, phenotypes = SimpleShapeDistribution(model, ages, sexes).sample(_COUNT)
    changes = {name: _LOCAL_SPREAD * torch.randn(_COUNT, dtype=model.dtype) for name in _LOCAL_CHANGES}
    return years.numpy() >= _AGES[1], {"phenotype_kwargs": phenotypes, "local_changes_kwargs": changes}


def _hidden(surface: anny.Anny, full: anny.Anny) -> np.ndarray:
    listed = torch.load(get_anny_root_dir() / "data" / "template_mesh_internal_cavities.pth", weights_only=True)
    hidden_in_full = np.isin(full.base_mesh_vertex_indices, listed["vertex_indices"])
    return hidden_in_full[KDTree(full.template_vertices).query(surface.template_vertices)[1]]


def draw_population() -> Population:
    # Both are MakeHuman's mesh. The surface has its toes joined, as in a shoe; the keypoints need the full one.
    surface, full = (
        anny.Anny(topology=topology, local_changes=list(_LOCAL_CHANGES), skinning_method="lbs")
        for topology in ("notoes", "anny")
    )
    bones, parents = list(full.bone_labels), [int(parent) for parent in full.bone_parents]
    labels = [_ANNY_KEYPOINTS.get(name, name) for name in LANDMARKS if name not in _KNUCKLES]
    regressor = anny.KeypointsRegressor.coco(full, labels).regression_weights.numpy()
    knuckles = [bones.index(_KNUCKLES[name]) for name in LANDMARKS if name in _KNUCKLES]
    weights = np.vstack([_bone_weights(surface), regressor @ _bone_weights(full), np.eye(len(bones))[knuckles]])
    count = len(surface.template_vertices)

    adult, parameters = _draw(full)
    bodies = []
    for body in range(_COUNT):
        own = {group: {name: each[body] for name, each in values.items()} for group, values in parameters.items()}
        output = full(**own)
        heads_m = output["rest_bone_heads"][0].numpy()
        keypoints_m = regressor @ output["rest_vertices"][0].numpy()
        points_m = np.vstack([surface(**own)["rest_vertices"][0], keypoints_m, heads_m[knuckles]])
        heads_m, points_m = t_pose(bones, parents, heads_m @ _OURS_FROM_ANNY.T, points_m @ _OURS_FROM_ANNY.T, weights)
        joints_m = heads_m[[bones.index(bone) for bone in ANNY_BONES]]
        bodies.append((np.vstack([points_m, joints_m]) - joints_m[0]) * _STATURE_M / np.ptp(points_m[:count, 1]))

    vertices_m, landmarks_m, joints_m = np.split(np.array(bodies), [count, len(weights)], axis=1)
    skin_weights, landmark_weights = np.split(weights @ _joint_of_each_bone(full), [count])
    faces, hidden = surface.faces.numpy(), _hidden(surface, full)
    return Population(vertices_m, joints_m, landmarks_m, adult, faces, skin_weights, landmark_weights, hidden)
