"""Levenberg-Marquardt over whatever a layout leaves free. Bodies, objects and whole scenes all go through it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from itertools import chain, islice
from typing import Final

import numpy as np
from jaxtyping import Float

from phosa.losses.gravity import GROUND, with_ground_changed
from phosa.losses.layout import Freedom, Layout
from phosa.losses.posed import GROWTH, SHIFT, TURN, Posed
from phosa.losses.rows import Owner, Rows
from phosa.model.flexing import coefficient_limits
from phosa.model.terms import TERM_NAMES

_ROWS_OF: Final = {name: import_module(f"phosa.losses.{name}").rows for name in TERM_NAMES}
_FIRST_DAMPING, _LEAST_DAMPING = 10.0, 0.02
_MOST_REFUSALS: Final = 4
_GROUND_STRIDES: Final = np.array([0.15, 0.15, 0.6])
# Costs are in squared standard deviations, so a gain much under 1 tells nothing about the scene.
_NEGLIGIBLE_GAIN: Final = 0.02


@dataclass(frozen=True)
class State:
    layout: Layout

    @cached_property
    def rows(self) -> dict[str, list[Rows]]:
        rows_of = {**_ROWS_OF, **self.layout.recipe.own}
        return {name: list(rows_of[name](self.layout)) for name in self.layout.recipe.weights}

    @cached_property
    def losses(self) -> dict[str, float]:
        weights = self.layout.recipe.weights
        return {name: weights[name] * sum(each.cost for each in rows) for name, rows in self.rows.items()}

    @property
    def cost(self) -> float:
        return sum(self.losses.values())


def _strides(posed: Posed, freedom: Freedom) -> Float[np.ndarray, "size"]:
    """A fair-sized step for each entry of an instance's vector, and zero for those that may not change."""
    instance, holds, strides = posed.instance, posed.instance.holds, np.zeros(posed.size)
    if holds.locked:
        return strides
    if not holds.fixes_size:
        strides[GROWTH] = 0.3 / max(instance.translation_m[2], 1.0)
    if freedom >= Freedom.PLACE and not holds.place:
        strides[TURN], strides[SHIFT] = 0.3, (0.1, 0.1, 0.3)
    if freedom >= Freedom.POSE and (instance.is_person or not holds.place):
        skeleton = instance.shape.skeleton
        loose = np.array([[name not in holds.joints] for name in skeleton.names])
        strides[posed.angles] = 0.4 * (loose & (skeleton.upper_rad > skeleton.lower_rad)).ravel()
    if freedom >= Freedom.BUILD and not (holds.fixes_size or holds.stretch):
        strides[posed.coefficients] = 1.0
    return strides


