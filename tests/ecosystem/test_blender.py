"""Exports in the real Blender, and before the Khronos Group's validator."""

import json
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from scipy.spatial import KDTree

from phosa.formats.export import export_scene
from phosa.model.appearance import world_from_camera
from phosa.model.photo import Photo
from phosa.model.scene import Scene
from phosa.pictures.silhouette import silhouette
from small_projects import corrected_project, small_project

AWKWARD_NAME = 'it\'s "a" $(café) {x}.v2'
RENDER = Path(__file__).with_name("render_in_blender.py")
VALIDATE = """
const [validator, ...files] = process.argv.slice(1);
const reports = files.map(file => require(validator).validateBytes(new Uint8Array(require("fs").readFileSync(file))));
Promise.all(reports).then(all => console.log(JSON.stringify(all.map(report => report.issues))));
"""


def exported(scene, folder):
    """Over a smooth pattern that shows any shift or flip, and that no mesh could pass for."""
    y, x = np.mgrid[: scene.camera.height, : scene.camera.width]
    pixels = np.stack([170 + 60 * np.sin(x / 9), 0 * x + 20, 170 + 60 * np.sin(y / 9)], axis=-1).astype(np.uint8)
    project = small_project(photo=Photo(f"{AWKWARD_NAME}.png", pixels, ""), scene=scene)
    export_scene(project, folder / f"{AWKWARD_NAME}.glb")
    return pixels, folder / f"{AWKWARD_NAME}.blender.py"


def run_blender(blender, *arguments, folder):
    command = [blender, "--background", "--factory-startup", "-noaudio", "--threads", "1", "--python-exit-code", "1"]
    return subprocess.run([*command, *arguments], cwd=folder, capture_output=True, text=True)


def test_the_render_lines_up_with_the_photo(blender, bent, camera, tmp_path):
    scene = replace(bent, camera=camera)
    pixels, script = exported(scene, tmp_path / "elsewhere")
    done = run_blender(blender, "--python", script, "--python", RENDER, folder=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr

    ours = np.any([silhouette(camera, each.vertices_m(), each.shape.display.faces) for each in scene.instances], axis=0)
    theirs = np.asarray(Image.open(tmp_path / "cut_out.png"))[..., 3] > 127
    assert ours.sum() > 2000 and (ours & theirs).sum() / (ours | theirs).sum() > 0.98
    # A shift of one pixel would change the photo by 4 levels.
    errors = abs(np.asarray(Image.open(tmp_path / "over_photo.png"), int)[..., :3] - pixels)
    assert errors[~ndimage.binary_dilation(ours)].mean() < 1.5 and errors[ours].mean() > 30

    level, vertices_m = world_from_camera(scene), np.load(tmp_path / "vertices.npz")
    for each in scene.instances:
        x, y, z = (each.vertices_m() @ level[:3, :3].T + level[:3, 3]).T
        assert KDTree(vertices_m[each.id]).query(np.column_stack([x, -z, y]))[0].max() < 1e-4


def test_from_the_text_editor_it_adds_a_scene_and_leaves_the_users_alone(blender, tmp_path):
    _, script = exported(corrected_project().scene, tmp_path / "elsewhere")
    run_twice = f"""
import bpy
with bpy.context.temp_override(edit_text=bpy.data.texts.load({str(script)!r})):
    bpy.ops.text.run_script(), bpy.ops.text.run_script()
assert sorted(bpy.data.scenes["Scene"].objects.keys()) == ["Camera", "Cube", "Light"] and len(bpy.data.scenes) == 3
scene = bpy.context.window.scene
assert scene.name.startswith({AWKWARD_NAME!r}) and scene.camera.name == "camera.001"
assert tuple(scene.camera.data.background_images[0].image.size) == (96, 64)
"""
    done = run_blender(blender, "--python-expr", run_twice, folder=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr


def test_it_names_a_file_that_was_left_behind(blender, tmp_path):
    _, script = exported(small_project().scene, tmp_path)
    (tmp_path / f"{AWKWARD_NAME}.photo.jpg").unlink()
    done = run_blender(blender, "--python", script, folder=tmp_path)
    assert done.returncode == 1 and ".photo.jpg is missing. Keep it beside this script" in done.stdout + done.stderr


def test_the_script_holds_no_path_or_name_and_the_photo_no_tag(tmp_path):
    _, script = exported(small_project().scene, tmp_path / "one")
    export_scene(corrected_project(), tmp_path / "other.GLB")
    assert script.read_bytes() == (tmp_path / "other.blender.py").read_bytes()
    assert not Image.open(tmp_path / "other.photo.jpg").getexif()


@pytest.mark.parametrize("kind", ["bent", "textured", "empty", "every exemplar"])
def test_the_validator_finds_no_error_or_warning(gltf_validator, bent, library, kind, tmp_path):
    thing = bent.instance("bench-1")
    shapes = (shape for name in library.categories if name != "person" for shape in library.exemplars(name))
    scenes = {
        "bent": [bent],
        "textured": [corrected_project().scene],
        "empty": [Scene(bent.camera)],
        "every exemplar": (
            replace(bent, instances=(thing.relaxed(thing.observation, shape, np.eye(3), np.zeros(3)),))
            for shape in shapes
        ),
    }[kind]
    for number, scene in enumerate(scenes):
        export_scene(small_project(scene=scene), tmp_path / f"{number}.glb")
    command = ["node", "--eval", VALIDATE, gltf_validator, *tmp_path.glob("*.glb")]
    reports = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    assert reports and not [each["messages"] for each in reports if each["numErrors"] or each["numWarnings"]]
