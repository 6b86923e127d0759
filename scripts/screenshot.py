"""Makes docs/images/studio.png from the built-in example.

xvfb-run -s "-screen 0 2800x1600x24" python scripts/screenshot.py
"""

import os
import sys
import tempfile
from pathlib import Path

from PySide6.QtCore import QTimer

from phosa_gui.display import start_application
from phosa_gui.fit import State
from phosa_gui.main_window import MainWindow

PICTURE = Path(__file__).resolve().parents[1] / "docs" / "images" / "studio.png"
SETTLING_MS = 4000  # for the 3D view to come to rest and draw finely


def main() -> int:
    application = start_application()
    window = MainWindow()
    window.theme.choose("dark")
    window.resize(1366, 768)
    window.show()

    def fail(reason: str) -> None:
        print(reason, file=sys.stderr)
        window.close()
        application.exit(1)

    def on_fit_changed() -> None:
        if window.fit.state is State.IDLE and (scene := window.document.scene) and scene.contacts:
            window.document.select(scene.contacts[0].object)
            QTimer.singleShot(SETTLING_MS, shoot)

    def shoot() -> None:
        window.grab().save(str(PICTURE))
        window.close()

    window.fit.failed.connect(fail)
    window.fit.changed.connect(on_fit_changed)
    window.files.open_example()
    return application.exec()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"PHOSA_HOME": home, "QT_SCALE_FACTOR": "1.5"}
        sys.exit(main())
