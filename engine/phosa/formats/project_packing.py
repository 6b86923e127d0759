"""From a `Project` to the entries of a `.phosa` file."""

import hashlib
import io
from typing import Any, Final
from weakref import WeakKeyDictionary

import msgspec
import numpy as np

from phosa.formats import project_schema as schema
from phosa.formats.png import png_bytes
from phosa.formats.project_checks import check_scene
from phosa.formats.project_schema import recast
from phosa.library.shape_files import encode_arrays, encode_labels
from phosa.model.corrections import Holds
from phosa.model.observation import Keypoints, Landmarks, Observation
from phosa.model.photo import Photo
from phosa.model.project import Project
from phosa.model.scene import Instance
from phosa.model.settings import Settings
from phosa.model.shape import Shape

MANIFEST_ENTRY: Final = "project.json"

# Compressing is most of the cost of saving, so it is done once for as long as a value lives.
photo_files: Final = WeakKeyDictionary[Photo, bytes]()  # opening a project adds to it
_known_shape_files: Final = WeakKeyDictionary[Shape, tuple[str, bytes, bytes]]()


def _photo_file(photo: Photo) -> bytes:
    """Made from the pixels alone, so no tag of the original file comes along."""
    if photo not in photo_files:
        photo_files[photo] = png_bytes(photo.pixels)
    return photo_files[photo]


def _shape_files(shape: Shape) -> tuple[str, bytes, bytes]:
    """With a key made from the content, which copies of one shape share."""
    if shape not in _known_shape_files:
        arrays, labels = encode_arrays(shape), encode_labels(shape)
        key = hashlib.sha256(repr((shape.category, shape.name)).encode() + arrays + labels).hexdigest()[:16]
        _known_shape_files[shape] = key, arrays, labels
    return _known_shape_files[shape]


def recorded_name(file_name: str) -> str:
    """Without the undecodable bytes that a file's name may hold, and JSON may not."""
    return file_name.encode(errors="replace").decode()


def settings_record(settings: Settings) -> schema.SettingsRecord:
    return schema.SettingsRecord(*(getattr(settings, name) for name in schema.SettingsRecord.__struct_fields__))


def provenance_record(project: Project) -> schema.Provenance:
    return schema.Provenance(
        photo_name=recorded_name(project.photo.name),
        photo_sha256=project.photo.sha256,
        annotations_sha256=project.annotations_sha256,
        settings=settings_record(project.settings),
        versions=dict(project.versions),
        corrected=project.corrected,
    )


def _landmarks_record(landmarks: Landmarks) -> schema.LandmarksRecord:
    points_m = None if landmarks.points_m is None else landmarks.points_m.tolist()
    return schema.LandmarksRecord(
        landmarks.points_px.tolist(), landmarks.confidence.tolist(), points_m, sorted(landmarks.placed)
    )


def _keypoint_records(seen: Keypoints) -> dict[str, schema.KeypointRecord]:
    rows = zip(seen.names, seen.points_px.tolist(), seen.visibility.tolist(), seen.spread_px.tolist(), strict=True)
    return {name: schema.KeypointRecord(at, shown, spread, name in seen.placed) for name, at, shown, spread in rows}


def holds_record(holds: Holds) -> schema.HoldsRecord:
    return schema.HoldsRecord(
        *(holds.locked, holds.place, holds.size, holds.exemplar, holds.heading),
        *(sorted(holds.joints), dict(holds.depths_m), holds.stretch),
    )


def pack(project: Project) -> dict[str, bytes]:
    """Each entry's content, by name."""
    scene = project.scene
    entries = {"photo.png": _photo_file(project.photo)}
    shapes: dict[str, schema.ShapeRecord] = {}
    mask_entries = {seen: f"masks/{number}.npy" for number, seen in enumerate(scene.observations)}

    def observation(seen: Observation) -> schema.ObservationRecord:
        np.save(cells := io.BytesIO(), seen.mask.cells, allow_pickle=False)
        entries[mask_entries[seen]] = cells.getvalue()
        landmarks = _landmarks_record(seen.landmarks) if seen.landmarks else None
        keypoints = _keypoint_records(seen.keypoints) if seen.keypoints else {}
        known = seen.score, seen.crowd, landmarks, seen.exemplar, seen.size_m, keypoints
        return schema.ObservationRecord(seen.id, seen.category, seen.mask.box, mask_entries[seen], *known)

    def shape_key(shape: Shape) -> str:
        if shape.licensed:
            named = schema.LicensedRecord(*shape.licensed)
            shapes[key := named.sha256[:16]] = schema.ShapeRecord(shape.category, shape.name, "", "", named)
            return key
        key, arrays, labels = _shape_files(shape)
        record = schema.ShapeRecord(shape.category, shape.name, f"shapes/{key}.npz", f"shapes/{key}.json")
        shapes[key], entries[record.arrays], entries[record.labels] = record, arrays, labels
        return key

    def instance(fitted: Instance) -> schema.InstanceRecord:
        return schema.InstanceRecord(
            observation=observation(fitted.observation),
            shape=shape_key(fitted.shape),
            rotation=fitted.rotation.tolist(),
            translation_m=fitted.translation_m.tolist(),
            scale=fitted.scale,
            coefficients=fitted.coefficients.tolist(),
            angles_rad=fitted.angles_rad.tolist(),
            holds=holds_record(fitted.holds),
        )

    todo: dict[str, Any] = {name: redo.name.lower() for name, redo in scene.todo.items()}
    manifest = schema.Manifest(
        format_version=schema.FORMAT_VERSION,
        provenance=provenance_record(project),
        photo="photo.png",
        exif_focal_px=project.photo.exif_focal_px,
        camera=recast(scene.camera, schema.CameraRecord),
        shapes=shapes,
        instances=[instance(each) for each in scene.instances],
        occluders=[
            schema.OccluderRecord(observation(each.observation), each.omission.name.lower()) for each in scene.occluders
        ],
        pending=[observation(each) for each in scene.pending],
        contacts=[recast(each, schema.ContactRecord) for each in scene.contacts],
        ground=recast(scene.ground, schema.GroundRecord) if scene.ground else None,
        todo=todo,
        pins=[recast(each, schema.PinRecord) for each in scene.pins],
        refusals=[schema.RefusalRecord(r.person, r.body_part, r.object) for r in sorted(scene.refusals)],
        hidden=sorted(scene.hidden),
        colour_ranks=dict(scene.colour_ranks),
        overlaps=dict(scene.overlaps),
        confidences=dict(scene.confidences),
        collisions=[recast(each, schema.CollisionRecord) for each in scene.collisions],
        losses=dict(project.losses),
        seconds=dict(project.seconds),
        categories=[recast(each, schema.CategoryRecord) for each in scene.categories.values()],
        handwork=project.handwork,
    )
    text = msgspec.json.encode(manifest, enc_hook=lambda from_numpy: from_numpy.tolist())
    # A NaN is written as null. Failing now is better than leaving a file that will not open.
    msgspec.json.decode(text, type=schema.Manifest)
    check_scene(scene)
    return {MANIFEST_ENTRY: text} | entries
