"""One entry of a COCO file's annotations, and what it says of an instance. Malformed ones raise ValueError."""

import re
from dataclasses import replace
from typing import Final, TypeAlias

import msgspec
import numpy as np

from phosa.formats.coco.masks import RunLengths, decode_mask
from phosa.formats.coco.tools import KEYPOINTS_CATEGORY, Attributes
from phosa.library.names import folded
from phosa.model.editing import SIZES_M
from phosa.model.mask import Box
from phosa.model.observation import COCO_KEYPOINTS, LANDMARKS, PERSON, Annotation, Landmarks

Id: TypeAlias = int | str

_HIDDEN_CONFIDENCE: Final = 0.5  # of a keypoint that is labelled but not visible


class CocoCategory(msgspec.Struct):
    id: Id
    name: str
    keypoints: list[str] | None = None

    @property
    def plain_name(self) -> str:
        """As the library spells it."""
        return folded(re.sub(r"[\x00-\x1f\x7f]", " ", self.name))


class CocoRecord(msgspec.Struct):
    image_id: Id
    category_id: Id
    id: Id | None = None
    bbox: list[float] | None = None
    segmentation: list[list[float]] | RunLengths | None = None
    keypoints: list[float] | None = None
    keypoint_scores: list[float] | None = None
    iscrowd: int | bool | None = None
    score: float | None = None
    exemplar: str | None = None
    size_m: float | None = None
    attributes: Attributes | list[object] | str | None = None  # other tools give this name to other things

    @property
    def cvat(self) -> Attributes:
        return self.attributes if isinstance(self.attributes, Attributes) else Attributes()

    @property
    def is_crowd(self) -> bool:
        """CVAT calls every painted mask a crowd."""
        return bool(self.iscrowd) and not self.cvat.from_cvat


def annotation_of(record: CocoRecord, category: CocoCategory, width: int, height: int) -> Annotation | None:
    if not (name := category.plain_name):
        raise ValueError("its category has no name")
    if record.size_m is not None and not SIZES_M[0] <= record.size_m <= SIZES_M[1]:
        raise ValueError(f"its size_m, {record.size_m:g}, is not from {SIZES_M[0]:g} to {SIZES_M[1]:g} metres")
    mask = decode_mask(record.segmentation, width, height) if record.segmentation else None
    is_person = name == PERSON or (
        name == KEYPOINTS_CATEGORY and not set(_keypoint_names(category)).isdisjoint(LANDMARKS)
    )
    landmarks = _landmarks(record, category, max(width, height)) if is_person else None
    if mask:
        box = mask.box
    elif landmarks and _only_spans(record):
        box = landmarks.box
    elif record.bbox and any(record.bbox):
        if len(record.bbox) != 4 or not np.isfinite(record.bbox).all() or min(record.bbox[2:]) < 0:
            raise ValueError(f"its bbox {record.bbox} is not x, y, width and height")
        if max(record.bbox) <= 1:
            raise ValueError(f"its bbox {record.bbox} is in shares of the image, not in pixels")
        box = record.cvat.enclosing(Box(*record.bbox))
    elif record.segmentation or record.bbox or record.keypoints:
        return None
    else:
        raise ValueError("it has no segmentation, bbox or keypoints")
    box = box.intersection(Box(0, 0, width, height))
    if record.score is not None and not np.isfinite(record.score):
        raise ValueError("its score is not a number")
    score = 1.0 if record.score is None else record.score
    annotation = Annotation(name, box, mask, landmarks, score, record.is_crowd)
    return replace(annotation, exemplar=record.exemplar or None, size_m=record.size_m) if box.area else None


def _words(name: str) -> list[str]:
    """So that "Left_Wrist" and "leftWrist" are both "left wrist". Drops control characters."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[-_\x00-\x1f\x7f]", " ", name).lower().split()


def _keypoint_names(category: CocoCategory) -> list[str]:
    return ["_".join(_words(name)) for name in category.keypoints or COCO_KEYPOINTS]


def _only_spans(record: CocoRecord) -> bool:
    """Whether its box is missing, or is merely the extent of its keypoints, as CVAT and Label Studio write it."""
    if not (record.bbox and any(record.bbox)):
        return True
    rows = np.reshape(record.keypoints or [], (-1, 3))
    return len(record.bbox) == 4 and np.allclose(record.bbox, Box.around(rows[rows[:, 2] > 0, :2]), atol=0.02)


def _landmarks(record: CocoRecord, category: CocoCategory, image_side_px: int) -> Landmarks | None:
    if not any(numbers := record.keypoints or []):
        return None
    names = _keypoint_names(category)
    if len(numbers) != 3 * len(names):
        raise ValueError(f"it has {len(numbers)} keypoint numbers, not x, y and visibility for {len(names)} names")
    if not (np.abs(numbers) < 10 * image_side_px).all():
        raise ValueError("a keypoint lies far outside the image")
    if not set(names) & set(LANDMARKS):
        raise ValueError("none of its category's keypoint names is one of COCO's, such as left_wrist")
    rows = np.reshape(numbers, (-1, 3))
    # Pose estimators write a score between 0 and 1 where COCO has the flags 1 and 2.
    scores = np.where(rows[:, 2] == 1, _HIDDEN_CONFIDENCE, rows[:, 2])
    if record.keypoint_scores and len(record.keypoint_scores) == len(names):
        scores = np.where(rows[:, 2] > 0, record.keypoint_scores, 0)
    points_px, confidence = np.zeros((len(LANDMARKS), 2)), np.zeros(len(LANDMARKS))
    for name, point_px, score in zip(names, rows[:, :2], scores, strict=True):
        if name in LANDMARKS and score > 0:
            points_px[LANDMARKS.index(name)], confidence[LANDMARKS.index(name)] = point_px, min(score, 1)
    return Landmarks(points_px, confidence) if confidence.any() else None
