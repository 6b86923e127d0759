"""The joint arrangement of people and objects (the paper's section 3.3)."""

from collections.abc import Collection, Generator, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Final, TypeAlias

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from phosa.fitting.gravity import levelled
from phosa.fitting.links import freedoms, reviewed
from phosa.fitting.parking import clear_of_people
from phosa.fitting.solver import State, descend, descend_together
from phosa.losses.collision import penetrations
from phosa.losses.layout import Freedom, Layout
from phosa.losses.pins import pinned_points

Step: TypeAlias = tuple[float, Layout, Mapping[str, float]]  # progress, the layout so far, its losses

_STEPS: Final = 25
_OPEN_PIN_M: Final = 0.05
_SUNK_M, _FIRMNESS = 0.025, 6.0  # whatever is still this deep in something meets a collision term this much firmer
_MOST_WITH_THE_GROUND: Final = 8  # instances; one large problem costs more than many small ones
_STANDS_CLEARLY: Final = 0.5  # of `Posed.prominence`


def _freedom(layout: Layout) -> dict[str, Freedom]:
    return dict.fromkeys(layout.posed, Freedom.SIZE) | freedoms(layout, layout.things(), layout.links)


def whole_losses(layout: Layout) -> Mapping[str, float]:
    """Of every instance, whichever of them the last fit moved."""
    return State(replace(layout, freedom=_freedom(layout))).losses


def _groups(layout: Layout, names: Collection[str], join_overlaps: bool) -> list[Layout]:
    """The layout once for each set that must be solved together, with that set alone left free."""
    sets = DisjointSet(layout.posed)
    for link in layout.links:
        sets.merge(link.person, link.object)
    moving = {other for name in names for other in sets.subset(name)}
    freedom = {name: each for name, each in _freedom(layout).items() if name in moving}
    if join_overlaps:
        for first, second in replace(layout, freedom=freedom).overlapping():
            if first.id in moving and second.id in moving:
                sets.merge(first.id, second.id)
    return [
        replace(layout, freedom={name: freedom[name] for name in sorted(each)})
        for each in sets.subsets()
        if each <= moving
    ]


def _with_the_ground(groups: Sequence[Layout]) -> list[Layout]:
    """The groups that show the ground best, as one that moves it too; and then the others."""
    main: dict[str, Freedom] = {}
    others = []
    for group in sorted(groups, key=lambda each: -max(posed.prominence for posed in each.free())):
        if main and len(main) + len(group.freedom) > _MOST_WITH_THE_GROUND:
            others.append(group)
            continue
        main |= group.freedom
    layout = groups[0]
    for person in (layout.posed[name] for name in main if layout.posed[name].instance.is_person):
        if person.prominence > _STANDS_CLEARLY and layout.recipe.limbs_move and not person.instance.holds.place:
            main[person.id] = Freedom.POSE
    return [replace(layout, freedom=main, ground_moves=True), *others]


def _has_open_pin(layout: Layout) -> bool:
    ends = (pinned_points(layout, link.pin) for link in layout.free_links() if link.pin)
    return any(np.linalg.norm(first.values - second.values) > _OPEN_PIN_M for first, second in ends)


def _has_sunk(layout: Layout) -> bool:
    if layout.recipe.contact != "surfaces" or "collision" not in layout.recipe.weights or len(layout.freedom) < 2:
        return False
    depths_m = (np.linalg.norm(inside.values - exits.values, axis=1).max() for inside, exits, _ in penetrations(layout))
    return any(depth_m > _SUNK_M for depth_m in depths_m)


def _solved(
    layout: Layout, groups: Sequence[Layout], steps: int, start: float, end: float
) -> Generator[Step, None, Layout]:
    for progress, moved, losses in descend_together(layout, groups, steps):
        layout = moved
        yield start + progress * (end - start), layout, losses
    return layout


def settle(layout: Layout, names: Collection[str], levels: bool) -> Iterator[Step]:
    """Moves the named instances and whatever is linked to them. If it `levels`, it revises which way is up too.

    First each object is solved with its users, the rest standing still; then all that overlap, on one ground.
    """
    # Parts must be free to pass through each other on their way to a new pin.
    passing = replace(layout, recipe=layout.recipe.without(["collision"]))
    pinned = [group for group in _groups(passing, names, join_overlaps=False) if _has_open_pin(group)]
    layout = yield from _solved(layout, pinned, _STEPS // 2, 0.0, 0.0)
    linked = [group for group in _groups(layout, names, join_overlaps=False) if len(group.freedom) > 1]
    layout = yield from _solved(layout, linked, _STEPS // 2, 0.0, 0.3)
    names = {*names, *(name for group in linked for name in group.freedom)}
    layout = levelled(reviewed(layout, names), tilting=levels)
    groups = _groups(layout, names, join_overlaps=True)
    if groups and levels and layout.camera_height_m is not None and "ground" in layout.recipe.weights:
        main, *others = _with_the_ground(groups)
        for step, state in enumerate(descend(main, _STEPS)):
            layout = replace(state.layout, freedom={}, ground_moves=False)
            yield 0.3 + 0.3 * step / _STEPS, layout, state.losses
        groups = [replace(layout, freedom=each.freedom) for each in others]
    layout = yield from _solved(layout, groups, _STEPS, 0.6, 0.9)
    firm = replace(layout, recipe=layout.recipe.weighing("collision", _FIRMNESS))
    sunk = [group for group in _groups(firm, names, join_overlaps=False) if _has_sunk(group)]
    layout = yield from _solved(layout, sunk, _STEPS // 2, 0.9, 1.0)
    if layout.recipe.contact == "surfaces" and {"collision", "interaction"} <= layout.recipe.weights.keys():
        for thing in (each for each in layout.things() if each.id in names):
            if (moved := clear_of_people(layout, thing)) is not layout:
                yield 1.0, (layout := moved), {}
