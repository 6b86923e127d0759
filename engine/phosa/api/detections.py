"""What a user's own detector, segmenter or pose estimator found."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike

from phosa.api.arrays import as_array, as_mask, numbers
from phosa.api.body_parameters import BodyParameters
from phosa.library.names import check_name
from phosa.model.camera import Camera
from phosa.model.editing import SIZES_M
from phosa.model.errors import PhosaError, require_among, require_within
from phosa.model.mask import Box
from phosa.model.observation import COCO_KEYPOINTS, LANDMARKS, PERSON, Annotation, Landmarks


@dataclass(frozen=True, eq=False)
class Detection:
    """One person or thing, in the pixels of the upright photo. Give what you have: the networks find the rest."""

    category: str  # COCO's name, such as "person" or "tennis racket", or one of your library's
    _: KW_ONLY
    mask: ArrayLike | None = None  # boolean, (height, width)
    box_xyxy: ArrayLike | None = None
    box_xywh: ArrayLike | None = None
    # Rows of x, y and perhaps a confidence: by name, or for all of `COCO_KEYPOINTS` or `LANDMARKS`. NaN is unseen.
    keypoints: ArrayLike | Mapping[str, ArrayLike] | None = None
    body: BodyParameters | None = None
    score: float = 1.0
    exemplar: str | None = None  # the library's mesh for it
    size_m: float | None = None  # an object's longest side, or a person's stature


def as_category(given: str) -> str:
    if not isinstance(given, str):
        raise PhosaError(f"A category must be a name, such as 'person', not {given!r}.")
    return check_name(given)


def as_annotation(given: Detection, camera: Camera) -> Annotation:
    if not isinstance(given, Detection):
        raise PhosaError(f"It must be a phosa.Detection, not {type(given).__name__}.")
    category = as_category(given.category)
    if category != PERSON and (given.keypoints is not None or given.body is not None):
        raise PhosaError(f"Only a person has keypoints or body parameters, and this is a {category}.")
    if given.body is not None and not isinstance(given.body, BodyParameters):
        raise PhosaError(f"Its body must be phosa.BodyParameters, not {type(given.body).__name__}.")
    if not isinstance(given.exemplar, str | None):
        raise PhosaError(f"Its exemplar must be a name, as `phosa library list` gives them, not {given.exemplar!r}.")
    mask = None if given.mask is None else as_mask("Its mask", given.mask, camera)
    landmarks = None if given.keypoints is None else _landmarks(given.keypoints, camera)
    box = mask.box if mask else _box(given, landmarks, camera)
    score = _within("Its score", given.score, 0, 1)
    size_m = None if given.size_m is None else _within("Its size_m", given.size_m, *SIZES_M)
    estimate = given.body.estimate if given.body else None
    return Annotation(category, box, mask, landmarks, score, exemplar=given.exemplar, size_m=size_m, estimate=estimate)


def _within(what: str, value: float, least: float, most: float) -> float:
    require_within(what, number := float(numbers(what, value)), least, most)
    return number


def _box(given: Detection, landmarks: Landmarks | None, camera: Camera) -> Box:
    if given.box_xyxy is not None:
        left, top, right, bottom = numbers("Its box_xyxy", given.box_xyxy, 4).tolist()
        box = Box(left, top, right - left, bottom - top)
    elif given.box_xywh is not None:
        box = Box(*numbers("Its box_xywh", given.box_xywh, 4).tolist())
    elif given.body:
        return Box(0, 0, 0, 0)
    elif landmarks:
        box = landmarks.box
    else:
        raise PhosaError("It has no mask, box, keypoints or body. Give at least one.")
    if min(box.width, box.height) > 0 and max(box) <= 1:
        raise PhosaError("Its box is in shares of the photo. Give it in pixels.")
    if not (inside := box.intersection(Box(0, 0, camera.width, camera.height))).area:
        raise PhosaError(
            f"Its box, {box.width:g} x {box.height:g} px at ({box.x:g}, {box.y:g}), covers none of the "
            f"{camera.width} x {camera.height} px photo."
        )
    return inside


def _rows(given: ArrayLike | Mapping[str, ArrayLike]) -> np.ndarray:
    """x, y and confidence for each of `LANDMARKS`."""
    if not isinstance(given, Mapping):
        array = as_array("Its keypoints", given).squeeze()
        if array.ndim != 2 or len(array) not in (len(COCO_KEYPOINTS), len(LANDMARKS)) or array.shape[1] not in (2, 3):
            raise PhosaError(f"Its keypoints must be 17 or 25 rows of x, y and perhaps confidence, not {array.shape}.")
        given = dict(zip(LANDMARKS, array, strict=False))
    rows = np.zeros((len(LANDMARKS), 3))
    for name, value in given.items():
        require_among("keypoint", name, LANDMARKS)
        if (row := as_array(name, value)).shape not in ((2,), (3,)):
            raise PhosaError(f"Its {name} must be x, y and perhaps confidence, not of the shape {row.shape}.")
        rows[LANDMARKS.index(name)] = np.append(row, 1)[:3]
    return np.where(np.isnan(rows).any(axis=1, keepdims=True) | (rows[:, 2:] == 0), 0.0, rows)


def _landmarks(given: ArrayLike | Mapping[str, ArrayLike], camera: Camera) -> Landmarks:
    points_px, confidence = (rows := _rows(given))[:, :2].copy(), rows[:, 2].copy()
    if not confidence.any():
        raise PhosaError("None of its keypoints is seen. Leave them out.")
    if confidence.min() < 0 or confidence.max() > 2:
        raise PhosaError("Its keypoints' confidences must be from 0 to 1, or COCO's flags 0, 1 and 2.")
    if not 1 < np.abs(points_px).max() < 10 * max(camera.width, camera.height):
        raise PhosaError("Its keypoints must be in the photo's pixels, and lie in or near it.")
    # Heatmaps may peak a little above 1.
    return Landmarks(points_px, confidence / 2 if (confidence == 2).any() else confidence.clip(max=1))
