"""From the entries of a `.phosa` file to a `Project`. Entries that do not fit together raise `ValueError`."""

import io
import math
from collections.abc import Callable
from typing import Final

import numpy as np
from msgspec.structs import astuple
from PIL.PngImagePlugin import PngImageFile

from phosa.formats import project_schema as schema
from phosa.formats.category_record import recorded_category
from phosa.formats.photo import MAX_PIXELS
from phosa.formats.project_checks import check_scene
from phosa.formats.project_packing import photo_files
from phosa.library.bodies import Bodies
from phosa.library.checks import require
from phosa.library.shape_files import decode_shape
from phosa.model.camera import Camera
from phosa.model.corrections import Holds, Pin, Refusal
from phosa.model.mask import Box, Mask
from phosa.model.observation import Keypoints, Landmarks, Observation
from phosa.model.photo import Photo
from phosa.model.project import Project
from phosa.model.scene import Collision, Contact, Ground, Instance, Occluder, Omission, Redo, Scene
from phosa.model.settings import Settings, Size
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


def _holds(record: schema.HoldsRecord) -> Holds:
    switches = record.locked, record.place, record.size, record.exemplar, record.heading
    return Holds(*switches, frozenset(record.joints), record.depths_m, record.stretch)


def _pin(record: schema.PinRecord) -> Pin:
    return Pin(record.person, record.body_point_m, record.object, record.object_point_m)


def _contact(record: schema.ContactRecord) -> Contact:
    pin = _pin(record.pin) if record.pin else None
    return Contact(record.person, record.body_part, record.object, record.part, record.gap_m, pin, record.way)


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
            holds=_holds(record.holds),
        )

    camera, made, chosen = manifest.camera, manifest.provenance, manifest.provenance.settings
    scene = Scene(
        camera=Camera(camera.width, camera.height, camera.fx, camera.fy, camera.cx, camera.cy, camera.focal_source),
        instances=tuple(map(instance, manifest.instances)),
        occluders=tuple(Occluder(observation(o.observation), Omission[o.omission.upper()]) for o in manifest.occluders),
        pending=tuple(map(observation, manifest.pending)),
        contacts=tuple(map(_contact, manifest.contacts)),
        ground=Ground(manifest.ground.up, manifest.ground.camera_height_m) if manifest.ground else None,
        todo={name: Redo[redo.upper()] for name, redo in manifest.todo.items()},
        categories={record.name: recorded_category(record) for record in manifest.categories},
        pins=tuple(map(_pin, manifest.pins)),
        refusals=frozenset(Refusal(r.person, r.body_part, r.object) for r in manifest.refusals),
        hidden=frozenset(manifest.hidden),
        colour_ranks=manifest.colour_ranks,
        overlaps=manifest.overlaps,
        confidences=manifest.confidences,
        collisions=tuple(Collision(c.first, c.second, c.point_m, c.depth_m) for c in manifest.collisions),
    )
    check_scene(scene)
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
            weights=chosen.weights,
            sizes=tuple(Size(*each) for each in chosen.sizes),
            segmenter=chosen.segmenter,
            renderer=chosen.renderer,
            body=chosen.body,
        ),
        losses=manifest.losses,
        seconds=manifest.seconds,
        versions=made.versions,
        annotations_sha256=made.annotations_sha256,
        corrected=made.corrected,
    )
