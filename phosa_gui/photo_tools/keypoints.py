"""Corrects a person's keypoints: one at a time by dragging, or all anew by clicking each in turn."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Final, Literal, NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QAction, QPainter
from PySide6.QtWidgets import QApplication, QToolButton

from phosa.model import landmark_edits
from phosa.model.edits import SetLandmarks
from phosa.model.observation import LANDMARKS, PERSON, Landmarks, Observation
from phosa.model.scene import Instance
from phosa_gui.document import Document
from phosa_gui.panels.widgets import label, row, tool_button
from phosa_gui.photo_tools.tool import Tool
from phosa_gui.viewport import marks

if TYPE_CHECKING:
    from phosa_gui.viewport.photo_view import PhotoView

IN_TURN: Final = (
    "nose",
    *(f"{side}_{joint}" for side in ("left", "right") for joint in ("shoulder", "elbow", "wrist")),
    *(f"{side}_{joint}" for side in ("left", "right") for joint in ("hip", "knee", "ankle")),
)
_IN_TURN_HINT: Final = "Left and right are the person's own. Right click skips a joint that is hidden. Escape gives up."
_ENOUGH_PLACED: Final = 4  # with fewer, the fit needs the faint figure to lean on
_GRAB_RADIUS: Final = 10.0
_EDGE_MARGIN: Final = 5.0


class _Handle(NamedTuple):
    person: str
    joint: str


class Keypoints(Tool):
    name = "keypoint_tool"
    hint = (
        "Drag a joint to where it is in the photo. Right click one that cannot be seen. Left is green, right is pink."
    )
    mesh_opacity = 0.4

    def __init__(self, view: "PhotoView", document: Document, actions: Mapping[str, QAction]) -> None:
        super().__init__(view, document)
        self.hovered: _Handle | None = None
        self._drag: tuple[_Handle, QPointF, QPointF] | None = None  # where it was pressed, and where the joint was
        self._dragged: Landmarks | None = None
        self._anew: list[Landmarks] = []  # the faint figure, and then as it is after each turn
        self._placing: str | None = None

        words = Qt.ToolButtonStyle.ToolButtonTextOnly
        for name, text in (("swap_all", "All"), ("swap_arms", "Arms"), ("swap_legs", "Legs"), ("anew", "Place anew")):
            actions[name].setIconText(text)
        swaps = (tool_button(actions[name], words) for name in ("swap_all", "swap_arms", "swap_legs"))
        anew = tool_button(actions["anew"], words)
        self._options = row(label("Swap sides", "muted"), *swaps, label("|", "muted"), anew, margins=(0, 0))
        self.buttons = {text: QToolButton() for text in ("Back", "Not seen", "Done")}
        for (text, button), run in zip(self.buttons.items(), (self._back, self._take_turn, self._finish), strict=True):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.setText(text)
            button.clicked.connect(lambda _=False, run=run: run())
            button.clicked.connect(self.refresh)
        self.status, self._steps = label(), row(*self.buttons.values(), margins=(0, 0))
        self.furnish(row(self.status, self._options, self._steps, margins=(6, 2), spacing=10))

    @property
    def person(self) -> Observation | None:
        """The selection, if it is one."""
        return next((each for each in self._people if each.id == self.document.selection), None)

    def swap(self, limbs: Literal["all", "arms", "legs"]) -> None:
        assert self.person is not None
        self.cancel()
        swapped = landmark_edits.swapped(self._landmarks(self.person), limbs)
        self.document.edit(SetLandmarks(self.person.id, swapped), label="Swap left and right")

    def place_anew(self) -> None:
        assert self.person is not None
        self.document.choose_tool(self.name)
        self._placing, self.hovered = self.person.id, None
        self._anew = [landmark_edits.standing_in(self.person.mask.box, self.document.library.body)]
        self.refresh()

    def handles(self, person: Observation) -> dict[str, QPointF]:
        """Where each joint is drawn. One in doubt is on the body, and one outside the photo waits at its edge."""
        landmarks = self._landmarks(person)
        if (body := self._body(person)) and not self._anew:
            sure, own_px = landmarks.confidence >= marks.LEAST_CONFIDENCE, self.scene.camera.project(body.landmarks_m())
            landmarks = replace(landmarks, points_px=np.where(sure[:, None], landmarks.points_px, own_px))
        photo = self.view.to_widget.mapRect(self.view.photo_px)
        shown = photo.adjusted(_EDGE_MARGIN, _EDGE_MARGIN, -_EDGE_MARGIN, -_EDGE_MARGIN)
        return {
            name: point
            if photo.contains(point)
            else QPointF(*np.clip(point.toTuple(), shown.topLeft().toTuple(), shown.bottomRight().toTuple()))
            for name, point in marks.joints(self.view.to_widget, landmarks).items()
        }

    def hover(self, position: QPointF | None, modifiers: Qt.KeyboardModifier | None = None) -> None:
        self.hovered = self._handle_at(position) if position and not self._anew else None
        idle = Qt.CursorShape.CrossCursor if self._anew else Qt.CursorShape.ArrowCursor
        self.cursor = Qt.CursorShape.OpenHandCursor if self.hovered else idle
        super().hover(position)

    def begin(self, position: QPointF, negative: bool) -> bool:
        if self._anew:
            self._take_turn(None if negative else position)
            return True
        if (handle := self._handle_at(position)) is None:
            return False
        self.document.select(handle.person)
        person = self.scene.observation(handle.person)
        landmarks = self._landmarks(person)
        if not negative:
            self._drag, self.hovered = (handle, position, self.handles(person)[handle.joint]), handle
            self.cursor = Qt.CursorShape.BlankCursor  # or it would hide the very spot
        elif landmarks.confidence[LANDMARKS.index(handle.joint)]:
            unseen = landmark_edits.unseen(landmarks, handle.joint)
            self.document.edit(SetLandmarks(person.id, unseen), label=f"Mark {_words(handle.joint)} as not seen")
        return True

    def move(self, position: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        if self._drag and (person := self.person):
            handle, pressed, start = self._drag
            if self._dragged or (position - pressed).manhattanLength() >= QApplication.startDragDistance() / 4:
                self._dragged, point_px = None, np.array(self.to_photo(start + position - pressed))
                self._dragged = landmark_edits.moved(self._landmarks(person), handle.joint, point_px)
        super().hover(position)

    def end(self, position: QPointF) -> None:
        drag, dragged, self._drag, self._dragged = self._drag, self._dragged, None, None
        if drag and dragged and self.person:
            self.document.edit(SetLandmarks(drag[0].person, dragged), label=f"Move {_words(drag[0].joint)}")
        self.hover(position)

    def drop(self) -> bool:
        in_hand = bool(self._drag or self._anew)
        self._drag, self._dragged, self._anew, self.hovered = None, None, [], None
        self.cursor = Qt.CursorShape.ArrowCursor
        return in_hand

    def fill_tray(self) -> bool:
        if self._anew and not (self.person and self.person.id == self._placing):
            self.drop()
        if self._anew:
            self.status.setText(f"{len(self._anew)}/{len(IN_TURN)}  Click their {_words(self._joint_in_turn)}")
            self.status.setMinimumWidth(
                self.status.fontMetrics().horizontalAdvance("00/00  Click their right shoulder")
            )
            self.buttons["Back"].setEnabled(len(self._anew) > 1)
        else:
            self.status.setText("Click a person." if self._people else "There is nobody here. Add someone (N).")
            self.status.setMinimumWidth(0)
        self.status.setVisible(bool(self._anew) or not self.person)
        self._options.setVisible(bool(self.person) and not self._anew)
        self._steps.setVisible(bool(self._anew))
        self.document.hint(_IN_TURN_HINT if self._anew else self.hint)
        return True

    def paint(self, painter: QPainter) -> None:
        if self._anew and self.person:
            self._paint_turns(painter, self.handles(self.person), self._anew[-1])
            return
        chosen = self.person
        for person in sorted(self._people, key=lambda each: each is chosen):
            painter.setOpacity(0.6 if chosen and person is not chosen else 1.0)
            marks.paint_handles(painter, self.handles(person), self._landmarks(person), large=person is chosen)
        painter.setOpacity(1.0)
        for person in self._people:
            if self.hovered and self.hovered.person == person.id:
                joint, point = self.hovered.joint, self.handles(person)[self.hovered.joint]
                seen = self._landmarks(person).confidence[LANDMARKS.index(joint)] > 0
                marks.paint_ring(painter, point, _GRAB_RADIUS - 1)
                marks.paint_joint_name(painter, point, joint, _words(joint) + ("" if seen else ", not seen"))

    def _paint_turns(self, painter: QPainter, points: Mapping[str, QPointF], figure: Landmarks) -> None:
        painter.setOpacity(0.3)
        marks.paint_handles(painter, points, figure, large=False)
        painter.setOpacity(1.0)
        marks.paint_handles(painter, {name: points[name] for name in figure.placed}, figure, large=True)
        if self.pointer:
            marks.paint_joint_name(painter, self.pointer, self._joint_in_turn, _words(self._joint_in_turn))

    @property
    def _people(self) -> list[Observation]:
        shown = (each for each in self.scene.observations if each.id not in self.scene.hidden)
        return [each for each in shown if each.category == PERSON and not each.crowd]

    @property
    def _joint_in_turn(self) -> str:
        return IN_TURN[len(self._anew) - 1]

    def _body(self, person: Observation) -> Instance | None:
        return next((each for each in self.scene.instances if each.id == person.id), None)

    def _landmarks(self, person: Observation) -> Landmarks:
        """Until there is a body, a joint that was never seen lies where a standing figure has it."""
        if person.id == self.document.selection and (in_hand := self._anew[-1] if self._anew else self._dragged):
            return in_hand
        seen = person.landmarks
        if seen and (seen.confidence.all() or self._body(person)):
            return seen
        figure = landmark_edits.standing_in(person.mask.box, self.document.library.body)
        if not seen or not seen.confidence.any():
            return figure
        return replace(seen, points_px=np.where(seen.confidence[:, None] > 0, seen.points_px, figure.points_px))

    def _handle_at(self, position: QPointF) -> _Handle | None:
        """The selection's come first."""
        near = [
            (person.id != self.document.selection, distance, _Handle(person.id, joint))
            for person in self._people
            for joint, point in self.handles(person).items()
            if (distance := QLineF(point, position).length()) <= _GRAB_RADIUS
        ]
        return min(near)[-1] if near else None

    def _take_turn(self, position: QPointF | None = None) -> None:
        """With no position, the joint is not seen."""
        figure, joint = self._anew[-1], self._joint_in_turn
        self._anew.append(
            landmark_edits.moved(figure, joint, np.array(self.to_photo(position))) if position else figure
        )
        if len(self._anew) > len(IN_TURN):
            self._finish()

    def _back(self) -> None:
        self._anew.pop()

    def _finish(self) -> None:
        figure, name = self._anew[-1], self._placing
        self.drop()
        if len(figure.placed) >= _ENOUGH_PLACED:
            figure = replace(figure, confidence=np.isin(LANDMARKS, list(figure.placed)).astype(float))
        if name and figure.placed:
            self.document.edit(SetLandmarks(name, figure), label="Place keypoints")


def _words(joint: str) -> str:
    return joint.replace("_", " ")
