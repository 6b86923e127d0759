"""The pose search finds planted objects again."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from layouts import angle_deg
from phosa.fitting.objects import PoseSearch
from phosa.fitting.stages import Fit
from phosa.fitting.summary import mask_overlap
from phosa.losses.evidence import Evidence
from phosa.losses.posed import Posed
from phosa.model.mask import Box, Mask
from phosa.model.observation import Observation
from phosa.model.scene import Instance, Scene
from phosa.model.settings import Settings
from phosa.model.shape import Mesh, Shape
from phosa.shapes.observing import observed

OBJECTS = ["baseball bat", "bench", "bicycle", "laptop", "motorcycle", "skateboard", "surfboard", "tennis racket"]


def plant(library, planted, category, exemplar=None, yaw_deg=55, shift=0.15):
    commonest = max(library.exemplars(category), key=lambda each: each.prevalence)
    shape, length_m = library.exemplar(category, exemplar or commonest.name), library.categories[category].length_m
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
    truth = plant(library, planted, category)
    best = search(library, planted.camera, truth.observation)[0].instance
    assert mask_overlap(Posed(best, planted.camera), Evidence(planted.camera, [truth.observation])) > 0.82


@pytest.mark.parametrize(
    ("category", "exemplar"),
    [
        *(("motorcycle", name) for name in ("cruiser", "dirt", "scooter", "sport")),
        *(("bench", name) for name in ("backless", "long", "park", "picnic", "two_seater")),
        ("chair", "arm"),
    ],
)
def test_chooses_the_planted_exemplar_and_pose(category, exemplar, library, planted):
    truth = plant(library, planted, category, exemplar)
    best = search(library, planted.camera, truth.observation)[0].instance
    assert best.shape is truth.shape
    assert angle_deg(np.abs(best.rotation[:, 2]), np.abs(truth.rotation[:, 2])) < 10  # a backless bench has no front
    assert best.translation_m == pytest.approx(truth.translation_m, rel=0.1, abs=0.05)


def test_of_two_exemplars_that_look_alike_the_commoner_is_chosen(library, planted):
    truth = plant(library, planted, "tennis racket", "midplus", yaw_deg=80)
    meshes = (Mesh.rigid(each.vertices_m, each.faces) for each in (truth.shape.display, truth.shape.proxy))
    twin = Shape("tennis racket", "rare", *meshes, {}, prevalence=0.1)  # rigid too, as an older library's are
    evidence, category = Evidence(planted.camera, [truth.observation]), library.categories["tennis racket"]
    found = PoseSearch(evidence, truth.observation, category, [twin, truth.shape], 0, "cpu").candidates
    assert found[0].instance.shape is truth.shape and twin in (each.shape for each, _ in found)


@pytest.mark.parametrize("category", ["baseball bat", "tennis racket", "skateboard"])
def test_a_long_thing_is_offered_tilted_both_ways_in_depth(category, library, planted):
    truth = plant(library, planted, category, shift=0.0)
    found = search(library, planted.camera, truth.observation)
    for way in (truth.rotation[:, 2], truth.rotation[:, 2] * (1, 1, -1)):
        either_end = (way, -way) if category == "skateboard" else (way,)
        assert min(angle_deg(each.instance.rotation[:, 2], end) for each in found for end in either_end) < 15


def test_a_bicycle_is_offered_facing_both_ways(library, planted):
    truth = plant(library, planted, "bicycle", "hybrid", yaw_deg=85)
    angles_deg = [
        angle_deg(each.rotation[:, 2], truth.rotation[:, 2])
        for each, _ in search(library, planted.camera, truth.observation)
    ]
    assert angles_deg[0] < 15 and max(angles_deg) > 140


def test_a_piece_added_to_the_mask_hardly_moves_the_fit(library, planted):
    truth = plant(library, planted, "motorcycle", "standard", yaw_deg=80)
    mask = truth.observation.mask
    rows, columns = mask.cells.shape
    cells = np.pad(mask.cells, ((rows // 2, 0), (0, 0)))
    cells[: rows // 5, : columns // 6] = True
    x, y, width, height = mask.box
    above_px = height * (rows // 2) / rows
    seen = replace(truth.observation, mask=Mask(Box(x, y - above_px, width, height + above_px), cells))
    *_, last = Fit(Scene(planted.camera, pending=(seen,)), library, Settings(), "cpu")
    [found] = last.scene.instances
    on_clean_mask = Posed(replace(found, observation=truth.observation), planted.camera)
    assert mask_overlap(on_clean_mask, Evidence(planted.camera, [truth.observation])) > 0.85
    assert angle_deg(found.rotation[:, 2], truth.rotation[:, 2]) < 15


def test_an_occluder_is_not_mistaken_for_the_objects_end(library, planted):
    truth = plant(library, planted, "motorcycle", "cruiser", yaw_deg=80)
    mask = truth.observation.mask
    left = np.arange(mask.cells.shape[1]) < 0.6 * mask.cells.shape[1]
    visible = replace(truth.observation, mask=Mask.cropped_from(mask.cells & left, mask.box))
    x, y, width, height = mask.box
    dog = Observation(
        "dog-1", "dog", Mask(Box(x + 0.6 * width, y - 20, 0.5 * width, height + 40), np.ones((1, 1), bool))
    )
    aware, unaware = (search(library, planted.camera, visible, others)[0].instance for others in ([dog], []))
    assert surface_error(aware, truth) < 0.07 < surface_error(unaware, truth) / 2


def test_an_object_may_run_out_of_the_photo(library, planted):
    truth = plant(library, planted, "motorcycle", "cruiser", yaw_deg=80, shift=1.15)
    assert truth.observation.mask.box.x + truth.observation.mask.box.width == planted.camera.width
    assert surface_error(search(library, planted.camera, truth.observation)[0].instance, truth) < 0.07


def test_upright_things_come_out_upright_even_from_a_shapeless_mask(library, planted):
    blob = Observation("bench-1", "bench", Mask(Box(500, 300, 260, 140), np.ones((1, 1), bool)))
    for candidate in search(library, planted.camera, blob)[:5]:
        assert angle_deg(candidate.instance.rotation[:, 1], np.array([0, -1, 0])) < 45
