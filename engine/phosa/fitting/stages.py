"""From observations to a scene: people, then objects, then their arrangement."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Final

import numpy as np

from phosa.fitting import people
from phosa.fitting.arrangement import Step, arrange
from phosa.fitting.gravity import estimate_up
from phosa.fitting.objects import Candidate, PoseSearch
from phosa.fitting.solver import descend_together
from phosa.fitting.summary import summarise
from phosa.kernels.launch import Device
from phosa.library.library import Library
from phosa.losses.evidence import Evidence
from phosa.losses.layout import Freedom, Layout
from phosa.losses.posed import Posed
from phosa.model.camera import NEAR_PLANE_M, Camera
from phosa.model.observation import PERSON, Observation
from phosa.model.recipe import RECIPES, Recipe
from phosa.model.scene import Occluder, Omission, Scene
from phosa.model.settings import Settings
from phosa.model.snapshot import Snapshot, Stage

_SMALLEST_PX: Final = 12
_LEAST_OVERLAP: Final = 0.15
_REFINING_STEPS: Final = 12
_TO_MASK: Final = Recipe({"silhouette": 1.0, "upright": 1.0, "scale": 1.0})


class Fit:
    """One photo's fit. Iterate over it to run it."""

    def __init__(
        self, camera: Camera, observations: Sequence[Observation], library: Library, settings: Settings, device: Device
    ) -> None:
        self._library, self._seed, self._device = library, settings.seed, device
        recipe = RECIPES[settings.recipe].without(settings.without)
        self._layout = Layout(Evidence(camera, observations), library.categories, recipe)
        self._scene = Scene(camera, pending=tuple(observations))
        self._searches: dict[str, tuple[PoseSearch, list[Candidate]]] = {}
        for observation in observations:
            if omission := self._obstacle(observation):
                self._omit(observation, omission)

    def __iter__(self) -> Iterator[Snapshot]:
        yield from self._snapshots(Stage.PEOPLE, self._people())
        yield from self._snapshots(Stage.OBJECTS, self._objects())
        self._layout = replace(self._layout, up=estimate_up(self._layout))
        losses: Mapping[str, float] = {}
        if self._layout.recipe.arranges:
            for snapshot in self._snapshots(Stage.ARRANGE, arrange(self._layout, self._searches)):
                losses = snapshot.losses
                yield snapshot
        yield Snapshot(Stage.DONE, 1.0, summarise(self._layout, self._scene), losses)

    def _snapshots(self, stage: Stage, steps: Iterable[Step]) -> Iterator[Snapshot]:
        yield Snapshot(stage, 0.0, summarise(self._layout, self._scene))
        for progress, layout, losses in steps:
            self._layout = layout
            yield Snapshot(stage, progress, summarise(layout, self._scene), losses)

    def _obstacle(self, observation: Observation) -> Omission | None:
        if observation.category not in self._library.categories:
            return Omission.NO_MESH
        if observation.crowd:
            return Omission.CROWD
        if observation.mask.box.longer_side < _SMALLEST_PX:
            return Omission.TOO_SMALL
        seen = observation.landmarks
        if observation.category == PERSON and (not seen or np.count_nonzero(seen.confidence) < people.LEAST_LANDMARKS):
            return Omission.NO_LANDMARKS
        return None

    def _omit(self, observation: Observation, omission: Omission) -> None:
        pending = tuple(each for each in self._scene.pending if each is not observation)
        occluders = (*self._scene.occluders, Occluder(observation, omission))
        self._scene = replace(self._scene, pending=pending, occluders=occluders)
        posed = {name: each for name, each in self._layout.posed.items() if name != observation.id}
        self._layout = replace(self._layout, posed=posed)
        self._searches.pop(observation.id, None)

    def _refined(self, observations: Sequence[Observation], recipe: Recipe, freedom: Freedom) -> Iterator[Step]:
        """Each instance on its own, against its mask. One that still misses it becomes an occluder."""
        fitted = [each for each in observations if each.id in self._layout.posed]
        parts = [people.alone(self._layout, self._layout.posed[each.id], recipe, freedom) for each in fitted]
        for progress, layout, losses in descend_together(self._layout, parts, _REFINING_STEPS):
            yield 0.5 + progress / 2, layout, losses
        for observation in fitted:
            posed = self._layout.posed[observation.id]
            in_front = posed.instance.translation_m[2] > NEAR_PLANE_M
            if not (in_front and people.mask_overlap(posed, self._layout.evidence) >= _LEAST_OVERLAP):
                self._omit(observation, Omission.NO_FIT)

    def _people(self) -> Iterator[Step]:
        waiting = [each for each in self._scene.pending if each.category == PERSON]
        for done, observation in enumerate(waiting, start=1):
            person = people.place_person(self._layout, observation, self._library.body)
            yield done / len(waiting) / 2, self._layout.with_posed([person]), {}
        yield from self._refined(waiting, people.TO_MASK, Freedom.BUILD)

    def _objects(self) -> Iterator[Step]:
        waiting, evidence = [each for each in self._scene.pending if each.category != PERSON], self._layout.evidence
        for done, observation in enumerate(waiting, start=1):
            category = self._library.categories[observation.category]
            exemplars = self._library.exemplars(category.name)
            search = PoseSearch(evidence, observation, category, exemplars, self._seed, self._device)
            if not (candidates := search.candidates()):
                self._omit(observation, Omission.NO_FIT)
                continue
            self._searches[observation.id] = search, candidates
            yield done / len(waiting) / 2, self._layout.with_posed([Posed(candidates[0].instance, evidence.camera)]), {}
        yield from self._refined(waiting, _TO_MASK, Freedom.PLACE)
