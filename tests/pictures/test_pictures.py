import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import binary_dilation, binary_erosion

from phosa.model.appearance import colours
from phosa.model.camera import Camera
from phosa.model.scene import Ground, Occluder, Omission
from phosa.pictures import overlay
from phosa.pictures.floor import round_length_m
from phosa.pictures.overlay import draw_overlay
from phosa.pictures.silhouette import silhouette
from phosa.pictures.views import draw_views
from planted_scenes import CAMERA, grey_photo, scene_of, seen_as, standing

QUAD = np.array([[0, 1, 2], [0, 2, 3]])


@pytest.fixture(scope="module")
def scene(library):
    """A person, with a bench to their right in the photo and farther off."""
    bench = standing(library.exemplars("bench")[0], "bench-1", 0.8, 5.2)
    return scene_of(standing(library.body, "person-1", 0.0, 4.0), bench)


def covered(instance):
    return silhouette(CAMERA, instance.vertices_m(), instance.shape.display.faces)


def showing(picture, colour):
    """The pixels of that hue, however they are shaded."""
    tints = np.asarray(picture, float) - np.mean(picture, axis=-1, keepdims=True)
    wanted = np.subtract(colour, np.mean(colour))
    strength = np.linalg.norm(tints, axis=-1)
    return (strength > 20) & (tints @ wanted > 0.95 * strength * np.linalg.norm(wanted))


def test_silhouette_of_a_square():
    square_m = np.array([[0, 0, 2], [0.5, 0, 2], [0.5, 0.25, 2], [0, 0.25, 2]])
    expected = np.zeros((480, 640), bool)
    expected[240:320, 320:480] = True
    assert (silhouette(CAMERA, square_m, QUAD) == expected).all()


def test_a_path_that_passes_under_the_camera_is_cut_not_dropped():
    path_m = np.array([[-0.5, 1, -3], [0.5, 1, -3], [0.5, 1, 8], [-0.5, 1, 8]])
    right_px, down_px = np.meshgrid(np.arange(640) - 319.5, np.arange(480) - 239.5)
    assert (silhouette(CAMERA, path_m, QUAD) == ((down_px > 80) & (abs(right_px) < down_px / 2))).all()
    assert not silhouette(CAMERA, path_m - (0, 0, 9), QUAD).any()


def test_overlay_colours_the_nearest_mesh_and_nothing_else(scene):
    picture, (person, bench) = draw_overlay(grey_photo(), scene), map(covered, scene.instances)
    assert (person & bench).any()
    assert showing(picture, colours(scene)["person-1"])[binary_erosion(person)].all()
    assert showing(picture, colours(scene)["bench-1"])[binary_erosion(bench & ~person)].mean() > 0.95
    assert (np.asarray(picture)[~binary_dilation(person | bench, iterations=2)] == 128).mean() > 0.999


def test_bands_leave_no_seams(scene, monkeypatch):
    whole = np.asarray(draw_overlay(grey_photo(), scene), int)
    monkeypatch.setattr(overlay, "_BAND_PIXELS", 640 * 37)
    assert abs(np.asarray(draw_overlay(grey_photo(), scene)) - whole).max() <= 1


def test_a_smaller_overlay_lines_up(scene):
    small = showing(draw_overlay(grey_photo(), scene, longest_side_px=320), colours(scene)["person-1"])
    assert small.shape == (240, 320)
    centre_px = np.argwhere(covered(scene.instances[0])).mean(axis=0)
    assert 2 * np.argwhere(small).mean(axis=0) == pytest.approx(centre_px, abs=3)


def test_a_huge_photo_is_drawn_in_bounded_memory(scene):
    camera = Camera(8000, 6000, 8000.0, 8000.0, 4000.0, 3000.0)
    photo = grey_photo(camera)
    draw_overlay(grey_photo(), scene)
    tracemalloc.start()
    picture = draw_overlay(photo, replace(scene, camera=camera))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 100e6  # the rasteriser's arrays for the whole photo would take ten times that
    assert showing(picture.reduce(25), colours(scene)["person-1"]).sum() == pytest.approx(
        covered(scene.instances[0]).sum() / 4, rel=0.15
    )


def test_occluders_are_outlined_not_filled():
    cells = np.zeros((480, 640), bool)
    cells[100:200, :150] = True
    scene = scene_of(occluders=(Occluder(seen_as("dog-1", "dog", cells), Omission.NO_MESH),))
    changed = (np.asarray(draw_overlay(grey_photo(), scene)) != 128).any(axis=-1)
    assert changed[100, :150].all() and changed[100:200, 149].all()
    assert not changed[110:190, 10:140].any() and not changed[210:].any()


def test_each_view_shows_the_bench_where_it_is(scene):
    def bench_from_person_px(view):
        picture = draw_views(scene).crop((512 * view, 0, 512 * view + 512, 512))
        person, bench = (np.argwhere(showing(picture, colours(scene)[each.id])) for each in scene.instances)
        assert min(person.min(), bench.min()) > 0 and max(person.max(), bench.max()) < 511
        return (bench.mean(axis=0) - person.mean(axis=0))[::-1]

    front, side, top = map(bench_from_person_px, range(3))
    assert front[0] > 0 and side[0] > 0
    assert top == pytest.approx((front[0], -side[0]), rel=0.15)
    assert side[0] / front[0] == pytest.approx(1.2 / 0.8, rel=0.2)


def test_the_scale_bar_is_true(library):
    scene = scene_of(standing(library.body, "person-1", 0.0, 4.0))
    picture = draw_views(scene).crop((0, 0, 512, 512))
    height_px = np.ptp(np.flatnonzero(showing(picture, colours(scene)["person-1"]).any(axis=1)))
    bar_px = (np.asarray(picture)[497, 15:].max(axis=-1) < 100).argmin()
    assert 0.5 * height_px / bar_px == pytest.approx(1.70, rel=0.03)


def test_views_are_level_whatever_the_cameras_tilt(scene):
    tilt = np.array([[1, 0, 0], [0, 0.8, -0.6], [0, 0.6, 0.8]])
    turned = (
        replace(each, rotation=tilt @ each.rotation, translation_m=tilt @ each.translation_m)
        for each in scene.instances
    )
    tilted = scene_of(*turned, ground=Ground(tuple(tilt @ scene.ground.up), scene.ground.camera_height_m))
    assert abs(np.asarray(draw_views(tilted), int) - draw_views(scene)).mean() < 0.05


def test_an_empty_scene_is_drawn_too():
    empty = scene_of(ground=None)
    assert (np.asarray(draw_overlay(grey_photo(), empty)) == 128).all()
    picture = draw_views(empty)
    assert picture.size == (1536, 512)
    assert np.asarray(picture)[245:265, 150:360].min() < 150  # the words that say so


def test_a_mesh_around_the_camera_is_drawn(library):
    scene = scene_of(standing(library.exemplars("bench")[0], "bench-1", 0.0, 0.3, yaw_deg=90, lift_m=0.6, scale=1.1))
    assert scene.instances[0].vertices_m()[:, 2].min() < 0
    inside = binary_erosion(covered(scene.instances[0]))
    assert showing(draw_overlay(grey_photo(), scene), colours(scene)["bench-1"])[inside].mean() > 0.9


@pytest.mark.parametrize(("at_most_m", "length_m"), [(0.074, 0.05), (0.2, 0.2), (0.99, 0.5), (1, 1), (37, 20)])
def test_round_lengths(at_most_m, length_m):
    assert round_length_m(at_most_m) == pytest.approx(length_m)
