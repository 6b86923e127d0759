"""Crops and the fusing of passes, with a fake for the network."""

import itertools

import numpy as np
import pytest

from phosa.model.mask import Box, Mask
from phosa.model.observation import LANDMARKS
from phosa.model.photo import Photo
from phosa.perception.blazepose import Sighting
from phosa.perception.calibration import calibrated
from phosa.perception.crops import Backdrop, Crop, Portrait
from phosa.perception.landmarks import FusedPasses
from phosa.perception.legs import CompletedLegs

PHOTO = Photo("a.jpg", np.zeros((300, 300, 3), np.uint8), "")
MASK = Mask(Box(100, 50, 100, 200), np.ones((1, 1), bool))
TRUE_PX = np.random.default_rng(0).uniform((110, 60), (190, 240), (len(LANDMARKS), 2))


def sighting(points_px, heat, crop):
    ones = np.ones(len(LANDMARKS))
    return Sighting(points_px, np.column_stack([points_px / 100, ones]), ones, heat * ones, crop)


@pytest.mark.parametrize(("turn_rad", "mirrored"), [(0, False), (0, True), (1.0, False), (-2.0, True)])
def test_a_spot_in_the_crop_maps_back_to_the_photo(turn_rad, mirrored):
    pixels = np.zeros((300, 300, 3), np.uint8)
    pixels[78:82, 168:172] = pixels[100:120, 60:80] = 255  # a spot on the person, and a patch beside them
    crop = Crop(np.array([140.0, 150.0]), 280, turn_rad, mirrored)
    levels = Portrait(Photo("", pixels, ""), MASK).cut(crop, Backdrop(0), 256)[..., 0]
    spot = np.average(Box(0, 0, 1, 1).cell_centres(256, 256).reshape(-1, 2), axis=0, weights=levels.ravel())
    assert crop.to_photo(spot) == pytest.approx((170, 80), abs=0.3)


def test_stray_passes_are_outvoted_and_lower_the_confidence():
    passes = itertools.count()

    def look(portrait, crop, backdrop):
        points_px = TRUE_PX.copy()
        points_px[9] += 100 * (next(passes) % 3 == 0)
        points_px[10], points_px[11] = (250, 100), (150, 400)  # hidden, and outside the photo
        return sighting(points_px, 0.8, crop)

    found = FusedPasses("fake", look).find(PHOTO, MASK)
    assert found.points_px[:10] == pytest.approx(TRUE_PX[:10], abs=0.01)
    plain, disputed, hidden, outside = found.confidence[8:12]
    assert plain == pytest.approx(1) and plain > disputed + 0.2 and disputed > hidden > outside > 0


def test_a_lying_person_is_found_by_a_turned_start():
    def look(portrait, crop, backdrop):
        suits = abs(crop.turn_rad - np.pi / 2) < 0.5
        return sighting(TRUE_PX if suits else TRUE_PX[::-1], 0.8 if suits else 0.2, crop)

    found = FusedPasses("fake", look).find(PHOTO, MASK)
    assert found.points_px == pytest.approx(TRUE_PX, abs=0.1)
    assert found.points_m[:, :2] == pytest.approx(TRUE_PX / 100, abs=0.01)


def test_nobody_is_found_where_no_pass_sees_anyone():
    assert FusedPasses("fake", lambda _, crop, __: sighting(TRUE_PX, 0.05, crop)).find(PHOTO, MASK) is None


@pytest.mark.parametrize(("height_px", "agreeing", "disputed"), [(30, 2, 2), (80, 2, 4), (200, 4, 5)])
def test_passes_go_to_large_people_and_to_disputed_joints(height_px, agreeing, disputed):
    def passes(jitter_px):
        count = itertools.count(1)
        finder = FusedPasses("fake", lambda _, crop, __: sighting(TRUE_PX + jitter_px * next(count), 0.8, crop))
        finder.find(PHOTO, Mask(Box(100, 50, height_px / 4, height_px), np.ones((1, 1), bool)))
        return next(count) - 1

    assert (passes(0), passes(40)) == (agreeing, disputed)


@pytest.mark.parametrize(("top_px", "found"), [(0, True), (50, False)])
def test_legs_are_given_a_body_only_where_the_photos_edge_cuts_them(top_px, found):
    def look(portrait, crop, backdrop):
        return sighting(TRUE_PX, 0.8 if isinstance(portrait, CompletedLegs) else 0.1, crop)

    mask = Mask(Box(100, top_px, 100, 200), np.ones((1, 1), bool))
    assert (FusedPasses("fake", look).find(PHOTO, mask) is not None) == found


def test_the_drawn_body_joins_the_legs_and_leaves_them_as_they_are():
    mask, white = Mask(Box(130, 0, 40, 100), np.ones((1, 1), bool)), Backdrop(255)
    crop = CompletedLegs(PHOTO, mask).crop_for(280)
    completed, plain = (kind(PHOTO, mask).cut(crop, white, 256) for kind in (CompletedLegs, Portrait))
    edge = int(256 * (0.5 - crop.centre_px[1] / crop.side_px)) + 1
    assert (completed[edge:] == plain[edge:]).all()
    (figure,) = np.nonzero((completed[:, 128] < 255).any(axis=1))
    assert np.diff(figure).max() == 1 and len(figure) * crop.side_px / 256 == pytest.approx(280, abs=6)


def test_calibration_treats_both_sides_alike_and_moves_no_joint_in_the_photo():
    points_m = np.random.default_rng(0).normal(0, 0.3, (len(LANDMARKS), 3))
    other = [0, *(np.arange(len(LANDMARKS) - 1) ^ 1) + 1]
    found_px, found_m = calibrated(TRUE_PX, points_m)
    mirrored_px, mirrored_m = calibrated(TRUE_PX[other] * (-1, 1), points_m[other] * (-1, 1, 1))
    assert mirrored_px[other] * (-1, 1) == pytest.approx(found_px)
    assert mirrored_m[other] * (-1, 1, 1) == pytest.approx(found_m)
    assert found_px[5:17] == pytest.approx(TRUE_PX[5:17]) and found_px[3] != pytest.approx(TRUE_PX[3])
