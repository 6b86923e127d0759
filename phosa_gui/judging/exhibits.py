"""A pair of results, read and stripped of whatever could tell their runs apart."""

from dataclasses import replace
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float

from phosa.formats.project_file import load_project
from phosa.model.appearance import world_from_camera
from phosa.model.scene import Instance, Scene
from phosa_gui.judging.ballot import Pair
from phosa_gui.viewport.pyramid import Pyramid
from phosa_gui.viewport.viewpoint import Viewpoint

_MINOR_SHARE: Final = 0.2  # of the largest subject's size in the photo: anything smaller is background


class Exhibit(NamedTuple):
    scene: Scene
    subjects_m: Float[np.ndarray, "n 3"]  # in its level frame


class Exhibits(NamedTuple):
    pyramid: Pyramid
    sides: tuple[Exhibit, Exhibit]  # left, right

    def viewpoints(self, direction: Viewpoint, aspect: float, zoom: float) -> list[Viewpoint]:
        """Each on its own subjects, at one scale."""
        framed = [direction.framing(each.subjects_m, aspect) for each in self.sides]
        return [replace(each, distance_m=max(each.distance_m for each in framed) / zoom) for each in framed]


def read_exhibits(pair: Pair) -> Exhibits:
    left, right = map(load_project, pair.trial.projects[:: 1 if pair.first_on_left else -1])
    return Exhibits(Pyramid(left.photo), (_exhibit(left.scene), _exhibit(right.scene)))


def _exhibit(scene: Scene) -> Exhibit:
    """Only the meshes and their ground. What has no mesh stays, so that the rest have the same colours on each side."""
    scene = Scene(scene.camera, scene.instances, scene.occluders, scene.pending, ground=scene.ground)
    level = world_from_camera(scene)
    points_m = np.vstack(
        [each.vertices_m(each.shape.proxy) for each in _subjects(scene)] or [np.array([0.0, 0.0, 4.0])]
    )
    return Exhibit(scene, points_m @ level[:3, :3].T + level[:3, 3])


def _subjects(scene: Scene) -> list[Instance]:
    """Chosen by the masks alone: other views frame by the contacts, which some runs lack."""
    boxes = {each: each.observation.mask.box for each in scene.instances}
    pairs = [(a, b) for a in boxes for b in boxes if a.is_person and not b.is_person and boxes[a].iou(boxes[b])]
    groups = pairs or [(each, each) for each in boxes]
    sizes_px = [boxes[a].longer_side + boxes[b].longer_side for a, b in groups]
    major = (group for group, size_px in zip(groups, sizes_px, strict=True) if size_px >= _MINOR_SHARE * max(sizes_px))
    return list(dict.fromkeys(each for group in major for each in group))
