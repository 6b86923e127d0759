"""Reads the files in which SMPL, SMPL-H and SMPL-X are licensed, and writes copies that `smplx` can open."""

import hashlib
import io
import pickle
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final
from zipfile import ZipFile

import numpy as np

from phosa.formats.plain_pickle import read_plain_pickle
from phosa.library.checks import require
from phosa.library.folder import cause_of
from phosa.model.errors import PhosaError
from phosa.model.smpl import BETAS, MODELS, ModelType

MAX_BYTES: Final = 10**9  # the largest official file has about half as many
_STATURES_M: Final = (1.2, 2.2)
_BODY: Final = ("v_template", "f", "shapedirs", "posedirs", "J_regressor", "weights", "kintree_table")
# `smplx` insists on these, and some releases of SMPL-H have none of them. Without them the hands lie flat.
_HANDS: Final = {
    **dict.fromkeys(("hands_meanl", "hands_meanr"), np.zeros(45, np.float32)),
    **dict.fromkeys(("hands_componentsl", "hands_componentsr"), np.eye(45, dtype=np.float32)),
}
_FACE: Final = ("lmk_faces_idx", "lmk_bary_coords")
_NAMES: Final = (*_BODY, *_HANDS, *_FACE)


@dataclass(frozen=True)
class SmplFile:
    model_type: ModelType
    arrays: Mapping[str, Any]

    @property
    def sha256(self) -> str:
        parts = self.arrays["v_template"], self.arrays["shapedirs"][..., :BETAS]
        content = b"".join(each.astype("<f4").tobytes() for each in parts)
        return hashlib.sha256(self.model_type.encode() + content).hexdigest()  # SMPL-H may share both with SMPL

    def plain_copy(self) -> tuple[str, bytes]:
        """A file's name and content, with nothing but NumPy's arrays in it. `smplx` tells the model by the name."""
        if self.model_type != "smplx":
            return f"{self.model_type}_model.pkl", pickle.dumps(dict(self.arrays))
        np.savez(buffer := io.BytesIO(), **self.arrays)
        return "smplx_model.npz", buffer.getvalue()


def read_smpl_file(path: Path) -> SmplFile:
    try:
        with np.errstate(all="ignore"):  # numbers that overflow are refused as not finite
            return _checked(_read(path))
    except OSError as error:
        raise PhosaError(f"Cannot read {path}: {error.strerror or cause_of(error)}.") from error
    except Exception as error:  # zip, pickle and NumPy each have several ways to reject damaged bytes
        raise PhosaError(
            f"{path} is no SMPL, SMPL-H or SMPL-X model ({cause_of(error)}). Give the .pkl or .npz of its download."
        ) from error


def _read(path: Path) -> dict[str, np.ndarray]:
    too_large = f"it is larger than {MAX_BYTES // 10**6:,} MB"
    if path.suffix.lower() == ".npz":
        with ZipFile(path) as archive:
            require(sum(each.file_size for each in archive.infolist()) <= MAX_BYTES, too_large)
        with np.load(path, allow_pickle=False) as stored:
            found = {name: stored[name] for name in _NAMES if name in stored}
    else:
        require(path.stat().st_size <= MAX_BYTES, too_large)
        require(isinstance(found := read_plain_pickle(path), dict), "it holds no dictionary")
    arrays = {name: np.asarray(found[name]) for name in _NAMES if found.get(name) is not None}
    return {name: each.astype(np.int64 if each.dtype.kind in "iu" else np.float32) for name, each in arrays.items()}


def _checked(arrays: dict[str, np.ndarray]) -> SmplFile:
    for name in _BODY:
        require(name in arrays, f"it has no {name}")
    count, joints = len(arrays["v_template"]), len(arrays["J_regressor"])
    types = {model.joints: name for name, model in MODELS.items()}
    require(joints in types, f"it has {joints} joints")
    sizes: dict[str, tuple[int, ...]] = {
        "v_template": (count, 3),
        "f": (len(arrays["f"]), 3),
        "shapedirs": (count, 3, max(arrays["shapedirs"].shape[-1], BETAS)),
        "posedirs": (count, 3, 9 * (joints - 1)),
        "J_regressor": (joints, count),
        "weights": (count, joints),
        "kintree_table": (2, joints),
    }
    if types[joints] != "smpl":
        arrays = _HANDS | arrays
        sizes |= {name: each.shape for name, each in _HANDS.items()}
    for name in _FACE if types[joints] == "smplx" else ():
        require(name in arrays, f"it has no {name}")
    for name, size in sizes.items():
        require(arrays[name].shape == size, f"{name} has the shape {arrays[name].shape}, not {size}")
        require(np.isfinite(arrays[name]).all(), f"{name} is not finite")
    faces, parents = arrays["f"], arrays["kintree_table"][0, 1:]
    require(faces.dtype.kind == "i" and faces.min() >= 0 and faces.max() < count, "f names a vertex that is not there")
    require(all(0 <= parent <= index for index, parent in enumerate(parents)), "kintree_table is out of order")
    stature_m = np.ptp(arrays["v_template"][:, 1])
    require(_STATURES_M[0] < stature_m < _STATURES_M[1], f"its template is {stature_m:.2g} m tall")
    return SmplFile(types[joints], arrays)
