"""The baked body keeps the promises of docs/body.md."""

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree

from phosa.model.observation import LANDMARKS
from phosa.model.posing import pose_bones, pose_vertices

MIRROR = np.array([-1, 1, 1])
SEATED = {"left_hip": (-90, 0, 0), "right_hip": (-90, 0, 0), "left_knee": (90, 0, 0), "right_knee": (90, 0, 0)}
ATHLETIC = {
    "serve": {"right_collar": (0, 0, -28), "right_shoulder": (-70, 60, -60), "right_elbow": (0, 100, 0)},
    "crouch": {"left_hip": (-125, 15, 15), "left_knee": (145, 0, 0), "left_ankle": (-35, 0, 0), "spine1": (30, 0, 0)},
    "cross-legged": {"left_hip": (-85, 60, 5), "left_knee": (140, 0, 0)},
    "seated": SEATED,
}


@pytest.fixture(scope="module")
def body(library):
    return library.body


def angles_of(body, pose_deg):
    angles_rad = body.skeleton.relaxed_rad.copy()
    for joint, turn_deg in pose_deg.items():
        angles_rad[body.skeleton.names.index(joint)] = np.radians(turn_deg)
    return angles_rad


def posed(body, mesh, pose_deg, build=None):
    build = np.zeros(len(mesh.directions_m)) if build is None else build
    bones = pose_bones(body.skeleton, build, angles_of(body, pose_deg))
    surface = trimesh.Trimesh(pose_vertices(mesh, build, bones), mesh.faces, process=False)
    return surface, dict(zip(body.skeleton.names, bones.joints_m, strict=True))


def other_side(name):
    return name.replace("left", "right") if "left" in name else name.replace("right", "left")


def test_joints_are_in_smpls_order(body):
    names, parents = body.skeleton.names, body.skeleton.parents.tolist()
    assert parents == [-1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19, 20, 21]
    assert names[:5] == ("pelvis", "left_hip", "right_hip", "spine1", "left_knee")
    assert names[12:17] == ("neck", "left_collar", "right_collar", "head", "left_shoulder")
    assert names[-2:] == ("left_hand", "right_hand")


def test_rest_pose_is_a_t_about_the_pelvis(body):
    at = dict(zip(body.skeleton.names, body.skeleton.joints_m, strict=True))
    assert at["pelvis"] == pytest.approx(0, abs=1e-6)
    for start, end, axis in (
        ("shoulder", "elbow", (1, 0, 0)),
        ("elbow", "wrist", (1, 0, 0)),
        ("hip", "knee", (0, -1, 0)),
        ("knee", "ankle", (0, -1, 0)),
    ):
        assert trimesh.unitize(at[f"left_{end}"] - at[f"left_{start}"]) == pytest.approx(axis, abs=1e-3)
    assert at["left_foot"][2] > at["left_ankle"][2] + 0.1
    normals = trimesh.Trimesh(body.display.vertices_m, body.display.faces, process=False).vertex_normals
    assert trimesh.unitize(normals[body.parts["left_palm"]].mean(axis=0))[1] < -0.5


@pytest.mark.parametrize(("which", "fewest", "most"), [("display", 8_000, 12_000), ("proxy", 1_100, 1_300)])
def test_meshes_are_one_closed_skin(body, which, fewest, most):
    mesh = getattr(body, which)
    surface = trimesh.Trimesh(mesh.vertices_m, mesh.faces, process=False)
    assert fewest <= len(mesh.faces) <= most
    assert (surface.is_volume, surface.body_count, surface.euler_number) == (True, 1, 2)
    assert 0.06 < surface.volume < 0.078  # a person is about as dense as water
    assert mesh.weights.min() >= 0
    assert mesh.weights.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert KDTree(mesh.vertices_m).query(mesh.vertices_m * MIRROR)[0].max() < 1e-4  # as near as Anny's own joints are


def test_every_build_is_as_tall_as_the_mean(body):
    assert np.ptp(body.display.vertices_m[:, 1]) == pytest.approx(1.70, abs=0.002)
    for direction_m in (*body.display.directions_m, *-body.display.directions_m):
        assert np.ptp((body.display.vertices_m + 2 * direction_m)[:, 1]) == pytest.approx(1.70, abs=0.005)
        assert 0.001 < np.linalg.norm(direction_m, axis=1).mean() < 0.03


