import numpy as np
from numpy.testing import assert_array_equal
from scipy.spatial.transform import Rotation

from phosa.kernels.sightlines import depth_maps, votes


def test_votes_match_their_twin():
    rng, grid = np.random.default_rng(0), (8, 9, 10)
    points, axes = rng.uniform(-3, 3, (60, 3)), Rotation.random(5, rng=0).as_matrix()
    maps = depth_maps(points, axes, grid)
    outlines = rng.random(maps.depths.shape[:3]) > 0.1
    outside, seen, through = votes(maps, outlines, grid)

    def pixel(view, point):
        return (point @ axes[view, :2].T + outlines.shape[1] / 2).astype(int)

    for index in np.ndindex(grid):
        voxel = index - (np.array(grid) - 1) / 2
        assert outside[index] == any(not outlines[view][tuple(pixel(view, voxel)[::-1])] for view in range(5))
        if not outside[index]:
            on_line = [points[(pixel(view, points) == pixel(view, voxel)).all(axis=1)] for view in range(5)]
            beyond = [(line - voxel) @ axes[view, 2] for view, line in enumerate(on_line)]
            ends = sum(int((each > 1).all()) + int((each < -1).all()) for each in beyond)
            assert_array_equal((seen[index], through[index]), (ends, sum(not each.size for each in beyond)))
