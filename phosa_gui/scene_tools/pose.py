"""The pose tool: push a limb along the camera's ray, or turn one joint."""

import math
from functools import partial
from typing import Final

import numpy as np

from phosa.model.edits import PushLimb, TurnJoint
from phosa.model.observation import LANDMARKS
from phosa.model.posing import rotation_matrices
from phosa.model.scene import Instance, Scene
from phosa_gui.document import Document
from phosa_gui.scene_tools.gizmo import TURN_STEP_DEG
from phosa_gui.scene_tools.handles import Change, Drag, Handle, Ring, heading, slide, snapped
from phosa_gui.scene_tools.ink import AXIS_COLOURS, DEPTH_COLOUR, HOT_COLOUR, PLAIN_COLOUR, Ink
from phosa_gui.scene_tools.tool import HandleTool
from phosa_gui.viewport.lens import Lens, Pixel, Sight
from phosa_gui.viewport.picking import Vector
from phosa_gui.wording import spoken

_RING_PX: Final = 42.0
_RAY_PX: Final = 70.0
_LEAST_RANGE_RAD: Final = math.radians(25)  # any less is only play, as of a knee from side to side
_STEP_M: Final = 0.05
_FARTHEST_PUSH_M: Final = 1.0


class PoseTool(HandleTool):
    shows_contacts = False  # their markers lie on the wrists and hips

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._chosen: tuple[str, str] | None = None  # the person and the joint that wears the rings
        document.opened.connect(self._forget_joint)

    def press(self, sight: Sight, point_px: Pixel) -> bool:
        taken = super().press(sight, point_px)
        if self._grip and (person := self._subject(sight.scene)) and self._grip.handle.knob:
            self._chosen = person.id, self._grip.handle.name
        return taken

    def paint(self, ink: Ink, sight: Sight, pointer_px: Pixel | None) -> None:
        if (person := self._subject(sight.scene)) and self.handles(sight):
            push = self._change.edit if self._change and isinstance(self._change.edit, PushLimb) else None
            _paint_bones(ink, sight.lens, person, push)
            if (hot := self._hot(sight, pointer_px)) and hot.knob and hot.grab:
                joint_m = _joints_m(person)[person.shape.skeleton.names.index(hot.name)]
                _paint_ray(ink, sight.lens, joint_m, labelled=push is None)
        super().paint(ink, sight, pointer_px)

    def _forget_joint(self) -> None:
        self._chosen = None

    def _subject(self, scene: Scene) -> Instance | None:
        subject = super()._subject(scene)
        return subject if subject and subject.is_person else None

    def _hint(self, has_subject: bool) -> str:
        if has_subject:
            return "Drag a violet joint to push it nearer or farther. Click any joint for the rings that turn it."
        return "Click a person to pose them."

    def _handles_of(self, subject: Instance, sight: Sight) -> list[Handle]:
        skeleton, joints_m, lens = subject.shape.skeleton, _joints_m(subject), sight.lens
        rings, dots = [], []
        for joint, name in enumerate(skeleton.names):
            axes = np.flatnonzero(skeleton.upper_rad[joint] - skeleton.lower_rad[joint] >= _LEAST_RANGE_RAD)
            if not (len(axes) and lens.faces(joints_m[joint])):
                continue
            if self._chosen == (subject.id, name):
                rings = [_ring(subject, lens, joint, axis, alone=len(axes) < 3) for axis in axes.tolist()]
            at_px = lens.project(joints_m[joint])[None]
            if name in LANDMARKS and not name.endswith("hip"):  # depths are measured from the hips
                grab = partial(_push, subject.id, name, lens, joints_m[joint])
                dots.append(Handle(name, _words(name).capitalize(), DEPTH_COLOUR, at_px, grab, "dot", 5))
            else:
                dots.append(Handle(name, _words(name).capitalize(), PLAIN_COLOUR, at_px, None, "dot", 3.5))
        return rings + dots


def _words(name: str) -> str:
    return spoken(name).replace("spine", "spine ")


