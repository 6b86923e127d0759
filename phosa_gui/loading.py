"""What the window leaves until it is on screen: the engine, and the renderers."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Final

from PySide6.QtCore import QTimer
from threadpoolctl import threadpool_limits

from phosa_gui.background import Background
from phosa_gui.display import import_slow_modules

if TYPE_CHECKING:
    from phosa_gui.main_window import MainWindow

_BREATH_MS: Final = 30
# A repaint takes the interpreter back from other threads hundreds of times, and would wait 5 ms for it each time.
_SWITCH_INTERVAL_S: Final = 0.0002


class Loader(Background):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self._rehearsal: Iterator[None] = iter(())
        self._timer = QTimer(self, interval=_BREATH_MS)
        self._timer.timeout.connect(self._rehearse)
        QTimer.singleShot(0, self, self._start)

    def close(self, finish: bool = False) -> None:
        self._timer.stop()
        super().close(finish)

    def _start(self) -> None:
        threadpool_limits(1)  # idle BLAS threads spin, on cores that the engine needs
        sys.setswitchinterval(_SWITCH_INTERVAL_S)
        self._window.engine.start()
        self._window.files.offer_recovery()
        self.run(import_slow_modules, self._attach_renderers)
        self.run(lambda: self._window.document.library.categories, lambda _: None)

    def _attach_renderers(self, _: object) -> None:
        from phosa_gui.viewport.mesh_layer import MeshLayer
        from phosa_gui.viewport.rehearsal import rehearsal
        from phosa_gui.viewport.scene_renderer import SceneRenderer
        from phosa_gui.viewport.surfaces import Surfaces

        window, surfaces = self._window, Surfaces()
        window.scene_view.attach(renderer := SceneRenderer(window.scene_view, surfaces))
        window.workspace.photo_pane.attach(meshes := MeshLayer(window.photo_view, surfaces))
        window.library_page.attach()
        window.loaded.emit()
        window.scene_page.resize(window.pages.size())  # Qt sizes only the page on show
        self._rehearsal = rehearsal(renderer, meshes, window.scene_page, window.theme.colours)
        self._timer.start()

    def _rehearse(self) -> None:
        if self._window.document.project or next(self._rehearsal, self) is self:
            self._timer.stop()
