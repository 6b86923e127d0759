"""The terms that a user wrote, as plain functions of a scene. Their slopes come from nudging each parameter."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Final

import numpy as np
from jaxtyping import Float

from phosa.fitting.arrangement import Step
from phosa.fitting.links import freedoms
from phosa.fitting.solver import State, descend_together
from phosa.losses.layout import Freedom, Layout
from phosa.losses.posed import Posed
from phosa.losses.rows import Entries
from phosa.model.errors import PhosaError
from phosa.model.scene import Scene
from phosa.model.terms import OwnTerm

_STEPS: Final = 25
_NUDGE: Final = 1e-4  # in metres or radians; large enough for a function in single precision
_PROBE: Final = 0.01


@dataclass(frozen=True)
class _OwnRows:
    """What the solver asks of `Rows`."""

    term: OwnTerm
    scene: Scene

    def _values_with(self, posed: Posed) -> Float[np.ndarray, "m"]:
        values = self.term.residuals(self.scene.with_instance(posed.instance))
        if values.shape != self.values.shape:
            raise PhosaError(
                f"The term {self.term.name} gave {len(self.values)} residuals, then {len(values)} for nearly the same "
                "scene. Return zeros for those that do not apply."
            )
        return values

    @cached_property
    def values(self) -> Float[np.ndarray, "m"]:
        return self.term.residuals(self.scene)

    @property
    def cost(self) -> float:
        return float(self.values @ self.values)

    def depends_on(self, posed: Posed) -> bool:
        change = _PROBE * np.random.default_rng(0).normal(size=posed.size)
        return any(
            not np.array_equal(self._values_with(posed.changed_by(way * change)), self.values) for way in (1, -1)
        )

    def _slopes(self, posed: Posed, entry: int) -> Float[np.ndarray, "m"]:
        change = np.zeros(posed.size)
        # A joint at its upper limit can only be nudged back.
        room = np.full(posed.size, np.inf)
        room[posed.angles] = (posed.instance.shape.skeleton.upper_rad - posed.instance.angles_rad).ravel()
        change[entry] = _NUDGE if room[entry] > _NUDGE else -_NUDGE
        return (self._values_with(posed.changed_by(change)) - self.values) / change[entry]

    def linearised(self, free: Mapping[Posed, Entries]) -> tuple[np.ndarray, dict[Posed, np.ndarray]]:
        return self.values, {
            posed: np.column_stack([self._slopes(posed, entry) for entry in entries])
            for posed, entries in free.items()
            if len(entries) and self.depends_on(posed)
        }


def _rows(term: OwnTerm, scene: Scene, layout: Layout) -> list[_OwnRows]:
    return [_OwnRows(term, replace(scene, instances=tuple(each.instance for each in layout.posed.values())))]


def obeyed(layout: Layout, scene: Scene, terms: Sequence[OwnTerm]) -> Iterator[Step]:
    """One more descent, with the terms among the recipe's. It moves what they look at, and what touches that."""
    own = {term.name: partial(_rows, term, scene) for term in terms}
    weights = {**layout.recipe.weights, **{term.name: term.weight for term in terms}}
    layout = replace(layout, recipe=replace(layout.recipe, weights=weights, own=own))
    rows = [each for term in terms for each in _rows(term, scene, layout)]
    watched = [posed for posed in layout.posed.values() if any(each.depends_on(posed) for each in rows)]
    linked = {name for posed in watched for name in scene.in_contact_with(posed.id)}
    usual = freedoms(layout, layout.things(), layout.links)
    freedom = {name: usual.get(name, Freedom.SIZE) for name in sorted(linked)}
    person = Freedom.POSE if layout.recipe.limbs_move else Freedom.PLACE
    freedom |= {each.id: (person if each.instance.is_person else layout.object_freedom) for each in watched}
    yield 1.0, layout, State(replace(layout, freedom=freedom)).losses
    for _, moved, losses in descend_together(layout, [replace(layout, freedom=freedom)] if freedom else [], _STEPS):
        yield 1.0, moved, losses
