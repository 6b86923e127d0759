"""Scoring against 3D truth, and learning sizes. `rows` times them.

`python benchmarks/truth.py [SCENES]` shows how near to the truth the sizes come, from starts that are 30% off.
"""

import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import geometric_mean

from phosa.evaluation.benchmark import fit_scene, score_scene
from phosa.evaluation.sizes import learn_sizes
from phosa.evaluation.synthetic.scenes import CATEGORIES, SyntheticScene, synthetic_scene
from phosa.library.library import Library
from phosa.model.settings import Settings, Size

_UNARRANGED = Settings(recipe="independent")


def rows(quick: bool) -> Iterator[tuple[str, float, str]]:
    library, count = Library(), 2 if quick else 8
    fit_scene(synthetic_scene("tuning", count), library, Settings())  # loads the kernels
    start = time.perf_counter()
    scenes = [synthetic_scene("tuning", number) for number in range(count)]
    yield "Making a synthetic scene", (time.perf_counter() - start) / count, "s"
    fitted = [fit_scene(scene, library, _UNARRANGED) for scene in scenes]
    start = time.perf_counter()
    list(map(score_scene, scenes, fitted))
    yield "Aligned chamfer distances of one pair, as in evaluate meshes", (time.perf_counter() - start) / count, "s"
    start = time.perf_counter()
    list(learn_sizes(lambda: fitted, library, Settings(), rounds=1))
    yield "One round of learn-sizes, for each synthetic scene", (time.perf_counter() - start) / count, "s"


def show_convergence(scenes: Sequence[SyntheticScene]) -> None:
    library = Library()
    fitted = [fit_scene(scene, library, _UNARRANGED) for scene in scenes]
    true_m = {
        name: geometric_mean(each.thing.size_m for each in scenes if each.touching and each.thing.category == name)
        for name in CATEGORIES
    }
    for factor in (0.7, 1.3):
        usual = map(library.category, CATEGORIES)
        start = Settings(sizes=tuple(Size(each.name, factor * each.length_m, each.spread) for each in usual))
        wrong = [
            replace(scene, instances=tuple(each if each.is_person else each.grown(factor) for each in scene.instances))
            for scene in fitted
        ]
        for number, estimates in enumerate(learn_sizes(wrong.copy, library, start, rounds=6), start=1):
            print(f"From {factor - 1:+.0%}, round {number}")
            for name, each in estimates.items():
                error = f"{each.mean_length_m / true_m[name] - 1:+.1%} ± {each.standard_error:.1%}"
                print(f"  {name:14} length {each.size.length_m:.3f} m, mean off by {error}", flush=True)


if __name__ == "__main__":
    show_convergence([synthetic_scene("report", n) for n in range(int(sys.argv[1]) if sys.argv[1:] else 200)])
