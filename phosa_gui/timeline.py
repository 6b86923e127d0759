"""A bounded record of one fit."""

from dataclasses import replace
from itertools import pairwise
from typing import Final, NamedTuple

from phosa.model.snapshot import Snapshot

CAPACITY: Final = 400


class Frame(NamedTuple):
    step: int
    snapshot: Snapshot


class Timeline:
    """Evenly spaced frames, thinned as the fit grows. It always holds the latest, and each stage's last."""

    def __init__(self) -> None:
        self.frames: list[Frame] = []
        self._stride = 1

    @property
    def latest(self) -> Frame | None:
        return self.frames[-1] if self.frames else None

    def up_to(self, last: Frame) -> "Timeline":
        """A copy, to go on from that frame."""
        earlier = Timeline()
        earlier.frames, earlier._stride = [*(each for each in self.frames if each.step < last.step), last], self._stride
        return earlier

    def hiding(self, hidden: frozenset[str]) -> "Timeline":
        """A copy in which those instances are hidden at every step."""
        copy = self.up_to(self.frames[-1])
        copy.frames = [Frame(step, replace(at, scene=replace(at.scene, hidden=hidden))) for step, at in self.frames]
        return copy

    def append(self, snapshot: Snapshot) -> None:
        self.frames.append(Frame(self.frames[-1].step + 1 if self.frames else 0, snapshot))
        if len(self.frames) > 1 and not self._keeps(*self.frames[-2:]):
            del self.frames[-2]
        if len(self.frames) > CAPACITY:
            self._stride *= 2
            self.frames = [pair[0] for pair in pairwise(self.frames) if self._keeps(*pair)] + self.frames[-1:]

    def _keeps(self, frame: Frame, following: Frame) -> bool:
        return frame.step % self._stride == 0 or frame.snapshot.stage != following.snapshot.stage
