"""Scores one photo's result against its labels. Whatever the result lacks counts against it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Final

import numpy as np
from scipy.ndimage import binary_fill_holes, find_objects

from phosa.evaluation.bodies import body_cases
from phosa.evaluation.exported import Exported, ExportedInstance
from phosa.evaluation.figures import Case, Figure
from phosa.evaluation.labels import Label, LabelledPhoto
from phosa.evaluation.pairs import pair_cases
from phosa.model.camera import Camera
from phosa.model.mask import Box
from phosa.model.observation import COCO_KEYPOINTS, LANDMARKS, PERSON
from phosa.pictures.silhouette import silhouette

# The paper's eight categories. These belong to the check alone: the fit never reads them.
PLAUSIBLE_LENGTHS_M: Final = {
    "baseball bat": (0.55, 1.1),
    "bench": (1.0, 3.0),
    "bicycle": (1.3, 2.1),
    "laptop": (0.25, 0.5),
    "motorcycle": (1.6, 2.7),
    "skateboard": (0.55, 1.15),
    "surfboard": (1.4, 3.1),
    "tennis racket": (0.53, 0.8),
}
_MATCH_IOU: Final = 0.4
_SMALLEST_PX: Final = 40
_FOUND_KEYPOINTS: Final = 5
_PCK_SMALLEST_PX: Final = 100
_PCK_KEYPOINTS: Final = 8
_PCK_REACH: Final = 0.1  # of the person's longer box side
_PCK_JOINTS: Final = COCO_KEYPOINTS[COCO_KEYPOINTS.index("left_shoulder") :]


def score(photo: LabelledPhoto, result: Exported | None) -> list[Case]:
    """`result` is None for a photo that failed."""
    instances = result.instances if result else ()
    singles = [label for label in photo.labels if not label.annotation.crowd]
    matches, cases = _match(singles, instances), []
    for label in singles:
        instance = matches.get(label)
        cases += _about(
            instance, _label_cases(photo, label, (result.camera, instance) if result and instance else None)
        )
    cases += _phantom_cases(photo, instances, matches)
    if pair := photo.pair:
        cases += _about(matches.get(pair.object), pair_cases(pair, matches.get(pair.person), matches.get(pair.object)))
    return cases


def _about(instance: ExportedInstance | None, cases: Iterable[Case]) -> list[Case]:
    return [replace(each, instance=instance.id, confidence=instance.confidence) if instance else each for each in cases]


def _label_cases(photo: LabelledPhoto, label: Label, fitted: tuple[Camera, ExportedInstance] | None) -> Iterator[Case]:
    size_px, is_object = label.box.longer_side, label.category in PLAUSIBLE_LENGTHS_M
    if size_px >= _SMALLEST_PX and (is_object or label.keypoint_count >= _FOUND_KEYPOINTS):
        yield Case(Figure.FOUND, label.category, label.id, float(fitted is not None))
    if size_px >= _SMALLEST_PX and is_object and label.category in photo.focus:
        yield Case(Figure.IOU, label.category, label.id, _iou(photo, label, *fitted) if fitted else 0.0)
        yield _size_case(label, fitted[1] if fitted else None)
    if size_px >= _PCK_SMALLEST_PX and label.keypoint_count >= _PCK_KEYPOINTS:
        yield from _joint_cases(label, fitted)
        if fitted:
            yield from body_cases(label.id, fitted[1])


def _match(labels: Sequence[Label], instances: Sequence[ExportedInstance]) -> dict[Label, ExportedInstance]:
    """One to one, the best overlaps first."""
    candidates = [
        (overlap, label, instance)
        for label in labels
        for instance in instances
        if label.category == instance.category and (overlap := label.box.iou(instance.box)) >= _MATCH_IOU
    ]
    matches: dict[Label, ExportedInstance] = {}
    for _, label, instance in sorted(candidates, key=lambda candidate: -candidate[0]):
        if label not in matches and instance not in matches.values():
            matches[label] = instance
    return matches


def _phantom_cases(
    photo: LabelledPhoto, instances: Sequence[ExportedInstance], matches: Mapping[Label, ExportedInstance]
) -> Iterator[Case]:
    # An instance in a crowd is real, though no label of its own can match it.
    judged = {PERSON, *PLAUSIBLE_LENGTHS_M} - {label.category for label in photo.labels if label.annotation.crowd}
    for instance in instances:
        if instance.category in judged and instance.box.longer_side >= _SMALLEST_PX:
            phantom = float(instance not in matches.values())
            yield from _about(instance, [Case(Figure.PHANTOM, instance.category, instance.id, phantom)])


def _iou(photo: LabelledPhoto, label: Label, camera: Camera, instance: ExportedInstance) -> float:
    drawn, frame = silhouette(camera, instance.vertices_m, instance.faces), Box(0, 0, camera.width, camera.height)
    if not (mask := label.annotation.mask) or not (own := mask.on_grid(frame, camera.width, camera.height)).any():
        return 0.0
    rows, columns = find_objects((drawn | own).astype(np.uint8))[0]
    drawn, own = drawn[rows, columns], own[rows, columns]
    window = Box(columns.start, rows.start, *own.shape[::-1])
    others = np.zeros_like(own)
    for other in photo.labels:
        if other is not label and other.annotation.mask:
            others |= other.annotation.mask.on_grid(window, *own.shape[::-1])
    # Where two labels claim a pixel it stays this one's, or a table's mask would swallow the laptop on it.
    counted = own | ~others
    drawn, own = binary_fill_holes(drawn) & counted, binary_fill_holes(own) & counted
    return float((drawn & own).sum() / (drawn | own).sum())


def _size_case(label: Label, instance: ExportedInstance | None) -> Case:
    if not instance:
        return Case(Figure.SIZE, label.category, label.id, 0.0)
    length_m = float(np.ptp(instance.bounds_m, axis=0).max())
    least_m, most_m = PLAUSIBLE_LENGTHS_M[label.category]
    return Case(Figure.SIZE, label.category, label.id, float(least_m <= length_m <= most_m), {"length_m": length_m})


def _joint_cases(label: Label, fitted: tuple[Camera, ExportedInstance] | None) -> Iterator[Case]:
    landmarks = label.annotation.landmarks
    assert landmarks
    for joint in _PCK_JOINTS:
        index, subject = LANDMARKS.index(joint), f"{label.id} {joint}"
        if not landmarks.confidence[index]:
            continue
        if not fitted:
            yield Case(Figure.PCK, PERSON, subject, 0.0)
            continue
        camera, person = fitted
        error_px = float(np.linalg.norm(camera.project(person.keypoints_m[joint]) - landmarks.points_px[index]))
        close = error_px <= _PCK_REACH * label.box.longer_side
        yield Case(Figure.PCK, PERSON, subject, float(close), {"error_px": error_px})
