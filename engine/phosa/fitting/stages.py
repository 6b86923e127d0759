"""Does whatever a scene still needs: people, then objects, then their arrangement."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Final

import numpy as np

from phosa.ecosystem.torch3d import first_hits
from phosa.fitting import people
from phosa.fitting.arrangement import Step, settle, whole_losses
from phosa.fitting.changing_body import body_for, with_body
from phosa.fitting.choosing import likeliest, relink
from phosa.fitting.company import seated_like_their_company
from phosa.fitting.given import as_given
from phosa.fitting.gravity import levelled
from phosa.fitting.keypoint_search import TO_PHOTO, KeypointSearch
from phosa.fitting.links import recalled_links, with_pins
from phosa.fitting.objects import PoseSearch
from phosa.fitting.own_terms import obeyed
from phosa.fitting.parking import parted
from phosa.fitting.repertoire import categories_for, exemplars_for
from phosa.fitting.solver import descend_together
from phosa.fitting.summary import assessed, ground_under, mask_overlap, summarise
from phosa.kernels.launch import Device
from phosa.library.library import Library
from phosa.losses.evidence import Evidence
from phosa.losses.layout import Freedom, Layout
from phosa.losses.posed import Posed
from phosa.model.observation import PERSON, Observation
from phosa.model.recipe import Recipe
from phosa.model.scene import Occluder, Omission, Redo, Scene
from phosa.model.settings import Settings
from phosa.model.shape import Shape
from phosa.model.snapshot import Snapshot, Stage
from phosa.model.terms import OwnTerm

_SMALLEST_PX: Final = 12
_SURE_SCORE, _PLAIN_PX = 0.8, 36
# An object keeps a poorer fit than a person does: a user can change its exemplar, and its place is still about right.
_LEAST_OBJECT_OVERLAP, _LEAST_PERSON_OVERLAP, _LEAST_GUESSED_OVERLAP = 0.1, 0.3, 0.5
_REFINING_STEPS: Final = 12


class Fit:
    """Iterate over it to run it. Each snapshot's scene says what is left to do, so a fit can go on from any of them."""

    def __init__(
        self, scene: Scene, library: Library, settings: Settings, device: Device, own_terms: Sequence[OwnTerm] = ()
    ) -> None:
        self._body, self._own_terms = body_for(scene, library, settings.body), own_terms
        scene = with_body(scene, self._body)
        self._scene, self._library, self._seed, self._device = scene, library, settings.seed, device
        self._new = {observation.id for observation in scene.pending}
        self._searches: dict[str, PoseSearch] = {}
        posed = {instance.id: Posed(instance, scene.camera) for instance in scene.instances}
        evidence = Evidence(scene.camera, scene.observations)
        categories = categories_for(scene, library, settings.sizes)
        layout = Layout(evidence, categories, Recipe.chosen_by(settings), posed, refusals=scene.refusals)
        if settings.renderer == "pytorch3d":
            layout = replace(layout, seen_at=lambda each, at_px: first_hits(at_px, each.projected, each.proxy.faces))
        self._layout = with_pins(replace(layout, links=recalled_links(layout, scene.contacts)), scene.pins)
        # A correction to one part of a scene must not tilt the rest.
        self._levels = not scene.ground or all(scene.todo.get(name, Redo.SETTLE) > Redo.SETTLE for name in posed)
        if scene.ground:
            self._layout = replace(self._layout, up=np.array(scene.ground.up))
        for observation in scene.pending:
            if omission := self._obstacle(observation):
                self._omit(observation, omission)
            elif given := as_given(observation, self._exemplars(observation.category), scene.camera):
                self._layout = self._layout.with_posed([Posed(given, scene.camera)])
                self._leave(Redo.SEARCH, [observation.id])

    def __iter__(self) -> Iterator[Snapshot]:
        losses: Mapping[str, float] = {}
        for stage, steps in (
            (Stage.PEOPLE, self._people),
            (Stage.OBJECTS, self._objects),
            (Stage.ARRANGE, self._arrange),
        ):
            if self._has_work(stage):
                yield Snapshot(stage, 0.0, self._summary())
                for progress, self._layout, losses in steps():
                    yield Snapshot(stage, progress, self._summary(), losses)
        if self._layout.recipe.arranges:
            losses = whole_losses(self._layout)
        scene = assessed(self._layout, replace(self._summary(), todo={}))
        yield Snapshot(Stage.DONE, 1.0, replace(scene, ground=ground_under(self._layout, scene)), losses)

    def _summary(self) -> Scene:
        self._scene = summarise(self._layout, self._scene)
        if self._levels or not self._scene.ground:
            self._scene = replace(self._scene, ground=ground_under(self._layout, self._scene))
        return self._scene

    def _has_work(self, stage: Stage) -> bool:
        if stage is Stage.ARRANGE:
            return self._layout.recipe.arranges and bool(self._scene.todo)
        return bool(self._needing(Redo.REFINE, people=stage is Stage.PEOPLE))

    def _needing(self, redo: Redo, people: bool) -> list[Observation]:
        """Largest first."""
        scene = self._scene
        fitted = (scene.observation(name) for name, left in scene.todo.items() if left >= redo)
        chosen = (each for each in (*scene.pending, *fitted) if (each.category == PERSON) == people)
        return sorted(chosen, key=lambda each: (-each.mask.box.area, each.id))

    def _leave(self, redo: Redo, names: Iterable[str]) -> None:
        self._scene = replace(self._scene, todo={**self._scene.todo, **dict.fromkeys(names, redo)})

    def _exemplars(self, category: str) -> Sequence[Shape]:
        return [self._body] if category == PERSON else exemplars_for(self._scene, self._library, category)

    def _obstacle(self, observation: Observation) -> Omission | None:
        if not self._exemplars(observation.category):
            return Omission.NO_MESH
        if observation.crowd:
            return Omission.CROWD
        if observation.mask.box.longer_side < _SMALLEST_PX:
            return Omission.TOO_SMALL
        # For someone who is surely there, even doubtful landmarks are tried. The mask then has to bear them out.
        plain = observation.score >= _SURE_SCORE and observation.mask.box.longer_side >= _PLAIN_PX
        seen = observation.landmarks
        if observation.category == PERSON and not (
            people.recognisable(seen) or (plain and seen and seen.confidence.any())
        ):
            return Omission.NO_LANDMARKS
        return None

    def _omit(self, observation: Observation, omission: Omission) -> None:
        scene, layout, name = self._scene, self._layout, observation.id
        pending = tuple(each for each in scene.pending if each.id != name)
        occluders = (*scene.occluders, Occluder(observation, omission))
        self._scene = replace(scene.unfitted(name), pending=pending, occluders=occluders)
        posed = {other: each for other, each in layout.posed.items() if other != name}
        self._layout = replace(layout, posed=posed, links=tuple(each for each in layout.links if name not in each[:2]))

    def _refined(self, observations: Sequence[Observation], recipe: Recipe, freedom: Freedom) -> Iterator[Step]:
        """Each instance on its own, against its mask. A new one that still misses it becomes an occluder."""
        before = {each.id: self._layout.posed[each.id] for each in observations}
        parts = [people.alone(self._layout, posed, recipe, freedom) for posed in before.values()]
        for progress, layout, losses in descend_together(self._layout, parts, _REFINING_STEPS):
            yield 0.5 + progress / 2, layout, losses
        self._leave(Redo.RELINK, before)
        for observation in observations:
            posed = self._layout.posed[observation.id]
            vouched_for = observation.id not in self._new or (observation.landmarks and observation.landmarks.placed)
            least = _LEAST_PERSON_OVERLAP if posed.instance.is_person else _LEAST_OBJECT_OVERLAP
            if posed.instance.is_person and not people.recognisable(observation.landmarks):
                least = _LEAST_GUESSED_OVERLAP
            if not (vouched_for or mask_overlap(posed, self._layout.evidence) >= least):
                self._omit(observation, Omission.NO_FIT)

    def _people(self) -> Iterator[Step]:
        waiting = self._needing(Redo.SEARCH, people=True)
        for done, observation in enumerate(waiting, start=1):
            person = people.place_person(self._layout, observation, self._body)
            self._leave(Redo.REFINE, [person.id])
            yield done / len(waiting) / 2, self._layout.with_posed([person]), {}
        yield from self._refined(self._needing(Redo.REFINE, people=True), people.TO_MASK, Freedom.BUILD)

    def _search(self, observation: Observation) -> PoseSearch:
        if observation.id not in self._searches:
            exemplars, seed = self._exemplars(observation.category), self._seed
            self._searches[observation.id] = KeypointSearch(self._layout, observation, exemplars, seed, self._device)
        return self._searches[observation.id]

    def _level(self) -> None:
        """Revises which way is up. Sizes are still too rough to hold anything to a ground."""
        if self._levels:
            self._layout = replace(self._layout, up=levelled(self._layout, tilting=True).up)

    def _objects(self) -> Iterator[Step]:
        self._level()
        waiting = self._needing(Redo.SEARCH, people=False)
        for done, observation in enumerate(waiting, start=1):
            found = [Posed(each, self._scene.camera) for each in likeliest(self._layout, self._search(observation))]
            if found or observation.id in self._layout.posed:
                self._leave(Redo.REFINE, [observation.id])
                # Links to the pose before may name parts that this exemplar lacks.
                yield done / len(waiting) / 2, self._layout.unlinked(observation.id).with_posed(found), {}
            else:
                self._omit(observation, Omission.NO_FIT)
        yield from self._refined(self._needing(Redo.REFINE, people=False), TO_PHOTO, self._layout.object_freedom)

    def _arrange(self) -> Iterator[Step]:
        self._layout = with_pins(self._layout, self._scene.pins)
        self._level()
        changed_people = [self._layout.posed[each.id] for each in self._needing(Redo.RELINK, people=True)]
        for thing in self._layout.things():
            box = thing.instance.observation.mask.box
            if any(person.box.intersection(box).area for person in changed_people):
                self._leave(Redo.RELINK, [thing.id])
        self._leave(Redo.SETTLE, (person.id for person in changed_people))

        waiting = self._needing(Redo.RELINK, people=False)
        share = len(waiting) / (len(waiting) + len(self._scene.todo))
        for done, observation in enumerate(waiting, start=1):
            thing = self._layout.posed[observation.id]
            # A pose that the user has just picked is refined, and not searched around.
            picked = thing.instance.holds.heading and observation.id not in self._searches
            for layout in relink(self._layout, thing, None if picked else self._search(observation)):
                yield share * done / len(waiting), layout, {}
            self._layout = seated_like_their_company(self._layout, [each.id for each in changed_people])
            self._leave(Redo.SETTLE, [observation.id])
        for observation in reversed(waiting):
            self._layout = parted(self._layout, observation.id, self._searches.get(observation.id))
        for progress, layout, losses in settle(self._layout, self._scene.todo, self._levels):
            yield share + (1 - share) * progress, layout, losses
        if self._own_terms:
            yield from obeyed(self._layout, self._summary(), self._own_terms)
