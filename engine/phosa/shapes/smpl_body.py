"""Makes one of our bodies from a user's SMPL, SMPL-H or SMPL-X file. The only module that imports `smplx`.

The built-in body is laid over the model's, and hands it its landmarks, parts, proxy and joint limits.
"""

import io
import tempfile
from contextlib import redirect_stdout
from dataclasses import replace
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from phosa.formats.project_packing import recorded_name
from phosa.formats.smpl_file import SmplFile, read_smpl_file
from phosa.library.bodies import BUILT_IN, Bodies
from phosa.library.library import Library
from phosa.model.errors import PhosaError
from phosa.model.observation import PERSON
from phosa.model.scene import Instance
from phosa.model.shape import Mesh, Shape, Skeleton
from phosa.model.smpl import BETAS, MODELS, Licensed
from phosa.shapes.matching import SHARED_JOINTS, Skin, at_rest, laid_over


@lru_cache(maxsize=4)
def _sha256(path: Path, _changed_ns: int) -> str:
    """A loop over photos names the same large file for each."""
    return read_smpl_file(path).sha256


def chosen_body(typed: str | Path | None, library: Library) -> str | None:
    """`Settings.body`, for a body's name or a model's file. A file that is new to the library is added to it."""
    bodies = Bodies(library.folder)
    if typed is None or str(typed) == BUILT_IN:
        return None
    if (path := Path(typed)).suffix.lower() in (".pkl", ".npz"):
        return bodies.name_of(_sha256(path, path.exists() and path.stat().st_mtime_ns)) or add_body(path, library)
    bodies.require(str(typed))
    return str(typed)


def add_body(path: Path, library: Library) -> str:
    """Returns its name. Adding a model again takes over the built-in body's labels anew."""
    if not find_spec("smplx"):
        raise PhosaError(
            "SMPL models are read through the smplx package, which is for non-commercial use only. "
            "If its licence suits you, run `pip install smplx`."
        )
    file, bodies, ours = read_smpl_file(path), Bodies(library.folder), library.body
    if not np.array_equal(file.arrays["kintree_table"][0, 1:SHARED_JOINTS], ours.skeleton.parents[1:SHARED_JOINTS]):
        raise PhosaError(f"The joints of {path} are not laid out as SMPL's. Give the .pkl or .npz of its download.")
    copy_name, copy = file.plain_copy()
    bare = _as_smplx_reads_it(file, copy_name, copy, ours.skeleton.names)
    body, origin_m = _labelled(bare, ours)
    licensed = Licensed(file.model_type, recorded_name(path.name), file.sha256, tuple(origin_m.tolist()))
    name = bodies.name_for(path.name, file.sha256)
    bodies.save(replace(body, name=name, licensed=licensed), copy_name, copy)
    return name


def _as_smplx_reads_it(file: SmplFile, copy_name: str, copy: bytes, our_joints: tuple[str, ...]) -> Shape:
    """With every joint fixed in the model's mean pose. `smplx` would unpickle anything, so it gets a plain copy."""
    import smplx
    from smplx.joint_names import JOINT_NAMES

    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):  # it warns of files with ten betas
        (path := Path(folder) / copy_name).write_bytes(copy)
        held = {name: each.numpy() for name, each in smplx.create(str(path), num_betas=BETAS).named_buffers()}
    count, with_face = MODELS[file.model_type].joints, MODELS["smplx"].joints
    beyond = (
        our_joints[SHARED_JOINTS:] if file.model_type == "smpl" else JOINT_NAMES[:with_face][SHARED_JOINTS - count :]
    )
    vertices_m, directions_m = held["v_template"].astype(float), np.moveaxis(held["shapedirs"], 2, 0).astype(float)
    correctives_m = np.ascontiguousarray(held["posedirs"]).reshape(-1, *vertices_m.shape)
    mesh = Mesh(vertices_m, held["faces_tensor"], directions_m, held["lbs_weights"].astype(float), correctives_m)
    mean_rad = held.get("pose_mean", np.zeros(3 * count)).reshape(count, 3).astype(float)
    joints = held["J_regressor"] @ vertices_m, held["J_regressor"] @ directions_m
    names = (*our_joints[:SHARED_JOINTS], *beyond)
    skeleton = Skeleton(names, held["parents"], *joints, mean_rad, mean_rad, mean_rad, np.ones((count, 3)))
    return Shape(PERSON, file.model_type, mesh, mesh, {}, skeleton)


def _labelled(bare: Shape, ours: Shape) -> tuple[Shape, np.ndarray]:
    """With its origin moved to where ours lies, which is returned too."""
    assert ours.landmark_regressor is not None
    laid = laid_over(ours, at_rest(bare))
    theirs, own, origin_m = Skin.of(at_rest(bare)), Skin.of(laid), laid.translation_m
    to_theirs, to_own = theirs.nearest_to(own), own.nearest_to(theirs)
    parts = {
        name: np.union1d(np.flatnonzero(np.isin(to_own, vertices)), to_theirs[vertices])
        for name, vertices in ours.parts.items()
    }
    regressor = np.array([np.bincount(to_theirs, row, len(to_own)) for row in ours.landmark_regressor])
    display = replace(bare.display, vertices_m=bare.display.vertices_m - origin_m)
    # Ours is closed, as a proxy must be, and SMPL-X has an open mouth and loose eyes.
    proxy = display.picked(theirs.nearest_to(Skin.of(laid, ours.proxy)), ours.proxy.faces)
    skeleton = replace(_loosened(bare.skeleton, laid), joints_m=bare.skeleton.joints_m - origin_m)
    body = replace(bare, display=display, proxy=proxy, parts=parts, skeleton=skeleton, landmark_regressor=regressor)
    return body, origin_m


def _loosened(fixed: Skeleton, laid: Instance) -> Skeleton:
    """With our ranges of motion. The limbs' are shifted by how the model's rest pose differs from ours."""
    ours = laid.shape.skeleton
    turns_rad = Rotation.from_matrix(laid.rotation @ laid.bones.rotations).as_rotvec()
    turns_rad *= [[name.startswith(("left", "right"))] for name in ours.names]
    shift_rad = (turns_rad - turns_rad[ours.parents]) * (ours.upper_rad > ours.lower_rad)

    def joined(own: np.ndarray, rest: np.ndarray) -> np.ndarray:
        return np.vstack([own[:SHARED_JOINTS], rest[SHARED_JOINTS:]])

    return replace(
        fixed,
        lower_rad=joined(ours.lower_rad - shift_rad, fixed.lower_rad),
        upper_rad=joined(ours.upper_rad - shift_rad, fixed.upper_rad),
        relaxed_rad=joined(ours.relaxed_rad - shift_rad, fixed.relaxed_rad),
        spread_rad=joined(ours.spread_rad, fixed.spread_rad),
    )
