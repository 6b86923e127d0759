import io
import json
import struct
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from phosa.formats.export import export_scene
from phosa.formats.mesh_file import AXES, Placement, RawMesh, guess_placement, placed, read_mesh
from phosa.formats.project_file import load_project, save_project
from phosa.model.errors import PhosaError
from phosa.model.shape import Mesh
from small_projects import small_project

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
BOX = trimesh.creation.box((1, 2, 3))
# Two materials and groups, a seam at vertices 3 and 4, a stray vertex, and faces that name the last vertices first.
SEAMED = """mtllib two sides.mtl
v 900 900 900
v 0 0 0
v 1 0 0
v 1 1 0 # a comment
v 0 1 0
v 2 0 0
v 2 1 0
vt 0 0
vt 1 0
vt 1 1
vt 0 1
vn 0 0 1
g right
usemtl flag
f -5/1/1 -2/2/1 \\
  -1/3/1 -4/4/1
g left
usemtl paint
f 2//1 3//1 4//1 5//1
"""
MATERIALS = "newmtl flag\nKd 0 0 0\nmap_Kd -bm 0.5 {}\nnewmtl paint\nKd 0 1 0\n"
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"


def flag():
    """Red above blue."""
    return Image.fromarray(np.array([[RED] * 8] * 4 + [[BLUE] * 8] * 4, np.uint8))


