"""Fits synthetic scenes, and scores them against their truth."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np

from phosa.evaluation.chamfer import MISSING, Errors, Summary, Triangles, aligned_errors, by_group
from phosa.evaluation.synthetic.cast import Split
from phosa.evaluation.synthetic.scenes import SyntheticScene, synthetic_scene
from phosa.fitting.stages import Fit
from phosa.formats.json_text import indented
from phosa.library.library import Library
from phosa.model.scene import Instance, Scene
from phosa.model.settings import Settings


@dataclass(frozen=True)
class ScoredScene:
    scene: SyntheticScene
    errors: Errors
    aligned: tuple[Instance, ...]  # what was fitted, moved onto the truth


def run_benchmark(
    split: Split, count: int, runs: Mapping[str, Settings], library: Library, progress: Callable[[float], None]
) -> dict[str, list[ScoredScene]]:
    """Every run gets the same scenes, with the same noise."""
    scored: dict[str, list[ScoredScene]] = {name: [] for name in runs}
    for number in range(count):
        scene = synthetic_scene(split, number)
        for name, settings in runs.items():
            scored[name].append(score_scene(scene, fit_scene(scene, library, settings)))
        progress((number + 1) / count)
    return scored


def summaries(scored: Sequence[ScoredScene]) -> dict[str, Summary]:
    """Of all, of each category, and of the pairs that do and do not touch."""
    by_touch = (("touching" if each.scene.touching else "apart", each.errors) for each in scored)
    return by_group((each.scene.thing.category, each.errors) for each in scored) | by_group(by_touch)


def encode_figures(runs: Mapping[str, Settings], scored: Mapping[str, Sequence[ScoredScene]]) -> bytes:
    def record(each: ScoredScene) -> dict[str, Any]:
        about = {name: getattr(each.scene, name) for name in ("split", "number", "way", "touching")}
        return about | {"category": each.scene.thing.category} | each.errors._asdict()

    document = {
        name: {"settings": runs[name], "figures": summaries(each), "scenes": list(map(record, each))}
        for name, each in scored.items()
    }
    return indented(msgspec.json.encode(document))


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
