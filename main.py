"""Opens the studio: `python main.py [PHOTO | PROJECT.phosa]`."""

import sys

from phosa_gui.app import main

if __name__ == "__main__":
    sys.exit(main())