def written(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def seamed(folder, picture="C:\\Users\\someone\\my flag.png"):
    flag().save(folder / "my flag.png")
    written(folder / "two sides.mtl", MATERIALS.format(picture))
    return written(folder / "seamed.obj", SEAMED)


def area(raw):
    return trimesh.Trimesh(raw.vertices, raw.faces, process=False).area


@pytest.mark.parametrize("kind", ["obj", "ply", "stl", "stl_ascii", "glb", "off"])
def test_each_format_gives_the_same_box(tmp_path, kind):
    raw = read_mesh(written(tmp_path / f"box.{kind[:3].upper()}", BOX.export(file_type=kind)))
    assert len(raw.vertices) == 8
    assert_allclose(raw.vertices[raw.faces], BOX.triangles)


def test_an_obj_keeps_its_order_across_seams_and_materials(tmp_path):
    raw = read_mesh(seamed(tmp_path))
    assert_array_equal(raw.vertices[1:, :2], [(0, 0), (1, 0), (1, 1), (0, 1), (2, 0), (2, 1)])
    assert_array_equal(raw.faces, [(2, 5, 6), (2, 6, 3), (1, 2, 3), (1, 3, 4)])
    assert_array_equal(raw.colours[[1, 5, 6]], [GREEN, BLUE, RED])
    assert raw.vertices.max() == 2 and raw.missing == ()


@pytest.mark.parametrize("lost", ["my flag.png", "two sides.mtl"])
def test_a_missing_texture_is_named_and_done_without(tmp_path, lost):
    path = seamed(tmp_path)
    (tmp_path / lost).unlink()
    raw = read_mesh(path)
    assert (len(raw.faces), raw.missing) == (4, (lost,))


@pytest.mark.parametrize("name", ["../private.png", "{}/private.png", "link.png"])
def test_nothing_outside_the_folder_is_read(tmp_path, name):
    flag().save(tmp_path / "private.png")
    (folder := tmp_path / "mesh").mkdir()
    (folder / "link.png").symlink_to(tmp_path / "private.png")
    raw = read_mesh(seamed(folder, name.format(tmp_path)))
    assert raw.missing and {Image.open(io.BytesIO(each)).size for each in raw.texture.images} == {(1, 1)}


def test_polygons_are_covered_exactly_even_if_concave(tmp_path):
    corners = [(2, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0), (0, 0, 0), (2, 0, 0)]
    points, polygons = "".join(f"{x} {y} {z}\n" for x, y, z in corners), [(0, 1, 2, 3, 4, 5), (0, 4, 5)]
    listed = "".join(f"{len(each)} {' '.join(map(str, each))}\n" for each in polygons)
    header = "ply\nformat {} 1.0\nelement vertex 6\nproperty float x\nproperty float y\nproperty float z\n"
    header += "element face 2\nproperty list uchar int vertex_indices\nend_header\n"
    packed = b"".join(struct.pack(f"<B{len(each)}i", len(each), *each) for each in polygons)
    files = {
        "a.obj": "".join(f"v {line}\n" for line in points.splitlines()) + "f 1 2 3 4 5 6\nf 1 5 6",
        "a.off": f"OFF6 2 0\n{points}{listed}",
        "text.ply": header.format("ascii") + points + listed,
        "binary.ply": header.format("binary_little_endian").encode() + np.array(corners, "<f4").tobytes() + packed,
    }
    areas = {name: area(read_mesh(written(tmp_path / name, content))) for name, content in files.items()}
    assert areas == pytest.approx(dict.fromkeys(files, 4))


def test_a_ply_keeps_its_colours_or_its_texture(tmp_path):
    painted = trimesh.Trimesh(BOX.vertices, BOX.faces, vertex_colors=[RED, BLUE] * 4)
    assert_array_equal(read_mesh(written(tmp_path / "a.ply", painted.export(file_type="ply"))).colours, [RED, BLUE] * 4)
    flag().save(tmp_path / "flag.png")
    text = (
        "ply\nformat ascii 1.0\ncomment TextureFile flag.png\nelement vertex 3\n"
        "property float x\nproperty float y\nproperty float z\nelement face 1\n"
        "property list uchar int vertex_indices\nproperty list uchar float texcoord\nend_header\n"
        "0 0 0\n1 0 0\n0 1 0\n3 2 0 1 6 0 1 0 0 1 0\n"
    )
    assert_array_equal(read_mesh(written(tmp_path / "b.ply", text)).colours, [BLUE, BLUE, RED])


def test_gltf_nodes_place_their_meshes_and_a_lost_buffer_is_named(tmp_path):
    scene = trimesh.Scene()
    scene.add_geometry(BOX, node_name="parent", geom_name="box", transform=np.diag([-2.0, 1, 1, 1]))
    shift = trimesh.transformations.translation_matrix((5, 0, 0))
    scene.graph.update("child", "parent", matrix=shift, geometry="box")
    for name, content in trimesh.exchange.gltf.export_gltf(scene, merge_buffers=True).items():
        written(tmp_path / name, content)
    raw = read_mesh(tmp_path / "model.gltf")
    assert (raw.vertices[:, 0].min(), raw.vertices[:, 0].max()) == (-11, 1)
    assert trimesh.Trimesh(raw.vertices, raw.faces).volume == pytest.approx(24)  # though mirrored
    next(tmp_path.glob("*.bin")).unlink()
    with pytest.raises(PhosaError, match=r"needs '.*\.bin'"):
        read_mesh(tmp_path / "model.gltf")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.obj", "", "is empty"),
        ("a.obj", "Dear reader", "holds no mesh"),
        ("a.obj", TRIANGLE, "only points"),
        ("a.ply", trimesh.PointCloud(BOX.vertices).export(file_type="ply"), "only points"),
        ("a.glb", trimesh.PointCloud(BOX.vertices).export(file_type="glb"), "only points"),
        ("a.obj", TRIANGLE + "f 1 2 3\nf 1 2", "cut off"),
        ("a.obj", TRIANGLE + "f 1 2 4", "vertices which it lacks"),
        ("a.obj", TRIANGLE + "v nan 0 0\nf 1 2 4", "NaN"),
        ("a.obj", "v 1 1 1\n" * 3 + "f 1 2 3", "zero size"),
        ("a.off", "OFF\n3 9000000000 0\n", "more than 5,000,000 faces"),
        ("a.ply", "ply\nformat ascii 1.0\nelement face 9000000000\nend_header\n", "more than 5,000,000 faces"),
        ("a.gltf", json.dumps({"extensionsRequired": ["KHR_draco_mesh_compression"]}), "Draco"),
        ("a.obj", "v 0 0 0\nv 0 1,5 0\nv 1 0 0\nf 1 2 3", "decimal commas, as in 1,5"),
        ("a.stl", BOX.export(file_type="stl_ascii").replace(".", ","), "decimal commas"),
        ("a.obj", (TRIANGLE + "f 1 2 3").encode("utf-16"), "UTF-16"),
        ("a.fbx", "anything", "Export it as OBJ"),
        *((f"a.{kind[:3]}", BOX.export(file_type=kind)[:-30], "cut off") for kind in ("ply", "stl", "glb", "off")),
        ("a.stl", BOX.export(file_type="stl_ascii")[:-300], "cut off"),
        ("a.ply", BOX.export(file_type="ply", encoding="ascii")[:-30], "cut off"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "binary",
)
def test_an_unusable_file_is_refused_in_one_line(tmp_path, name, content, cause):
    with pytest.raises(PhosaError, match=f"^{name} [^\n]*{cause}[^\n]*$"):
        read_mesh(written(tmp_path / name, content))


def test_a_placement_turns_and_never_mirrors():
    for up in AXES:
        for forward in (axis for axis in AXES if axis[1] != up[1]):
            raw = placed(RawMesh(BOX.vertices + 7, BOX.faces), Placement(up, forward, 1.5))
            box = trimesh.Trimesh(raw.vertices, raw.faces)
            assert_allclose(box.bounds[1, 1:], [(1 + "xyz".index(axis[1])) / 4 for axis in (up, forward)])
            assert box.volume == pytest.approx(0.75)
    with pytest.raises(PhosaError, match="same axis"):
        placed(raw, Placement("+y", "-y"))


def test_a_bicycle_in_millimetres_that_stands_on_z_is_guessed_right(library):
    mesh = library.exemplar("bicycle", "road").display
    turned = 1000 * mesh.vertices_m[:, [2, 0, 1]]
    raw = RawMesh(turned - (0, 0, turned[:, 2].min()), mesh.faces, suffix=".obj")
    assert_allclose(placed(raw, guess_placement(raw)).vertices, mesh.vertices_m, atol=1e-6)


@pytest.mark.parametrize("suffix", [".glb", ".obj"])
def test_a_texture_survives_a_project_and_an_export(tmp_path, suffix):
    raw, project = read_mesh(seamed(tmp_path)), small_project()
    person, *benches = project.scene.instances
    display = Mesh.rigid(raw.vertices, raw.faces)
    shape = replace(benches[0].shape, display=display, parts={}, colours=raw.colours, texture=raw.texture)
    scene = replace(project.scene, instances=(person, *(replace(each, shape=shape) for each in benches)))
    save_project(replace(project, scene=scene), tmp_path / "saved.phosa")
    path = tmp_path / "out" / f"my scene{suffix}"
    export_scene(load_project(tmp_path / "saved.phosa"), path, only=[each.id for each in benches])

    seen = []
    for piece in trimesh.load_scene(path).dump():
        material = piece.visual.material
        image = material.baseColorTexture if suffix == ".glb" else material.image
        seen += trimesh.visual.uv_to_color(piece.visual.uv[piece.faces].mean(axis=1), image)[:, :3].tolist()
    assert sorted(map(tuple, seen)) == sorted([BLUE, RED, GREEN, GREEN] * 2)
    again = read_mesh(path)
    assert sorted(again.texture.images) == sorted(raw.texture.images)
    pictured = again.texture.uvs[np.ptp(again.texture.uvs, axis=1).any(axis=1)]
    assert_allclose(pictured, np.tile(raw.texture.uvs[:2], (2, 1, 1)))


@pytest.mark.parametrize(("kind", "colours"), [("PNG", {RED, BLUE}), ("EPS", {(255, 255, 255)})])
def test_an_older_gltf_material_is_read_unless_its_picture_is_a_program(tmp_path, kind, colours):
    flag().save(tmp_path / "my flag", kind)
    points = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0)], "<f4")
    written(tmp_path / "data.bin", points.tobytes() + points[:, :2].tobytes())
    document = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "data.bin", "byteLength": 60}],
        "bufferViews": [{"buffer": 0, "byteLength": 60}],
        "accessors": [
            {"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 3, "type": vector}
            for offset, vector in ((0, "VEC3"), (36, "VEC2"))
        ],
        "images": [{"uri": "my%20flag"}],
        "textures": [{"source": 0}],
        "materials": [{"extensions": {"KHR_materials_pbrSpecularGlossiness": {"diffuseTexture": {"index": 0}}}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    }
    raw = read_mesh(written(tmp_path / "old.gltf", json.dumps(document)))
    assert set(map(tuple, raw.colours.tolist())) == colours
