"""The joint arrangement of people and objects (the paper's section 3.3)."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Final, TypeAlias

from scipy.cluster.hierarchy import DisjointSet

from phosa.fitting.gravity import estimate_up
from phosa.fitting.links import overlapping_boxes
from phosa.fitting.objects import Candidate, PoseSearch
from phosa.fitting.solver import descend_together
from phosa.fitting.trials import choose, freedoms, worthwhile
from phosa.losses.layout import Freedom, Layout

Step: TypeAlias = tuple[float, Layout, Mapping[str, float]]  # progress, the layout so far, its losses

_STEPS: Final = 25
_CHOOSING_SHARE: Final = 0.4  # of the progress


def _things(layout: Layout) -> list[str]:
    return [name for name, posed in layout.posed.items() if not posed.instance.is_person]


def _groups(layout: Layout, join_overlaps: bool) -> list[Layout]:
    """The layout once for each set of instances that must be solved together, with that set alone left free."""
    freedom = dict.fromkeys(layout.posed, Freedom.SIZE) | freedoms(layout, _things(layout), layout.links)
    sets = DisjointSet(layout.posed)
    for link in layout.links:
        sets.merge(link.person, link.object)
    if join_overlaps:
        for first, second in replace(layout, freedom=freedom).overlapping():
            sets.merge(first.id, second.id)
    return [replace(layout, freedom={name: freedom[name] for name in sorted(names)}) for names in sets.subsets()]


def _relinked(layout: Layout) -> Layout:
    if "interaction" not in layout.recipe.weights:
        return layout
    if layout.recipe.contact == "surfaces":
        return replace(layout, links=worthwhile(layout))
    return replace(
        layout, links=tuple(link for name in _things(layout) for link in overlapping_boxes(layout, layout.posed[name]))
    )


def arrange(layout: Layout, searches: Mapping[str, tuple[PoseSearch, list[Candidate]]]) -> Iterator[Step]:
    """First each object with its users, the rest standing still; then everything that overlaps, all at once."""
    if layout.recipe.contact == "centres":
        layout = _relinked(layout)
    elif "interaction" in layout.recipe.weights:
        for done, (name, (search, candidates)) in enumerate(searches.items(), start=1):
            thing, links, _ = choose(layout, layout.posed[name], search, candidates)
            layout = replace(layout.with_posed([thing]), links=layout.links + links)
            yield _CHOOSING_SHARE * done / len(searches), layout, {}
    for done, join_overlaps in enumerate((False, True)):
        groups = _groups(layout, join_overlaps)
        if not join_overlaps:
            groups = [group for group in groups if len(group.freedom) > 1]
        for progress, moved, losses in descend_together(layout, groups, _STEPS):
            layout = moved
            yield _CHOOSING_SHARE + (1 - _CHOOSING_SHARE) * (done + progress) / 2, layout, losses
        if not join_overlaps:
            layout = replace(_relinked(layout), up=estimate_up(layout))
