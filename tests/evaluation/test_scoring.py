"""Each figure on blocks whose right answer can be worked out on paper. At a depth of 4 m, a metre is 160 px."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from phosa.evaluation.exported import Exported, ExportedInstance
from phosa.evaluation.figures import means
from phosa.evaluation.labels import Label, LabelledPhoto, Pair
from phosa.evaluation.scoring import score
from phosa.model.mask import Box, Mask
from phosa.model.observation import COCO_KEYPOINTS, LANDMARKS, Annotation, Landmarks
from planted_scenes import CAMERA

BOX = Box(240, 160, 160, 160)
ELSEWHERE = Box(0, 0, 100, 100)
KEYPOINTS_M = {name: np.array([0.1 if "left" in name else -0.1, 0, 4]) for name in COCO_KEYPOINTS}


def label(category, box=BOX, keypoints=(), cells=None, crowd=False):
    landmarks = None
    if keypoints:
        points_px = np.array([CAMERA.project(KEYPOINTS_M.get(name, np.ones(3))) for name in LANDMARKS])
        landmarks = Landmarks(points_px, np.isin(LANDMARKS, keypoints).astype(float))
    mask = Mask(box, np.ones((1, 1), bool) if cells is None else cells)
    return Label(category, box, Annotation(category, box, mask, landmarks, crowd=crowd))


def block(category, box=BOX, size_m=(1, 1, 1e-4), at_m=(0, 0, 4), yaw_deg=0, **keypoints_m):
    rotation, mesh = Rotation.from_euler("y", yaw_deg, degrees=True).as_matrix(), trimesh.creation.box(size_m)
    keypoints_m = KEYPOINTS_M | {name: np.array(point_m) for name, point_m in keypoints_m.items()}
    return ExportedInstance(
        category, category, box, rotation, mesh.vertices @ rotation.T + at_m, mesh.faces, keypoints_m
    )


def figures(labels, instances, focus=("bench",), pair=None):
    """Each figure's value and count. `instances` is None for a photo that failed."""
    photo = LabelledPhoto("1", Path("1.jpg"), (640, 480), tuple(labels), focus, pair)
    cases = score(photo, None if instances is None else Exported(CAMERA, tuple(instances)))
    return {figure: (round(mean.value, 3), mean.count) for figure, mean in means(cases).items()}


def pair_figures(thing, touching=True, riding=False, **keypoints_m):
    pair = Pair(label("person"), label(thing.category), touching, riding)
    return figures(
        [pair.person, pair.object], [block("person", size_m=(0.4, 1.7, 0.4), **keypoints_m), thing], pair=pair
    )


def test_found_counts_large_objects_and_people_with_five_keypoints():
    counted = [label("bench"), label("laptop", Box(0, 0, 40, 5)), label("person", keypoints=COCO_KEYPOINTS[:5])]
    ignored = [label("dog"), label("laptop", Box(0, 50, 39, 39)), label("bench", ELSEWHERE, crowd=True)]
    ignored.append(label("person", ELSEWHERE, keypoints=COCO_KEYPOINTS[:4]))
    assert figures(counted + ignored, [block("bench"), block("person")])["found"] == (0.667, 3)


@pytest.mark.parametrize(("category", "width", "found"), [("bench", 64, 1), ("bench", 63, 0), ("bicycle", 160, 0)])
def test_a_match_needs_the_category_and_an_overlap_of_four_tenths(category, width, found):
    result = figures([label("bench")], [block(category, BOX._replace(width=width))])
    assert (result["found"], result["phantom"]) == ((found, 1), (1 - found, 1))


def test_matches_are_one_to_one_and_the_best_overlap_wins():
    assert figures([label("bench"), label("bench")], [block("bench")])["found"] == (0.5, 2)
    result = figures([label("bench")], [block("bench", BOX.grown(9), size_m=(5, 1, 1)), block("bench")])
    assert (result["phantom"], result["size"]) == ((0.5, 2), (1, 1))


def test_phantoms_leave_out_crowds_small_instances_and_other_categories():
    instances = [block("person"), block("bench", Box(0, 0, 39, 39)), block("chair"), block("bench")]
    assert figures([label("person", ELSEWHERE, crowd=True)], instances)["phantom"] == (1, 1)
    assert figures([], instances)["phantom"] == (1, 2)


def test_iou_of_a_shifted_square():
    assert figures([label("bench")], [block("bench")])["iou"] == (1, 1)
    assert figures([label("bench")], [block("bench", at_m=(0.5, 0, 4))])["iou"] == (0.333, 1)
    assert "iou" not in figures([label("bench")], [block("bench")], focus=("bicycle",))


