"""Hands the mouse to the 3D view's active tool, and keeps the cursor and the hint in step with it."""

from collections.abc import Sequence
from functools import partial
from typing import Final

from PySide6.QtCore import QObject, QPointF, Qt, Signal
from PySide6.QtWidgets import QMenu, QWidget

from phosa_gui.document import Document
from phosa_gui.scene_tools.contacts import Marker, marker_at, paint_collisions, paint_contacts
from phosa_gui.scene_tools.gizmo import Gizmo, GizmoTool
from phosa_gui.scene_tools.ink import Ink
from phosa_gui.scene_tools.pose import PoseTool
from phosa_gui.scene_tools.tool import Tool
from phosa_gui.scene_tools.two_points import PinTool, TapeTool
from phosa_gui.viewport.lens import Pixel, Sight, pixel
from phosa_gui.viewport.picking import pick_mesh
from phosa_gui.wording import literal

_DEPTH_HINT: Final = "The violet diamond slides it nearer or farther, looking the same in the photo."


class Toolbox(QObject):
    """The view's `Handler`."""

    changed = Signal()  # and so needs painting

    def __init__(self, view: QWidget, document: Document) -> None:
        super().__init__(view)
        self._view, self._document = view, document
        self.sights: Sequence[Sight] = ()  # as last rendered: any compared one, then the current one
        self._contacts = True
        self._pointer_px: Pixel | None = None
        self.tape, self._idle = TapeTool(document), Tool(document)
        self._tools = {
            "move": GizmoTool(document, "move", Gizmo.moving, f"Drag an arrow or the circle. {_DEPTH_HINT}"),
            "turn": GizmoTool(document, "turn", Gizmo.turning, "Drag a ring. The green one turns it on the spot."),
            "scale": GizmoTool(document, "scale", Gizmo.scaling, f"Drag the ring outwards to enlarge. {_DEPTH_HINT}"),
            "pose": PoseTool(document),
            "pin": PinTool(document),
            "tape": self.tape,
        }
        self.tool, self._hinted = self._idle, ""
        document.tool_changed.connect(self._on_tool_changed)
        document.opened.connect(self.tape.clear)

    def follow(self, sights: Sequence[Sight], contacts: bool) -> None:
        self.sights, self._contacts = sights, contacts
        self._refresh()

    def press(self, position: QPointF, modifiers: Qt.KeyboardModifier, button: Qt.MouseButton) -> bool:
        self._point_at(position)
        usable = button == Qt.MouseButton.LeftButton and not modifiers & Qt.KeyboardModifier.ShiftModifier
        taken = usable and self._pointer_px is not None and self.tool.press(self.sights[-1], self._pointer_px)
        self._refresh()
        return taken

    def move(self, position: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        self._pointer_px = pixel(position)
        self.tool.move(self._pointer_px, bool(modifiers & Qt.KeyboardModifier.ControlModifier))

    def release(self, position: QPointF, _: Qt.KeyboardModifier) -> None:
        self.tool.release()
        self.hover(position)

    def hover(self, position: QPointF | None, _: object = None) -> None:
        """None when the pointer has left, or is moving the view."""
        self._point_at(position)
        self._refresh()

    def cancel(self) -> bool:
        dropped = self.tool.cancel() or (self.tool is self.tape and self.tape.clear())
        self._refresh()
        return dropped

    def click(self, position: QPointF) -> None:
        self._point_at(position)
        if marker := self._marker():
            self._offer(marker, position)
        else:
            self._use_tool(position)

    def paint(self, ink: Ink, sight: Sight) -> None:
        is_current = sight is self.sights[-1]
        marker = self._marker() if is_current else None
        self.tape.paint_tape(ink, sight)
        if self._shows_contacts:
            paint_collisions(ink, *sight)
            # Gaps would clutter a gizmo, but are what to watch while it is dragged.
            tagged = self._document.previewing or not (isinstance(self.tool, GizmoTool) and self._document.selection)
            paint_contacts(ink, sight, self._document.selection, marker, tagged)
        if is_current:
            self.tool.paint(ink, sight, None if marker else self._pointer_px)

    @property
    def _shows_contacts(self) -> bool:
        return self.tool.shows_contacts and (self._contacts or isinstance(self.tool, PinTool))

    def _point_at(self, position: QPointF | None) -> None:
        """Tools work only on the current scene."""
        inside = position is not None and self.sights and self.sights[-1].lens.rect.contains(position)
        self._pointer_px = pixel(position) if position is not None and inside else None

    def _marker(self) -> Marker | None:
        if self._pointer_px is None or not self._shows_contacts or self.tool.claims(self.sights[-1], self._pointer_px):
            return None
        return marker_at(*self.sights[-1], self._document.selection, self._pointer_px)

    def _use_tool(self, position: QPointF) -> None:
        point_px = pixel(position)
        for sight in (each for each in self.sights if each.lens.rect.contains(position)):
            if not (sight is self.sights[-1] and self.tool.click(sight, point_px)):
                picked = pick_mesh(sight.scene, sight.lens.eye_m, sight.lens.ray(point_px))
                known = any(each.id == picked for each in self.sights[-1].scene.observations)
                self._document.select(picked if known else None)
        self._refresh()

    def _offer(self, marker: Marker, position: QPointF) -> None:
        menu = QMenu(self._view)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction(literal(marker.title)).setEnabled(False)
        words = "Remove the pin" if marker.pinned else "Switch off the contact"
        menu.addAction(words, partial(self._document.edit, marker.removal, label=words))
        if isinstance(self.tool, PinTool):
            menu.addAction("Start a pin here", partial(self._use_tool, position))
        menu.popup(self._view.mapToGlobal(position.toPoint()))

    def _on_tool_changed(self) -> None:
        self.tool.cancel()
        self.tool, self._hinted = self._tools.get(self._document.tool, self._idle), ""
        self._refresh()

    def _refresh(self) -> None:
        if (hint := self.tool.hint()) != self._hinted:
            self._hinted = hint
            self._document.hint(hint)
        cursor = Qt.CursorShape.ArrowCursor
        if self._marker():
            cursor = Qt.CursorShape.PointingHandCursor
        elif self._pointer_px is not None:
            cursor = self.tool.cursor(self.sights[-1], self._pointer_px)
        self._view.setCursor(cursor)
        self.changed.emit()
