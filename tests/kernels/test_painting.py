import numpy as np
import pytest

from phosa.kernels.painting import painted
from phosa.kernels.raster import rasterise


@pytest.mark.parametrize("perspective", [False, True])
def test_painting_is_the_rasterisers_blend_of_the_corners(perspective):
    random, faces = np.random.default_rng(0), np.arange(36).reshape(12, 3)
    vertices_px, depths_m = random.uniform(-8, 48, (36, 2)), random.uniform(1, 5, 36)
    colours = random.uniform(0, 255, (36, 3))
    pixels = painted(vertices_px, depths_m, colours, faces, (40, 30), perspective=perspective)
    plain = rasterise(vertices_px, depths_m, faces, 40, 30, perspective=perspective)
    blended = np.einsum("hwc,hwck->hwk", plain.weights, colours[faces[plain.faces]])
    assert 0.2 < (plain.faces >= 0).mean() < 1 and (pixels[..., 3] == 255 * (plain.faces >= 0)).all()
    np.testing.assert_allclose(pixels[..., :3], blended, atol=0.51)
