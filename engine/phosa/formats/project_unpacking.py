"""From the entries of a `.phosa` file to a `Project`. Entries that do not fit together raise `ValueError`."""

import io
import math
from collections.abc import Callable
from typing import Final

import numpy as np
from msgspec.structs import asdict, astuple
from PIL.PngImagePlugin import PngImageFile

from phosa.formats import project_schema as schema
from phosa.formats.photo import MAX_PIXELS
from phosa.formats.project_checks import check_scene
from phosa.formats.project_packing import photo_files
from phosa.formats.project_schema import recast
from phosa.library.bodies import Bodies
from phosa.library.checks import require
from phosa.library.shape_files import decode_shape
from phosa.model.camera import Camera
from phosa.model.category import Category
from phosa.model.corrections import Holds, Pin, Refusal
from phosa.model.mask import Box, Mask
from phosa.model.observation import Keypoints, Landmarks, Observation
from phosa.model.photo import Photo
from phosa.model.project import Project
from phosa.model.scene import Collision, Contact, Ground, Instance, Occluder, Omission, Redo, Scene
from phosa.model.settings import Settings
from phosa.model.shape import Shape
from phosa.model.smpl import Licensed

MAX_OBSERVATIONS: Final = 2000


def _photo(manifest: schema.Manifest, content: bytes) -> Photo:
    size_px = manifest.camera.width, manifest.camera.height
    require(math.prod(size_px) <= MAX_PIXELS, f"the photo has more than {MAX_PIXELS // 10**6} megapixels")
    # Not `Image.open`, which warns of sizes below our own limit.
    with PngImageFile(io.BytesIO(content)) as image:
        require(image.size == size_px, "the photo has another size")
        pixels = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
    photo = Photo(manifest.provenance.photo_name, pixels, manifest.provenance.photo_sha256, manifest.exif_focal_px)
    if not image.info:  # with no tag to leave behind, the next save can copy it
        photo_files[photo] = content
    return photo


def _landmarks(record: schema.LandmarksRecord) -> Landmarks:
    points_m = None if record.points_m is None else np.array(record.points_m)
    return Landmarks(np.array(record.points_px), np.array(record.confidence), points_m, frozenset(record.placed))


def _keypoints(records: dict[str, schema.KeypointRecord]) -> Keypoints:
    points_px, visibility, spread_px, _ = map(np.array, zip(*map(astuple, records.values()), strict=True))
    placed = frozenset(name for name, record in records.items() if record.placed)
    return Keypoints(tuple(records), points_px, visibility, spread_px, placed)


def _shape(record: schema.ShapeRecord, read_entry: Callable[[str], bytes]) -> Shape:
    if record.licensed:
        return Bodies().find(Licensed(*astuple(record.licensed)), record.name)
    return decode_shape(record.category, record.name, read_entry(record.arrays), read_entry(record.labels))


def unpack(manifest: schema.Manifest, read_entry: Callable[[str], bytes]) -> Project:
    counts = len(manifest.shapes), len(manifest.instances) + len(manifest.occluders) + len(manifest.pending)
    require(max(counts) <= MAX_OBSERVATIONS, f"it has more than {MAX_OBSERVATIONS:,} people and objects")
    shapes = {key: _shape(record, read_entry) for key, record in manifest.shapes.items()}

    def observation(record: schema.ObservationRecord) -> Observation:
        cells = np.lib.format.read_array(io.BytesIO(read_entry(record.mask)), allow_pickle=False)
        require(cells.dtype == bool and cells.ndim == 2 and cells.size > 0, f"{record.id} has no mask")
        landmarks = _landmarks(record.landmarks) if record.landmarks else None
        mask = Mask(Box(*record.box_px), cells)
        keypoints = _keypoints(record.keypoints) if record.keypoints else None
        known = record.score, record.crowd, landmarks, record.exemplar, record.size_m, keypoints
        return Observation(record.id, record.category, mask, *known)

    def instance(record: schema.InstanceRecord) -> Instance:
        return Instance(
            observation=observation(record.observation),
            shape=shapes[record.shape],
            rotation=np.array(record.rotation),
            translation_m=np.array(record.translation_m),
            scale=record.scale,
            coefficients=np.array(record.coefficients),
            angles_rad=np.array(record.angles_rad),
            holds=recast(record.holds, Holds),
        )

    made = manifest.provenance
    scene = Scene(
        camera=recast(manifest.camera, Camera),
        instances=tuple(map(instance, manifest.instances)),
        occluders=tuple(Occluder(observation(o.observation), Omission[o.omission.upper()]) for o in manifest.occluders),
        pending=tuple(map(observation, manifest.pending)),
        contacts=tuple(recast(each, Contact) for each in manifest.contacts),
        ground=recast(manifest.ground, Ground) if manifest.ground else None,
        todo={name: Redo[redo.upper()] for name, redo in manifest.todo.items()},
        categories={record.name: recast(record, Category) for record in manifest.categories},
        pins=tuple(recast(each, Pin) for each in manifest.pins),
        refusals=frozenset(Refusal(r.person, r.body_part, r.object) for r in manifest.refusals),
        hidden=frozenset(manifest.hidden),
        colour_ranks=manifest.colour_ranks,
        overlaps=manifest.overlaps,
        confidences=manifest.confidences,
        collisions=tuple(recast(each, Collision) for each in manifest.collisions),
    )
    check_scene(scene)
    return Project(
        photo=_photo(manifest, read_entry(manifest.photo)),
        scene=scene,
        settings=Settings(**asdict(made.settings)),
        losses=manifest.losses,
        seconds=manifest.seconds,
        versions=made.versions,
        annotations_sha256=made.annotations_sha256,
        corrected=made.corrected,
    )
