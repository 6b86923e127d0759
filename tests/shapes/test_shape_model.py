from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import KDTree

from phosa.model.flexing import coefficient_limits
from phosa.model.topology import TOPOLOGIES, mirror_pairs
from phosa.shapes.shape_model import shape_model
from phosa.shapes.variety import VARIED
from silhouettes import mean_proxy_iou

each_category = pytest.mark.parametrize("category", TOPOLOGIES)


@each_category
def test_varied_shapes_have_mirrored_keypoints_on_their_surface(category):
    random = np.random.default_rng(1)
    for _ in range(8):
        shape = VARIED[category](random).shape("varied")
        points_m, pairs = shape.keypoints.points.vertices_m, mirror_pairs(shape.keypoints.names)
        assert len(pairs) == (18 if category == "car" else 7)
        np.testing.assert_allclose(points_m[pairs[:, 0]] * (-1, 1, 1), points_m[pairs[:, 1]], atol=1e-6)
        assert KDTree(shape.display.vertices_m).query(points_m)[0].mean() < 0.08


def test_missing_armrests_stay_merged_with_the_seat_in_every_mode(library):
    points = library.exemplar("chair", "dining").keypoints.points
    np.testing.assert_allclose(points.vertices_m[5:7], points.vertices_m[2:4])
    np.testing.assert_allclose(points.directions_m[:, 5:7], points.directions_m[:, 2:4], atol=1e-6)


@each_category
def test_five_modes_explain_shapes_that_they_did_not_learn_from(category):
    model, random = shape_model(category), np.random.default_rng(1)
    examples_m = (TOPOLOGIES[category].both_sides(VARIED[category](random).left_keypoints_m) for _ in range(200))
    whole_m = np.array([each for each in examples_m if len(np.unique(each, axis=0)) == len(each)])
    rebuilt_m = model.mean_m + np.tensordot([model.modes_of(each) for each in whole_m], model.directions_m, 1)

    def centred(points_m):
        return points_m - points_m.mean(axis=-2, keepdims=True)

    assert (centred(whole_m - rebuilt_m) ** 2).sum() < 0.12 * (centred(whole_m - model.mean_m) ** 2).sum()


@each_category
def test_modes_move_an_exemplars_keypoints_display_mesh_and_proxy_together(library, category):
    shape = library.exemplars(category)[0]
    coefficients = np.append(np.zeros(3), [1, -1, 1, -1, 1])

    def shaped(mesh):
        return mesh.rigid(mesh.vertices_m + np.tensordot(coefficients, mesh.directions_m, 1), mesh.faces)

    display, proxy, points = map(shaped, (shape.display, shape.proxy, shape.keypoints.points))
    assert abs(display.vertices_m - shape.display.vertices_m).max() > 0.08
    assert KDTree(display.vertices_m).query(points.vertices_m)[0].mean() < 0.08
    assert mean_proxy_iou(replace(shape, display=display, proxy=proxy), views=6) > 0.9


@each_category
def test_a_proxy_keeps_its_display_meshs_extents_at_each_modes_limits(library, category):
    for shape in library.exemplars(category):
        extremes = np.vstack([np.diag(each[3:]) for each in coefficient_limits(shape)])
        display_m, proxy_m = (
            np.ptp(mesh.vertices_m + np.tensordot(extremes, mesh.directions_m[3:], 1), axis=1)
            for mesh in (shape.display, shape.proxy)
        )
        sides = slice(category == "car", 3)  # whose proxy has no mirrors
        np.testing.assert_allclose(proxy_m[:, sides], display_m[:, sides], rtol=0.06, err_msg=shape.name)
