"""Which vertices of each body and each object touch the other. They index the meshes' PLY files."""

from typing import Final

import numpy as np
from jaxtyping import Float, Int

from phosa.formats.json_text import strict_json
from phosa.formats.result_folder import mesh_file
from phosa.formats.writers.scene_json import contact_fields
from phosa.kernels.probes import closest, pierce
from phosa.model.scene import Scene

TOUCHING_M: Final = 0.03


def _near(
    points_m: Float[np.ndarray, "n 3"], vertices_m: Float[np.ndarray, "m 3"], faces: Int[np.ndarray, "faces 3"]
) -> tuple[Int[np.ndarray, "_"], Int[np.ndarray, "_"]]:
    """The points that are within `TOUCHING_M` of the mesh, and its nearest corner to each."""
    low_m, high_m = vertices_m.min(axis=0) - TOUCHING_M, vertices_m.max(axis=0) + TOUCHING_M
    asked = np.flatnonzero(((points_m > low_m) & (points_m < high_m)).all(axis=1))
    hits = closest(points_m[asked], vertices_m, faces)
    near = hits.distances_m <= TOUCHING_M
    return asked[near], faces[hits.faces[near], hits.weights[near].argmax(axis=1)]


def touching_vertices(
    scene: Scene, person_id: str, object_id: str
) -> tuple[Int[np.ndarray, "_"], Int[np.ndarray, "_"]]:
    """Of the body, and of the object. A face may be larger than what touches it, so its nearest corner counts."""
    person, thing = scene.instance(person_id), scene.instance(object_id)
    body_m, thing_m, body_faces = person.vertices_m(), thing.vertices_m(), person.shape.display.faces
    on_body, under_body = _near(body_m, thing_m, thing.shape.display.faces)
    on_thing, under_thing = _near(thing_m, body_m, body_faces)

    def seen_from_camera(points_m: Float[np.ndarray, "n 3"]) -> Float[np.ndarray, "n 3"]:
        return np.column_stack([scene.camera.project(points_m), points_m[:, 2]])

    _, layers = pierce(seen_from_camera(thing_m), seen_from_camera(body_m), body_faces)
    return np.union1d(on_body, under_thing), np.union1d(np.union1d(on_thing, under_body), np.flatnonzero(layers > 0))


def encode_contacts(scene: Scene) -> bytes:
    """One entry for each person and object that the fit put in contact."""
    pairs = []
    for person, thing in dict.fromkeys((each.person, each.object) for each in scene.contacts):
        on_body, on_thing = touching_vertices(scene, person, thing)
        pairs.append(
            {
                "person": person,
                "object": thing,
                "person_mesh": mesh_file(person),
                "object_mesh": mesh_file(thing),
                "person_vertices": on_body,
                "object_vertices": on_thing,
                "contacts": [
                    contact_fields(each) for each in scene.contacts if (each.person, each.object) == (person, thing)
                ],
            }
        )
    return strict_json({"format_version": 1, "threshold_m": TOUCHING_M, "pairs": pairs})
