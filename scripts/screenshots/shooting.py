"""What the scripts for the manual's pictures share. Run each under a display:

xvfb-run -s "-screen 0 2800x1600x24" python scripts/screenshots/studio.py
"""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QWidget

from phosa_gui.display import start_application
from phosa_gui.fit import State
from phosa_gui.main_window import MainWindow

IMAGES = Path(__file__).resolve().parents[2] / "docs" / "images"
GAP_PX = 6
SETTLING_MS = 4000  # for the 3D view to come to rest and draw finely


def wait_until(condition: Callable[[], object], every_ms: int = 50) -> None:
    loop, timer = QEventLoop(), QTimer(interval=every_ms)
    timer.timeout.connect(lambda: loop.quit() if condition() else None)
    timer.start()
    loop.exec()


def wait_for_fit(window: MainWindow) -> None:
    wait_until(lambda: window.document.project and window.fit.state is State.IDLE and window.scene_view.renderer)
    if window.banner.texts:
        raise SystemExit(window.banner.texts[0])


@contextmanager
def fitted_example(theme: str = "dark", scale: float = 1.0) -> Iterator[MainWindow]:
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"PHOSA_HOME": home, "QT_SCALE_FACTOR": str(scale)}
        start_application()
        window = MainWindow()
        try:
            window.theme.choose(theme)
            window.resize(1366, 768)
            window.show()
            window.files.open_example()
            wait_for_fit(window)
            yield window
        finally:
            window.close_unasked()


def settled(widget: QWidget) -> Image.Image:
    wait_until(lambda: True, SETTLING_MS)
    return ImageQt.fromqpixmap(widget.grab())


def save(name: str, *shots: Image.Image) -> None:
    """Writes them side by side, as docs/images/`name`."""
    picture = Image.new("RGB", (len(shots) * (shots[0].width + GAP_PX) - GAP_PX, shots[0].height), "white")
    for number, shot in enumerate(shots):
        picture.paste(shot, (number * (shot.width + GAP_PX), 0))
    picture.save(IMAGES / name, quality=88, optimize=True)


def shoot(widget: QWidget, name: str) -> None:
    save(name, settled(widget))
