"""`phosa-studio [PHOTO | PROJECT.phosa | RESULTS]`."""

import argparse
import gc
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from phosa_gui.advice import missing_library


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="phosa-studio", description="Watch a photo become a 3D scene.")
    parser.add_argument("file", nargs="?", type=Path, metavar="PHOTO | PROJECT.phosa | RESULTS")
    parser.add_argument("--annotations", type=Path, metavar="COCO.json", help="use these masks, boxes and keypoints")
    options = parser.parse_args(arguments)
    if options.annotations and (
        options.file is None or options.file.suffix.lower() == ".phosa" or options.file.is_dir()
    ):
        parser.error("--annotations needs a photo")

    try:
        from phosa_gui.display import start_application
    except ImportError as error:  # Qt links against system libraries that a server often lacks
        sys.exit(missing_library(error))
    application = start_application()

    from phosa_gui.main_window import MainWindow

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would otherwise swallow Ctrl+C
    try:
        window = MainWindow()
    except OSError as error:
        sys.exit(f"The studio cannot keep its settings ({error}). Set PHOSA_HOME to a folder that you can write to.")
    window.loaded.connect(gc.freeze)  # or each full collection would stall the window to walk every module again
    window.show()
    if options.file:
        window.files.open(options.file, options.annotations)
    return application.exec()
