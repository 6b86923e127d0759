"""An object's other exemplars and poses, as the engine ranks them."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Final

import numpy as np
from PySide6.QtCore import QObject, Signal

from phosa.model.messages import Alternatives
from phosa.model.scene import Alternative, Instance, Scene
from phosa_gui.document import Document
from phosa_gui.engine_client import EngineClient

Ranking = dict[str, list[Alternative]]  # by exemplar's name; both are best first

_SAME_POSE_RAD: Final = np.radians(40)


class Candidates(QObject):
    """Asks the engine once for each mask and camera."""

    changed = Signal()

    def __init__(self, parent: QObject, document: Document, engine: EngineClient) -> None:
        super().__init__(parent)
        self._engine = engine
        self._rankings: dict[Hashable, Ranking] = {}
        self._waiting: dict[Hashable, list[Callable[[], None]]] = {}
        self._failed: set[Hashable] = set()
        document.opened.connect(self._forget)

    def ranking(self, instance: Instance, scene: Scene) -> Ranking | None:
        """None until the engine has answered."""
        return self._rankings.get(_key(instance, scene))

    def ask(self, instance: Instance, scene: Scene, then: Callable[[], None] | None = None) -> None:
        """After a failure it asks again only for a user who is waiting, or it might stop the engine over and over."""
        if (key := _key(instance, scene)) in self._failed and not then:
            return
        if key not in self._waiting:
            self._waiting[key] = []
            self._engine.ask(Alternatives(scene, instance.id), partial(self._keep, key), partial(self._give_up, key))
        self._waiting[key] += [then] if then else []

    def _keep(self, key: Hashable, ranked: list[list[Alternative]]) -> None:
        self._rankings[key] = {poses[0].instance.shape.name: poses for poses in ranked}
        for then in self._waiting.pop(key, ()):
            then()
        self.changed.emit()

    def _give_up(self, key: Hashable, reason: str) -> None:
        self._failed.add(key)
        if self._waiting.pop(key, None):
            self._engine.failed.emit(reason)

    def _forget(self) -> None:
        self._rankings.clear()
        self._waiting.clear()
        self._failed.clear()


def nearest_pose(instance: Instance, poses: list[Alternative]) -> int | None:
    """The index of the one that it is in, if any."""
    cosines = [(np.vdot(each.instance.rotation, instance.rotation) - 1) / 2 for each in poses]
    return int(np.argmax(cosines)) if cosines and max(cosines) > np.cos(_SAME_POSE_RAD) else None


def _key(instance: Instance, scene: Scene) -> Hashable:
    return instance.id, instance.category, scene.camera, instance.observation.mask
