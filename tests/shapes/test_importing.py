import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

from damaged_meshes import DAMAGES, flipped, imported, is_closed, torn
from phosa.formats.mesh_file import RawMesh
from phosa.model.labelling import labelled_proxy, with_proxy_labels
from phosa.model.texture import Texture
from phosa.shapes import importing, repair
from phosa.shapes.importing import make_shape

BALL = trimesh.creation.icosphere(3, 0.5)


def solid(mesh):
    return trimesh.Trimesh(mesh.vertices_m, mesh.faces, process=False)


@pytest.mark.parametrize(
    ("category", "name", "damage"),
    [("bicycle", "road", "whole"), ("bench", "park", "open"), ("tennis racket", "junior", "soup")],
)
def test_a_proxy_is_closed_even_and_like_its_mesh(library, category, name, damage):
    display = library.exemplar(category, name).display
    shape, iou = imported(*DAMAGES[damage](display.vertices_m, display.faces))
    proxy = solid(shape.proxy)
    assert iou >= 0.9 and is_closed(shape.proxy) and proxy.volume > 0
    assert 900 <= len(proxy.faces) <= 1100 and proxy.area_faces.std() < 0.8 * proxy.area_faces.mean()


def test_a_torn_ball_is_solid_and_no_fatter():
    shape, _ = imported(*torn(BALL.vertices, BALL.faces))
    assert 0.85 < solid(shape.proxy).volume / BALL.volume < 1.02  # the largest tears leave dents


def test_a_single_triangle_gets_two_sides_close_together():
    shape, iou = imported(np.array([(-0.5, 0, -0.5), (0.5, 0, -0.5), (0, 0, 0.5)]), np.array([(0, 1, 2)]))
    assert iou >= 0.9 and is_closed(shape.proxy) and np.ptp(shape.proxy.vertices_m[:, 1]) < 0.01


@pytest.mark.parametrize(("keep_holes", "euler_number"), [(False, 2), (True, 0)])
def test_a_ring_is_a_disc_unless_its_hole_is_kept(keep_holes, euler_number):
    ring = trimesh.creation.torus(0.3, 0.01)
    proxy = solid(make_shape(RawMesh(ring.vertices, ring.faces), "hoop", "hoop", keep_holes=keep_holes).proxy)
    assert proxy.euler_number == euler_number and proxy.extents[2] < 0.028


def test_the_room_above_a_seat_stays_free(library):
    bench = library.exemplar("bench", "two_seater")
    shape = make_shape(RawMesh(bench.display.vertices_m, bench.display.faces), "bench", "mine")
    lap_m = bench.display.vertices_m[bench.parts["seat"]].mean(axis=0) + np.array([0, 0.06, 0])
    corners = shape.proxy.vertices_m[shape.proxy.faces] - lap_m
    a, b, c = (corners / np.linalg.norm(corners, axis=2, keepdims=True)).swapaxes(0, 1)
    solid_angle = 2 * np.arctan2((a * np.cross(b, c)).sum(axis=1), 1 + (a * b + b * c + c * a).sum(axis=1)).sum()
    assert solid_angle == pytest.approx(0, abs=1e-6)


def test_flipped_faces_are_turned_back():
    for faces in flipped(BALL.vertices, BALL.faces)[1], BALL.faces[:, ::-1]:
        assert_array_equal(repair.oriented(RawMesh(BALL.vertices, faces)).faces, BALL.faces)


def test_labels_stay_on_their_vertices_and_pass_to_the_proxy_and_back():
    cap, shares = np.flatnonzero(BALL.vertices[:, 1] > 0.3), []
    labels = {"cap": cap, "dot": np.array([7])}
    shape = make_shape(RawMesh(BALL.vertices, BALL.faces), "ball", "ball", labels, progress=shares.append)
    assert_array_equal(shape.display.vertices_m[shape.parts["cap"]], BALL.vertices[cap])
    assert shares == sorted(shares) and shares[-1] == 1 and np.diff(shares).max() < 0.25
    coarse = labelled_proxy(shape)
    assert coarse.display.vertices_m[coarse.parts["cap"], 1].min() > 0.25
    assert 0 < np.linalg.norm(coarse.display.vertices_m[coarse.parts["dot"]] - BALL.vertices[7], axis=1).max() < 0.1
    back = with_proxy_labels(shape, coarse.parts).parts["cap"]
    assert len(np.intersect1d(back, cap)) > 0.8 * len(np.union1d(back, cap))


def test_progress_can_cancel():
    def cancel(share):
        if share > 0.3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        make_shape(RawMesh(BALL.vertices, BALL.faces), "ball", "ball", progress=cancel)


def test_a_dense_mesh_is_simplified_with_its_labels_and_texture(monkeypatch):
    monkeypatch.setattr(importing, "DENSE_FACES", 10_000)
    monkeypatch.setattr(repair, "_SIMPLIFIED_FACES", 5000)
    ball = trimesh.creation.icosphere(5, 0.05)
    texture = Texture((b"",), np.zeros(len(ball.faces), int), 10 * ball.triangles[..., :2])
    labels = {"top": np.flatnonzero(ball.vertices[:, 1] > 0)}
    shape = make_shape(RawMesh(ball.vertices, ball.faces, texture=texture), "ball", "ball", labels)
    vertices_m, faces = shape.display.vertices_m, shape.display.faces
    assert len(faces) == 5000
    assert np.mean(np.isin(np.arange(len(vertices_m)), shape.parts["top"]) == (vertices_m[:, 1] > 0)) > 0.97
    assert_allclose(shape.texture.uvs, 10 * vertices_m[faces][..., :2], atol=0.005)