@pytest.mark.parametrize("pose", ATHLETIC)
def test_athletes_poses_are_allowed_and_keep_the_volume(body, pose):
    angles_rad = angles_of(body, ATHLETIC[pose])
    assert (angles_rad >= body.skeleton.lower_rad).all() and (angles_rad <= body.skeleton.upper_rad).all()
    assert posed(body, body.display, ATHLETIC[pose])[0].volume > 0.92 * posed(body, body.display, {})[0].volume


@pytest.mark.parametrize("pose", ATHLETIC)
def test_proxy_and_landmarks_follow_pose_and_build(body, pose):
    build = np.random.default_rng(0).normal(size=len(body.display.directions_m))
    display, joints_m = posed(body, body.display, ATHLETIC[pose], build)
    proxy, _ = posed(body, body.proxy, ATHLETIC[pose], build)
    assert proxy.volume == pytest.approx(display.volume, rel=0.04)
    assert KDTree(display.subdivide().vertices).query(proxy.vertices)[0].mean() < 0.006
    for name, landmark_m in zip(LANDMARKS, body.landmark_regressor @ display.vertices, strict=True):
        if name in joints_m:
            assert np.linalg.norm(landmark_m - joints_m[name]) < 0.045, name


def test_landmarks_are_sparse_means_in_their_places(body):
    regressor = body.landmark_regressor
    assert regressor.min() >= 0 and (regressor > 0).sum(axis=1).max() <= 16
    assert regressor.sum(axis=1) == pytest.approx(1, abs=1e-5)
    at = dict(zip(LANDMARKS, regressor @ body.display.vertices_m, strict=True))
    for name, point_m in at.items():
        assert at[other_side(name)] == pytest.approx(point_m * MIRROR, abs=0.003), name
    assert at["nose"][2] > at["left_eye"][2] > at["left_ear"][2]
    assert at["left_toe"][2] > at["left_ankle"][2] > at["left_heel"][2]
    assert at["left_index"][2] > at["left_pinky"][2] + 0.04
    assert at["left_pinky"][0] > at["left_wrist"][0] + 0.06


def test_limits_are_mirrored_and_hold_the_relaxed_pose(body):
    skeleton = body.skeleton
    twins = [skeleton.names.index(other_side(name)) for name in skeleton.names]
    limits = np.stack([skeleton.lower_rad, skeleton.upper_rad])
    assert np.sort(limits[:, twins] * -MIRROR, axis=0) == pytest.approx(limits)
    assert (skeleton.lower_rad <= skeleton.relaxed_rad).all() and (skeleton.relaxed_rad <= skeleton.upper_rad).all()
    assert skeleton.spread_rad.min() > 0
    fixed = {name for name, moves in zip(skeleton.names, limits.any(axis=(0, 2)), strict=True) if not moves}
    assert fixed == {"pelvis", "left_hand", "right_hand", "left_foot", "right_foot"}
    _, joints_m = posed(body, body.proxy, {})
    assert abs(joints_m["left_wrist"][1] - joints_m["left_hip"][1]) < 0.1  # the arms hang


def test_parts_are_what_touches(body):
    assert set(body.parts) == {"left_palm", "right_palm", "left_foot", "right_foot", "seat", "back"}
    rest_m = body.display.vertices_m
    assert rest_m[body.parts["left_foot"], 1].max() < rest_m[:, 1].min() + 0.025
    assert rest_m[body.parts["left_foot"], 0].min() > 0 > rest_m[body.parts["right_palm"], 0].max()
    assert rest_m[body.parts["back"], 2].max() < 0
    seated, _ = posed(body, body.display, SEATED)
    x, y, z = seated.vertices.T
    on_the_bench = np.flatnonzero((abs(x) < 0.15) & (z < 0.15))
    assert y[body.parts["seat"]].min() == pytest.approx(y[on_the_bench].min(), abs=0.005)
