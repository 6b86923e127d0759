"""A person's landmarks, from several passes of the network."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from phosa.model.mask import Mask
from phosa.model.observation import Landmarks
from phosa.model.photo import Photo
from phosa.perception.blazepose import Sighting
from phosa.perception.crops import Crop, Portrait


@dataclass(frozen=True)
class FusedPasses:
    name: str
    look: Callable[[Portrait, Crop], Sighting]

    def find(self, photo: Photo, mask: Mask) -> Landmarks | None:
        portrait = Portrait(photo, mask)
        seen = self.look(portrait, Crop(mask.box.centre, 1.4 * mask.box.longer_side))
        seen = self.look(portrait, seen.next_crop)
        seen = self.look(portrait, replace(seen.next_crop, mirrored=True))
        inside = ((seen.points_px >= 0) & (seen.points_px < (photo.width, photo.height))).all(axis=1)
        confidence = seen.visibility * (0.1 + 0.9 * inside)
        return Landmarks(seen.points_px, confidence, seen.points_m) if seen.presence > 0.3 else None
