"""The shape being painted: its parts as regions, and the stroke in hand."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Final

import numpy as np
from PySide6.QtCore import QObject, Signal

from phosa.model.appearance import Colour
from phosa.model.observation import PERSON
from phosa.model.shape import Shape
from phosa.model.subdividing import for_painting
from phosa_gui.background import Background
from phosa_gui.painter.marking import KEYPOINT, Marking
from phosa_gui.painter.strokes import STROKES, Kit, Stroke
from phosa_gui.wording import other_side, spoken

if TYPE_CHECKING:
    from phosa_gui.painter.renderer import Subject
    from phosa_gui.painter.surface import Region
    from phosa_gui.painter.tints import Layer

_USUAL_COLOUR: Final = (235, 60, 70)


class Easel(QObject):
    changed = Signal()  # anything that is drawn
    replaced = Signal()  # by another thing, which needs framing
    painted = Signal(object, str)  # the shape after a stroke, and the name of that undo step

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.background = Background(self)
        self.background.failed.connect(self.changed)
        self.kit = Kit()
        self.shape: Shape | None = None
        self.subject: Subject | None = None  # the last shape's, until this one is ready
        self.part: str | None = None
        self.colours: Mapping[str, Colour] = {}
        self.hidden: frozenset[str] = frozenset()
        self.stroke: Stroke | None = None
        self.erasing = False
        self._fine: Shape | None = None  # takes the shape's place once something is painted
        self._regions: dict[str, Region] = {}
        self.ready = False

    @property
    def obstacle(self) -> str:
        """Why nothing can be painted now, if so."""
        if not self.ready:
            return "Preparing the mesh…" if self.shape and self.background.jobs else "There is no mesh to paint."
        if self.kit.tool == KEYPOINT:
            return "The body's keypoints are its joints." if self.shape and self.shape.category == PERSON else ""
        if self.part is None:
            return "Choose or add a part to paint."
        return "This part is hidden. Show it to paint it." if self.part in self.hidden else ""

    def colour(self, part: str | None) -> Colour:
        return self.colours.get(part or "", _USUAL_COLOUR)

    def layers(self) -> "list[Layer]":
        regions = self._regions | self._stroked()
        shown = sorted((part for part in regions if part not in self.hidden), key=lambda part: part == self.part)
        return [(regions[part], self.colour(part)) for part in shown]

    def show(self, shape: Shape) -> None:
        if shape is self.shape:
            return
        self.shape, self.stroke, self.ready = shape, None, False
        if self.subject and shape.display is self.subject.mesh:
            self._take(shape, (shape, self.subject))
        else:
            self.background.run(partial(self._prepare, shape), partial(self._take, shape))
            self.changed.emit()

    def prepare_mirror(self) -> None:
        """Ahead of the first dab, which would otherwise wait for it."""
        if self.kit.mirror and (subject := self.subject):
            self.background.run(lambda: subject.surface.images, lambda _: None)

    def begin(self, inverted: bool) -> Stroke:
        assert self.subject and self.shape
        self.erasing = self.kit.erase != inverted
        if self.kit.tool == KEYPOINT:
            self.stroke = Marking(self.subject.surface, self.kit, self.shape, self.erasing)
        else:
            self.stroke = STROKES[self.kit.tool](self.subject.surface, self.kit)
        return self.stroke

    def drop(self) -> bool:
        if self.stroke is None:
            return False
        self.stroke = None
        self.changed.emit()
        return True

    def commit(self) -> None:
        assert self.stroke and self.subject and self.shape and self._fine
        if isinstance(marking := self.stroke, Marking):
            # The mesh stays as coarse as it was, and needs no preparing again.
            before, self.shape = self.shape, marking.shape
            self._fine = replace(self._fine, keypoints=self.shape.keypoints)
            self.drop()
            if self.shape is not before:
                self.painted.emit(self.shape, "Change keypoints")
            return
        label = f"{'Erase' if self.erasing else self.stroke.verb} {spoken(self.part or '')}"
        changes = {
            part: self.subject.surface.relabelled(self._fine.parts.get(part, np.zeros(0, int)), region)
            for part, region in self._stroked().items()
            if (region != self._regions.get(part, False)).any()
        }
        self.drop()
        if changes:
            self.show(after := replace(self._fine, parts={**self._fine.parts, **changes}))
            self.painted.emit(after, label)

    def _stroked(self) -> "dict[str, Region]":
        """The parts that the stroke in hand touches, as it would leave them."""
        if not (self.stroke and self.subject and self.part is not None):
            return {}
        covered = {self.part: self.stroke.covered}
        if self.kit.mirror:
            twin = self._twin(self.part)
            covered[twin] = covered.get(twin, False) | self.subject.surface.mirrored(self.stroke.covered)
        nothing = np.zeros_like(self.stroke.covered)
        return {
            part: np.where(region, not self.erasing, self._regions.get(part, nothing))
            for part, region in covered.items()
        }

    def _twin(self, part: str) -> str:
        """The mirror image of `left_palm` belongs to `right_palm`, if there is one."""
        twin = other_side(part)
        return twin if twin in self._regions or twin in self.colours else part

    def _prepare(self, shape: Shape) -> "tuple[Shape, Subject] | None":
        """In the background, slow imports and all."""
        from phosa_gui.painter.renderer import Subject

        if shape is not self.shape:  # the user has gone on to another
            return None
        return (fine := for_painting(shape)), Subject(fine)

    def _take(self, shape: Shape, prepared: "tuple[Shape, Subject] | None") -> None:
        if shape is not self.shape or not prepared:
            return
        earlier, subject = self._fine, self.subject
        self._fine, self.subject = prepared
        self._regions = {part: self.subject.surface.region(vertices) for part, vertices in self._fine.parts.items()}
        self.ready = True
        if subject is not self.subject:
            self.prepare_mirror()
        same_size = subject is not None and np.isclose(subject.surface.size_m, self.subject.surface.size_m)
        if not (same_size and earlier and (earlier.category, earlier.name) == (shape.category, shape.name)):
            self.replaced.emit()
        self.changed.emit()
