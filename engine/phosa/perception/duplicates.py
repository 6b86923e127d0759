"""Whether two detections show one instance."""

from collections.abc import Sequence
from typing import Final

from phosa.model.mask import Mask
from phosa.model.observation import Annotation

_SAME_BOX_IOU: Final = 0.65
_SAME_MASK_IOU: Final = 0.6
_PART_SHARE: Final = 0.8  # of the smaller mask that lies in the larger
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


def without_repeated_boxes(detections: Sequence[Annotation]) -> list[Annotation]:
    """The surest of each set of boxes that nearly coincide."""
    kept: list[Annotation] = []
    for found in sorted(detections, key=lambda found: -found.score):
        if not any(_alike(found, other) and found.box.iou(other.box) > _SAME_BOX_IOU for other in kept):
            kept.append(found)
    return kept


def repeats(found: Annotation, mask: Mask, other: Annotation, other_mask: Mask) -> bool:
    """Whether `found` has the same mask as `other`, or is a part or the whole of a like instance."""
    rows, columns = mask.cells.shape
    shared_px = other_mask.contains(mask.box.cell_centres(columns, rows)[mask.cells]).mean() * mask.area_px
    if shared_px > _SAME_MASK_IOU * (mask.area_px + other_mask.area_px - shared_px):
        return True
    return _alike(found, other) and bool(shared_px > _PART_SHARE * min(mask.area_px, other_mask.area_px))


def _alike(one: Annotation, other: Annotation) -> bool:
    categories = {one.category, other.category}
    return len(categories) == 1 or any(categories <= group for group in _LOOKALIKES)
