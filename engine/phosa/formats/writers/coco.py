"""Masks and keypoints, with the user's corrections, in COCO's format. `formats.coco` reads them back."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from phosa.formats.coco.masks import encode_mask
from phosa.formats.json_text import strict_json
from phosa.formats.project_packing import recorded_name
from phosa.model.camera import Camera
from phosa.model.observation import COCO_KEYPOINTS, PERSON, Landmarks, Observation
from phosa.model.project import Project
from phosa.model.scene import Instance

_LIMBS = ("shoulder", "elbow"), ("elbow", "wrist"), ("shoulder", "hip"), ("hip", "knee"), ("knee", "ankle")
_BONES = (
    *(
        (f"{side}_{first}", f"{side}_{second}")
        for side in ("left", "right")
        for first, second in (*_LIMBS, ("eye", "ear"))
    ),
    *((f"left_{name}", f"right_{name}") for name in ("shoulder", "hip")),
    *(("nose", f"{side}_eye") for side in ("left", "right")),
)


def _image_fields(project: Project) -> dict[str, Any]:
    photo, camera = project.photo, project.scene.camera
    fields = {
        "file_name": recorded_name(photo.name),
        "width": photo.width,
        "height": photo.height,
        "sha256": photo.sha256,
    }
    if camera.focal_source == "given":
        fields["focal_px"] = camera.fx
    if (camera.cx, camera.cy) != (photo.width / 2, photo.height / 2):
        fields["principal_px"] = camera.cx, camera.cy
    return fields


def _keypoint_fields(landmarks: Landmarks | None, camera: Camera) -> dict[str, Any]:
    """COCO's flags: 2 for seen, 1 for guessed, and 0, at (0, 0), for unknown or outside the photo."""
    rows, scores = np.zeros((len(COCO_KEYPOINTS), 3)), np.zeros(len(COCO_KEYPOINTS))
    for index, name in enumerate(COCO_KEYPOINTS if landmarks else ()):
        assert landmarks
        (x, y), score = landmarks.points_px[index], landmarks.confidence[index]
        if score > 0 and 0 <= x <= camera.width and 0 <= y <= camera.height:
            rows[index], scores[index] = (x, y, 2 if name in landmarks.seen else 1), score
    return {
        "keypoints": [number for x, y, flag in rows.round(2) for number in (x, y, int(flag))],
        "num_keypoints": np.count_nonzero(scores),
        "keypoint_scores": scores.round(3),
    }


def _held_fields(seen: Observation, fitted: Instance | None) -> dict[str, Any]:
    exemplar, size_m = seen.exemplar, seen.size_m
    if fitted:
        exemplar = fitted.shape.name if fitted.holds.exemplar else None
        size_m = fitted.size_m if fitted.holds.size else None
    return {name: value for name, value in (("exemplar", exemplar), ("size_m", size_m)) if value}


def _category_fields(name: str) -> dict[str, Any]:
    skeleton = [[COCO_KEYPOINTS.index(end) + 1 for end in bone] for bone in _BONES]
    return {"name": name, "supercategory": name} | (
        {"keypoints": COCO_KEYPOINTS, "skeleton": skeleton} if name == PERSON else {}
    )


def encode_coco(projects: Iterable[Project]) -> bytes:
    """Everything that was seen, fitted or not. One project is in memory at a time."""
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    category_ids = {PERSON: 1}
    for project in projects:
        images.append({"id": len(images) + 1, **_image_fields(project)})
        camera, fitted = project.scene.camera, {each.id: each for each in project.scene.instances}
        for seen in project.scene.observations:
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": len(images),
                    "category_id": category_ids.setdefault(seen.category, len(category_ids) + 1),
                    "instance": seen.id,
                    "iscrowd": int(seen.crowd),
                    "score": seen.score,
                    **encode_mask(seen.mask, camera.width, camera.height),
                    **(_keypoint_fields(seen.landmarks, camera) if seen.category == PERSON else {}),
                    **_held_fields(seen, fitted.get(seen.id)),
                }
            )
    return strict_json(
        {
            "info": {"description": "Masks and keypoints from PHOSA Studio"},
            "licenses": [],
            "images": images,
            "annotations": annotations,
            "categories": [{"id": number, **_category_fields(name)} for name, number in category_ids.items()],
        }
    )
