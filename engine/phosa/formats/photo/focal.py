"""The focal length that a photo's EXIF gives."""

import math
from collections.abc import Mapping
from typing import Any, Final

from PIL.ExifTags import Base

from phosa.model.photo import FILM_DIAGONAL_MM

_MM_BY_RESOLUTION_UNIT: Final = {2: 25.4, 3: 10.0, 4: 1.0}
# In diagonals of the photo: lenses of about 9 to 2,200 mm on 35 mm film.
_FOCAL_RANGE: Final = (0.2, 50.0)


def exif_focal_px(tags: Mapping[int, Any], size_px: tuple[int, int]) -> float | None:
    """None unless the tags still describe this picture: scaling keeps the field of view, cropping does not."""

    def number(tag: int) -> float:
        try:
            return value if 0 < (value := float(tags[tag])) < math.inf else 0.0
        except (KeyError, TypeError, ValueError):
            return 0.0

    short_px, long_px = sorted(size_px)
    shot_short_px, shot_long_px = sorted((number(Base.ExifImageWidth), number(Base.ExifImageHeight)))
    if shot_short_px and not math.isclose(long_px / short_px, shot_long_px / shot_short_px, rel_tol=0.02):
        return None
    diagonal_px = math.hypot(*size_px)
    if equivalent_mm := number(Base.FocalLengthIn35mmFilm):
        focal_px = equivalent_mm * diagonal_px / FILM_DIAGONAL_MM
    else:
        unit_mm = _MM_BY_RESOLUTION_UNIT.get(int(number(Base.FocalPlaneResolutionUnit)), 25.4)
        px_per_mm = number(Base.FocalPlaneXResolution) / unit_mm
        # Editors that scale a photo often update its size but not this resolution, which then implies a tiny sensor.
        if not px_per_mm or not 4 < shot_long_px / px_per_mm < 60:
            return None
        focal_px = number(Base.FocalLength) * px_per_mm * long_px / shot_long_px
    return focal_px if _FOCAL_RANGE[0] < focal_px / diagonal_px < _FOCAL_RANGE[1] else None
