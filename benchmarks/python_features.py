"""What the Python interface adds to a fit of the built-in example: a term of one's own, a notebook's view, SMPL.

python benchmarks/python_features.py
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from unittest.mock import patch

import phosa
from phosa.library.library import Library

sys.path.append(str(Path(__file__).parents[1] / "tests"))  # for the files of SMPL's layout

Rows = Iterator[tuple[str, float, str]]


def _seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


@cache
def _example() -> phosa.Scene:
    return phosa.reconstruct(*phosa.example_files(), device="cpu")


def term_rows(quick: bool) -> Rows:
    def hand_up(scene: phosa.Scene) -> float:
        points_m = scene["person-2"].keypoints_m
        return (points_m["left_wrist"] - points_m["left_shoulder"])[1] / 0.005

    yield "Refitting the example from Python", _seconds(_example().refit, seed=0), "s"
    yield "The same with a term of one's own on a person's pose", _seconds(_example().refit, terms=[hand_up]), "s"


def notebook_rows(quick: bool) -> Rows:
    size_bytes = sum(map(len, _example()._repr_mimebundle_().values()))
    yield "Showing the example in a notebook", _seconds(_example()._repr_mimebundle_), "s"
    yield "What that adds to the notebook", size_bytes / 1e6, "MB"


def smpl_rows(quick: bool) -> Rows:
    """With generated files of the official sizes, in a library of their own."""
    import smpl_files

    scene = _example()
    for model_type, title in {"smpl": "SMPL", **({} if quick else {"smplx": "SMPL-X"})}.items():
        with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, PHOSA_HOME=home):
            file = smpl_files.write(smpl_files.generate(Library().body, model_type).arrays, Path(home, "model.npz"))
            yield f"Making a body of an {title} file", _seconds(phosa.add_body, file), "s"
            refitted = scene.refit(body="model")
            yield f"Refitting the example to {title}", _seconds(scene.refit, body="model"), "s"
            yield f"Exporting its {title} parameters", _seconds(refitted.export, Path(home, "people.npz")), "s"


if __name__ == "__main__":
    for rows in term_rows, notebook_rows, smpl_rows:
        for what, value, unit in rows(False):
            print(f"{what}: {value:.2f} {unit}")
