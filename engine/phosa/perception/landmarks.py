"""A person's landmarks: search for the crop that suits the network, look again in several ways, and fuse the passes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float

from phosa.model.mask import Box, Mask
from phosa.model.observation import COCO_KEYPOINTS, LANDMARKS, Landmarks, left_and_right
from phosa.model.photo import Photo
from phosa.perception.blazepose import Sighting
from phosa.perception.crops import Backdrop, Crop, Portrait
from phosa.perception.legs import CompletedLegs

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


# The network expects a whole upright body about its hips, but a mask may show any part of one.
_WHOLE, _FROM_THE_HIPS_UP = _Pass(_WHITE, scale=1.4), _Pass(_GREY, True, scale=2.6, drop=0.5)
_STOUT: Final = 0.3  # a mask that fills more than this of its square is seldom a whole body
_RARER_STARTS: Final = (
    _Pass(_WHITE, scale=4.2, drop=1.2),  # head and shoulders
    _Pass(_BLACK, scale=2.2, drop=-0.3),  # crouched
    _Pass(_GREY, scale=1.4, turn_rad=-1.4),  # lying
    _Pass(_GREY, scale=1.4, turn_rad=1.4),
    _Pass(_GREY, scale=1.4, turn_rad=np.pi),  # upside down
)
_SECOND_LOOKS: Final = (
    _Pass(_BLACK, True),
    _Pass(_WHITE, scale=1.12, turn_rad=0.2),
    _Pass(_GREY, True),
    _Pass(_DIMMED, scale=0.92, turn_rad=-0.2),
)


class _Effort(NamedTuple):
    """How many passes a person of at least this size is worth."""

    size_px: float
    starts: int
    enough_quality: float  # spares the rarer starts
    least_second_looks: int
    most_second_looks: int  # while the best two passes disagree


_EFFORTS: Final = (
    _Effort(150, 7, 0.57, 3, 4),
    _Effort(100, 6, 0.48, 2, 4),
    _Effort(60, 4, 0.42, 1, 3),
    _Effort(40, 2, 0.0, 1, 2),
    _Effort(0, 2, 0.0, 1, 1),
)

_GOOD_QUALITY: Final = 0.6  # needs no other start
_MIN_QUALITY: Final = 0.3  # below it, no pass saw a person
_DISPUTE: Final = 0.08  # passes that put a joint farther apart than this, in sizes of the person, call for another
_FAINT_HEAT: Final = 0.2  # unless neither sees it better than this
_LIKELIHOODS: Final = (0.7, 0.93, 1.0)  # of being upside down, lying and upright, as factors on the quality
_HEATS, _TRUSTS = (0.2, 0.4, 0.72), (0.08, 0.35, 1.0)  # a heatmap's peak, and how often such a point is right
_AGREEMENT: Final = 0.1  # how far apart two passes may put a point and still agree, in sizes of the person
_TRUNK: Final = [LANDMARKS.index(name) for name in ("nose", "left_shoulder", "right_shoulder", "left_hip", "right_hip")]
_JOINTS: Final = slice(LANDMARKS.index("left_shoulder"), len(COCO_KEYPOINTS))
_LEGS: Final = [index for name in ("knee", "ankle", "heel", "toe") for index in left_and_right(name)]
_LEAST_LEG_QUALITY, _LEGS_LEAD = 0.5, 0.1  # a drawn body makes legs of almost anything, so they must be clearly better
_CUT_OFF: Final = 0.03  # a mask this near the photo's edge, in its own heights, goes on beyond it
_STATURES: Final = (1.3, 1.65, 2.1, 2.8)  # to try for someone whose legs alone show, in heights of the mask


@dataclass
class FusedPasses:
    name: str
    look: Callable[[Portrait, Crop, Backdrop], Sighting]

    def find(self, photo: Photo, mask: Mask) -> Landmarks | None:
        portrait, box = Portrait(photo, mask), mask.box
        effort = next(each for each in _EFFORTS if box.longer_side >= each.size_px)
        sightings = self._search(portrait, mask, effort)
        for done, second in enumerate(_SECOND_LOOKS[: effort.most_second_looks]):
            if done >= effort.least_second_looks and _settled(sightings, box):
                break
            crop = second.applied_to(max(sightings, key=_quality).next_crop, box)
            sightings.append(self.look(portrait, crop, second.backdrop))
        best = max(sightings, key=_quality)
        if _quality(best) < _GOOD_QUALITY and _may_be_legs(box, photo):
            legs = self._as_legs(photo, mask)
            if _leg_quality(legs[0]) > max(_leg_quality(best), _quality(best) + _LEGS_LEAD, _LEAST_LEG_QUALITY):
                return _fused(legs, [*map(_leg_quality, legs)], photo, mask)
        return _fused(sightings, [*map(_quality, sightings)], photo, mask) if _quality(best) >= _MIN_QUALITY else None

    def _search(self, portrait: Portrait, mask: Mask, effort: _Effort) -> list[Sighting]:
        box, sightings = mask.box, []
        stout = mask.area_px > _STOUT * box.longer_side**2
        usual = (_FROM_THE_HIPS_UP, _WHOLE) if stout else (_WHOLE, _FROM_THE_HIPS_UP)
        for start in (*usual, *_RARER_STARTS)[: effort.starts]:
            crop = start.applied_to(Crop(box.centre, box.longer_side), box)
            sightings.append(self.look(portrait, crop, start.backdrop))
            enough = _GOOD_QUALITY if start is usual[0] else effort.enough_quality
            if max(map(_quality, sightings)) >= enough:
                break
        return sightings

    def _as_legs(self, photo: Photo, mask: Mask) -> list[Sighting]:
        """Passes at the stature that suits the legs best, the clearest first."""
        portrait = CompletedLegs(photo, mask)
        crops = [portrait.crop_for(stature * mask.box.height) for stature in _STATURES]
        tried = [(self.look(portrait, crop, _WHITE), crop) for crop in crops]
        first, crop = max(tried, key=lambda each: _leg_quality(each[0]))
        second = self.look(portrait, replace(crop, mirrored=True), _GREY)
        return sorted((first, second), key=_leg_quality, reverse=True)


def _settled(sightings: Sequence[Sighting], box: Box) -> bool:
    """Whether the best two passes agree on every joint that either sees."""
    first, second = sorted(sightings, key=_quality)[-2:]
    apart_px = np.linalg.norm(first.points_px - second.points_px, axis=1)
    disputed = (apart_px > _DISPUTE * box.longer_side) & (np.maximum(first.peaks, second.peaks) > _FAINT_HEAT)
    return not disputed[_JOINTS].any()


def _may_be_legs(box: Box, photo: Photo) -> bool:
    """Whether the photo cuts the person off at the top alone."""
    return box.y < _CUT_OFF * box.height < photo.height - box.y - box.height


def _leg_quality(sighting: Sighting) -> float:
    return float(sighting.peaks[_LEGS].mean())


def _quality(sighting: Sighting) -> float:
    """From 0 to 1. The heatmaps tell a good pass from a bad one; the network's own mask and flag fit any cut-out."""
    heat = (sighting.peaks[: len(COCO_KEYPOINTS)].mean() + sighting.peaks[_TRUNK].mean()) / 2
    return float(heat * np.interp(np.cos(sighting.next_crop.turn_rad), (-1, 0, 1), _LIKELIHOODS))


