"""Corrects a person's or an object's keypoints: one at a time by dragging, or by clicking each in turn."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Final, Literal, NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QAction, QPainter
from PySide6.QtWidgets import QApplication

from phosa.model import landmark_edits
from phosa.model.edits import SetKeypoint, SetLandmarks
from phosa.model.mask import Pixel
from phosa.model.observation import LANDMARKS, PERSON, Landmarks, Observation
from phosa.model.scene import Instance
from phosa_gui.document import Document
from phosa_gui.panels.widgets import label, row, tool_button
from phosa_gui.photo_tools.object_turns import ObjectTurns
from phosa_gui.photo_tools.person_turns import PersonTurns
from phosa_gui.photo_tools.tool import Tool
from phosa_gui.viewport import figures, marks
from phosa_gui.viewport.figures import Figure
from phosa_gui.wording import spoken

if TYPE_CHECKING:
    from phosa_gui.viewport.photo_view import PhotoView

_NO_KEYPOINTS: Final = "Its exemplar has no keypoints. Place some in the Library (Shift+P, then K)."
_GRAB_RADIUS: Final = 10.0
_EDGE_MARGIN: Final = 5.0


class _Handle(NamedTuple):
    id: str
    joint: str


class Keypoints(Tool):
    name = "keypoint_tool"
    hint = "Drag a keypoint to where the photo has it. Right click one that is hidden. Left is green, right is pink."
    mesh_opacity = 0.4

    def __init__(self, view: "PhotoView", document: Document, actions: Mapping[str, QAction]) -> None:
        super().__init__(view, document)
        self.hovered: _Handle | None = None
        self._drag: tuple[_Handle, QPointF, QPointF] | None = None  # where it was pressed, and where the joint was
        self._dragged_px: Pixel | None = None
        self.person_turns, self.object_turns = self._all_turns = PersonTurns(document), ObjectTurns(document)
        for turns in self._all_turns:
            turns.changed.connect(self.refresh)

        plain = Qt.ToolButtonStyle.ToolButtonTextOnly
        for name, text in (("swap_all", "All"), ("swap_arms", "Arms"), ("swap_legs", "Legs"), ("anew", "Place anew")):
            actions[name].setIconText(text)
        swaps = (tool_button(actions[name], plain) for name in ("swap_all", "swap_arms", "swap_legs"))
        self._swaps = row(label("Swap sides", "muted"), *swaps, label("|", "muted"), margins=(0, 0))
        self._options = row(self._swaps, tool_button(actions["anew"], plain), margins=(0, 0))
        self.status = label()
        self.furnish(row(self.status, self._options, *self._all_turns, margins=(6, 2), spacing=10))

    @property
    def person(self) -> Observation | None:
        """The selection, if it is one."""
        return next((each for each in self._people if each.id == self.document.selection), None)

    @property
    def thing(self) -> Instance | None:
        """The selection, if it is an object that has keypoints."""
        return next((each for each in self._things if each.id == self.document.selection), None)

    def swap(self, limbs: Literal["all", "arms", "legs"]) -> None:
        assert self.person is not None
        self.cancel()
        swapped = landmark_edits.swapped(self._landmarks(self.person), limbs)
        self.document.edit(SetLandmarks(self.person.id, swapped), label="Swap left and right")

    def place_anew(self) -> None:
        self.document.choose_tool(self.name)
        self.drop()
        if person := self.person:
            self.person_turns.start(person)
        elif thing := self.thing:
            self.object_turns.start(thing)
        self.refresh()

    def figures(self) -> dict[str, Figure]:
        """By id, with the gesture in hand. A keypoint that was not seen is on the fitted shape."""
        found, camera = {}, self.scene.camera
        for person in self._people:
            landmarks = self._landmarks(person)
            if (body := self._body(person)) and not self.person_turns.id:
                seen, own_px = np.isin(LANDMARKS, landmarks.seen), camera.project(body.landmarks_m())
                landmarks = replace(landmarks, points_px=np.where(seen[:, None], landmarks.points_px, own_px))
            found[person.id] = figures.of_person(landmarks)
        for thing in self._things:
            figure = figures.handles_of_object(thing, camera)
            if self._drag and self._dragged_px and (held := self._drag[0]).id == thing.id:
                figure = figure.placing(held.joint, self._dragged_px)
            found[thing.id] = figure
        return found

    def handles(self, figure: Figure) -> dict[str, QPointF]:
        """Where each keypoint is drawn. One outside the photo waits at its edge."""
        photo = self.view.to_widget.mapRect(self.view.photo_px)
        shown = photo.adjusted(_EDGE_MARGIN, _EDGE_MARGIN, -_EDGE_MARGIN, -_EDGE_MARGIN)
        return {
            name: point
            if photo.contains(point)
            else QPointF(*np.clip(point.toTuple(), shown.topLeft().toTuple(), shown.bottomRight().toTuple()))
            for name, point in marks.points_of(self.view.to_widget, figure).items()
        }

    def hover(self, position: QPointF | None, modifiers: Qt.KeyboardModifier | None = None) -> None:
        self.hovered = self._handle_at(position) if position and not self._turns else None
        idle = Qt.CursorShape.CrossCursor if self._turns else Qt.CursorShape.ArrowCursor
        self.cursor = Qt.CursorShape.OpenHandCursor if self.hovered else idle
        super().hover(position)

    def begin(self, position: QPointF, negative: bool) -> bool:
        if turns := self._turns:
            turns.take(None if negative else self.to_photo(position))
            return True
        if (handle := self._handle_at(position)) is None:
            return False
        self.document.select(handle.id)
        if negative:
            self._forget(handle)
        else:
            self._drag, self.hovered = (handle, position, self.handles(self.figures()[handle.id])[handle.joint]), handle
            self.cursor = Qt.CursorShape.BlankCursor  # or it would hide the very spot
        return True

    def move(self, position: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        if self._drag:
            _, pressed, start = self._drag
            if self._dragged_px or (position - pressed).manhattanLength() >= QApplication.startDragDistance() / 4:
                self._dragged_px = self.to_photo(start + position - pressed)
        super().hover(position)

    def end(self, position: QPointF) -> None:
        held = self.person or self.thing  # which a key may have hidden or changed in mid-drag
        if self._drag and self._dragged_px and held and (handle := self._drag[0]).id == held.id:
            edit: SetKeypoint | SetLandmarks = SetKeypoint(*handle, self._dragged_px)
            if person := self.person:
                edit = SetLandmarks(person.id, self._landmarks(person))
            self.document.edit(edit, label=f"Move {spoken(handle.joint)}")
        self._drag = self._dragged_px = None
        self.hover(position)

    def drop(self) -> bool:
        in_hand = bool(self._drag or self._turns)
        self._drag = self._dragged_px = self.hovered = None
        for turns in self._all_turns:
            turns.stop()
        self.cursor = Qt.CursorShape.ArrowCursor
        return in_hand

    def fill_tray(self) -> bool:
        chosen = self.person or self.thing
        if self._turns and not (chosen and chosen.id == self._turns.id):
            self.drop()
        self.status.setText(self._advice)
        self.status.setVisible(not chosen)
        self._options.setVisible(bool(chosen) and not self._turns)
        self._swaps.setVisible(bool(self.person))
        for turns in self._all_turns:
            turns.setVisible(turns is self._turns)
        self.document.hint((self._turns or self).hint)
        return True

    def paint(self, painter: QPainter) -> None:
        shown, chosen = self.figures(), self.document.selection
        if self._turns and chosen in shown:
            self._paint_turns(painter, shown[chosen], self._turns.name)
            return
        for name in sorted(shown, key=lambda each: each == chosen):
            painter.setOpacity(0.6 if chosen in shown and name != chosen else 1.0)
            marks.paint_handles(painter, self.handles(shown[name]), shown[name], large=name == chosen)
        painter.setOpacity(1.0)
        if (
            self.hovered
            and (figure := shown.get(self.hovered.id))
            and (joint := self.hovered.joint) in figure.points_px
        ):
            point = self.handles(figure)[joint]
            marks.paint_ring(painter, point, _GRAB_RADIUS - 1)
            marks.paint_joint_name(
                painter, point, joint, spoken(joint) + ("" if joint in figure.seen else ", not seen")
            )

    def _paint_turns(self, painter: QPainter, figure: Figure, joint: str) -> None:
        points, placed = self.handles(figure), figure.only(figure.placed)
        painter.setOpacity(0.3)
        marks.paint_handles(painter, points, figure, large=False)
        painter.setOpacity(1.0)
        marks.paint_handles(painter, self.handles(placed), placed, large=True)
        if self.object_turns.id and joint in points:  # which shows what a name such as "point 3" means
            marks.paint_ring(painter, points[joint], _GRAB_RADIUS - 1)
        if self.pointer:
            marks.paint_joint_name(painter, self.pointer, joint, spoken(joint))

    @property
    def _advice(self) -> str:
        if any(each.id == self.document.selection and not each.is_person for each in self.scene.instances):
            return _NO_KEYPOINTS if self.selected else "It is hidden. Show it first (H)."
        return "Select something." if self.scene.observations else "There is nobody here. Add someone (N)."

    @property
    def _turns(self) -> PersonTurns | ObjectTurns | None:
        """Those under way."""
        return next((each for each in self._all_turns if each.id), None)

    @property
    def _things(self) -> list[Instance]:
        return [each for each in self.scene.instances if each.shape.keypoints and each.id not in self.scene.hidden]

    @property
    def _people(self) -> list[Observation]:
        shown = (each for each in self.scene.observations if each.id not in self.scene.hidden)
        return [each for each in shown if each.category == PERSON and not each.crowd]

    def _body(self, person: Observation) -> Instance | None:
        return next((each for each in self.scene.instances if each.id == person.id), None)

    def _landmarks(self, person: Observation) -> Landmarks:
        """With the gesture in hand."""
        if person.id == self.person_turns.id:
            return self.person_turns.landmarks
        if self._drag and self._dragged_px and (held := self._drag[0]).id == person.id:
            return landmark_edits.moved(self._found(person), held.joint, np.array(self._dragged_px))
        return self._found(person)

    def _found(self, person: Observation) -> Landmarks:
        """Until there is a body, a joint that was never seen lies where a standing figure has it."""
        seen = person.landmarks
        if seen and (seen.confidence.all() or self._body(person)):
            return seen
        figure = landmark_edits.standing_in(person.mask.box, self.document.library.body)
        if not seen or not seen.confidence.any():
            return figure
        return replace(seen, points_px=np.where(seen.confidence[:, None] > 0, seen.points_px, figure.points_px))

    def _handle_at(self, position: QPointF) -> _Handle | None:
        """The selection's come first. Where two coincide, as a seat's and a missing armrest's do, the earlier does."""
        near = [
            (name != self.document.selection, round(distance, 1), _Handle(name, joint))
            for name, figure in self.figures().items()
            for joint, point in self.handles(figure).items()
            if (distance := QLineF(point, position).length()) <= _GRAB_RADIUS
        ]
        return min(near, key=lambda each: each[:2])[-1] if near else None

    def _forget(self, handle: _Handle) -> None:
        text, found = f"Mark {spoken(handle.joint)} as not seen", self.scene.observation(handle.id).keypoints
        if found and handle.joint in found.names:
            self.document.edit(SetKeypoint(*handle, None), label=text)
        elif self.person and (landmarks := self._found(self.person)).confidence[LANDMARKS.index(handle.joint)]:
            self.document.edit(SetLandmarks(handle.id, landmark_edits.unseen(landmarks, handle.joint)), label=text)
