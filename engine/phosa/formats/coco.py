"""Reads annotations in COCO's format, and finds those of a photo."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Final, Generic, Self, TypeAlias, TypeVar

import msgspec
import numpy as np

from phosa.formats.coco_masks import RunLengths, decode_mask
from phosa.formats.coco_tools import KEYPOINTS_CATEGORY, Attributes, plain_stem, uploaded_as, with_keypoints_attached
from phosa.formats.limited import read_limited
from phosa.library.edited_json import decode_edited
from phosa.library.names import folded
from phosa.model.editing import SIZES_M
from phosa.model.errors import PhosaError
from phosa.model.mask import Box
from phosa.model.observation import COCO_KEYPOINTS, LANDMARKS, MAX_INSTANCES, PERSON, Annotation, Landmarks
from phosa.model.photo import Photo
from phosa.model.settings import Settings

Id: TypeAlias = int | str
Side: TypeAlias = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]  # CVAT writes 0 where it does not know

MAX_FILE_BYTES: Final = 2 * 10**9
_HIDDEN_CONFIDENCE: Final = 0.5  # of a keypoint that is labelled but not visible


class CocoImage(msgspec.Struct, kw_only=True):
    """Subclass it to read more fields, and pass the subclass to `CocoFile.read_as`."""

    id: Id
    file_name: str
    width: Side | None = None
    height: Side | None = None
    focal_px: float | None = None
    principal_px: tuple[float, float] | None = None
    sha256: str | None = None  # of the photo's file, which tells apart two entries of one name


class CocoCategory(msgspec.Struct):
    id: Id
    name: str
    keypoints: list[str] | None = None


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


ImageT = TypeVar("ImageT", bound=CocoImage)


class _Contents(msgspec.Struct, Generic[ImageT]):
    images: list[ImageT]
    categories: list[CocoCategory]
    annotations: list[CocoRecord]


class CocoFile(Generic[ImageT]):
    def __init__(self, path: Path, contents: _Contents[ImageT]) -> None:
        self.path = path
        self.images = contents.images
        for what, entries in (("images", contents.images), ("categories", contents.categories)):
            for shared_id, count in Counter(entry.id for entry in entries).most_common(1):
                if count > 1:
                    raise PhosaError(f"{path} has {count} {what} with the id {shared_id!r}. Give each its own.")
        self._categories = {category.id: category for category in contents.categories}
        self._images_by_name: dict[tuple[str, ...], list[ImageT]] = defaultdict(list)
        self._renamed_images: dict[str, list[ImageT]] = defaultdict(list)
        for image in self.images:
            self._images_by_name[name := _parts(image.file_name)[-1:]].append(image)
            if original := uploaded_as("".join(name)):
                self._renamed_images[original].append(image)
        self._records: dict[Id, list[CocoRecord]] = {image.id: [] for image in self.images}
        for record in contents.annotations:
            if record.image_id not in self._records:
                raise self._malformed(record, f"no image has the id {record.image_id!r}")
            self._records[record.image_id].append(record)

    @staticmethod
    def read(path: Path) -> "CocoFile[CocoImage]":
        return CocoFile.read_as(path, CocoImage)

    @classmethod
    def read_as(cls, path: Path, image_type: type[ImageT]) -> Self:
        content = read_limited(path, MAX_FILE_BYTES, "Export the photos' annotations in several files.")
        try:
            return cls(path, decode_edited(content, _Contents[image_type], strict=False))  # type: ignore[valid-type]
        except msgspec.ValidationError as error:
            raise PhosaError(f"{path} is not in COCO's format: {error}.") from None
        except ValueError as error:
            raise PhosaError(f"{path} is not JSON: {error}. Correct it, or export the annotations again.") from None

    def annotations_for(self, photo_path: Path, photo: Photo) -> tuple[Annotation, ...]:
        return self.annotations_at(photo_path, (photo.width, photo.height), photo.sha256)

    def annotations_at(self, photo_path: Path, size_px: tuple[int, int], sha256: str) -> tuple[Annotation, ...]:
        """For a photo that has not been decoded."""
        image = self.image_for(photo_path, sha256)
        width, height = image.width or size_px[0], image.height or size_px[1]
        if (width, height) != size_px:
            ignored_turn = (height, width) == size_px
            remedy = "Save the photo upright, and annotate that" if ignored_turn else "Use the photo that was annotated"
            raise PhosaError(
                f"{photo_path} is {size_px[0]} x {size_px[1]} px when upright, but {self.path} annotates it at "
                f"{width} x {height}. {remedy}."
            )
        if len(records := self.records_of(image)) > MAX_INSTANCES:
            raise PhosaError(
                f"{self.path} has {len(records):,} annotations of {photo_path.name}, and the limit is {MAX_INSTANCES}. "
                "Remove some."
            )
        decoded = (self.decode(record, width, height) for record in records)
        return with_keypoints_attached([annotation for annotation in decoded if annotation])

    def settings_for(self, photo_path: Path, settings: Settings, sha256: str | None = None) -> Settings:
        """With the photo's own intrinsics, where its entry has them."""
        image = self.image_for(photo_path, sha256)
        own = {name: value for name in ("focal_px", "principal_px") if (value := getattr(image, name)) is not None}
        try:
            return replace(settings, **own)
        except PhosaError as error:
            raise PhosaError(f"Cannot use image {image.id!r} in {self.path}. {error}") from None

    @property
    def category_names(self) -> list[str]:
        return sorted({_name(category) for category in self._categories.values()})

    def categories_of(self, image: CocoImage) -> set[str]:
        """Of what it shows one by one: a crowd is never reconstructed."""
        ids = {record.category_id for record in self.records_of(image) if not record.is_crowd}
        return {_name(self._categories[each]) for each in ids if each in self._categories}

    def image_for(self, photo_path: Path, sha256: str | None = None) -> ImageT:
        """The image whose file name shares the longest end with the photo's path, or else that a tool renamed."""
        wanted = _parts(str(photo_path.absolute()))
        candidates = self._images_by_name.get(wanted[-1:]) or self._renamed_images.get(plain_stem("".join(wanted[-1:])))
        if not candidates:
            raise PhosaError(f"{self.path} has no image named {photo_path.name}. Check its file_name entries.")
        if identical := [image for image in candidates if sha256 and image.sha256 == sha256]:
            candidates = identical
        matches = [_match(wanted, _parts(image.file_name)) for image in candidates]
        best, *tied = (image for image, match in zip(candidates, matches, strict=True) if match == max(matches))
        if tied:
            raise PhosaError(
                f"{photo_path} matches both {best.file_name!r} and {tied[0].file_name!r} in {self.path}. "
                "Put the photo in the folder that its entry names, or remove the other entry."
            )
        return best

    def records_of(self, image: CocoImage) -> Sequence[CocoRecord]:
        return self._records[image.id]

    def decode(self, record: CocoRecord, width: int, height: int) -> Annotation | None:
        """None for an annotation that covers none of the image."""
        try:
            return self._decode(record, width, height)
        except ValueError as error:
            raise self._malformed(record, str(error)) from None

    def _decode(self, record: CocoRecord, width: int, height: int) -> Annotation | None:
        if (category := self._categories.get(record.category_id)) is None:
            raise ValueError(f"no category has the id {record.category_id!r}")
        if not (name := _name(category)):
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

    def _malformed(self, record: CocoRecord, reason: str) -> PhosaError:
        which = f"an annotation of image {record.image_id!r}" if record.id is None else f"annotation {record.id!r}"
        return PhosaError(f"Cannot use {which} in {self.path}: {reason}. Correct or remove it.")


def _name(category: CocoCategory) -> str:
    return folded(re.sub(r"[\x00-\x1f\x7f]", " ", category.name))


def _parts(path: str) -> tuple[str, ...]:
    """A path from any system. macOS spells accents in decomposed form."""
    return tuple(part for part in re.split(r"[/\\]", unicodedata.normalize("NFC", path)) if part not in ("", "."))


def _match(wanted: tuple[str, ...], named: tuple[str, ...]) -> tuple[int, bool]:
    """How many last parts agree, and whether those are all that the entry names."""
    shared = max((count for count in range(1, len(named) + 1) if wanted[-count:] == named[-count:]), default=0)
    return shared, shared == len(named)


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
