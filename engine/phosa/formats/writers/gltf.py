"""`scene.glb`: glTF 2.0 in the level frame, with one named node for each instance, and the photo's camera."""

import math
from functools import lru_cache
from typing import Any, Final

import numpy as np
from jaxtyping import Float

from phosa.formats.geometry.normals import smooth_normals
from phosa.formats.geometry.surface import creased
from phosa.formats.geometry.welding import welded
from phosa.formats.writers.glb_file import GlbFile
from phosa.formats.writers.scene_json import camera_fields
from phosa.model.appearance import Colour, colours, world_from_camera
from phosa.model.camera import NEAR_PLANE_M, Camera
from phosa.model.posing import pose_vertices
from phosa.model.scene import Instance, Scene
from phosa.model.shape import Mesh
from phosa.model.texture import Texture, image_kind

# A glTF camera looks along its -Z with +Y up; ours looks along +Z with +Y down.
CAMERA_FROM_GLTF_CAMERA: Final = np.diag((1.0, -1.0, -1.0, 1.0))
_FAR_PLANE_M: Final = 1000.0
_JOINTS_PER_VERTEX: Final = 4  # all that most readers take
_WHITE: Final = (255, 255, 255)


def _linear(srgb: Colour | np.ndarray) -> np.ndarray:
    """glTF's colours are linear, and ours are sRGB."""
    shares = np.array(srgb) / 255
    return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)


def _rigid(rotations: Float[np.ndarray, "*n 3 3"], shifts_m: Float[np.ndarray, "*n 3"]) -> Float[np.ndarray, "*n 4 4"]:
    transforms = np.tile(np.eye(4), (*shifts_m.shape[:-1], 1, 1))
    transforms[..., :3, :3], transforms[..., :3, 3] = rotations, shifts_m
    return transforms


def _add_primitive(
    file: GlbFile, name: str, attributes: dict[str, int], faces: np.ndarray, **paint: Any
) -> dict[str, Any]:
    surface = {**paint, "metallicFactor": 0.0, "roughnessFactor": 0.6}
    material = file.add("materials", name=name, pbrMetallicRoughness=surface, doubleSided=True)
    return {"attributes": attributes, "indices": file.add_indices(faces), "material": material}


def _add_mesh(file: GlbFile, name: str, attributes: dict[str, int], faces: np.ndarray, colour: Colour) -> int:
    primitive = _add_primitive(file, name, attributes, faces, baseColorFactor=[*_linear(colour), 1.0])
    return file.add("meshes", name=name, primitives=[primitive])


def _add_textured_mesh(
    file: GlbFile, name: str, vertices_m: np.ndarray, normals: np.ndarray, faces: np.ndarray, texture: Texture
) -> int:
    """A primitive for each image. glTF's coordinates belong to vertices, which are therefore repeated along seams."""
    primitives = []
    for index in np.unique(texture.face_images):
        chosen, image = texture.face_images == index, texture.images[index]
        corners, uvs = faces[chosen].ravel(), texture.uvs[chosen].reshape(-1, 2)
        kept, numbers = welded(np.column_stack([corners, uvs]))
        values = {"POSITION": vertices_m[corners[kept]], "NORMAL": normals[corners[kept]], "TEXCOORD_0": uvs[kept]}
        attributes = {kind: file.add_attribute(each) for kind, each in values.items()}
        picture = file.add("textures", source=file.add_image(image, f"image/{image_kind(image)}"))
        primitives.append(_add_primitive(file, name, attributes, numbers, baseColorTexture={"index": picture}))
    return file.add("meshes", name=name, primitives=primitives)


def _add_object(
    file: GlbFile, thing: Instance, world_from_thing: Float[np.ndarray, "4 4"], colour: Colour
) -> list[int]:
    """In its own frame at its true size, so that it turns about its own origin in an editor."""
    vertices_m = thing.scale * pose_vertices(thing.shape.display, thing.coefficients, thing.bones)
    kept, faces = creased(thing.shape.display)
    normals = smooth_normals(vertices_m[kept], faces)
    if thing.shape.texture:
        mesh = _add_textured_mesh(file, thing.id, vertices_m[kept], normals, faces, thing.shape.texture)
    else:
        attributes = {"POSITION": file.add_attribute(vertices_m[kept]), "NORMAL": file.add_attribute(normals)}
        if thing.shape.colours is not None:
            # Readers multiply these by the material's colour, or show them in its place. On white, both look alike.
            attributes["COLOR_0"], colour = file.add_attribute(_linear(thing.shape.colours[kept])), _WHITE
        mesh = _add_mesh(file, thing.id, attributes, faces, colour)
    return [file.add_node(thing.id, world_from_thing, mesh=mesh, extras={"category": thing.category})]


