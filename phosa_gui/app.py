"""`phosa-studio [PHOTO | PROJECT.phosa | RESULTS]`."""

import argparse
import gc
import sys
from collections.abc import Sequence
from pathlib import Path

from phosa_gui.advice import needing_libraries


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="phosa-studio", description="Watch a photo become a 3D scene.")
    parser.add_argument("file", nargs="?", type=Path, metavar="PHOTO | PROJECT.phosa | RESULTS")
    parser.add_argument("--annotations", type=Path, metavar="COCO.json", help="use these masks, boxes and keypoints")
    options = parser.parse_args(arguments)
    if options.annotations and (
        options.file is None or options.file.suffix.lower() == ".phosa" or options.file.is_dir()
    ):
        parser.error("--annotations needs a photo")

    with needing_libraries():
        from phosa_gui.display import start_application
    application = start_application()

    from phosa_gui.background import explain
    from phosa_gui.main_window import MainWindow

    try:
        window = MainWindow()
    except OSError as error:
        sys.exit(f"The studio cannot keep its settings ({error}). Set PHOSA_HOME to a folder that you can write to.")
    window.loaded.connect(gc.freeze)  # or each full collection would stall the window to walk every module again
    sys.excepthook = lambda _kind, error, _trace: window.banner.error(explain(error))  # Qt carries on after one
    window.show()
    if options.file:
        window.files.open(options.file, options.annotations)
    return application.exec()
