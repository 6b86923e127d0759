"""A data set's truth: its photos, their labelled instances, and what is known of each photo's main pair."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from phosa.formats.coco import CocoFile, CocoImage
from phosa.model.errors import PhosaError
from phosa.model.mask import Box
from phosa.model.observation import PERSON, Annotation

ANNOTATIONS: Final = "annotations.json"
MASKS: Final = "masks.json"
_IMAGES: Final = "images"


class _LabelledImage(CocoImage, kw_only=True):
    width: int
    height: int
    focus: tuple[str, ...] = ()
    main_pair: tuple[int | str, ...] | None = None
    touching: bool | None = None
    riding: bool | None = None


@dataclass(frozen=True, eq=False)
class Label:
    id: str
    box: Box  # as labelled, which may differ a little from the mask's
    annotation: Annotation

    @property
    def category(self) -> str:
        return self.annotation.category

    @property
    def keypoint_count(self) -> int:
        return int((landmarks.confidence > 0).sum()) if (landmarks := self.annotation.landmarks) else 0


@dataclass(frozen=True)
class Pair:
    person: Label
    object: Label
    touching: bool | None  # None where the photo does not show it
    riding: bool = False


@dataclass(frozen=True)
class LabelledPhoto:
    id: str
    path: Path
    size_px: tuple[int, int]  # width, height
    labels: tuple[Label, ...]
    focus: tuple[str, ...] = ()  # the categories next to a person
    pair: Pair | None = None


def read_labels(folder: Path, only: Collection[str] = ()) -> list[LabelledPhoto]:
    """Every photo of the data set, or those whose ids are in `only`."""
    coco = CocoFile.read_as(folder / ANNOTATIONS, _LabelledImage)
    if unknown := set(only) - {str(image.id) for image in coco.images}:
        raise PhosaError(f"{coco.path} has no image with the id {min(unknown)!r}. Check --only against its ids.")
    if not coco.images:
        raise PhosaError(f"{coco.path} lists no images, so there is nothing to score.")
    return [_labelled_photo(coco, image) for image in coco.images if not only or str(image.id) in only]


def given_masks(folder: Path) -> Path:
    """The annotations that the fit may have."""
    coco = CocoFile.read(folder / MASKS)
    if any(any(record.keypoints or ()) for image in coco.images for record in coco.records_of(image)):
        raise PhosaError(f"{coco.path} holds keypoints, which would give the fit its answers. Remove them.")
    return coco.path


def _labelled_photo(coco: CocoFile[_LabelledImage], image: _LabelledImage) -> LabelledPhoto:
    labels = tuple(
        Label(str(record.id), Box(*record.bbox) if record.bbox and len(record.bbox) == 4 else each.box, each)
        for record in coco.records_of(image)
        if (each := coco.decode(record, image.width, image.height))
    )
    pair = None
    if image.main_pair:
        by_id = {label.id: label for label in labels}
        match [by_id.get(str(name)) for name in image.main_pair]:
            case [Label() as person, Label() as thing] if person.category == PERSON:
                pair = Pair(person, thing, image.touching, bool(image.riding))
            case _:
                raise PhosaError(
                    f"The main_pair of image {image.id!r} in {coco.path} must be the ids of a person and an object "
                    "in that image. Correct or remove it."
                )
    path = coco.path.parent / _IMAGES / image.file_name
    return LabelledPhoto(str(image.id), path, (image.width, image.height), labels, image.focus, pair)
