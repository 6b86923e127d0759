"""What every tool of the 3D view can do, and the kind that works by dragging handles."""

from typing import ClassVar, Final, NamedTuple

import numpy as np
from PySide6.QtCore import Qt

from phosa.model.edits import apply
from phosa.model.errors import PhosaError
from phosa.model.scene import Instance, Scene
from phosa_gui.document import Document
from phosa_gui.scene_tools.handles import Change, Drag, Handle
from phosa_gui.scene_tools.ink import Ink
from phosa_gui.viewport.lens import Pixel, Sight

_LEAST_DRAG_PX: Final = 3.0  # so that an unsteady click changes nothing


class Tool:
    """By itself it leaves everything to the view: a click selects, and a drag turns the view."""

    shows_contacts: ClassVar[bool] = True

    def __init__(self, document: Document) -> None:
        self._document = document

    def hint(self) -> str:
        return ""

    def cursor(self, sight: Sight, point_px: Pixel) -> Qt.CursorShape:
        return Qt.CursorShape.ArrowCursor

    def claims(self, sight: Sight, point_px: Pixel) -> bool:
        """Whether a press there is the tool's, even on a contact's marker."""
        return False

    def press(self, sight: Sight, point_px: Pixel) -> bool:
        """True takes the whole drag."""
        return False

    def move(self, point_px: Pixel, snap: bool) -> None:
        pass

    def release(self) -> None:
        pass

    def click(self, sight: Sight, point_px: Pixel) -> bool:
        """False lets it select."""
        return False

    def cancel(self) -> bool:
        """Whether there was a gesture to drop."""
        return False

    def paint(self, ink: Ink, sight: Sight, pointer_px: Pixel | None) -> None:
        pass


class _Grip(NamedTuple):
    handle: Handle
    drag: Drag | None
    start_px: Pixel
    scene: Scene  # from before the drag


class HandleTool(Tool):
    """Previews a drag of one of the selection's handles, and makes it one edit on release."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._grip: _Grip | None = None
        self._change: Change | None = None
        for overtaken in (document.version_changed, document.selection_changed):  # by a key, in mid-drag
            overtaken.connect(self.cancel)

    def handles(self, sight: Sight) -> list[Handle]:
        subject = self._subject(sight.scene)
        usable = subject and not subject.holds.locked and sight.lens.faces(subject.translation_m)
        return self._handles_of(subject, sight) if subject and usable else []

    def hint(self) -> str:
        if (scene := self._document.scene) and (subject := self._subject(scene)):
            if subject.id in scene.hidden:
                return f"{subject.id} is hidden. Press H to show it."
            return _locked_text(subject) if subject.holds.locked else f"{self._hint(True)}  Ctrl snaps. Esc cancels."
        return self._hint(False)

    def cursor(self, sight: Sight, point_px: Pixel) -> Qt.CursorShape:
        if self._grip:
            return Qt.CursorShape.ClosedHandCursor
        if handle := self._handle_at(sight, point_px):
            return Qt.CursorShape.OpenHandCursor if handle.grab else Qt.CursorShape.PointingHandCursor
        return Qt.CursorShape.ArrowCursor

    def claims(self, sight: Sight, point_px: Pixel) -> bool:
        return bool(self._grip or self._handle_at(sight, point_px))

    def press(self, sight: Sight, point_px: Pixel) -> bool:
        if (handle := self._handle_at(sight, point_px)) and (scene := self._document.scene):
            self._grip, self._change = _Grip(handle, handle.grab and handle.grab(point_px), point_px, scene), None
            self._document.preview(scene)  # a running fit would carry the handle away
        return self._grip is not None

    def move(self, point_px: Pixel, snap: bool) -> None:
        grip = self._grip
        if grip and grip.drag and (self._change or np.linalg.norm(point_px - grip.start_px) >= _LEAST_DRAG_PX):
            change = grip.drag(point_px, snap)
            try:
                scene = apply(grip.scene, change.edit)
            except PhosaError:  # behind the camera, say: it waits at the last place that made sense
                return
            self._change = change
            self._document.preview(scene)

    def release(self) -> None:
        if change := self._change:
            self._grip = None
            self._document.edit(change.edit, label=change.label)
        self.cancel()

    def cancel(self) -> bool:
        grip, self._grip, self._change = self._grip, None, None
        if grip:
            self._document.preview(None)
        return grip is not None

    def paint(self, ink: Ink, sight: Sight, pointer_px: Pixel | None) -> None:
        subject = self._subject(sight.scene)
        if subject and subject.holds.locked and sight.lens.faces(subject.translation_m):
            ink.badge(centre_px := sight.lens.project(subject.translation_m), "lock", ink.colours.text, 12)
            ink.tag(centre_px, _locked_text(subject), gap=16)
        hot = self._hot(sight, pointer_px)
        for handle in self.handles(sight):
            if (is_hot := hot is not None and handle.name == hot.name) or not self._change:
                handle.paint(ink, is_hot)
        if hot and pointer_px is not None:
            ink.tag(pointer_px, self._change.readout if self._change else hot.tip, gap=26)

    def _subject(self, scene: Scene) -> Instance | None:
        return next((each for each in scene.instances if each.id == self._document.selection), None)

    def _hot(self, sight: Sight, pointer_px: Pixel | None) -> Handle | None:
        if self._grip:
            return self._grip.handle
        return None if pointer_px is None else self._handle_at(sight, pointer_px)

    def _handle_at(self, sight: Sight, point_px: Pixel) -> Handle | None:
        nearest = min(self.handles(sight), key=lambda each: each.miss_px(point_px), default=None)
        return nearest if nearest and nearest.miss_px(point_px) <= 0 else None

    def _handles_of(self, subject: Instance, sight: Sight) -> list[Handle]:
        raise NotImplementedError

    def _hint(self, has_subject: bool) -> str:
        raise NotImplementedError


def _locked_text(subject: Instance) -> str:
    return f"{subject.id} is locked. Press L to unlock it."
