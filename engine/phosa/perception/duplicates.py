"""Whether two detections show one instance."""

from collections.abc import Sequence
from typing import Final

from phosa.model.mask import Mask
from phosa.model.observation import Annotation

_SAME_BOX_IOU: Final = 0.65
_SAME_MASK_IOU: Final = 0.6
_PART_SHARE: Final = 0.9  # of the smaller mask or box that lies in the larger
# Categories that the detector takes for one another.
_LOOKALIKES: Final = (
    {"bicycle", "motorcycle"},
    {"bench", "chair", "couch"},
    {"skateboard", "surfboard", "snowboard", "skis"},
    {"baseball bat", "tennis racket"},
    {"laptop", "tv"},
    {"car", "truck", "bus"},
    {"backpack", "handbag", "suitcase"},
)
_WHOLE_OF: Final = {"keyboard": "laptop"}  # parts that are also categories of their own


def without_parts(detections: Sequence[Annotation]) -> list[Annotation]:
    """A part's mask would take its pixels from the whole."""

    def is_part(found: Annotation) -> bool:
        wholes = (other for other in detections if other.category == _WHOLE_OF.get(found.category))
        return any(found.box.intersection(whole.box).area > _PART_SHARE * found.box.area for whole in wholes)

    return [found for found in detections if not is_part(found)]


def without_repeated_boxes(detections: Sequence[Annotation]) -> list[Annotation]:
    """The surest of each set of boxes that nearly coincide."""
    kept: list[Annotation] = []
    for found in sorted(detections, key=lambda found: -found.score):
        if not any(alike(found, other) and found.box.iou(other.box) > _SAME_BOX_IOU for other in kept):
            kept.append(found)
    return kept


def repeats(found: Annotation, mask: Mask, other: Annotation, other_mask: Mask) -> bool:
    """Whether `found` has the same mask as `other`, or is a part or the whole of a like instance."""
    rows, columns = mask.cells.shape
    shared_px = other_mask.contains(mask.box.cell_centres(columns, rows)[mask.cells]).mean() * mask.area_px
    if shared_px > _SAME_MASK_IOU * (mask.area_px + other_mask.area_px - shared_px):
        return True
    return alike(found, other) and bool(shared_px > _PART_SHARE * min(mask.area_px, other_mask.area_px))


def alike(one: Annotation, other: Annotation) -> bool:
    """Whether the detector may give one instance both their categories."""
    categories = {one.category, other.category}
    return len(categories) == 1 or any(categories <= group for group in _LOOKALIKES)
