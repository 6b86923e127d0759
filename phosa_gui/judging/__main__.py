"""`phosa compare` starts this, and writes the `Study` to its standard input, where no list of processes shows it."""

import pickle
import sys

from phosa_gui.advice import needing_libraries


def main() -> int:
    study = pickle.load(sys.stdin.buffer)
    with needing_libraries():
        from phosa_gui.display import start_application
    application = start_application("With no window, `phosa compare --table` prints the choices made so far.")

    from phosa_gui.judging.window import JudgingWindow

    window = JudgingWindow(study)
    window.show()
    return application.exec()


if __name__ == "__main__":
    sys.exit(main())
