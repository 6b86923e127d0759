"""How near to the truth the learned sizes come, from starts that are 30% off.

python benchmarks/truth.py [SCENES]
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from statistics import geometric_mean

from phosa.evaluation.benchmark import fit_scene
from phosa.evaluation.sizes import learn_sizes
from phosa.evaluation.synthetic.scenes import CATEGORIES, SyntheticScene, synthetic_scene
from phosa.library.library import Library
from phosa.model.settings import Settings, Size


def show_convergence(scenes: Sequence[SyntheticScene]) -> None:
    library = Library()
    fitted = [fit_scene(scene, library, Settings(recipe="independent")) for scene in scenes]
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
