"""What a photo's result folder holds, and the listing of a folder of them. It opens no project, mesh or picture."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import msgspec

from phosa.formats.project_file import PROJECT_SUFFIX
from phosa.formats.project_packing import recorded_name
from phosa.formats.project_schema import Name, Provenance
from phosa.formats.writers.blender import blender_names
from phosa.model.errors import PhosaError
from phosa.model.paths import AnyPath, as_path

SCENE_JSON: Final = "scene.json"
SCENE_GLB: Final = "scene.glb"
OVERLAY: Final = "overlay.png"
VIEWS: Final = "views.png"
THUMBNAIL: Final = "overlay-small.jpg"
MESHES: Final = "meshes"
# A run writes these too, but a result is whole without them.
EXTRAS: Final = frozenset({THUMBNAIL, *blender_names(SCENE_GLB)})
_LONGEST_NAME_BYTES: Final = 255


def photo_stem(photo_name: str) -> str:
    # Windows drops final dots and spaces, and the stem of "...jpg" is the parent folder.
    return Path(photo_name).stem.rstrip(". ") or "photo"


def project_file(photo_name: str) -> str:
    """From the name as it is recorded, since that is all that a reader has."""
    stem = photo_stem(recorded_name(photo_name)).encode()[: _LONGEST_NAME_BYTES - len(PROJECT_SUFFIX)]
    return stem.decode(errors="ignore") + PROJECT_SUFFIX


def mesh_file(instance_id: str) -> str:
    return f"{MESHES}/{instance_id}.ply"


def listed(categories: Iterable[str]) -> str:
    return ", ".join(name if count == 1 else f"{name} x {count}" for name, count in Counter(categories).most_common())


class ListedOccluder(msgspec.Struct, frozen=True):
    category: str
    reason: str
    remedy: str


class ListedInstance(msgspec.Struct, frozen=True):
    id: Name
    category: str
    confidence: float | None = None


class Origin(msgspec.Struct, frozen=True):
    """The run behind a result. Corrections keep it, whatever settings they change."""

    identity: str  # the hash of the `scene.json` that it wrote
    provenance: Provenance


class _SceneFile(msgspec.Struct):
    provenance: Provenance
    instances: tuple[ListedInstance, ...]
    occluders: tuple[ListedOccluder, ...] = ()
    contacts: list[msgspec.Raw] = []
    seconds: dict[str, float] = {}
    corrects: Origin | None = None


@dataclass(frozen=True)
class Result:
    """One photo's result, as its `scene.json` tells of it."""

    folder: Path
    provenance: Provenance
    instances: tuple[ListedInstance, ...]
    occluders: tuple[ListedOccluder, ...]
    contact_count: int
    seconds: dict[str, float]  # by stage
    origin: Origin

    @property
    def project(self) -> Path:
        return self.folder / project_file(self.provenance.photo_name)

    @property
    def files(self) -> frozenset[str]:
        """What makes it whole, relative to the folder."""
        meshes = (mesh_file(each.id) for each in self.instances)
        return frozenset({SCENE_JSON, SCENE_GLB, OVERLAY, VIEWS, self.project.name, *meshes})

    @property
    def picture(self) -> Path:
        """The overlay, small if there is such a copy."""
        return small if (small := self.folder / THUMBNAIL).is_file() else self.folder / OVERLAY

    @property
    def confidence(self) -> float | None:
        """That of its least confident instance."""
        return min((each.confidence for each in self.instances if each.confidence is not None), default=None)


def read_result(folder: Path) -> Result | None:
    """None if `folder` holds no result of ours."""
    try:
        text = (folder / SCENE_JSON).read_bytes()
        scene = msgspec.json.decode(text, type=_SceneFile)
    except (OSError, ValueError, RecursionError):
        return None
    origin = scene.corrects or Origin(hashlib.sha256(text).hexdigest(), scene.provenance)
    return Result(
        folder, scene.provenance, scene.instances, scene.occluders, len(scene.contacts), scene.seconds, origin
    )


def list_results(out: AnyPath) -> list[Result]:
    """Those directly in `out`, least confident first. Those with no confidence, such as empty scenes, come last."""
    try:
        folders = sorted(as_path(out).iterdir())
    except OSError as error:
        raise PhosaError(f"Cannot read {out}: {error.strerror}. Give the folder that a run's --out named.") from None
    results = filter(None, map(read_result, folders))
    return sorted(results, key=lambda result: (result.confidence is None, result.confidence))
