"""Files laid out as SMPL's, SMPL-H's and SMPL-X's are, made from our own body, since the real ones are licensed.

Like those, they differ from our body in origin, proportions, joints, rest pose and the order of their vertices.
"""

import io
import pickle
import struct
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import trimesh
from scipy import sparse

from phosa.model.posing import pose_bones, pose_vertices

VERTICES = {"smpl": 6890, "smplh": 6890, "smplx": 10475}
_ORIGIN_M = np.array([0.0, -0.3, 0.02])
_MOVED_JOINTS_M = {"pelvis": (0, 0.08, 0), "hip": (-0.04, 0, 0), "spine1": (0, 0.09, 0), "collar": (0.06, 0, 0)}


class Generated(NamedTuple):
    arrays: dict
    ours: np.ndarray  # for each vertex of our body, its number in the file


def _split(mesh, count, random):
    """With a new vertex in the middle of some faces."""
    old = len(mesh.vertices_m)
    chosen = random.choice(len(mesh.faces), count - old, replace=False)
    split, middles = mesh.faces[chosen], np.arange(old, count)
    fans = [np.column_stack([split[:, corner - 1], split[:, corner], middles]) for corner in range(3)]
    corners = np.vstack([np.arange(old)[:, None].repeat(3, axis=1), split])
    return mesh.blended(corners, np.full((count, 3), 1 / 3), np.vstack([np.delete(mesh.faces, chosen, 0), *fans]))


def _regressor(vertices_m, joint_m):
    near = np.linalg.norm(vertices_m - joint_m, axis=1).argsort()[:400]
    row = np.zeros(len(vertices_m))
    row[near] = np.linalg.lstsq(np.vstack([vertices_m[near].T, np.ones(400)]), np.append(joint_m, 1))[0]
    return row


def _with_fingers(model_type, parents, joints_m, weights):
    """Each hand's weight goes to five fingers of three joints. SMPL-X has a jaw and two eyes before them."""
    rows = [(15, joints_m[15] + (x, 0.03, 0.06), 0 * weights[:, 15]) for x in (0, 0.03, -0.03) if model_type == "smplx"]
    for wrist, outwards in (20, 1), (21, -1):
        for finger in range(5):
            for segment in range(3):
                at_m = joints_m[wrist + 2] + (0.01 * segment * outwards, 0, 0.015 * (2 - finger))
                rows.append((21 + len(rows) if segment else wrist, at_m, weights[:, wrist + 2] / 15))
    more_parents, more_joints_m, more_weights = zip(*rows, strict=True)
    weights = np.column_stack([weights[:, :22], *more_weights])
    return np.append(parents[:22], more_parents), np.vstack([joints_m[:22], more_joints_m]), weights


