"""Undo. A step swaps one version of the document for another, so it restores a scene and never solves again."""

from collections.abc import Callable
from dataclasses import dataclass, field

from PySide6.QtGui import QUndoCommand

from phosa.model.project import Project
from phosa_gui.timeline import Timeline


@dataclass(eq=False)
class Version:
    """What one gesture led to. The fit that the gesture started goes on adding to it."""

    project: Project  # as of the timeline's last frame
    timeline: Timeline = field(default_factory=Timeline)


class Change(QUndoCommand):
    """Changes that follow each other with the same `gesture`, as those of one drag do, are one step."""

    def __init__(
        self, label: str, before: Version, after: Version, show: Callable[[Version], None], gesture: object = None
    ) -> None:
        super().__init__(label)
        self._before, self._after, self._show, self._gesture = before, after, show, gesture

    def undo(self) -> None:
        self._show(self._before)

    def redo(self) -> None:
        self._show(self._after)

    def id(self) -> int:
        return -1 if self._gesture is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, Change) or other._gesture != self._gesture:
            return False
        self._after = other._after
        return True
