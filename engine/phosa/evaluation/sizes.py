"""Learning each category's size from the people who use it (the paper's Figure 7)."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Final, NamedTuple

import numpy as np
from scipy.stats import median_abs_deviation

from phosa.fitting.stages import Fit
from phosa.formats.sizes_file import SizeRecord
from phosa.library.library import Library
from phosa.model.category import Category
from phosa.model.observation import PERSON
from phosa.model.scene import Instance, Redo, Scene
from phosa.model.settings import Settings, Size

FEWEST_INSTANCES: Final = 5
_SETTLED: Final = 0.02  # a change in a length, as a share of it, that counts as none however many instances there are
# Under its own spread a fit would only repeat the start, and resize the people to suit it.
_OPEN_SPREAD: Final = 0.3
# The quantiles that a mean is taken over. More is cut from the top: a child taken for an adult enlarges their things.
_KEPT: Final = np.linspace(0.1, 0.75, 50)
_SPREAD_WORTH: Final = 20  # the start's spread counts as much as this many instances


class Measure(NamedTuple):
    length_m: float
    scale: float  # against its exemplar, since a longboard is no sign that boards are large


@dataclass(frozen=True)
class Estimate:
    start: Category
    measures: tuple[Measure, ...]
    people_spread: float
    settled: bool = False

    @property
    def _scatter(self) -> float:
        return float(median_abs_deviation(np.log([each.scale for each in self.measures]), scale="normal"))

    @property
    def factor(self) -> float:
        """How many times as large as at the start."""
        return _trimmed_mean([each.scale for each in self.measures]) / self.start.scale

    @property
    def standard_error(self) -> float:
        """Of the factor's logarithm. Trimming costs a tenth more than a plain mean's."""
        return 1.1 * max(self._scatter, self.people_spread) / len(self.measures) ** 0.5

    @property
    def mean_length_m(self) -> float:
        return _trimmed_mean([each.length_m for each in self.measures])

    @property
    def size(self) -> Size:
        # Each thing was measured against someone of unknown stature, which adds to the scatter.
        own_variance = max(self._scatter**2 - self.people_spread**2, 0)
        variance = np.average((own_variance, self.start.spread**2), weights=(len(self.measures), _SPREAD_WORTH))
        return Size(self.start.name, self.start.length_m * self.factor, float(np.sqrt(variance)))

    @property
    def record(self) -> SizeRecord:
        learned = {
            "instances": len(self.measures),
            "start_length_m": round(self.start.length_m, 4),
            "mean_length_m": round(self.mean_length_m, 4),
            "standard_error": round(self.standard_error, 3),
        }
        return SizeRecord(round(self.size.length_m, 4), round(self.size.spread, 3), learned)


def _trimmed_mean(values: list[float]) -> float:
    return float(np.exp(np.quantile(np.log(values), _KEPT).mean()))


def learn_sizes(
    scenes: Callable[[], Iterable[Scene]], library: Library, settings: Settings, rounds: int
) -> Iterator[dict[str, Estimate]]:
    """Each round's estimates, until all have settled. With no rounds, those of the scenes as they stand.

    The start is `settings.sizes`, or else the library. `scenes` is called each round, so they need not stay in memory.
    """
    starts = dict(library.categories)
    starts |= {each.category: each.applied_to(library.category(each.category)) for each in settings.sizes}
    people_spread = starts[PERSON].spread
    estimates: dict[str, Estimate] = {}
    moving = set(starts) - {PERSON}
    for _ in range(max(rounds, 1)):
        expected = starts | {name: each.size.applied_to(each.start) for name, each in estimates.items()}
        measures: dict[str, list[Measure]] = defaultdict(list)
        for scene in scenes():
            for thing in _in_use(_refitted(scene, expected, moving, library, settings) if rounds else scene):
                exemplar_m = np.ptp(thing.shape.display.vertices_m, axis=0).max()
                measures[thing.category].append(Measure(thing.size_m, float(thing.size_m / exemplar_m)))
        for name in moving:
            if len(measures[name]) >= FEWEST_INSTANCES:
                found = Estimate(starts[name], tuple(measures[name]), people_spread)
                change = abs(np.log(found.size.length_m / expected[name].length_m))
                estimates[name] = replace(found, settled=bool(change < max(_SETTLED, found.standard_error)))
            elif name in estimates:
                del estimates[name]
        yield dict(sorted(estimates.items()))
        if not (moving := {name for name, each in estimates.items() if not each.settled}):
            return


def _in_use(scene: Scene) -> list[Instance]:
    used = {contact.object for contact in scene.contacts}
    return [each for each in scene.instances if each.id in used]


def _refitted(
    scene: Scene, expected: Mapping[str, Category], names: Collection[str], library: Library, settings: Settings
) -> Scene:
    """The named categories' things that meet someone in the photo, and those people. What a user has held stays."""
    pairs = [
        (person.id, thing.id)
        for person in scene.instances
        for thing in scene.instances
        if person.is_person and thing.category in names and _meet(person, thing)
    ]
    if not pairs:
        return replace(scene, contacts=())
    opened = {name: replace(expected[name], spread=_OPEN_SPREAD) for name in names}
    scene = replace(scene, categories={**scene.categories, **expected, **opened})
    scene = scene.needing(Redo.SEARCH, *(name for pair in pairs for name in pair))
    return deque(Fit(scene, library, settings, "cpu"), maxlen=1)[0].scene


def _meet(person: Instance, thing: Instance) -> bool:
    box = person.observation.mask.box
    return box.grown(0.05 * box.longer_side).intersection(thing.observation.mask.box).area > 0