class NormalEquations:
    """At one state, in units of strides."""

    def __init__(self, state: State) -> None:
        self._layout = layout = state.layout
        self._strides: dict[Owner, np.ndarray] = {
            each: _strides(each, layout.freedom[each.id]) for each in layout.free()
        }
        if layout.ground_moves:
            self._strides[GROUND] = _GROUND_STRIDES
        self._entries = {posed: np.flatnonzero(strides) for posed, strides in self._strides.items()}
        ends = np.cumsum([len(entries) for entries in self._entries.values()])
        self._spans = {
            posed: slice(end - len(each), end) for (posed, each), end in zip(self._entries.items(), ends, strict=True)
        }
        self._hessian, self.gradient = np.zeros((ends[-1], ends[-1])), np.zeros(ends[-1])
        for name, term_rows in state.rows.items():
            for rows in term_rows:
                self._add(rows, layout.recipe.weights[name])
        strides = np.concatenate([self._strides[posed][entries] for posed, entries in self._entries.items()])
        self._hessian *= np.outer(strides, strides)
        self.gradient *= strides
        for posed in layout.free(Freedom.POSE):
            self._hold_at_limits(posed)

    def _add(self, rows: Rows, weight: float) -> None:
        residuals, jacobians = rows.linearised(self._entries)
        blocks = [(self._spans[posed], jacobian) for posed, jacobian in jacobians.items()]
        for span, block in blocks:
            self.gradient[span] += weight * (residuals @ block)
            for other_span, other_block in blocks:
                self._hessian[span, other_span] += weight * (block.T @ other_block)

    def _hold_at_limits(self, posed: Posed) -> None:
        """A joint that presses on its limit takes no part, or the others would count on its moving."""
        skeleton, angles_rad, span = posed.instance.shape.skeleton, posed.instance.angles_rad, self._spans[posed]
        blocked_way = np.zeros(posed.size)
        blocked_way[posed.angles] = (
            1.0 * (angles_rad >= skeleton.upper_rad) - (angles_rad <= skeleton.lower_rad)
        ).ravel()
        coefficients, (least, most) = posed.instance.coefficients, coefficient_limits(posed.instance.shape)
        blocked_way[posed.coefficients] = 1.0 * (coefficients >= most) - (coefficients <= least)
        held = span.start + np.flatnonzero(blocked_way[self._entries[posed]] * self.gradient[span] < 0)
        self.gradient[held] = self._hessian[held] = self._hessian[:, held] = 0.0

    def stepped(self, damping: float) -> State:
        return self.moved_by(-np.linalg.solve(self._hessian + damping * np.eye(len(self.gradient)), self.gradient))

    def moved_by(self, step: Float[np.ndarray, "free"]) -> State:
        layout, changed = self._layout, []
        for owner, span in self._spans.items():
            if span.start == span.stop:
                continue
            change = self._strides[owner].copy()
            change[self._entries[owner]] *= step[span] / max(1.0, np.abs(step[span]).max() / 2)
            if isinstance(owner, Posed):
                changed.append(owner.changed_by(change))
            else:
                layout = with_ground_changed(layout, change)
        return State(layout.with_posed(changed))


def descend(layout: Layout, steps: int) -> Iterator[State]:
    """The start, then each better state, until no step gains enough or `steps` have been tried."""
    state = State(layout.with_posed(each.in_front() for each in layout.free()))
    damping, refusals, equations = _FIRST_DAMPING, 0, None
    yield state
    for _ in range(steps):
        equations = equations or NormalEquations(state)
        trial = equations.stepped(damping)
        gain = state.cost - trial.cost
        if gain > 0:
            state, damping, refusals, equations = trial, max(damping / 3, _LEAST_DAMPING), 0, None
            yield state
        else:
            damping, refusals = damping * 6, refusals + 1
        if 0 <= gain < _NEGLIGIBLE_GAIN or refusals == _MOST_REFUSALS:
            return


def solve(layout: Layout, steps: int) -> State:
    *_, last = descend(layout, steps)
    return last


def descend_together(
    whole: Layout, parts: Sequence[Layout], steps: int
) -> Iterator[tuple[float, Layout, Mapping[str, float]]]:
    """Solves separate parts of a layout a step each in turn. Yields the progress, the whole, and the summed losses."""
    runs = [descend(part, steps) for part in parts]
    if len(runs) > 1:  # one goes a step ahead, so that a crowd is seen to respond before all have taken theirs
        *_, ahead = islice(runs[0], 2)
        runs[0] = chain([ahead], runs[0])
        yield 0.0, whole.with_posed(ahead.layout.free()), {}
    latest: dict[int, State] = {}
    for step in range(steps + 1):
        moved = {index: state for index, run in enumerate(runs) if (state := next(run, None))}
        if not moved:
            return
        latest |= moved
        whole = whole.with_posed(posed for state in moved.values() for posed in state.layout.free())
        losses: Counter[str] = Counter()
        for state in latest.values():
            losses.update(state.losses)
        yield max(step / steps, 1 - len(moved) / len(runs)), whole, dict(losses)
