"""Reads annotations in COCO's format, and finds those of a photo."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Final, Generic, Self, TypeAlias, TypeVar

import msgspec

from phosa.formats.coco.records import CocoCategory, CocoRecord, Id, annotation_of
from phosa.formats.coco.tools import plain_stem, uploaded_as, with_keypoints_attached
from phosa.formats.limited import read_limited
from phosa.library.edited_json import decode_edited
from phosa.model.errors import PhosaError
from phosa.model.observation import MAX_INSTANCES, Annotation
from phosa.model.photo import Photo
from phosa.model.settings import Settings

Side: TypeAlias = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]  # CVAT writes 0 where it does not know

MAX_FILE_BYTES: Final = 2 * 10**9


class CocoImage(msgspec.Struct, kw_only=True):
    """Subclass it to read more fields, and pass the subclass to `CocoFile.read_as`."""

    id: Id
    file_name: str
    width: Side | None = None
    height: Side | None = None
    focal_px: float | None = None
    principal_px: tuple[float, float] | None = None
    sha256: str | None = None  # of the photo's file, which tells apart two entries of one name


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
        return sorted({category.plain_name for category in self._categories.values()})

    def categories_of(self, image: CocoImage) -> set[str]:
        """Of what it shows one by one: a crowd is never reconstructed."""
        ids = {record.category_id for record in self.records_of(image) if not record.is_crowd}
        return {self._categories[each].plain_name for each in ids if each in self._categories}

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
        if (category := self._categories.get(record.category_id)) is None:
            raise self._malformed(record, f"no category has the id {record.category_id!r}")
        try:
            return annotation_of(record, category, width, height)
        except ValueError as error:
            raise self._malformed(record, str(error)) from None

    def _malformed(self, record: CocoRecord, reason: str) -> PhosaError:
        which = f"an annotation of image {record.image_id!r}" if record.id is None else f"annotation {record.id!r}"
        return PhosaError(f"Cannot use {which} in {self.path}: {reason}. Correct or remove it.")


def _parts(path: str) -> tuple[str, ...]:
    """A path from any system. macOS spells accents in decomposed form."""
    return tuple(part for part in re.split(r"[/\\]", unicodedata.normalize("NFC", path)) if part not in ("", "."))


def _match(wanted: tuple[str, ...], named: tuple[str, ...]) -> tuple[int, bool]:
    """How many last parts agree, and whether those are all that the entry names."""
    shared = max((count for count in range(1, len(named) + 1) if wanted[-count:] == named[-count:]), default=0)
    return shared, shared == len(named)
