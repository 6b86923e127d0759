"""The pose search finds planted objects again."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from layouts import angle_deg
from phosa.fitting.objects import PoseSearch
from phosa.fitting.summary import mask_overlap
from phosa.losses.evidence import Evidence
from phosa.losses.posed import Posed
from phosa.model.mask import Box, Mask
from phosa.model.observation import Observation
from phosa.model.scene import Instance
from phosa.shapes.observing import observed

OBJECTS = ["baseball bat", "bench", "bicycle", "laptop", "motorcycle", "skateboard", "surfboard", "tennis racket"]


def plant(library, planted, category, exemplar, yaw_deg=55, shift=0.15):
    shape, length_m = library.exemplars(category)[exemplar], library.categories[category].length_m
    rotation = Rotation.from_euler("yx", (yaw_deg, 205), degrees=True).as_matrix()
    unseen = replace(planted.instances[2].observation, category=category)
    thing = Instance.relaxed(unseen, shape, rotation, length_m * np.array([shift, 0.1, 2.5]))
    return observed(replace(planted, instances=(thing,))).instances[0]


def search(library, camera, observation, occluders=()):
    evidence, category = Evidence(camera, [observation, *occluders]), library.categories[observation.category]
    return PoseSearch(evidence, observation, category, library.exemplars(category.name), 0, "cpu").candidates


def surface_error(found, truth):
    """As a share of the length; blind to symmetries, as a silhouette is."""
    return KDTree(found.vertices_m()).query(truth.vertices_m())[0].mean() / truth.extents_m().max()


@pytest.mark.parametrize("category", OBJECTS)
def test_best_candidate_covers_the_mask(category, library, planted):
    truth = plant(library, planted, category, 0)
    best = search(library, planted.camera, truth.observation)[0].instance
    assert mask_overlap(Posed(best, planted.camera), Evidence(planted.camera, [truth.observation])) > 0.82


@pytest.mark.parametrize(
    ("category", "exemplar"), [(name, index) for name in ("motorcycle", "bench") for index in range(4)]
)
def test_chooses_the_planted_exemplar_and_pose(category, exemplar, library, planted):
    truth = plant(library, planted, category, exemplar)
    best = search(library, planted.camera, truth.observation)[0].instance
    assert best.shape is truth.shape
    assert angle_deg(np.abs(best.rotation[:, 2]), np.abs(truth.rotation[:, 2])) < 10  # a backless bench has no front
    assert best.translation_m == pytest.approx(truth.translation_m, rel=0.08, abs=0.05)


def test_an_occluder_is_not_mistaken_for_the_objects_end(library, planted):
    truth = plant(library, planted, "motorcycle", 0, yaw_deg=80)
    mask = truth.observation.mask
    left = np.arange(mask.cells.shape[1]) < 0.6 * mask.cells.shape[1]
    visible = replace(truth.observation, mask=Mask.cropped_from(mask.cells & left, mask.box))
    x, y, width, height = mask.box
    dog = Observation(
        "dog-1", "dog", Mask(Box(x + 0.6 * width, y - 20, 0.5 * width, height + 40), np.ones((1, 1), bool))
    )
    aware, unaware = (search(library, planted.camera, visible, others)[0].instance for others in ([dog], []))
    assert surface_error(aware, truth) < 0.05 < surface_error(unaware, truth) / 2


def test_an_object_may_run_out_of_the_photo(library, planted):
    truth = plant(library, planted, "motorcycle", 0, yaw_deg=80, shift=1.15)
    assert truth.observation.mask.box.x + truth.observation.mask.box.width == planted.camera.width
    assert surface_error(search(library, planted.camera, truth.observation)[0].instance, truth) < 0.05


def test_upright_things_come_out_upright_even_from_a_shapeless_mask(library, planted):
    blob = Observation("bench-1", "bench", Mask(Box(500, 300, 260, 140), np.ones((1, 1), bool)))
    for candidate in search(library, planted.camera, blob)[:5]:
        assert angle_deg(candidate.instance.rotation[:, 1], np.array([0, -1, 0])) < 45
