"""A guitar as a mesh file, and a rendered photo of someone who holds it."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from phosa.library.library import Library
from phosa.model.camera import Camera
from phosa.model.scene import Instance
from phosa.model.shape import Mesh, Shape
from phosa.shapes.example_scene import example_scene
from phosa.shapes.observing import observed
from phosa.shapes.reaching import reach

sys.path.append(str(Path(__file__).resolve().parents[1]))
from build_example import OUTFITS, coco_contents, render

WOOD, DARK_WOOD, BLACK = (214, 150, 74), (92, 56, 34), (24, 20, 18)
NECK_M, RIM_M = np.array([-0.02, 0.0, 0.25]), np.array([0.205, -0.01, -0.3])  # where the hands go


def guitar() -> trimesh.Trimesh:
    """On its back, with its head at +Z. Its pieces only overlap, as those of a downloaded mesh do."""

    def disc(radius_m: float, depth_m: float, y_m: float, z_m: float) -> trimesh.Trimesh:
        return trimesh.creation.cylinder(radius_m, segment=[(0, y_m - depth_m, z_m), (0, y_m, z_m)], sections=64)

    def bar(width_m: float, y_m: tuple[float, float], z_m: tuple[float, float]) -> trimesh.Trimesh:
        return trimesh.creation.box(bounds=np.column_stack([(-width_m / 2, width_m / 2), y_m, z_m]))

    pieces = (
        (disc(0.19, 0.1, 0.04, -0.31), WOOD),
        (disc(0.145, 0.098, 0.039, -0.11), WOOD),
        (disc(0.045, 0.004, 0.042, -0.13), BLACK),
        (bar(0.15, (0.04, 0.05), (-0.34, -0.31)), DARK_WOOD),
        (bar(0.055, (0.015, 0.048), (-0.07, 0.35)), DARK_WOOD),
        (bar(0.08, (0.015, 0.04), (0.35, 0.5)), DARK_WOOD),
    )
    for piece, colour in pieces:
        piece.visual = trimesh.visual.ColorVisuals(piece, vertex_colors=np.tile(colour, (len(piece.vertices), 1)))
    return trimesh.util.concatenate([piece for piece, _ in pieces])


def write_guitarist(folder: Path) -> tuple[Path, Path, Path]:
    """The mesh, the photo and its annotations."""
    mesh, body, park = guitar(), Library().body, example_scene(Library())
    rigid, standing = Mesh.rigid(mesh.vertices, mesh.faces), park.instance("bench-1")
    shape = Shape("guitar", "guitar", rigid, rigid, {}, colours=np.array(mesh.visual.vertex_colors[:, :3]))
    held, at_m = Rotation.from_euler("zyz", (90, 90, 22), degrees=True), np.array([0.14, 0.02, 0.25])
    points_m = {
        "left_palm": at_m + held.apply(NECK_M),
        "right_palm": at_m + held.apply(RIM_M),
        "left_foot": (0.14, -0.9, 0.05),
        "right_foot": (-0.14, -0.9, 0.05),
    }
    coefficients = np.zeros(len(body.display.directions_m))
    posture = reach(body, coefficients, points_m, dict.fromkeys(("pelvis", "spine3"), Rotation.identity()))
    turn = standing.rotation @ Rotation.from_euler("y", 12, degrees=True).as_matrix()
    pelvis_m = np.array([0.0, 0.12, 3.4])
    person = Instance(
        park.observation("person-1"),
        OUTFITS["person-1"].dressed(body),
        *(turn @ posture.rotation, pelvis_m + turn @ posture.translation_m, 1.0, coefficients, posture.angles_rad),
    )
    seen = replace(standing.observation, id="guitar-1", category="guitar")
    played = Instance.relaxed(seen, shape, turn @ held.as_matrix(), pelvis_m + turn @ at_m)
    camera = Camera(800, 900, 1280.0, 1280.0, 400.0, 450.0)
    scene = observed(replace(park, camera=camera, instances=(person, played)))
    files = folder / "guitar.ply", folder / "guitarist.jpg", folder / "guitarist.json"
    mesh.export(files[0])
    render(scene, body, park.instance("bicycle-1")).save(files[1], quality=92)
    files[2].write_text(json.dumps(coco_contents(scene, files[1].name)))
    return files
