"""Fits synthetic scenes, and scores them against their truth."""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from phosa.evaluation.chamfer import MISSING, Errors, Triangles, aligned_errors
from phosa.evaluation.synthetic.scenes import SyntheticScene
from phosa.fitting.stages import Fit
from phosa.library.library import Library
from phosa.model.scene import Instance, Scene
from phosa.model.settings import Settings


@dataclass(frozen=True)
class ScoredScene:
    scene: SyntheticScene
    errors: Errors
    aligned: tuple[Instance, ...]  # what was fitted, moved onto the truth


def fit_scene(scene: SyntheticScene, library: Library, settings: Settings) -> Scene:
    return deque(Fit(scene.unfitted, library, settings, "cpu"), maxlen=1)[0].scene


def score_scene(scene: SyntheticScene, fitted: Scene) -> ScoredScene:
    found = {each.id: each for each in fitted.instances}
    if not {scene.person.id, scene.thing.id} <= found.keys():
        return ScoredScene(scene, MISSING, fitted.instances)
    ours = _triangles(found[scene.person.id]), _triangles(found[scene.thing.id])
    errors, similarity = aligned_errors(ours, (_triangles(scene.person), _triangles(scene.thing)))
    return ScoredScene(scene, errors, tuple(_moved(each, similarity) for each in fitted.instances))


def _triangles(instance: Instance) -> Triangles:
    return instance.vertices_m(), instance.shape.display.faces


def _moved(instance: Instance, similarity: np.ndarray) -> Instance:
    linear, scale = similarity[:3, :3], float(np.linalg.norm(similarity[0, :3]))
    rotation, translation_m = linear @ instance.rotation / scale, linear @ instance.translation_m + similarity[:3, 3]
    return replace(instance, rotation=rotation, translation_m=translation_m, scale=scale * instance.scale)