def generate(body, model_type, seed=0):
    random, skeleton, count = np.random.default_rng(seed), body.skeleton, VERTICES[model_type]
    eye = trimesh.creation.icosphere(1, 0.012)
    mesh = _split(body.display, count - len(eye.vertices) * (model_type == "smplx"), random)
    build, rest_rad = random.normal(size=len(mesh.directions_m)), np.zeros_like(skeleton.relaxed_rad)
    for joint, lift_deg in {"hip": 4, "shoulder": -15, "elbow": 12}.items():
        rest_rad[[skeleton.names.index(f"{side}_{joint}") for side in ("left", "right")], 2] = lift_deg, -lift_deg
    bones = pose_bones(skeleton, build, np.radians(rest_rad))
    vertices_m, joints_m, faces = pose_vertices(mesh, build, bones), bones.joints_m.copy(), mesh.faces
    if model_type == "smplx":  # a loose eye, and an open mouth
        head = np.linalg.norm(vertices_m - joints_m[15] - (0, -0.03, 0.1), axis=1).argmin()
        faces = np.vstack([faces[~(faces == head).any(axis=1)][:], eye.faces + len(vertices_m)])
        mesh = mesh.picked(np.append(np.arange(len(vertices_m)), [head] * len(eye.vertices)))
        vertices_m = np.vstack([vertices_m, eye.vertices + joints_m[15] + (0.03, 0.03, 0.06)])
    for joint, name in enumerate(skeleton.names):
        side = -1 if name.startswith("right") else 1
        joints_m[joint] += np.multiply(_MOVED_JOINTS_M.get(name.split("_")[-1], (0, 0, 0)), (side, 1, 1))
    # A shape that none of our builds has.
    vertices_m, joints_m = (
        each * (1.08, 1.03, 0.92) + 0.008 * np.sin(9 * each[:, [1, 1, 1]]) * (0, 1, 1) + _ORIGIN_M
        for each in (vertices_m, joints_m)
    )
    parents, weights = skeleton.parents, mesh.weights
    if model_type != "smpl":
        parents, joints_m, weights = _with_fingers(model_type, parents, joints_m, weights)
    order = random.permutation(count)
    mesh = replace(mesh, vertices_m=vertices_m, weights=weights).picked(order, np.argsort(order)[faces])
    taller_m = 0.04 * (mesh.vertices_m - _ORIGIN_M) + (0, 0.01, 0)  # their first direction changes the stature
    bulges_m = mesh.weights[:, None, 1:, None] * random.normal(0, 0.004, (3, len(parents) - 1, 9))
    arrays = {
        "v_template": np.array(mesh.vertices_m),
        "f": mesh.faces.astype(np.uint32),
        "shapedirs": np.stack([taller_m, *mesh.directions_m[:9]], axis=-1),
        "posedirs": bulges_m.reshape(count, 3, -1).astype(np.float32),
        "J_regressor": np.array([_regressor(mesh.vertices_m, joint_m) for joint_m in joints_m]),
        "weights": np.array(mesh.weights),
        "kintree_table": np.array([parents, np.arange(len(parents))]).astype(np.uint32),
    }
    if model_type != "smpl":
        for side in "lr":
            arrays |= {f"hands_mean{side}": random.normal(0, 0.1, 45), f"hands_components{side}": np.eye(45)}
    if model_type == "smplx":
        arrays["shapedirs"] = np.dstack([arrays["shapedirs"], 0.001 * arrays["shapedirs"]])  # the expressions
        arrays |= {"lmk_faces_idx": np.arange(51), "lmk_bary_coords": np.full((51, 3), 1 / 3)}
        arrays["joint2num"] = np.array({"Pelvis": 0}, object)
    return Generated(arrays, np.argsort(order)[: len(body.display.vertices_m)])


class _Foreign:
    """An object of a class that need not be installed."""

    def __init__(self, name, **state):
        self.name, self.state = name, state


class _Python2Pickler(pickle._Pickler):
    """Writes text and bytes as Python 2's one kind of string, and names modules as they were then."""

    dispatch = dict(pickle._Pickler.dispatch)  # noqa: RUF012

    def _string(self, value):
        content = value.encode() if isinstance(value, str) else value
        self.write(pickle.BINSTRING + struct.pack("<i", len(content)) + content)

    def _foreign(self, value):
        self.write(pickle.GLOBAL + "{}\n{}\n".format(*value.name.rsplit(".", 1)).encode())
        self.write(pickle.EMPTY_TUPLE + pickle.NEWOBJ)
        self.save(value.state)
        self.write(pickle.BUILD)

    dispatch |= {str: _string, bytes: _string, _Foreign: _foreign}


def official_pickle(arrays):
    """As Python 2 wrote them: some arrays are chumpy's, the shapes a slice of more, and the regressor is sparse."""

    def chumpy(array):
        return _Foreign("chumpy.ch.Ch", x=array, _dirty_vars={"x"}, _itr=None, _depends_on_deps={})

    matrix, shapes = sparse.csc_array(arrays["J_regressor"]), arrays["shapedirs"]
    parts = {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr, "_shape": matrix.shape}
    more = chumpy(np.dstack([shapes, shapes]))
    chosen = np.arange(2 * shapes.size).reshape(*shapes.shape[:2], -1)[..., : shapes.shape[2]].ravel()
    content = arrays | {
        "weights": chumpy(np.asfortranarray(arrays["weights"])),
        "shapedirs": _Foreign("chumpy.reordering.Select", a=more, idxs=chosen, preferred_shape=shapes.shape),
        "J_regressor": _Foreign("scipy.sparse.csc.csc_matrix", format="csc", maxprint=50, **parts),
        "bs_style": "lbs",
    }
    _Python2Pickler(file := io.BytesIO(), protocol=2).dump(content)
    return file.getvalue().replace(b"numpy._core.multiarray", b"numpy.core.multiarray")


def write(arrays, path):
    """In the form of the official file with that extension."""
    if path.suffix == ".npz":
        np.savez(path, **arrays)
    else:
        path.write_bytes(official_pickle(arrays))
    return path
