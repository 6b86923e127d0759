"""One HTML file with the scene, the photo and our own WebGL viewer. It asks the network for nothing."""

import base64
import hashlib
import html
from importlib.resources import files
from string import Template
from typing import Any, Final

import numpy as np
from jaxtyping import Float

from phosa.formats.geometry.surface import Surface
from phosa.formats.jpeg import jpeg_bytes
from phosa.formats.json_text import strict_json
from phosa.formats.project_packing import recorded_name
from phosa.formats.writers.excerpt import Excerpt
from phosa.formats.writers.gltf import CAMERA_FROM_GLTF_CAMERA
from phosa.formats.writers.scene_json import camera_fields
from phosa.model.appearance import Colour, colours, world_from_camera
from phosa.model.scene import Instance

_PHOTO_SIDE_PX: Final = 2560
_SCRIPTS: Final = ("viewpoint.js", "renderer.js", "page.js")  # joined into one, in this order


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _source(name: str) -> str:
    return files(__name__).joinpath(name).read_text("utf-8")


def _name_anchor_m(instance: Instance, level_m: Float[np.ndarray, "n 3"]) -> Float[np.ndarray, "3"]:
    """On top of a person and under an object, so that a bicycle's name is not written across its rider."""
    if instance.is_person:
        return level_m[level_m[:, 1].argmax()]
    middle_m = (level_m.min(axis=0) + level_m.max(axis=0)) / 2
    return np.array([middle_m[0], level_m[:, 1].min(), middle_m[2]])


def _instance_fields(instance: Instance, colour: Colour, level: Float[np.ndarray, "4 4"]) -> dict[str, Any]:
    surface = Surface.of(instance, colour).moved(level[:3, :3], level[:3, 3])
    return {
        "id": instance.id,
        "category": instance.category,
        "size": f"{instance.size_m:.2f} m {'tall' if instance.is_person else 'long'}",
        "person": instance.is_person,
        "colour": colour,
        "low": surface.vertices_m.min(axis=0),
        "high": surface.vertices_m.max(axis=0),
        "anchor": _name_anchor_m(instance, surface.vertices_m),
        "positions": _base64(surface.vertices_m.astype("<f4").tobytes()),
        "normals": _base64(np.rint(127 * surface.normals).astype("i1").tobytes()),
        "colours": _base64(surface.colours.astype("u1").tobytes()),
        "faces": _base64(surface.faces.astype("<u4").tobytes()),
    }


def encode_page(excerpt: Excerpt) -> bytes:
    scene, photo = excerpt.drawn, excerpt.project.photo
    level, palette = world_from_camera(scene), colours(scene)
    camera_axes = (level @ CAMERA_FROM_GLTF_CAMERA)[:3].T
    data = {
        "camera": camera_fields(scene.camera) | dict(zip(("right", "up", "back", "eye"), camera_axes, strict=True)),
        "instances": [_instance_fields(each, palette[each.id], level) for each in scene.instances],
        "framed": [each.id for each in excerpt.framed],
    }
    script = "\n".join(map(_source, _SCRIPTS))
    page = Template(_source("page.html")).substitute(
        title=html.escape(recorded_name(photo.name)),
        photo=_base64(jpeg_bytes(photo.pixels, _PHOTO_SIDE_PX, quality=88)),
        data=strict_json(data).decode().replace("<", "\\u003c"),  # so that no name can end the element
        script=script,
        script_sha256=_base64(hashlib.sha256(script.encode()).digest()),
    )
    return page.encode()
