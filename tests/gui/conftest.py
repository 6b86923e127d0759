import os
import sys
import threading

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication

import scripted_engine
from phosa.library.example import example_files
from phosa_gui.display import ask_for_opengl
from phosa_gui.main_window import MainWindow
from phosa_gui.reading import read_file
from studio_driver import Driver

ask_for_opengl()
QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)


@pytest.fixture(scope="session")
def qapp_args():
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        pytest.skip("the window needs a display: use scripts/test, or xvfb-run")  # where Qt would abort the whole run
    return ["phosa-studio"]


@pytest.fixture(scope="session")
def fitted_example():
    """The built-in example as a project, fitted once by the real engine."""
    from phosa.fitting.pipeline import Engine
    from phosa.results.provenance import finished_project

    opened = read_file(*example_files())
    photo, settings = opened.project.photo, opened.project.settings
    *_, last = Engine(print, "cpu").reconstruct(photo, settings, opened.annotations)
    return finished_project(photo, last, settings, opened.annotations)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("PHOSA_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def no_leaks(qapp):
    """A stray window or thread tends to crash some later test, so fail the one that left it."""

    def alive():
        # pyqtgraph keeps hidden menus of its own, with no parent.
        windows = (each for each in qapp.topLevelWidgets() if each.isVisible() or isinstance(each, MainWindow))
        # The kernels' pool, which draws the tests' expected silhouettes, lasts as long as the process.
        return {*windows, *(each for each in threading.enumerate() if not each.name.startswith("phosa-kernel"))}

    before = alive()
    yield
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not alive() - before


@pytest.fixture
def start_studio(no_leaks, qtbot, tmp_path):
    windows = []

    def start(command=(sys.executable, scripted_engine.__file__)):
        windows.append(window := MainWindow(command))
        with qtbot.waitExposed(window):
            window.show()
        return Driver(qtbot, window, tmp_path)

    yield start
    for window in windows:
        assert window.close_unasked()
        assert window.engine.pid is None
        window.deleteLater()


@pytest.fixture
def studio(start_studio):
    return start_studio()
