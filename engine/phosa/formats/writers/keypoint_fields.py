"""What `scene.json` says of an object that has keypoints."""

from typing import Any

from phosa.formats.coco.masks import encode_mask
from phosa.model.flexing import modes
from phosa.model.scene import Instance, Scene
from phosa.model.wireframes import keypoints_m, whole_mask, yaw_deg


def keypoint_fields(scene: Scene, thing: Instance) -> dict[str, Any]:
    if not (points_m := keypoints_m(thing)):
        return {}
    camera, found, mask = scene.camera, thing.observation.keypoints, whole_mask(thing, scene.camera)
    seen = found.seen if found else ()
    return {
        "keypoints": points_m,
        "keypoints_px": {name: camera.project(point_m) for name, point_m in points_m.items()},
        "keypoints_seen": [name for name in points_m if name in seen],
        "keypoints_guessed": [name for name in points_m if name not in seen],
        "yaw_deg": yaw_deg(thing, scene.up),
        "shape_modes": modes(thing),
        "whole_mask": mask and encode_mask(mask, camera.width, camera.height)["segmentation"],
    }