def _joints_m(person: Instance) -> np.ndarray:
    return person.to_camera(person.bones.joints_m)


def _paint_bones(ink: Ink, lens: Lens, person: Instance, push: PushLimb | None) -> None:
    """Only a fit can bend the mesh to a push, so the bones show where it is going."""
    names, joints_m = person.shape.skeleton.names, _joints_m(person)
    pushed = names.index(push.landmark) if push else None
    if push:
        joints_m[pushed] *= 1 + push.farther_m / joints_m[pushed, 2]
    joints_px = lens.project(joints_m)
    for joint, parent in enumerate(person.shape.skeleton.parents[1:], start=1):
        moved = pushed in (joint, parent)
        ink.line(joints_px[[parent, joint]], HOT_COLOUR if moved else PLAIN_COLOUR, 2.5 if moved else 1.0)
    if push:
        ink.knob(joints_px[pushed], "dot", HOT_COLOUR, 6)


def _paint_ray(ink: Ink, lens: Lens, joint_m: Vector, labelled: bool) -> None:
    ends_px = lens.project(joint_m) + np.outer((-_RAY_PX, _RAY_PX), heading(lens, joint_m, joint_m))
    ink.line(ends_px, DEPTH_COLOUR, 1.5, dashed=True)
    for end_px, other_px, word in zip(ends_px, ends_px[::-1], ("nearer", "farther"), strict=True):
        ink.knob(end_px, "arrow", DEPTH_COLOUR, 5, end_px - other_px)
        if labelled:
            ink.tag(end_px, word, minor=True)


def _push(person: str, landmark: str, lens: Lens, joint_m: Vector, start_px: Pixel) -> Drag:
    ray = joint_m / np.linalg.norm(joint_m)
    along_m = slide(lens, joint_m, ray, start_px)

    def drag(point_px: Pixel, snap: bool) -> Change:
        farther_m = snapped(
            float(np.clip(along_m(point_px) * ray[2], -_FARTHEST_PUSH_M, _FARTHEST_PUSH_M)), _STEP_M, snap
        )
        readout = f"{100 * abs(farther_m):.0f} cm {'nearer' if farther_m < 0 else 'farther'}"
        return Change(PushLimb(person, landmark, farther_m), f"Push {_words(landmark)}", readout)

    return drag


def _ring(person: Instance, lens: Lens, joint: int, component: int, alone: bool) -> Handle:
    """It changes one component of the joint's rotation vector, since that is what the limits bound."""
    skeleton, angles_rad, step = person.shape.skeleton, person.angles_rad[joint], np.eye(3)[component]
    # Unless the joint is at rest, that turns the limb about some other axis, which a small step reveals.
    turn = rotation_matrices(angles_rad + 1e-4 * step) @ rotation_matrices(angles_rad).T / 1e-4
    spin = person.rotation @ person.bones.rotations[skeleton.parents[joint]] @ turn[(2, 0, 1), (1, 2, 0)]
    rate = float(np.linalg.norm(spin))
    ring, name = Ring(lens, _joints_m(person)[joint], spin / rate, _RING_PX), skeleton.names[joint]
    lower_rad, upper_rad = skeleton.lower_rad[joint, component], skeleton.upper_rad[joint, component]

    def grab(start_px: Pixel) -> Drag:
        swept_rad = ring.sweep(start_px)

        def drag(point_px: Pixel, snap: bool) -> Change:
            wanted_rad = angles_rad[component] + snapped(swept_rad(point_px) / rate, math.radians(TURN_STEP_DEG), snap)
            by_rad = np.clip(wanted_rad, lower_rad, upper_rad) - angles_rad[component]
            readout = f"{abs(math.degrees(by_rad)):.0f}°" + ", its limit" * (not lower_rad < wanted_rad < upper_rad)
            return Change(TurnJoint(person.id, name, angles_rad + by_rad * step), f"Turn {_words(name)}", readout)

        return drag

    return Handle("xyz"[component], f"Turn the {_words(name)}", AXIS_COLOURS[component], ring.line_px(alone), grab)
