"""A photo, upright and at full size."""

import math
from dataclasses import dataclass
from typing import Final

import numpy as np
from jaxtyping import UInt8

from phosa.model.camera import Camera, check_focal
from phosa.model.errors import PhosaError
from phosa.model.value import Value

FILM_DIAGONAL_MM: Final = math.hypot(36, 24)  # of the frame that "35 mm equivalent" focal lengths refer to
_SHORTEST_USUAL_FOCAL: Final = 0.25  # of the longer side: a 9 mm lens
_MOST_OFF_AXIS: Final = 10.0  # the tangent of the angle at which the lens sees the middle of a crop


@dataclass(frozen=True, eq=False)
class Photo(Value):
    name: str  # the file's name, never its path
    pixels: UInt8[np.ndarray, "height width 3"]  # sRGB
    sha256: str  # of the file that it was read from
    exif_focal_px: float | None = None

    @property
    def width(self) -> int:
        return int(self.pixels.shape[1])

    @property
    def height(self) -> int:
        return int(self.pixels.shape[0])

    def doubt_about(self, focal_px: float | None) -> str | None:
        """A lens's millimetres pass the limits on a small photo, and give a useless scene."""
        if not focal_px or focal_px >= _SHORTEST_USUAL_FOCAL * max(self.width, self.height):
            return None
        meant_px = focal_px * math.hypot(self.width, self.height) / FILM_DIAGONAL_MM
        return (
            f"A focal length of {focal_px:g} px is a very wide lens for {self.name}. "
            f"If you meant millimetres (35 mm equivalent), give {meant_px:.0f}."
        )

    def camera(self, focal_px: float | None = None, centre_px: tuple[float, float] | None = None) -> Camera:
        """The given intrinsics, else EXIF's focal length, else the longer side; centred unless told."""
        focal = focal_px or self.exif_focal_px or float(max(self.width, self.height))
        check_focal(focal, self.width, self.height)
        cx, cy = centre_px or (self.width / 2, self.height / 2)
        if math.hypot(cx - self.width / 2, cy - self.height / 2) > _MOST_OFF_AXIS * focal:
            raise PhosaError(f"The principal point ({cx:g}, {cy:g}) is too far from the photo. Give it in its pixels.")
        return Camera(
            *(self.width, self.height, focal, focal, cx, cy),
            focal_source="given" if focal_px else "exif" if self.exif_focal_px else "assumed",
        )
