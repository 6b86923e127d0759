"""Crops and the fusing of passes, with a fake for the network."""

import itertools

import numpy as np
import pytest

from phosa.model.mask import Box, Mask
from phosa.model.observation import LANDMARKS
from phosa.model.photo import Photo
from phosa.perception.blazepose import Sighting
from phosa.perception.crops import Backdrop, Crop, Portrait
from phosa.perception.landmarks import FusedPasses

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
