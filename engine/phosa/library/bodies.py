"""The bodies that were made from a user's licensed files, kept in their library.

bodies/<name>/body.json         what it was made from; written last, so a body is seen whole or not at all
bodies/<name>/shape.npz, labels.json, correctives.npz
bodies/<name>/<type>_model.*    a copy of the model that `smplx` can open
"""

import io
import re
import shutil
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Final

import msgspec
import numpy as np

from phosa.library.atomic import write_atomically, writing
from phosa.library.folder import cause_of
from phosa.library.resources import home_folder
from phosa.library.shape_files import decode_shape, encode_arrays, encode_labels
from phosa.model.errors import PhosaError
from phosa.model.observation import PERSON
from phosa.model.shape import Shape
from phosa.model.smpl import Licensed

BUILT_IN: Final = "builtin"  # what users type for the body that needs no licence
_RECORD: Final = "body.json"


class Bodies:
    def __init__(self, library_folder: Path | None = None) -> None:
        self.folder = (library_folder or home_folder() / "library") / "bodies"

    @property
    def listed(self) -> dict[str, Licensed]:
        """By name, without reading their meshes."""
        found = {}
        for file in sorted(self.folder.glob(f"*/{_RECORD}")):
            with suppress(OSError, msgspec.DecodeError):
                found[file.parent.name] = msgspec.json.decode(file.read_bytes(), type=Licensed)
        return found

    def name_of(self, sha256: str) -> str | None:
        return next((name for name, each in self.listed.items() if each.sha256 == sha256), None)

    def sha256_of(self, name: str | None) -> str | None:
        """Of its model's file. The built-in body, which settings call None, has none."""
        return licensed.sha256 if name and (licensed := self.listed.get(name)) else None

    def name_for(self, file_name: str, sha256: str) -> str:
        """After its file, unless that is taken: some releases call every model `model.npz`."""
        stem = "_".join(re.findall(r"[a-z0-9]+", Path(file_name).stem.lower()))[:50]
        taken = ("", "body", BUILT_IN, *self.listed)
        return self.name_of(sha256) or (f"{stem or 'model'}_{sha256[:6]}" if stem in taken else stem)

    def read(self, name: str) -> Shape:
        """The same object for as long as its files do not change."""
        licensed, folder = self.require(name), self.folder / name
        try:
            return _read(folder, licensed, (folder / "labels.json").read_bytes())
        except Exception as error:  # zip, NumPy and JSON each have several ways to reject damaged bytes
            raise PhosaError(f"{folder} is damaged ({cause_of(error)}). Add {licensed.file_name} again.") from error

    def find(self, licensed: Licensed, name: str) -> Shape:
        """The body as a project names it, whatever it is called here."""
        if (own_name := self.name_of(licensed.sha256)) is None:
            raise PhosaError(
                f"Its people are {licensed.model.title} bodies from the licensed file {licensed.file_name}, which no "
                f"project holds. Get that very model from {licensed.model.address}, and run `phosa body add FILE`."
            )
        return _as_saved(self.read(own_name), licensed, name)

    def require(self, name: str) -> Licensed:
        if name not in (listed := self.listed):
            raise PhosaError(
                f"The library has no body {name!r}. Choose from {', '.join((BUILT_IN, *listed))}, "
                "or give the .pkl or .npz file of an SMPL, SMPL-H or SMPL-X model."
            )
        return listed[name]

    def save(self, body: Shape, model_name: str, model_content: bytes) -> None:
        assert body.display.correctives_m is not None and body.proxy.correctives_m is not None
        np.savez(correctives := io.BytesIO(), display=body.display.correctives_m, proxy=body.proxy.correctives_m)
        for name, content in (
            (model_name, model_content),
            ("shape.npz", encode_arrays(body)),
            ("correctives.npz", correctives.getvalue()),
            ("labels.json", encode_labels(body)),
            (_RECORD, msgspec.json.encode(body.licensed)),
        ):
            write_atomically(self.folder / body.name / name, content)

    def model_file(self, name: str) -> Path:
        """For `smplx.create`."""
        return next((self.folder / name).glob(f"{self.require(name).model_type}_model.*"))

    def remove(self, name: str) -> None:
        self.require(name)
        with writing(folder := self.folder / name):
            (folder / _RECORD).unlink()
            shutil.rmtree(folder)


@lru_cache(maxsize=4)
def _read(folder: Path, licensed: Licensed, labels: bytes) -> Shape:
    body = decode_shape(PERSON, folder.name, (folder / "shape.npz").read_bytes(), labels)
    with np.load(folder / "correctives.npz", allow_pickle=False) as stored:
        meshes = {name: replace(getattr(body, name), correctives_m=stored[name]) for name in ("display", "proxy")}
    return replace(body, licensed=licensed, **meshes)


def _as_saved(body: Shape, licensed: Licensed, name: str) -> Shape:
    """Another version of ours may have put its origin elsewhere, and poses and pins are measured from there."""
    assert body.licensed is not None
    if (body.licensed, body.name) == (licensed, name):
        return body
    shift_m = np.subtract(body.licensed.origin_m, licensed.origin_m)
    display, proxy = (replace(mesh, vertices_m=mesh.vertices_m + shift_m) for mesh in (body.display, body.proxy))
    skeleton = replace(body.skeleton, joints_m=body.skeleton.joints_m + shift_m)
    return replace(body, name=name, licensed=licensed, display=display, proxy=proxy, skeleton=skeleton)
