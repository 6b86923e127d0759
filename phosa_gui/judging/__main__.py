"""`phosa compare` starts this, and writes the `Study` to its standard input, where no list of processes shows it."""

import pickle
import signal
import sys

from phosa_gui.display import start_application


def main() -> int:
    study = pickle.load(sys.stdin.buffer)
    application = start_application("With no window, `phosa compare --table` prints the choices made so far.")

    from phosa_gui.judging.window import JudgingWindow

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would otherwise swallow Ctrl+C
    window = JudgingWindow(study)
    window.show()
    return application.exec()


if __name__ == "__main__":
    sys.exit(main())
