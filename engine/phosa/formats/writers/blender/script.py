"""Opens a scene from PHOSA Studio in Blender, through the photo's camera and in front of the photo.

    blender --python NAME.blender.py

Or open this file in Blender's text editor, and choose Run Script. Keep NAME.glb and NAME.photo.jpg beside it.
It adds a new scene, and leaves any others as they are.
"""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import bpy
import numpy as np

SUN_STRENGTH = 2.5
SKY_COLOUR = (0.5, 0.5, 0.5, 1.0)


def beside(suffix: str) -> Path:
    # In the text editor, `__file__` is the text's name and not its place.
    text = getattr(bpy.context, "edit_text", None)
    script = Path(bpy.path.abspath(text.filepath) if text else __file__).absolute()
    path = script.with_name(script.name.removesuffix(".blender.py") + suffix)
    if not path.is_file():
        raise FileNotFoundError(f"{path} is missing. Keep it beside this script, under the same first name.")
    return path


def import_scene(glb: Path) -> Any:
    if "bool" not in vars(np):  # the importers of Blender 3 use this name, which NumPy 1.24 removed
        vars(np)["bool"] = bool
    scene = bpy.context.window.scene = bpy.data.scenes.new(glb.stem)
    bpy.ops.import_scene.gltf(filepath=str(glb))
    bpy.ops.object.select_all(action="DESELECT")
    scene.camera = next(each for each in scene.objects if each.type == "CAMERA")
    return scene


def match_camera(scene: Any, lens: Mapping[str, float]) -> None:
    """Blender measures both shifts in widths of the picture, once its sensor is fitted to that."""
    camera, render, width, height = scene.camera.data, scene.render, lens["width"], lens["height"]
    render.resolution_x, render.resolution_y, render.resolution_percentage = width, height, 100
    tallness = lens["fx"] / lens["fy"]  # of a pixel
    render.pixel_aspect_x, render.pixel_aspect_y = max(1 / tallness, 1), max(tallness, 1)
    camera.sensor_fit, camera.lens_unit = "HORIZONTAL", "MILLIMETERS"
    camera.lens = camera.sensor_width * lens["fx"] / width
    camera.shift_x = (width / 2 - lens["cx"]) / width
    camera.shift_y = (lens["cy"] - height / 2) * tallness / width


def show_photo(scene: Any, path: Path) -> None:
    """A camera's background shows only while editing, so for renders the world shows it too, to the camera alone."""
    photo = bpy.data.images.load(str(path))
    photo.pack()
    background = scene.camera.data.background_images.new()
    background.image, background.alpha, scene.camera.data.show_background_images = photo, 1.0, True

    scene.world = bpy.data.worlds.new(scene.name)
    scene.world.use_nodes = True
    nodes, link = scene.world.node_tree.nodes, scene.world.node_tree.links.new
    nodes.clear()
    kinds = ("TexCoord", "TexImage", "Background", "Background", "LightPath", "MixShader", "OutputWorld")
    place, picture, seen, sky, ray, mix, output = added = [nodes.new(f"ShaderNode{kind}") for kind in kinds]
    for column, node in enumerate(added):
        node.location = 280 * column, 0
    picture.image, picture.extension, sky.inputs["Color"].default_value = photo, "EXTEND", SKY_COLOUR
    link(place.outputs["Window"], picture.inputs["Vector"])
    link(picture.outputs["Color"], seen.inputs["Color"])
    for source, target in zip((ray.outputs["Is Camera Ray"], sky.outputs[0], seen.outputs[0]), mix.inputs, strict=True):
        link(source, target)
    link(mix.outputs[0], output.inputs["Surface"])
    scene.view_settings.view_transform = "Standard"  # the others would change the photo's colours


def add_sun(scene: Any) -> None:
    sun = bpy.data.objects.new("sun", bpy.data.lights.new("sun", "SUN"))
    sun.data.energy, sun.location = SUN_STRENGTH, (0, 0, 5)
    sun.rotation_euler = math.radians(50), 0, math.radians(-30)  # from over the photographer's left shoulder
    scene.collection.objects.link(sun)


def look_through_camera() -> None:
    for screen in bpy.data.screens:
        for area in screen.areas:
            if area.type == "VIEW_3D":
                area.spaces.active.region_3d.view_perspective = "CAMERA"


def main() -> None:
    glb, photo = beside(".glb"), beside(".photo.jpg")
    scene = import_scene(glb)
    match_camera(scene, scene.camera.data)  # the importer keeps glTF's extras as custom properties
    show_photo(scene, photo)
    add_sun(scene)
    look_through_camera()


if __name__ == "__main__":
    main()
