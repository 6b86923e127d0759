"""What each feature adds to a fit: 3D truth and learned sizes, a term of one's own, a notebook's view, SMPL."""

import os
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from unittest.mock import patch

import phosa
from phosa.evaluation.benchmark import fit_scene, score_scene
from phosa.evaluation.sizes import learn_sizes
from phosa.evaluation.synthetic.scenes import SyntheticScene, synthetic_scene
from phosa.library.library import Library
from phosa.model.settings import Settings
from sections import ecosystem
from sections.measuring import Options, Row, seconds, unless_missing

sys.path.append(str(Path(__file__).parents[2] / "tests"))  # for the files of SMPL's layout


@cache
def _example() -> phosa.Scene:
    return phosa.reconstruct(*phosa.example_files(), device="cpu")


def _own_term(options: Options) -> Iterator[Row]:
    def hand_up(scene: phosa.Scene) -> float:
        points_m = scene["person-2"].keypoints_m
        return (points_m["left_wrist"] - points_m["left_shoulder"])[1] / 0.005

    _example().refit(seed=0)  # the first may compile
    yield Row("Refitting the example from Python", seconds(_example().refit, seed=0), "s")
    yield Row("The same with a term of one's own on a person's pose", seconds(_example().refit, terms=[hand_up]), "s")


def _notebook(options: Options) -> Iterator[Row]:
    size_bytes = sum(map(len, _example()._repr_mimebundle_().values()))
    yield Row("Showing the example in a notebook", seconds(_example()._repr_mimebundle_), "s")
    yield Row("What that adds to the notebook", size_bytes / 1e6, "MB")


def _smpl(options: Options) -> Iterator[Row]:
    """With generated files of the official sizes, in a library of their own."""
    import smpl_files

    scene = _example()
    for model_type, title in {"smpl": "SMPL", **({} if options.quick else {"smplx": "SMPL-X"})}.items():
        with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, PHOSA_HOME=home):
            file = smpl_files.write(smpl_files.generate(Library().body, model_type).arrays, Path(home, "model.npz"))
            yield Row(f"Making a body of an {title} file", seconds(phosa.add_body, file), "s")
            refitted = scene.refit(body="model")
            yield Row(f"Refitting the example to {title}", seconds(scene.refit, body="model"), "s")
            yield Row(f"Exporting its {title} parameters", seconds(refitted.export, Path(home, "people.npz")), "s")


def _truth(options: Options) -> Iterator[Row]:
    library, count = Library(), 2 if options.quick else 8
    fit_scene(synthetic_scene("tuning", count), library, Settings())  # loads the kernels
    scenes: list[SyntheticScene] = []
    making_s = seconds(scenes.extend, (synthetic_scene("tuning", number) for number in range(count)))
    yield Row("Making a synthetic scene", making_s / count, "s")
    fitted = [fit_scene(scene, library, Settings(recipe="independent")) for scene in scenes]
    scoring_s = seconds(list, map(score_scene, scenes, fitted))
    yield Row("Aligned chamfer distances of one pair, as in evaluate meshes", scoring_s / count, "s")
    round_s = seconds(list, learn_sizes(lambda: fitted, library, Settings(), rounds=1))
    yield Row("One round of learn-sizes, for each synthetic scene", round_s / count, "s")


def features(options: Options) -> Iterator[Row]:
    for part in _truth, _own_term, _notebook, _smpl, ecosystem.blender, ecosystem.pytorch3d, ecosystem.detectron2:
        yield from unless_missing(part(options))
