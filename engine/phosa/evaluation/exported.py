"""What scoring may know of a result: only what its `scene.json` and PLY files say."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Final, Self

import msgspec
import numpy as np
import trimesh
from jaxtyping import Float, Int

from phosa.formats.project_schema import Name
from phosa.formats.result_folder import SCENE_JSON, mesh_file
from phosa.model.camera import Camera
from phosa.model.errors import PhosaError
from phosa.model.mask import Box
from phosa.model.observation import COCO_KEYPOINTS, PERSON
from phosa.model.scene import Instance, Scene

_Vector = tuple[float, float, float]
_REMEDY: Final = "Reconstruct its photo again."


class BodyRecord(msgspec.Struct):
    model: str
    angles_rad: Mapping[str, _Vector]


class _InstanceRecord(msgspec.Struct):
    id: Name
    category: str
    bbox: Box
    rotation: tuple[_Vector, _Vector, _Vector]
    keypoints: Mapping[str, _Vector] = {}
    confidence: float | None = None
    size_m: _Vector | None = None
    body: BodyRecord | None = None


class _SceneRecord(msgspec.Struct):
    camera: Camera
    instances: list[_InstanceRecord]


@dataclass(frozen=True, eq=False)
class ExportedInstance:
    """In the camera's frame."""

    id: str
    category: str
    box: Box
    rotation: Float[np.ndarray, "3 3"]
    vertices_m: Float[np.ndarray, "vertices 3"]
    faces: Int[np.ndarray, "faces 3"]
    keypoints_m: Mapping[str, Float[np.ndarray, "3"]]  # a person's, by COCO's names
    confidence: float | None = None
    size_m: _Vector | None = None  # in its rest pose
    body: BodyRecord | None = None

    @property
    def bounds_m(self) -> Float[np.ndarray, "2 3"]:
        """How far the mesh reaches along each of its own axes: least, then most."""
        along_m = self.rotation.T @ self.vertices_m.T
        return np.array([along_m.min(axis=1), along_m.max(axis=1)])


@dataclass(frozen=True)
class Exported:
    camera: Camera
    instances: tuple[ExportedInstance, ...]

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / SCENE_JSON
        try:
            scene = msgspec.json.decode(path.read_bytes(), type=_SceneRecord)
        except OSError as error:
            raise PhosaError(f"Cannot read {path}: {error.strerror}. {_REMEDY}") from None
        except ValueError as error:
            raise PhosaError(f"{path} is damaged: {error}. {_REMEDY}") from None
        return cls(scene.camera, tuple(_read_instance(folder, record) for record in scene.instances))

    @classmethod
    def of(cls, scene: Scene) -> Self:
        """What `read` would give for the scene's files, without writing them."""
        return cls(scene.camera, tuple(_from_instance(scene, each) for each in scene.instances))


def _from_instance(scene: Scene, instance: Instance) -> ExportedInstance:
    keypoints_m = dict(zip(COCO_KEYPOINTS, instance.landmarks_m(), strict=False)) if instance.is_person else {}
    mesh = instance.vertices_m(), instance.shape.display.faces
    box = instance.observation.mask.box
    angles_rad = dict(zip(instance.shape.skeleton.names, map(tuple, instance.angles_rad.tolist()), strict=True))
    body = BodyRecord(instance.shape.name, angles_rad) if instance.is_person else None
    confidence, extents_m = scene.confidences.get(instance.id), tuple(instance.extents_m().tolist())
    return ExportedInstance(
        instance.id, instance.category, box, instance.rotation, *mesh, keypoints_m, confidence, extents_m, body
    )


def _read_instance(folder: Path, record: _InstanceRecord) -> ExportedInstance:
    if record.category == PERSON and (missing := set(COCO_KEYPOINTS) - record.keypoints.keys()):
        raise PhosaError(f"{folder / SCENE_JSON} gives no {min(missing)} for {record.id}. {_REMEDY}")
    path = folder / mesh_file(record.id)
    try:
        with path.open("rb") as file:
            loaded = trimesh.exchange.ply.load_ply(file, fix_texture=False, skip_materials=True)
        vertices_m, faces = np.array(loaded["vertices"], float), trimesh.geometry.triangulate_quads(loaded["faces"])
    except OSError as error:
        raise PhosaError(f"Cannot read {path}: {error.strerror}. {_REMEDY}") from None
    except (ValueError, LookupError):
        raise PhosaError(f"{path} is not a whole PLY mesh. {_REMEDY}") from None
    # The kernels index without checking.
    if not (faces.size and np.isfinite(vertices_m).all() and 0 <= faces.min() <= faces.max() < len(vertices_m)):
        raise PhosaError(f"{path} has vertices or faces that make no mesh. {_REMEDY}")
    keypoints_m = {name: np.array(point_m) for name, point_m in record.keypoints.items()}
    rotation, stated = np.array(record.rotation), (record.confidence, record.size_m, record.body)
    return ExportedInstance(record.id, record.category, record.bbox, rotation, vertices_m, faces, keypoints_m, *stated)
