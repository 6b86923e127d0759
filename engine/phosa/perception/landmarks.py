"""A person's landmarks: search for the crop that suits the network, look again in several ways, and fuse the passes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float

from phosa.model.mask import Box, Mask
from phosa.model.observation import COCO_KEYPOINTS, LANDMARKS, Landmarks
from phosa.model.photo import Photo
from phosa.perception.blazepose import Sighting
from phosa.perception.crops import Backdrop, Crop, Portrait

_WHITE, _GREY, _BLACK, _DIMMED = Backdrop(255), Backdrop(128), Backdrop(0), Backdrop(0, 0.35)


class _Pass(NamedTuple):
    """A change to a crop, and what to show behind the person. Passes that differ make different mistakes."""

    backdrop: Backdrop
    mirrored: bool = False
    scale: float = 1.0
    turn_rad: float = 0.0
    drop: float = 0.0  # of the centre, in heights of the mask

    def applied_to(self, crop: Crop, box: Box) -> Crop:
        centre_px = crop.centre_px + np.array([0, self.drop * box.height])
        return Crop(centre_px, crop.side_px * self.scale, crop.turn_rad + self.turn_rad, self.mirrored)


# The network expects a whole upright body about its hips, but a mask may show any part of one. Likeliest first.
_STARTS: Final = (
    _Pass(_WHITE, scale=1.4),  # the whole body
    _Pass(_GREY, True, scale=2.6, drop=0.5),  # from the hips up
    _Pass(_WHITE, scale=4.2, drop=1.2),  # head and shoulders
    _Pass(_BLACK, scale=2.2, drop=-0.3),  # crouched, or legs only
    _Pass(_GREY, scale=1.4, turn_rad=-1.4),  # lying
    _Pass(_GREY, scale=1.4, turn_rad=1.4),
    _Pass(_GREY, scale=1.4, turn_rad=np.pi),  # upside down
)
_SECOND_LOOKS: Final = (
    _Pass(_GREY, True),
    _Pass(_DIMMED),
    _Pass(_WHITE, scale=1.12, turn_rad=0.2),
    _Pass(_BLACK, True),
    _Pass(_DIMMED, True, scale=0.92, turn_rad=-0.2),
)
_SMALL_PX: Final = 60  # a smaller person gets only the first few of each
_FEW: Final = 2

_GOOD_QUALITY: Final = 0.65  # ends the search among the starts
_MIN_QUALITY: Final = 0.3  # below it, no pass saw a person
_CLEAR_HEAT: Final = 0.7  # the usual peak of a plainly seen joint
_AGREEMENT: Final = 0.1  # how far apart two passes may put a point and still agree, in sizes of the person
_TRUNK: Final = [LANDMARKS.index(name) for name in ("nose", "left_shoulder", "right_shoulder", "left_hip", "right_hip")]


@dataclass
class FusedPasses:
    name: str
    look: Callable[[Portrait, Crop, Backdrop], Sighting]

    def find(self, photo: Photo, mask: Mask) -> Landmarks | None:
        portrait, box = Portrait(photo, mask), mask.box
        limit = _FEW if box.longer_side < _SMALL_PX else None
        sightings: list[Sighting] = []
        for start in _STARTS[:limit]:
            crop = start.applied_to(Crop(box.centre, box.longer_side), box)
            sightings.append(self.look(portrait, crop, start.backdrop))
            if _quality(sightings[-1]) >= _GOOD_QUALITY:
                break
        for second in _SECOND_LOOKS[:limit]:
            crop = second.applied_to(max(sightings, key=_quality).next_crop, box)
            sightings.append(self.look(portrait, crop, second.backdrop))
        return _fused(sightings, photo, mask) if max(map(_quality, sightings)) >= _MIN_QUALITY else None


def _quality(sighting: Sighting) -> float:
    """From 0 to 1. The heatmaps tell a good pass from a bad one; the network's own mask and flag fit any cut-out."""
    heat = (sighting.peaks[: len(COCO_KEYPOINTS)].mean() + sighting.peaks[_TRUNK].mean()) / 2
    return float(heat * (0.93 + 0.07 * np.cos(sighting.next_crop.turn_rad)))  # in doubt, people are upright


def _fused(sightings: Sequence[Sighting], photo: Photo, mask: Mask) -> Landmarks:
    """Each point goes to the middle of its heaviest cluster of passes, so a pass that strays does not drag it."""
    points_px = np.array([sighting.points_px for sighting in sightings])  # passes, landmarks, 2
    peaks = np.array([sighting.peaks for sighting in sightings])
    weights = np.array([[_quality(sighting) ** 4] for sighting in sightings]) * (peaks + 0.02) + 1e-12
    apart = np.linalg.norm(points_px[:, None] - points_px, axis=-1) / (_AGREEMENT * mask.box.longer_side)
    clusters = np.exp(-(apart**2) / 2) * weights  # around each pass: passes, landmarks
    votes = np.take_along_axis(clusters, clusters.sum(axis=1).argmax(axis=0)[None, None], axis=0)[0]
    shares = votes / votes.sum(axis=0)
    fused_px = np.einsum("pl,plx->lx", shares, points_px)
    # One weight to a pass, since mixing passes joint by joint would change the bones' lengths.
    points_m = np.einsum("p,plx->lx", shares.mean(axis=1), [sighting.points_m for sighting in sightings])

    agreement = votes.sum(axis=0) / weights.sum(axis=0)
    heat = (shares * peaks).sum(axis=0)
    visibility = (shares * [sighting.visibility for sighting in sightings]).sum(axis=0)
    # Agreement predicts a right point best. The network calls many plainly seen joints hidden, so that counts least.
    confidence = agreement**2 * np.sqrt(np.minimum(heat / _CLEAR_HEAT, 1)) * (1 + visibility) / 2
    return Landmarks(fused_px, confidence * _shown(fused_px, photo, mask), points_m)


def _shown(points_px: Float[np.ndarray, "n 2"], photo: Photo, mask: Mask) -> Float[np.ndarray, "n"]:
    """1 on or just beside the person's mask, less behind something else, least outside the photo."""
    in_photo = ((points_px >= 0) & (points_px < (photo.width, photo.height))).all(axis=1)
    steps_px = Box(0, 0, 0, 0).grown(0.03 * mask.box.longer_side).cell_centres(3, 3).reshape(-1, 2)
    on_mask = mask.contains(points_px[:, None] + steps_px).any(axis=1)
    return np.select([~in_photo, ~on_mask], [0.1, 0.3], 1.0)
