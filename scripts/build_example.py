"""Render the built-in example into `resources/example/`: a photo, and its masks and keypoints in COCO's format."""

import json
from dataclasses import replace

import numpy as np
import pycocotools.mask
import trimesh
from example_photo import daylight, park
from example_photo.clothes import Outfit
from PIL import Image

from phosa.kernels.raster import rasterise
from phosa.library.example import example_files
from phosa.library.library import Library
from phosa.library.resources import resources_folder
from phosa.model.appearance import world_from_camera
from phosa.model.mask import Box
from phosa.model.observation import COCO_KEYPOINTS, PERSON
from phosa.model.scene import Instance, Scene
from phosa.model.shape import Shape
from phosa.shapes.example_scene import example_scene
from phosa.shapes.observing import observed
from phosa.shapes.solid import unit

OUTFITS = {
    "person-1": Outfit((214, 160, 126), (222, 84, 48), (40, 46, 62), (232, 232, 228), (70, 46, 30), 0.33, 0.42),
    "person-2": Outfit((150, 102, 74), (236, 192, 70), (58, 84, 126), (72, 50, 40), (28, 24, 24), 0.92, 0.96),
}
SAMPLES = 2  # along each side of a pixel
GAMMA = 2.2
HAZE_M = 420.0


def render(scene: Scene, body: Shape, bicycle: Instance) -> Image.Image:
    """The park's path runs under the bicycle, which need not be in the scene."""
    camera, to_world = scene.camera, world_from_camera(scene)
    turn, eye_m = to_world[:3, :3], to_world[:3, 3]
    width, height = SAMPLES * camera.width, SAMPLES * camera.height
    rays = camera.rays(Box(0, 0, camera.width, camera.height).cell_centres(width, height)).reshape(-1, 3) @ turn.T

    depths_m = np.where(rays[:, 1] < 0, -eye_m[1] / rays[:, 1], np.inf)
    on_ground = np.isfinite(depths_m)
    albedo, normals = np.zeros_like(rays), np.tile((0.0, 1.0, 0.0), (len(rays), 1))
    from_bicycle_m = depths_m[on_ground, None] * rays[on_ground] - turn @ bicycle.translation_m
    albedo[on_ground] = park.ground((from_bicycle_m @ turn @ bicycle.rotation)[:, ::2])

    def draw(mesh: trimesh.Trimesh, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The pixels that the mesh wins, and its vertices' values there."""
        seen_m = (mesh.vertices - eye_m) @ turn
        fragments = rasterise(SAMPLES * camera.project(seen_m), seen_m[:, 2], mesh.faces, width, height)
        won = np.flatnonzero(fragments.depths_m.ravel() < depths_m)
        corners, weights = mesh.faces[fragments.faces.ravel()[won]], fragments.weights.reshape(-1, 3, 1)[won]
        depths_m[won] = fragments.depths_m.ravel()[won]
        normals[won] = unit((weights * mesh.vertex_normals[corners]).sum(axis=1))
        return won, (weights * values[corners]).sum(axis=1)

    trees, leaf_colours = park.trees()
    won, colours = draw(trees, leaf_colours)
    albedo[won] = colours
    subjects = []
    for instance in scene.instances:
        mesh = trimesh.Trimesh(instance.vertices_m() @ turn.T + eye_m, instance.shape.display.faces, process=False)
        if instance.is_person:
            won, rest_m = draw(mesh, body.display.vertices_m)
            colours = OUTFITS[instance.id].colours(body, rest_m)
        else:
            won, colours = draw(mesh, np.asarray(instance.shape.colours))
        albedo[won] = 0.8 * (colours / 255) ** GAMMA
        subjects.append(mesh)

    light, hit = park.sky(unit(rays)), np.isfinite(depths_m)
    points_m = eye_m + depths_m[hit, None] * rays[hit]
    shaded = daylight.shade(albedo[hit], points_m, normals[hit], [trimesh.util.concatenate(subjects), trees])
    light[hit] = park.HORIZON + (shaded - park.HORIZON) * np.exp(-np.maximum(depths_m[hit, None] - 8, 0) / HAZE_M)
    pixels = light.reshape(camera.height, SAMPLES, camera.width, SAMPLES, 3).mean(axis=(1, 3))
    return Image.fromarray(np.round(255 * np.clip(pixels, 0, 1) ** (1 / GAMMA)).astype(np.uint8))


def annotation(instance: Instance, frame: Box) -> dict[str, object]:
    mask, landmarks = instance.observation.mask, instance.observation.landmarks
    cells = mask.contains(frame.cell_centres(int(frame.width), int(frame.height)))
    run_lengths = pycocotools.mask.encode(np.asfortranarray(cells, np.uint8))
    segmentation = {"size": run_lengths["size"], "counts": run_lengths["counts"].decode()}
    record = {"iscrowd": 0, "bbox": list(mask.box), "area": int(cells.sum()), "segmentation": segmentation}
    if landmarks is None:
        return record
    rows = zip(landmarks.points_px.round(1).tolist(), landmarks.confidence, COCO_KEYPOINTS, strict=False)
    keypoints = [number for point_px, confidence, _ in rows for number in (*point_px, 2 if confidence == 1 else 1)]
    return record | {"keypoints": keypoints, "num_keypoints": len(COCO_KEYPOINTS)}


def coco_contents(scene: Scene, file_name: str) -> dict[str, object]:
    width, height = scene.camera.width, scene.camera.height
    ids = {PERSON: 1, "bicycle": 2, "bench": 15}  # COCO's own
    ids |= {each.category: 100 + rank for rank, each in enumerate(scene.instances) if each.category not in ids}
    return {
        "images": [{"id": 1, "file_name": file_name, "width": width, "height": height}],
        "categories": [
            {"id": number, "name": name} | ({"keypoints": COCO_KEYPOINTS} if name == PERSON else {})
            for name, number in ids.items()
        ],
        "annotations": [
            {"id": number, "image_id": 1, "category_id": ids[each.category]}
            | annotation(each, Box(0, 0, width, height))
            for number, each in enumerate(scene.instances, start=1)
        ],
    }


def main() -> None:
    library = Library(resources_folder())
    bare = example_scene(library)
    dressed = (
        replace(each, shape=OUTFITS[each.id].dressed(each.shape)) if each.is_person else each for each in bare.instances
    )
    scene = observed(replace(bare, instances=tuple(dressed)))
    photo_file, annotation_file = example_files()
    photo_file.parent.mkdir(exist_ok=True)
    render(scene, library.body, scene.instance("bicycle-1")).save(photo_file, quality=90)
    annotation_file.write_text(json.dumps(coco_contents(scene, photo_file.name)) + "\n")


if __name__ == "__main__":
    main()
