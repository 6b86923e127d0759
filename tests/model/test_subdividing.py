import io
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from phosa.model.errors import PhosaError
from phosa.model.primitives import stand_in
from phosa.model.shape import Mesh, Shape
from phosa.model.subdividing import for_painting
from phosa.model.texture import Texture


def shape_of(solid):
    mesh = Mesh.rigid(solid.vertices, solid.faces)
    return Shape("thing", "thing", mesh, mesh, {})


def test_a_box_becomes_fine_with_its_labels_and_texture():
    box = trimesh.creation.box((1, 0.4, 0.3))
    Image.fromarray(np.array([[0, 255]], np.uint8)).save(picture := io.BytesIO(), "PNG")
    texture = Texture((picture.getvalue(),), np.zeros(12, int), box.triangles[..., :2] + 0.5)
    fine = for_painting(replace(shape_of(box), parts={"top": np.flatnonzero(box.vertices[:, 1] > 0)}, texture=texture))
    vertices_m, faces = fine.display.vertices_m, fine.display.faces
    solid = trimesh.Trimesh(vertices_m, faces, process=False)
    assert solid.is_volume and solid.volume == pytest.approx(0.12)
    assert solid.edges_unique_length.max() <= 0.0151 and 0.008 < solid.edges_unique_length.mean() < 0.012
    assert_array_equal(vertices_m[:8], box.vertices)
    assert_array_equal(fine.parts["top"], np.flatnonzero(vertices_m[:, 1] == 0.2))
    assert_allclose(fine.texture.uvs, vertices_m[faces][..., :2] + 0.5, atol=1e-6)
    inner = (np.abs(vertices_m[:, 0]) > 0.02) & (np.abs(vertices_m[:, 0]) < 0.48)
    assert_array_equal(fine.colours[inner, 0], 255 * (vertices_m[inner, 0] > 0))
    assert for_painting(fine) is fine


def test_slivers_in_a_soup_stay_bounded_and_open_no_crack():
    corners = trimesh.creation.cylinder(0.1, 1, sections=200).triangles.reshape(-1, 3)
    fine = for_painting(shape_of(trimesh.Trimesh(corners, np.arange(len(corners)).reshape(-1, 3), process=False)))
    assert 20_000 < len(fine.display.faces) <= 250_000 and for_painting(fine) is fine
    assert trimesh.Trimesh(fine.display.vertices_m, fine.display.faces).is_watertight


def test_the_body_keeps_its_skin_and_landmarks(library):
    body, fine = library.body, for_painting(library.body)
    assert len(fine.display.vertices_m) > len(body.display.vertices_m)
    assert_allclose(fine.display.weights.sum(axis=1), 1, atol=1e-5)
    before, after = (each.landmark_regressor @ each.display.directions_m for each in (body, fine))
    assert_allclose(after, before, atol=1e-12)


@pytest.mark.parametrize(("kind", "share"), [("box", 1), ("cylinder", np.pi / 4), ("ball", np.pi / 6)])
@pytest.mark.parametrize("extents_m", [(0.3, 0.5, 0.4), (0.03, 2, 0.03), (1, 0.002, 1)])
def test_a_stand_in_is_closed_and_of_the_typed_size(kind, share, extents_m):
    shape = stand_in(kind, "thing", extents_m)
    assert 400 < len(shape.proxy.faces) < 1600
    for mesh in shape.display, shape.proxy:
        solid = trimesh.Trimesh(mesh.vertices_m, mesh.faces, process=False)
        assert_allclose(solid.extents, extents_m)
        assert solid.is_volume and solid.volume == pytest.approx(share * np.prod(extents_m), rel=0.07)


def test_a_stand_in_needs_a_size():
    with pytest.raises(PhosaError, match="above zero"):
        stand_in("box", "thing", (1, 0, 1))
