"""The other ways in which an object could explain its mask, for the user to choose among."""

from typing import Final

from phosa.fitting.objects import PoseSearch
from phosa.fitting.repertoire import categories_for, exemplars_for
from phosa.fitting.summary import mask_overlap
from phosa.kernels.launch import Device
from phosa.library.library import Library
from phosa.losses.evidence import Evidence
from phosa.losses.posed import Posed
from phosa.model.scene import Alternative, Scene

_POSES_EACH: Final = 6


def alternatives(
    scene: Scene, instance_id: str, library: Library, seed: int, device: Device
) -> list[list[Alternative]]:
    """For each exemplar, its distinct poses. Both lists are best first, and every pose is at the object's distance."""
    current, evidence = scene.instance(instance_id), Evidence(scene.camera, scene.observations)
    ranked = []
    category = categories_for(scene, library)[current.category]
    shapes = {shape.name: shape for shape in (*exemplars_for(scene, library, category.name), current.shape)}
    for shape in shapes.values():
        search = PoseSearch(evidence, current.observation, category, [shape], seed, device)
        found = [
            each.grown(current.translation_m[2] / each.translation_m[2]) for each, _ in search.candidates[:_POSES_EACH]
        ]
        ranked.append([Alternative(each, mask_overlap(Posed(each, scene.camera), evidence)) for each in found])
    return sorted(filter(None, ranked), key=lambda poses: -poses[0].overlap)
