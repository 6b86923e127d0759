"""Starting Qt, or saying why there can be no window."""

import os
import signal
import sys
from importlib import import_module
from typing import Final, NoReturn

from PySide6.QtCore import QMessageLogContext, QSize, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QOpenGLContext, QSurfaceFormat
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QApplication, QWidget

from phosa.model.errors import PhosaError
from phosa_gui.advice import INSTALLING_LIBRARIES, missing_library

_OPENGL_VERSION: Final = (3, 2)  # the least that VTK draws with
_FIRST_SIZE: Final = QSize(1366, 768)
_WITHOUT_WINDOW: Final = "With no window, use `phosa reconstruct PHOTO --out DIR` or `phosa demo --out DIR`."
_SLOW_MODULES: Final = ("pyvista.plotting", "vtkmodules.vtkInteractionWidgets", "vtkmodules.vtkViewsContext2D")


def import_slow_modules() -> None:
    """Those of plotting and posing. None touches Qt, so they load in a thread once a window is up."""
    try:
        for name in _SLOW_MODULES:
            import_module(name)
    except ImportError as error:
        raise PhosaError(missing_library(error)) from error


def prepare_window(window: QWidget) -> None:
    QOpenGLWidget(window).hide()  # or Qt would remake the window on screen when its first OpenGL widget arrived
    window.resize(_FIRST_SIZE.boundedTo(QApplication.primaryScreen().availableSize()))


def ask_for_opengl() -> None:
    """The context that VTK needs. Qt reads this when the application is made."""
    surface = QSurfaceFormat()
    surface.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
    surface.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    surface.setVersion(*_OPENGL_VERSION)
    QSurfaceFormat.setDefaultFormat(surface)


def start_application(advice: str = _WITHOUT_WINDOW) -> QApplication:
    """Ends the process with advice wherever Qt or VTK would abort it."""
    complaints: list[str] = []

    def listen(kind: QtMsgType, _: QMessageLogContext, text: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
                _give_up("there is no display. Start it from a desktop, or over `ssh -X`.", advice)
            _give_up("Qt could not use the display:", *complaints, INSTALLING_LIBRARIES, advice)
        complaints.append(f"  {text.strip()}")

    ask_for_opengl()
    qInstallMessageHandler(listen)
    application = QApplication(["phosa-studio"])
    qInstallMessageHandler(None)
    application.setApplicationDisplayName("PHOSA Studio")
    if application.platformName() in ("offscreen", "minimal"):
        _give_up(f"Qt's {application.platformName()} platform has no display. Unset QT_QPA_PLATFORM.", advice)
    context = QOpenGLContext()
    if not context.create() or (context.format().majorVersion(), context.format().minorVersion()) < _OPENGL_VERSION:
        _give_up("this display has no OpenGL 3.2. Update the graphics driver, or install Mesa's software one.", advice)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would otherwise swallow Ctrl+C
    return application


def _give_up(reason: str, *details: str) -> NoReturn:
    print(f"The studio cannot open: {reason}", *details, sep="\n", file=sys.stderr, flush=True)
    os._exit(1)  # an exception cannot leave Qt's message handler
