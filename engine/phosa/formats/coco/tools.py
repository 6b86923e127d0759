"""The habits of CVAT, Label Studio and Roboflow, where their COCO files mean other than they say."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Final
from urllib.parse import unquote

import msgspec

from phosa.model.mask import Box
from phosa.model.observation import PERSON, Annotation

KEYPOINTS_CATEGORY: Final = "default"  # Label Studio's, for all the keypoints of a photo
_LABEL_STUDIO_PREFIX: Final = re.compile(r"\A(\?d=)?([0-9a-f]{8}(-|__))*")  # of a local file's address, or an upload
_ROBOFLOW_SUFFIX: Final = re.compile(r"(_[a-zA-Z]{3,4})?\.rf\.\w+\Z")


class Attributes(msgspec.Struct):
    """CVAT gives every shape `occluded`, and a box its `rotation`."""

    occluded: object = None
    rotation: object = None

    @property
    def from_cvat(self) -> bool:
        return self.occluded is not None

    def enclosing(self, box: Box) -> Box:
        """CVAT writes a turned box as it was before it was turned about its centre, by so many degrees."""
        if not (self.from_cvat and isinstance(self.rotation, int | float) and 0 < abs(self.rotation) <= 360):
            return box
        cos, sin = abs(math.cos(math.radians(self.rotation))), abs(math.sin(math.radians(self.rotation)))
        width, height = cos * box.width + sin * box.height, sin * box.width + cos * box.height
        x, y = box.centre.tolist()
        return Box(x - width / 2, y - height / 2, width, height)


def plain_stem(file_name: str) -> str:
    """What survives an upload, which replaces spaces and punctuation."""
    return re.sub(r"[\W_]", "", PurePath(file_name).stem.casefold())


def uploaded_as(file_name: str) -> str | None:
    """The `plain_stem` of the photo that a tool gave this name. None if no tool did."""
    stem = PurePath(file_name).stem
    original = _ROBOFLOW_SUFFIX.sub("", _LABEL_STUDIO_PREFIX.sub("", unquote(stem)))
    return None if original == stem else plain_stem(f"{original}.jpg")


def with_keypoints_attached(annotations: Sequence[Annotation]) -> tuple[Annotation, ...]:
    """Label Studio writes keypoints apart from their person, who is the one that they fit best, if any."""
    loose = [each for each in annotations if each.category == KEYPOINTS_CATEGORY and each.landmarks]
    kept = [each for each in annotations if not any(each is other for other in loose)]
    for keypoints in loose:
        overlaps = {
            index: each.box.iou(keypoints.box)
            for index, each in enumerate(kept)
            if each.category == PERSON
            and not (each.landmarks or each.crowd)
            and each.box.intersection(keypoints.box).area > keypoints.box.area / 3
        }
        if overlaps:
            owner = max(overlaps, key=overlaps.__getitem__)
            kept[owner] = replace(kept[owner], landmarks=keypoints.landmarks)
        else:
            kept.append(replace(keypoints, category=PERSON))
    return tuple(kept)
