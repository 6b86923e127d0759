"""The solver's Jacobians against finite differences."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from phosa.losses.posed import Posed
from phosa.losses.rows import Anchors, Penalty, Rows, direction_residuals


@pytest.mark.parametrize("instance_id", ["person-1", "bicycle-1"])
def test_jacobian_matches_finite_differences(instance_id, planted):
    random = np.random.default_rng(0)
    posed = Posed(planted.instance(instance_id), planted.camera)
    posed = posed.changed_by(random.normal(0, 0.1, posed.size))
    skeleton, weights = posed.instance.shape.skeleton, posed.proxy.weights
    # The Jacobian is exact where a point follows one bone.
    ends = random.choice(np.flatnonzero(weights.max(axis=1) > 0.9999), (2, 20), replace=False)

    def linearised(each):
        anchors = tuple(Anchors.at_vertices(each, each.proxy, end) for end in ends)
        return Rows(direction_residuals, anchors, (np.array([0.1, 0.5, 0.2]), 0.3), 2.0).linearised(
            {each: np.arange(each.size)}
        )

    residuals, jacobians = linearised(posed)
    inside = np.ones(posed.size, bool)
    inside[posed.angles] = (posed.instance.angles_rad < skeleton.upper_rad - 1e-4).ravel()
    for entry in np.flatnonzero(inside):
        moved, _ = linearised(posed.changed_by(1e-7 * (np.arange(posed.size) == entry)))
        assert_allclose(jacobians[posed][:, entry], (moved - residuals) / 1e-7, atol=5e-3)
    assert np.abs(jacobians[posed]).max() > 1


def test_shift_and_growth_move_points_as_the_jacobian_says(planted):
    posed = Posed(planted.instance("bench-1"), planted.camera)
    change = np.zeros(posed.size)
    change[3:7] = 1e-6, -2e-6, 3e-6, 4e-6
    anchors = Anchors.at_vertices(posed, posed.proxy, [0, 50, 99])
    moved_m = posed.changed_by(change).points_m(posed.proxy)[[0, 50, 99]] - anchors.values
    assert_allclose(anchors.chain(np.tile(np.eye(3), (3, 1, 1)), np.arange(posed.size)) @ change, moved_m, rtol=1e-4)


@pytest.mark.parametrize("power", [-2.0, 0.2, 1.0, 2.0])
def test_penalty_starts_as_a_square_and_knows_its_slope(power):
    penalty, squares = Penalty(power, knee=2.0), np.array([0.0, 0.5, 30.0])
    assert_allclose(penalty.cost(np.array(1e-4)), 1e-4, rtol=1e-3)
    assert_allclose(penalty.slope(squares), (penalty.cost(squares + 1e-6) - penalty.cost(squares)) / 1e-6, rtol=1e-4)
