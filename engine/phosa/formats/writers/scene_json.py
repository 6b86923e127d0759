"""`scene.json`: the scene's numbers, for other programs. Metres, in the camera's frame."""

from typing import Any, Final

import msgspec

from phosa.formats.geometry.surface import posed_m
from phosa.formats.json_text import indented, strict_json
from phosa.formats.project_packing import holds_record, provenance_record
from phosa.formats.result_folder import Origin
from phosa.formats.writers.body_parameters import licensed_fields, smplx_arguments
from phosa.formats.writers.keypoint_fields import keypoint_fields
from phosa.model.camera import Camera
from phosa.model.flexing import hinge_angles_deg, stretch
from phosa.model.observation import COCO_KEYPOINTS, LANDMARKS, Observation
from phosa.model.project import Project
from phosa.model.scene import Contact, Instance, Occluder, Scene

FORMAT_VERSION: Final = 1


def camera_fields(camera: Camera) -> dict[str, Any]:
    return {name: getattr(camera, name) for name in ("width", "height", "fx", "fy", "cx", "cy", "focal_source")}


def _observation_fields(seen: Observation) -> dict[str, Any]:
    return {"id": seen.id, "category": seen.category, "bbox": seen.mask.box, "score": seen.score}


def _person_fields(person: Instance) -> dict[str, Any]:
    assert person.shape.landmark_regressor is not None
    landmarks_m = dict(zip(LANDMARKS, person.shape.landmark_regressor @ posed_m(person), strict=True))
    seen = person.observation.landmarks.seen if person.observation.landmarks else ()
    return {
        "keypoints": {name: landmarks_m[name] for name in COCO_KEYPOINTS},
        "keypoints_seen": [name for name in COCO_KEYPOINTS if name in seen],
        "keypoints_guessed": [name for name in COCO_KEYPOINTS if name not in seen],
        "body": {
            "model": person.shape.name,
            "coefficients": person.coefficients,
            "angles_rad": dict(zip(person.shape.skeleton.names, person.angles_rad, strict=True)),
            **(named | {"smplx": smplx_arguments(person)} if (named := licensed_fields(person.shape)) else {}),
        },
    }


def _object_fields(thing: Instance) -> dict[str, Any]:
    return {"exemplar": thing.shape.name, "stretch": stretch(thing), "hinges_deg": hinge_angles_deg(thing)}


def _instance_fields(scene: Scene, instance: Instance) -> dict[str, Any]:
    return {
        **_observation_fields(instance.observation),
        "rotation": instance.rotation,
        "translation": instance.translation_m,
        "scale": instance.scale,
        "size_m": instance.extents_m(),
        "confidence": scene.confidences.get(instance.id),
        "mask_overlap": scene.overlaps.get(instance.id),
        "hidden": instance.id in scene.hidden,
        "holds": msgspec.structs.asdict(holds_record(instance.holds)),
        **(
            _person_fields(instance)
            if instance.is_person
            else _object_fields(instance) | keypoint_fields(scene, instance)
        ),
    }


def _occluder_fields(occluder: Occluder) -> dict[str, Any]:
    omission = occluder.omission
    return {**_observation_fields(occluder.observation), "reason": omission.reason, "remedy": omission.remedy}


def contact_fields(contact: Contact) -> dict[str, Any]:
    fields = {name: getattr(contact, name) for name in ("person", "body_part", "object", "part", "gap_m", "way")}
    return fields | {"pinned": contact.pin is not None}


def encode_keypoints(scene: Scene) -> bytes:
    """Of the objects that have any, with the fields that `scene.json` gives them."""
    objects = [
        _observation_fields(thing.observation) | {"exemplar": thing.shape.name} | keypoint_fields(scene, thing)
        for thing in scene.instances
        if thing.shape.keypoints
    ]
    document = {"format_version": FORMAT_VERSION, "camera": camera_fields(scene.camera), "objects": objects}
    return indented(strict_json(document))


def encode_scene_json(project: Project, corrects: Origin | None = None) -> bytes:
    """`corrects` is the run whose result this one takes the place of."""
    scene, ground = project.scene, project.scene.ground
    unfinished = {"reason": "the fit stopped before it", "remedy": "Open the project in the studio, and run the fit."}
    document = {
        "format_version": FORMAT_VERSION,
        "camera": camera_fields(scene.camera),
        "ground": {"up": ground.up, "camera_height_m": ground.camera_height_m} if ground else None,
        "instances": [_instance_fields(scene, instance) for instance in scene.instances],
        "occluders": [
            *map(_occluder_fields, scene.occluders),
            *(_observation_fields(seen) | unfinished for seen in scene.pending),
        ],
        "contacts": [contact_fields(contact) for contact in scene.contacts],
        "collisions": [
            {name: getattr(collision, name) for name in ("first", "second", "point_m", "depth_m")}
            for collision in scene.collisions
        ],
        "finished": scene.finished,
        "losses": dict(project.losses),
        "seconds": dict(project.seconds),
        "provenance": msgspec.to_builtins(provenance_record(project)),
        **({"corrects": msgspec.to_builtins(corrects)} if corrects else {}),
    }
    return indented(strict_json(document))
