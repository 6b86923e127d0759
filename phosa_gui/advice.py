"""What to say when the window's system libraries are missing. It imports no Qt, which is what would fail."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

_DEBIAN_PACKAGES: Final = (
    "libgl1 libegl1 libgl1-mesa-dri libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-render-util0 libxcb-shape0 libxcb-xinerama0"
)
INSTALLING_LIBRARIES: Final = (
    f"Debian and Ubuntu get the libraries with `sudo apt install {_DEBIAN_PACKAGES}`."
    if sys.platform == "linux"
    else "Install PHOSA Studio again, in a new virtual environment."
)


def missing_library(error: ImportError) -> str:
    return f"The studio cannot load a library ({error}). {INSTALLING_LIBRARIES} `phosa reconstruct` needs no window."


@contextmanager
def needing_libraries() -> Iterator[None]:
    """Around imports of Qt or VTK, which link against system libraries that a server often lacks."""
    try:
        yield
    except ImportError as error:
        sys.exit(missing_library(error))
