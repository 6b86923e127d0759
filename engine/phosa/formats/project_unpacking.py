"""From the entries of a `.phosa` file to a `Project`. Entries that do not fit together raise `ValueError`."""

import io
from collections.abc import Callable

import numpy as np
from PIL import Image

from phosa.formats import project_schema as schema
from phosa.library.shape_files import decode_shape
from phosa.model.camera import Camera
from phosa.model.mask import Box, Mask
from phosa.model.observation import Landmarks, Observation
from phosa.model.photo import Photo
from phosa.model.project import Project
from phosa.model.scene import Contact, Ground, Instance, Occluder, Omission, Scene
from phosa.model.settings import Settings


def _require(holds: bool, what: str) -> None:
    if not holds:
        raise ValueError(what)


def _photo(manifest: schema.Manifest, content: bytes) -> Photo:
    with Image.open(io.BytesIO(content), formats=["PNG"]) as image:
        _require(image.size == (manifest.camera.width, manifest.camera.height), "the photo has another size")
        pixels = np.array(image.convert("RGB"))
    return Photo(manifest.provenance.photo_name, pixels, manifest.provenance.photo_sha256, manifest.exif_focal_px)


def _landmarks(record: schema.LandmarksRecord) -> Landmarks:
    points_m = None if record.points_m is None else np.array(record.points_m)
    return Landmarks(np.array(record.points_px), np.array(record.confidence), points_m)


def unpack(manifest: schema.Manifest, read_entry: Callable[[str], bytes]) -> Project:
    shapes = {
        key: decode_shape(shape.category, shape.name, read_entry(shape.arrays), read_entry(shape.labels))
        for key, shape in manifest.shapes.items()
    }

    def observation(record: schema.ObservationRecord) -> Observation:
        cells = np.lib.format.read_array(io.BytesIO(read_entry(record.mask)), allow_pickle=False)
        _require(cells.dtype == bool and cells.ndim == 2 and cells.size > 0, f"{record.id} has no mask")
        landmarks = _landmarks(record.landmarks) if record.landmarks else None
        mask = Mask(Box(*record.box_px), cells)
        return Observation(record.id, record.category, mask, record.score, record.crowd, landmarks)

    def instance(record: schema.InstanceRecord) -> Instance:
        shape = shapes[record.shape]
        expected = len(shape.display.directions_m), len(shape.skeleton.names)
        _require((len(record.coefficients), len(record.angles_rad)) == expected, "a pose does not suit its shape")
        return Instance(
            observation=observation(record.observation),
            shape=shape,
            rotation=np.array(record.rotation),
            translation_m=np.array(record.translation_m),
            scale=record.scale,
            coefficients=np.array(record.coefficients),
            angles_rad=np.array(record.angles_rad),
        )

    camera, made, chosen = manifest.camera, manifest.provenance, manifest.provenance.settings
    scene = Scene(
        camera=Camera(camera.width, camera.height, camera.fx, camera.fy, camera.cx, camera.cy, camera.focal_source),
        instances=tuple(map(instance, manifest.instances)),
        occluders=tuple(Occluder(observation(o.observation), Omission[o.omission.upper()]) for o in manifest.occluders),
        pending=tuple(map(observation, manifest.pending)),
        contacts=tuple(Contact(c.person, c.body_part, c.object, c.part, c.gap_m) for c in manifest.contacts),
        ground=Ground(manifest.ground.up, manifest.ground.camera_height_m) if manifest.ground else None,
    )
    _require(len({seen.id for seen in scene.observations}) == len(scene.observations), "two instances share an id")
    touching = {name for contact in scene.contacts for name in (contact.person, contact.object)}
    _require(touching <= {each.id for each in scene.instances}, "a contact names no instance")
    return Project(
        photo=_photo(manifest, read_entry(manifest.photo)),
        scene=scene,
        settings=Settings(
            recipe=chosen.recipe,
            without=chosen.without,
            seed=chosen.seed,
            device=chosen.device,
            focal_px=chosen.focal_px,
            principal_px=chosen.principal_px,
        ),
        losses=manifest.losses,
        seconds=manifest.seconds,
        versions=made.versions,
        annotations_sha256=made.annotations_sha256,
        corrected=made.corrected,
    )