def _add_joints(file: GlbFile, person: Instance) -> list[int]:
    """Their nodes, in the skeleton's order. With every rotation cleared, they stand in the person's rest pose."""
    skeleton = person.shape.skeleton
    rest_m = person.scale * (skeleton.joints_m + np.tensordot(person.coefficients, skeleton.directions_m, 1))
    offsets_m = np.vstack([rest_m[:1], rest_m[1:] - rest_m[skeleton.parents[1:]]])
    halves_rad = np.linalg.norm(person.angles_rad, axis=1, keepdims=True) / 2
    quaternions = np.hstack([person.angles_rad / 2 * np.sinc(halves_rad / np.pi), np.cos(halves_rad)])
    nodes: dict[int, int] = {}
    for joint, name in reversed(list(enumerate(skeleton.names))):  # a node names its children, so they come first
        children = [nodes[child] for child in np.flatnonzero(skeleton.parents == joint).tolist()]
        family = {"children": children} if children else {}
        nodes[joint] = file.add("nodes", name=name, translation=offsets_m[joint], rotation=quaternions[joint], **family)
    return [nodes[joint] for joint in sorted(nodes)]


@lru_cache(maxsize=4)
def _strongest_joints(mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    """For each vertex, with their weights."""
    padded = np.pad(mesh.weights, ((0, 0), (0, _JOINTS_PER_VERTEX)))
    strongest = np.argsort(-padded, axis=1, kind="stable")[:, :_JOINTS_PER_VERTEX]
    return strongest, np.take_along_axis(padded, strongest, axis=1)


def _add_person(
    file: GlbFile, person: Instance, world_from_person: Float[np.ndarray, "4 4"], colour: Colour
) -> list[int]:
    """Bound in the fitted pose and in the level frame, so that readers which ignore skins show the same scene."""
    mesh, bones, joints = person.shape.display, person.bones, _add_joints(file, person)
    posed_m = person.scale * pose_vertices(mesh, person.coefficients, bones)
    vertices_m = posed_m @ world_from_person[:3, :3].T + world_from_person[:3, 3]
    world_from_joints = world_from_person @ _rigid(bones.rotations, person.scale * bones.joints_m)
    binds = file.add_matrices(np.linalg.inv(world_from_joints))
    skin = file.add("skins", name=person.id, joints=joints, skeleton=joints[0], inverseBindMatrices=binds)

    strongest, weights = _strongest_joints(mesh)
    attributes = {
        "POSITION": file.add_attribute(vertices_m),
        "NORMAL": file.add_attribute(smooth_normals(vertices_m, mesh.faces)),
        "JOINTS_0": file.add_attribute(strongest * (weights > 0), "<u2"),
        "WEIGHTS_0": file.add_attribute(weights / weights.sum(axis=1, keepdims=True)),
    }
    body = _add_mesh(file, person.id, attributes, mesh.faces, colour)
    return [
        file.add("nodes", name=person.id, mesh=body, skin=skin, extras={"category": person.category}),
        file.add_node(f"{person.id}-skeleton", world_from_person, children=joints[:1]),
    ]


def _add_camera(file: GlbFile, camera: Camera) -> int:
    half_width, half_height = camera.width / 2, camera.height / 2
    perspective = {
        "yfov": 2 * math.atan(half_height / camera.fy),
        "aspectRatio": (half_width / camera.fx) / (half_height / camera.fy),
        "znear": NEAR_PLANE_M,
        "zfar": _FAR_PLANE_M,
    }
    return file.add("cameras", name="camera", type="perspective", perspective=perspective, extras=camera_fields(camera))


def encode_glb(scene: Scene) -> bytes:
    file, palette, level = GlbFile(), colours(scene), world_from_camera(scene)
    nodes = []
    for instance in scene.instances:
        add = _add_person if instance.is_person else _add_object
        nodes += add(file, instance, level @ _rigid(instance.rotation, instance.translation_m), palette[instance.id])
    nodes.append(file.add_node("camera", level @ CAMERA_FROM_GLTF_CAMERA, camera=_add_camera(file, scene.camera)))
    file.add("scenes", name="scene", nodes=nodes)
    return file.encode()
