"""The part of a project that is exported: all of it, or some of its instances."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple, Self

from phosa.model.appearance import subjects
from phosa.model.errors import PhosaError
from phosa.model.project import Project
from phosa.model.scene import Instance, Scene


class Excerpt(NamedTuple):
    project: Project  # with no trace of what was left out
    drawn: Scene  # the same instances, in the colours that they have in the whole scene
    framed: tuple[Instance, ...]  # by a view of it

    @classmethod
    def of(cls, project: Project, only: Collection[str] | None) -> Self:
        if only is None:
            return cls(project, project.scene, subjects(project.scene))
        whole, chosen = project.scene, set(only)
        fitted = [each.id for each in whole.instances]
        if not chosen:
            raise PhosaError("Nothing is selected. Select an instance, or export the whole scene.")
        if absent := sorted(chosen.difference(fitted)):
            choices = f"Choose from {', '.join(fitted)}." if fitted else "Nothing in this project has one."
            raise PhosaError(f"There is no mesh for {absent[0]!r}. {choices}")
        scene = _narrowed(whole, chosen)
        # A colour goes by rank among all that was seen, and nothing draws what is pending.
        drawn = replace(scene, pending=tuple(each for each in whole.observations if each.id not in chosen))
        return cls(replace(project, scene=scene), drawn, scene.instances)


def _narrowed(scene: Scene, chosen: set[str]) -> Scene:
    for name in {each.id for each in scene.observations} - chosen:
        scene = scene.unfitted(name)
    return replace(
        scene,
        occluders=(),
        pending=(),
        pins=tuple(each for each in scene.pins if {each.person, each.object} <= chosen),
        refusals=frozenset(each for each in scene.refusals if {each.person, each.object} <= chosen),
        hidden=scene.hidden & chosen,
    )
