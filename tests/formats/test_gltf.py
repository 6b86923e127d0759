import math
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from gltf_reader import Gltf
from phosa.formats.export import export_scene
from phosa.model.appearance import colours, world_from_camera
from small_projects import posed_person, small_project


@pytest.fixture
def scene(library):
    small = small_project().scene
    return replace(small, instances=(*small.instances, posed_person(library.body, "person-3")))


@pytest.fixture
def path(scene, tmp_path):
    export_scene(small_project(scene=scene), tmp_path / "scene.glb")
    return tmp_path / "scene.glb"


def corners_without_skins(path, name):
    glb = trimesh.load(path, process=False)
    world_from_node, geometry = glb.graph[name]
    return trimesh.transform_points(glb.geometry[geometry].triangles.reshape(-1, 3), world_from_node)


def level(scene, points_m):
    return trimesh.transform_points(points_m, world_from_camera(scene))


def test_it_lines_up_with_the_photo_through_its_own_camera_even_if_skins_are_ignored(scene, path):
    gltf = Gltf(path)
    lens, extras = (gltf.document["cameras"][gltf.node("camera")["camera"]][key] for key in ("perspective", "extras"))
    assert extras.items() >= {"width": 96, "height": 64, "fx": 110.5, "fy": 110.5, "cx": 48, "cy": 32}.items()
    view_from_world = np.linalg.inv(gltf.world_from(gltf.node("camera")))
    for instance in scene.instances:
        x, y, z = trimesh.transform_points(corners_without_skins(path, instance.id), view_from_world).T
        half_height = -z * math.tan(lens["yfov"] / 2)
        points_px = np.column_stack([48 * (1 + x / (half_height * lens["aspectRatio"])), 32 * (1 - y / half_height)])
        assert (z < 0).all()
        expected_px = scene.camera.project(instance.vertices_m()[instance.shape.display.faces.ravel()])
        assert_allclose(points_px, expected_px, atol=1e-3)


def test_y_is_the_height_above_the_ground(scene, path):
    for instance in scene.instances:
        corners_m = instance.vertices_m()[instance.shape.display.faces.ravel()]
        heights_m = corners_m @ scene.ground.up + scene.ground.camera_height_m
        assert_allclose(corners_without_skins(path, instance.id)[:, 1], heights_m, atol=1e-5)


def test_people_have_their_instances_colour_and_objects_their_materials(scene, path):
    gltf = Gltf(path)
    linear = {each["name"]: each["pbrMetallicRoughness"]["baseColorFactor"][:3] for each in gltf.document["materials"]}
    assert_allclose(255 * np.power(linear["person-1"], 1 / 2.2), colours(scene)["person-1"], atol=3)
    assert_allclose(255 * (gltf.attributes("bench-1")["COLOR_0"] * linear["bench-1"]) ** (1 / 2.2), 90, atol=3)


@pytest.mark.parametrize("name", ["person-1", "person-3"])
def test_skinning_by_the_specification_gives_our_vertices(scene, path, name):
    gltf, person = Gltf(path), scene.instance(name)
    assert tuple(gltf.joints(name)) == person.shape.skeleton.names
    assert_allclose(gltf.skinned_vertices(name), level(scene, person.vertices_m()), atol=1e-5)
    weights, joints = (gltf.attributes(name)[key] for key in ("WEIGHTS_0", "JOINTS_0"))
    assert_allclose(weights.sum(axis=1), 1, atol=2e-7)
    assert weights.min() >= 0 and not joints[weights == 0].any()


@pytest.mark.parametrize("bend", [0.0, 0.6])
def test_turning_the_joints_poses_the_person_again(scene, path, bend):
    """With no bend, into the rest pose with their own build. Only skin over a joint that was bent strays from ours."""
    gltf, person = Gltf(path), scene.instance("person-3")
    again = replace(person, angles_rad=bend * person.angles_rad)
    joints = gltf.joints(person.id).values()
    for joint, angles_rad in zip(joints, again.angles_rad.copy(), strict=True):
        joint["rotation"] = Rotation.from_rotvec(angles_rad).as_quat()
    joints_m = [gltf.world_from(joint)[:3, 3] for joint in joints]
    assert_allclose(joints_m, level(scene, again.to_camera(again.bones.joints_m)), atol=1e-5)
    errors_m = np.linalg.norm(gltf.skinned_vertices(person.id) - level(scene, again.vertices_m()), axis=1)
    assert np.linalg.norm(again.vertices_m() - person.vertices_m(), axis=1).max() > 0.2
    assert np.median(errors_m) < 0.001 and errors_m.mean() < 0.006 and errors_m.max() < 0.1


def test_a_selection_stays_where_it_was(scene, path, tmp_path):
    export_scene(small_project(scene=scene), alone := tmp_path / "alone.glb", only=["bench-2"])
    assert [node["name"] for node in Gltf(alone).nodes] == ["bench-2", "camera"]
    assert_allclose(corners_without_skins(alone, "bench-2"), corners_without_skins(path, "bench-2"))