def test_iou_fills_holes_in_both():
    ring = np.ones((4, 4), bool)
    ring[1:3, 1:3] = False
    assert figures([label("bench", cells=ring)], [block("bench")])["iou"] == (1, 1)
    tube = trimesh.creation.annulus(0.3, 0.5, 1e-4, sections=128)
    wheel = replace(block("bench"), vertices_m=tube.vertices + np.array([0, 0, 4]), faces=tube.faces)
    assert figures([label("bench")], [wheel])["iou"][0] == pytest.approx(np.pi / 4, abs=0.005)


def test_iou_ignores_other_instances_pixels():
    left_half, dog = label("bench", BOX._replace(width=80)), label("dog", Box(320, 160, 40, 160))
    assert figures([left_half], [block("bench")])["iou"] == (0.5, 1)
    assert figures([left_half, dog], [block("bench")])["iou"] == (0.667, 1)
    assert figures([left_half, label("dining table")], [block("bench")])["iou"] == (1, 1)


def test_pck_counts_labelled_limb_joints_within_a_tenth_of_the_box():
    person = label("person", keypoints=COCO_KEYPOINTS[:13])  # down to the hips: eight joints that count
    moved = {"left_wrist": (0.1, 0.099, 4), "left_elbow": (0.1, 0.101, 4), "nose": (1, 1, 4), "left_knee": (1, 1, 4)}
    assert figures([person], [block("person", **moved)])["pck"] == (0.875, 8)
    assert "pck" not in figures([label("person", keypoints=COCO_KEYPOINTS[:7])], [block("person")])
    assert "pck" not in figures([label("person", Box(0, 0, 99, 99), COCO_KEYPOINTS)], [])


@pytest.mark.parametrize(("length_m", "plausible"), [(0.99, 0), (1.01, 1), (2.99, 1), (3.01, 0)])
def test_size_is_the_longest_side_in_the_objects_own_frame(length_m, plausible):
    bench = block("bench", size_m=(length_m, 0.8, 0.8), yaw_deg=45)
    assert figures([label("bench")], [bench])["size"] == (plausible, 1)


@pytest.mark.parametrize(("gap_m", "contact", "apart"), [(-0.051, 0, 0), (-0.049, 1, 0), (0.029, 1, 0), (0.031, 0, 1)])
def test_contact_and_apart(gap_m, contact, apart):
    laptop = block("laptop", size_m=(0.2, 0.2, 0.2), at_m=(0.3 + gap_m, 0, 4))
    touching, separate, unknown = (pair_figures(laptop, state) for state in (True, False, None))
    assert (touching["contact"], separate["apart"]) == ((contact, 1), (apart, 1))
    assert not {"apart", "placed", "facing"} & set(touching) and "contact" not in separate
    assert not {"contact", "apart"} & set(unknown)


@pytest.mark.parametrize("wrist", ["left_wrist", "right_wrist"])
@pytest.mark.parametrize(("distance_m", "placed"), [(0.148, 1), (0.152, 0)])
def test_a_bat_is_placed_near_either_wrist(wrist, distance_m, placed):
    bat = block("baseball bat", size_m=(0.8, 0.05, 0.05), at_m=(1.4, 0, 4))
    assert pair_figures(bat, **{wrist: (1 - distance_m, 0, 4)})["placed"] == (placed, 1)
    assert "placed" not in pair_figures(bat, touching=False)


@pytest.mark.parametrize(("at_m", "placed"), [((0, 0, 4.11), 1), ((0, 0, 3.87), 0), ((0.6, 0.5, 4), 1)])
def test_a_rider_is_placed_on_the_vehicles_middle_plane(at_m, placed):
    side_on = block("bicycle", size_m=(0.5, 1, 1.8), at_m=at_m, yaw_deg=90)
    assert pair_figures(side_on, riding=True)["placed"] == (placed, 1)


@pytest.mark.parametrize(("yaw_deg", "facing"), [(0, 1), (44, 1), (-46, 0), (180, 0)])
def test_facing(yaw_deg, facing):
    assert pair_figures(block("bicycle", yaw_deg=yaw_deg), riding=True)["facing"] == (facing, 1)


@pytest.mark.parametrize("instances", [None, []])
def test_what_is_missing_fails_every_case(instances):
    pair = Pair(label("person", keypoints=COCO_KEYPOINTS), label("bicycle"), touching=True, riding=True)
    once = dict.fromkeys(("iou", "size", "contact", "placed", "facing"), (0, 1))
    labels = [pair.person, pair.object]
    assert figures(labels, instances, ("bicycle",), pair) == {"found": (0, 2), "pck": (0, 12), **once}
    assert figures(labels, instances, pair=replace(pair, touching=False))["apart"] == (0, 1)
