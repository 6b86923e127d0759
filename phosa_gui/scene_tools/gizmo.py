"""The handles that move, turn and scale an instance. Each drag is one `Place`."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Final

import numpy as np

from phosa.model.edits import Place
from phosa.model.posing import rotation_matrices
from phosa.model.scene import Instance
from phosa_gui.document import Document
from phosa_gui.scene_tools.handles import END_ON, Change, Drag, Handle, Ring, circle_px, heading, slide, snapped
from phosa_gui.scene_tools.ink import AXIS_COLOURS, DEPTH_COLOUR, PLAIN_COLOUR
from phosa_gui.scene_tools.tool import HandleTool
from phosa_gui.viewport.lens import Lens, Pixel, Sight
from phosa_gui.viewport.picking import Vector, posed_m

_RADIUS_PX: Final = 64.0
_HUB_PX: Final = 10.0
_DEPTH_REACH_PX: Final = 100.0  # beyond the other handles
_STEP_M: Final = 0.1
_SIZE_STEP_M: Final = 0.05
TURN_STEP_DEG: Final = 15.0
_WAYS: Final = (("right", "left"), ("up", "down"), ("forward", "back"))  # forward is towards the camera


def pivot_m(instance: Instance) -> Vector:
    """A person's pelvis, or the middle of an object's box."""
    if instance.is_person:
        return instance.translation_m
    own_m = (posed_m(instance, instance.shape.proxy) - instance.translation_m) @ instance.rotation
    return instance.translation_m + instance.rotation @ (own_m.min(axis=0) + own_m.max(axis=0)) / 2


class Gizmo:
    def __init__(self, instance: Instance, lens: Lens) -> None:
        self._instance, self._lens, self._pivot_m = instance, lens, pivot_m(instance)
        self._centre_px = lens.project(self._pivot_m)

    def moving(self) -> list[Handle]:
        handles = [self._depth_handle()]
        for index, axis in enumerate(self._lens.level_axes):
            if np.linalg.norm(self._lens.on_screen(self._pivot_m, axis)) >= END_ON:
                line_px = self._spoke(axis, _RADIUS_PX)
                tip, grab = "Move {} or {}".format(*_WAYS[index]), partial(self._move_along, index)
                handles.append(Handle("xyz"[index], tip, AXIS_COLOURS[index], line_px, grab, "arrow"))
        hub = Handle(
            "view", "Move across the view", PLAIN_COLOUR, self._centre_px[None], self._move_across, "ring", _HUB_PX
        )
        return [*handles, hub]

    def turning(self) -> list[Handle]:
        sight = (self._lens.eye_m - self._pivot_m) / np.linalg.norm(self._lens.eye_m - self._pivot_m)
        names, tips = ("x", "y", "z", "view"), ("Tip forward or back", "Turn on the spot", "Lean", "Turn in the view")
        rings = zip(names, tips, (*AXIS_COLOURS, PLAIN_COLOUR), (*self._lens.level_axes, sight), strict=True)
        return [
            Handle(name, tip, colour, ring.line_px(), partial(self._turn, ring, axis))
            for name, tip, colour, axis in rings
            for ring in (Ring(self._lens, self._pivot_m, axis, _RADIUS_PX + 14 * (name == "view")),)
        ]

    def scaling(self) -> list[Handle]:
        line_px = circle_px(self._centre_px, _RADIUS_PX)
        return [
            self._depth_handle(),
            Handle("size", "Scale where it stands", PLAIN_COLOUR, line_px, self._scale, "square"),
        ]

    def _spoke(self, direction: Vector, length_px: float) -> np.ndarray:
        return self._centre_px + np.outer((_HUB_PX + 3, length_px), heading(self._lens, self._pivot_m, direction))

    def _depth_handle(self) -> Handle:
        tip, line_px = "Nearer or farther, looking the same in the photo", self._spoke(self._pivot_m, _DEPTH_REACH_PX)
        return Handle("depth", tip, DEPTH_COLOUR, line_px, self._deepen, "diamond", dashed=True)

    def _change(self, placed: Instance, verb: str, readout: str) -> Change:
        place = Place(placed.id, placed.rotation, placed.translation_m, placed.scale)
        return Change(place, f"{verb} {placed.id}", readout)

    def _shifted(self, level_m: Vector) -> Change:
        moved = replace(self._instance, translation_m=self._instance.translation_m + level_m @ self._lens.level_axes)
        steps = zip(level_m.tolist(), _WAYS, strict=True)
        readout = ", ".join(f"{abs(step_m):.2f} m {ways[step_m < 0]}" for step_m, ways in steps if abs(step_m) >= 0.005)
        return self._change(moved, "Move", readout or "0.00 m")

    def _move_along(self, index: int, start_px: Pixel) -> Drag:
        along_m = slide(self._lens, self._pivot_m, self._lens.level_axes[index], start_px)
        return lambda point_px, snap: self._shifted(np.eye(3)[index] * snapped(along_m(point_px), _STEP_M, snap))

    def _move_across(self, start_px: Pixel) -> Drag:
        def drag(point_px: Pixel, snap: bool) -> Change:
            lens = self._lens
            level_m = lens.level_axes @ (lens.ray(point_px) - lens.ray(start_px)) * lens.depth_m(self._pivot_m)
            return self._shifted(np.array([snapped(each, _STEP_M, snap) for each in level_m]))

        return drag

    def _deepen(self, start_px: Pixel) -> Drag:
        was_m = float(np.linalg.norm(self._pivot_m))
        along_m = slide(self._lens, self._pivot_m, self._pivot_m / was_m, start_px)

        def drag(point_px: Pixel, snap: bool) -> Change:
            farther_m = max(snapped(along_m(point_px), _STEP_M, snap), -0.9 * was_m)
            grown = self._instance.grown(1 + farther_m / was_m)
            readout = f"{abs(farther_m):.2f} m {'nearer' if farther_m < 0 else 'farther'}, {_size_text(grown)}"
            return self._change(grown, "Move", readout)

        return drag

    def _turn(self, ring: Ring, axis: Vector, start_px: Pixel) -> Drag:
        swept_rad = ring.sweep(start_px)

        def drag(point_px: Pixel, snap: bool) -> Change:
            turn_deg = snapped(math.degrees(swept_rad(point_px)), TURN_STEP_DEG, snap)
            turn, before = rotation_matrices(axis * math.radians(turn_deg)), self._instance
            translation_m = self._pivot_m + turn @ (before.translation_m - self._pivot_m)
            turned = replace(before, rotation=turn @ before.rotation, translation_m=translation_m)
            return self._change(turned, "Turn", f"{abs(turn_deg):.0f}°")

        return drag

    def _scale(self, start_px: Pixel) -> Drag:
        before, was_m = self._instance, self._instance.size_m

        def drag(point_px: Pixel, snap: bool) -> Change:
            pull = float(np.linalg.norm(point_px - self._centre_px) / np.linalg.norm(start_px - self._centre_px))
            factor = max(snapped(was_m * pull, _SIZE_STEP_M, snap) / was_m, 0.1)
            translation_m = self._pivot_m + factor * (before.translation_m - self._pivot_m)
            scaled = replace(before, scale=before.scale * factor, translation_m=translation_m)
            return self._change(scaled, "Scale", f"{_size_text(scaled)} ({factor:.0%})")

        return drag


class GizmoTool(HandleTool):
    def __init__(self, document: Document, verb: str, handles: Callable[[Gizmo], list[Handle]], hint: str) -> None:
        super().__init__(document)
        self._verb, self._make_handles, self._how = verb, handles, hint

    def _handles_of(self, subject: Instance, sight: Sight) -> list[Handle]:
        return self._make_handles(Gizmo(subject, sight.lens))

    def _hint(self, has_subject: bool) -> str:
        return self._how if has_subject else f"Click a person or an object to {self._verb} it."


def _size_text(instance: Instance) -> str:
    return f"{instance.size_m:.2f} m {'tall' if instance.is_person else 'long'}"