def _fused(sightings: Sequence[Sighting], qualities: Sequence[float], photo: Photo, mask: Mask) -> Landmarks:
    """Each point goes to the middle of its heaviest cluster of passes, so a pass that strays does not drag it."""
    points_px = np.array([sighting.points_px for sighting in sightings])  # passes, landmarks, 2
    peaks = np.array([sighting.peaks for sighting in sightings])
    weights = np.array(qualities)[:, None] ** 4 * (peaks + 0.02) + 1e-12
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
    confidence = agreement**2 * np.interp(heat, _HEATS, _TRUSTS) * (0.6 + 0.4 * visibility)
    return Landmarks(fused_px, confidence * _shown(fused_px, photo, mask), points_m)


def _shown(points_px: Float[np.ndarray, "n 2"], photo: Photo, mask: Mask) -> Float[np.ndarray, "n"]:
    """1 on or just beside the person's mask, less behind something else, least outside the photo."""
    in_photo = ((points_px >= 0) & (points_px < (photo.width, photo.height))).all(axis=1)
    steps_px = Box(0, 0, 0, 0).grown(0.03 * mask.box.longer_side).cell_centres(3, 3).reshape(-1, 2)
    on_mask = mask.contains(points_px[:, None] + steps_px).any(axis=1)
    return np.select([~in_photo, ~on_mask], [0.1, 0.3], 1.0)
