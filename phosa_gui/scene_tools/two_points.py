"""The tools that take two clicks: the pin and the tape measure."""

from typing import Final

import numpy as np
from PySide6.QtCore import Qt

from phosa.model.corrections import Pin
from phosa.model.edits import SetPin
from phosa_gui.document import Document
from phosa_gui.scene_tools.ink import HOT_COLOUR, Ink
from phosa_gui.scene_tools.spots import Spot, spot_on_ground, spot_on_mesh
from phosa_gui.scene_tools.tool import Tool
from phosa_gui.viewport.lens import Pixel, Sight

_MARKER_PX: Final = 7.0


class _TwoPoints(Tool):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._first: Spot | None = None

    def cursor(self, sight: Sight, point_px: Pixel) -> Qt.CursorShape:
        return Qt.CursorShape.CrossCursor

    def claims(self, sight: Sight, point_px: Pixel) -> bool:
        return self._started(sight) is not None

    def cancel(self) -> bool:
        first, self._first = self._first, None
        return first is not None

    def _started(self, sight: Sight) -> Spot | None:
        """The first point, unless its instance has since been deleted or hidden."""
        return self._first if self._first and self._first.find(*sight) is not None else None

    def _paint_band(self, ink: Ink, sight: Sight, pointer_px: Pixel | None, under: Spot | None, colour: str) -> None:
        first_m = self._first.find(*sight) if self._first else None
        if first_m is not None and sight.lens.faces(first_m):
            if pointer_px is not None:
                ink.line(np.array([sight.lens.project(first_m), pointer_px]), colour, dashed=True)
            ink.knob(sight.lens.project(first_m), "dot", colour, 5)
        if under and pointer_px is not None:
            ink.knob(pointer_px, "ring", colour, _MARKER_PX)


class PinTool(_TwoPoints):
    def hint(self) -> str:
        if self._first:
            return f"Now click the point that {self._first.id} touches there. Drag to turn the view. Esc cancels."
        return "Click a point on a body and a point on an object, in either order. Click a contact to take it away."

    def click(self, sight: Sight, point_px: Pixel) -> bool:
        if spot := self._spot_at(sight, point_px):
            first, self._first = self._started(sight), spot
            if first and _on_body(sight, first) != _on_body(sight, spot):
                body, thing = (first, spot) if _on_body(sight, first) else (spot, first)
                assert body.id and thing.id
                self._first = None
                pin = Pin(body.id, body.point_m, thing.id, thing.point_m)
                self._document.edit(SetPin(pin), label=f"Pin {body.id} to {thing.id}")
        return True

    def paint(self, ink: Ink, sight: Sight, pointer_px: Pixel | None) -> None:
        under = None if pointer_px is None else self._spot_at(sight, pointer_px)
        self._paint_band(ink, sight, pointer_px, under, HOT_COLOUR)
        if under and pointer_px is not None:
            ink.tag(pointer_px, str(under.id), gap=14, minor=True)

    def _spot_at(self, sight: Sight, point_px: Pixel) -> Spot | None:
        """The second click reaches through the first's kind, so that a saddle can be clicked under its rider."""
        if first := self._started(sight):
            others = [each for each in sight.scene.instances if each.is_person != _on_body(sight, first)]
            if spot := spot_on_mesh(others, sight.lens, point_px):
                return spot
        return spot_on_mesh(sight.scene.instances, sight.lens, point_px)


class TapeTool(_TwoPoints):
    shows_contacts = False

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.ends: tuple[Spot, Spot] | None = None

    def hint(self) -> str:
        if self._first:
            return "Click the other end. Drag to turn the view. Esc cancels."
        if self.ends:
            return (
                "The tape stays, and follows the scene, while you use other tools. Click to start anew. Esc clears it."
            )
        return "Click two points, on meshes or on the ground, to measure between them."

    def click(self, sight: Sight, point_px: Pixel) -> bool:
        if spot := _spot_anywhere(sight, point_px):
            first = self._started(sight)
            self._first, self.ends = (None, (first, spot)) if first else (spot, None)
        return True

    def clear(self) -> bool:
        ends, self.ends = self.ends, None
        return ends is not None

    def length_m(self, sight: Sight) -> float | None:
        ends_m = _found(sight, self.ends)
        return None if ends_m is None else float(np.linalg.norm(ends_m[0] - ends_m[1]))

    def paint(self, ink: Ink, sight: Sight, pointer_px: Pixel | None) -> None:
        under = None if pointer_px is None else _spot_anywhere(sight, pointer_px)
        self._paint_band(ink, sight, pointer_px, under, HOT_COLOUR)
        ends_m = _found(sight, (self._first, under)) if self._first and under else None
        if ends_m is not None and pointer_px is not None:
            ink.tag(pointer_px, f"{np.linalg.norm(ends_m[0] - ends_m[1]):.2f} m", gap=14)

    def paint_tape(self, ink: Ink, sight: Sight) -> None:
        if (ends_m := _found(sight, self.ends)) is not None and sight.lens.faces(ends_m):
            ink.line(ends_px := sight.lens.project(ends_m), HOT_COLOUR)
            for end_px in ends_px:
                ink.knob(end_px, "diamond", HOT_COLOUR, 4)
            ink.tag(ends_px.mean(axis=0), f"{self.length_m(sight):.2f} m")


def _on_body(sight: Sight, spot: Spot) -> bool:
    return any(each.id == spot.id and each.is_person for each in sight.scene.instances)


def _spot_anywhere(sight: Sight, point_px: Pixel) -> Spot | None:
    return spot_on_mesh(sight.scene.instances, sight.lens, point_px) or spot_on_ground(*sight, point_px)


def _found(sight: Sight, ends: tuple[Spot, Spot] | None) -> np.ndarray | None:
    ends_m = [point_m for spot in ends or () if (point_m := spot.find(*sight)) is not None]
    return np.array(ends_m) if len(ends_m) == 2 else None
