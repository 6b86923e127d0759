"""The fit alone, on the built-in example's planted scene. It needs no network and no data.

python benchmarks/fit.py [--device cpu|cuda]
"""

import argparse
import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Final

import numpy as np
from scipy.spatial.transform import Rotation
from threadpoolctl import threadpool_limits

from phosa.fitting.objects import PoseSearch
from phosa.fitting.solver import NormalEquations, State, descend
from phosa.fitting.stages import Fit
from phosa.fitting.targets import search_target
from phosa.kernels.bit_rows import SIZE
from phosa.kernels.launch import Device
from phosa.kernels.pose_search import climb
from phosa.kernels.silhouettes import COEFFICIENTS, ORIGIN, proxies_of
from phosa.library.library import Library
from phosa.losses.evidence import Evidence, Visibility
from phosa.losses.layout import USUAL_UP, Freedom, Layout, Link
from phosa.losses.posed import Posed
from phosa.model.camera import Camera
from phosa.model.recipe import RECIPES
from phosa.model.scene import Scene
from phosa.model.settings import Settings
from phosa.shapes.example_scene import example_scene

_SILHOUETTES: Final = 100_000
_ADAM_STEPS: Final = 400  # the paper's schedule
_ADAM_RATES: Final = (0.003, 0.01, 0.03, 0.1)


def median_seconds(work: Callable[[], object]) -> float:
    seconds = []
    for _ in range(6):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:])  # the first compiles


def silhouettes_a_second(library: Library, device: Device) -> float:
    """Of the first bicycle's proxy at 64 px: posed, drawn and scored."""
    shape, mask = library.exemplars("bicycle")[0], np.tri(SIZE, dtype=bool)
    target = search_target(Camera(SIZE, SIZE, 120.0, 120.0, 32.0, 32.0), Visibility(mask, ~mask & mask), USUAL_UP)
    poses = np.zeros((_SILHOUETTES, COEFFICIENTS + len(shape.proxy.directions_m)))
    poses[:, :ORIGIN], poses[:, ORIGIN + 2] = Rotation.random(_SILHOUETTES, rng=0).as_matrix().reshape(-1, 9), 4.0
    proxies, exemplars = proxies_of((shape,)), np.zeros(_SILHOUETTES, int)
    return _SILHOUETTES / median_seconds(lambda: climb(proxies, target, exemplars, poses, device=device))


def _cyclist(library: Library) -> Scene:
    planted = example_scene(library)
    return replace(planted, instances=(planted.instance("person-1"), planted.instance("bicycle-1")))


def search_seconds(library: Library, device: Device) -> float:
    """For a ridden bicycle, over all its exemplars."""
    pair, category, exemplars = _cyclist(library), library.categories["bicycle"], library.exemplars("bicycle")

    def search() -> object:
        evidence = Evidence(pair.camera, pair.observations)
        return PoseSearch(evidence, pair.observations[1], category, exemplars, 0, device).candidates

    with threadpool_limits(1):  # as the engine does
        return median_seconds(search)


def fit_seconds(library: Library, device: Device) -> float:
    """For one person and one object, from their masks and landmarks."""
    pair = _cyclist(library)
    waiting = Scene(pair.camera, pending=pair.observations)
    with threadpool_limits(1):
        return median_seconds(lambda: list(Fit(waiting, library, Settings(), device)))


def adam_costs(layout: Layout, rate: float) -> list[float]:
    """On the same objective and gradient, with each parameter scaled by the same stride."""
    state, costs, mean, square = State(layout), [], np.zeros(1), np.zeros(1)
    for step in range(1, _ADAM_STEPS + 1):
        equations = NormalEquations(state)
        mean, square = 0.9 * mean + 0.1 * equations.gradient, 0.999 * square + 0.001 * equations.gradient**2
        state = equations.moved_by(-rate * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8))
        costs.append(state.cost)
    return costs


def compare_solvers(library: Library, pair: Scene) -> None:
    *_, apart = Fit(Scene(pair.camera, pending=pair.observations), library, Settings(recipe="independent"), "cpu")
    rider, bicycle = apart.scene.instances
    layout = Layout(
        Evidence(pair.camera, pair.observations),
        library.categories,
        RECIPES["default"],
        posed={each.id: Posed(each, pair.camera) for each in (rider, bicycle.grown(1.15))},
        freedom={rider.id: Freedom.POSE, bicycle.id: Freedom.PLACE},
        links=tuple(Link(rider.id, bicycle.id, each) for each in library.categories["bicycle"].ways["riding"]),
    )
    ours = [state.cost for state in descend(layout, _ADAM_STEPS)]
    print(
        f"arranging from a cost of {ours[0]:.0f}: Levenberg-Marquardt ends at {ours[-1]:.1f} in {len(ours) - 1} steps"
    )
    for rate in _ADAM_RATES:
        costs = adam_costs(layout, rate)
        level = next((step for step, cost in enumerate(costs, 1) if cost <= 1.05 * ours[-1]), None)
        print(
            f"  Adam at rate {rate}: least {min(costs):.1f} in {_ADAM_STEPS} steps, within 5% of ours at step {level}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    device, library = parser.parse_args().device, Library()
    print(f"{silhouettes_a_second(library, device):,.0f} silhouettes of a bicycle's proxy drawn and scored a second")
    print(f"{search_seconds(library, device):.3f} s to search one object's poses, over all its exemplars")
    print(f"{fit_seconds(library, device):.3f} s to fit one person and one object")
    if device == "cpu":
        compare_solvers(library, _cyclist(library))


if __name__ == "__main__":
    main()
