"""The studio as a program, with the real engine."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from phosa.model.snapshot import Stage
from phosa_gui.advice import INSTALLING_LIBRARIES
from phosa_gui.engine_client import ENGINE_COMMAND

MAIN = Path(__file__).parents[2] / "main.py"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="about X displays and /proc")

# Runs the real entry point until the scene's meshes are on screen, and then waits to be killed.
WATCHED = """
import sys
from phosa.library.example import example_files
from phosa_gui import app, main_window
from phosa_gui.viewport.mesh_layer import MeshLayer

def report(layer, *_):
    window = layer._canvas.window()
    print(window.engine.pid, *{"torch", "numba", "pyvista"} & set(sys.modules), flush=True)
    sys.stdin.read()

MeshLayer.draw = report
photo, annotations = map(str, example_files())
app.main([photo, "--annotations", annotations])
"""


def test_the_example_is_fitted_live_by_the_real_engine_with_no_download(start_studio, home):
    studio = start_studio(ENGINE_COMMAND)
    studio.click(studio.window.welcome.example_button)
    studio.until_fitted(timeout_s=600)
    assert not studio.window.banner.texts
    frames, scene = studio.document.timeline.frames, studio.document.scene
    assert {frame.snapshot.stage for frame in frames} == set(Stage)
    assert len(scene.instances) == len(studio.document.annotations)
    assert scene.contacts
    assert not list(home.glob("models/*"))

    studio.switch_term("interaction")
    studio.until_fitted(timeout_s=600)
    assert "interaction" not in studio.document.project.losses
    assert {each.id for each in studio.document.scene.instances} == {each.id for each in scene.instances}


@on_linux
def test_the_window_loads_neither_torch_nor_numba_and_leaves_no_engine_when_killed(qtbot):
    with subprocess.Popen([sys.executable, "-c", WATCHED], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as window:
        pid, *modules = window.stdout.readline().decode().split()
        assert is_running(pid)
        window.kill()
    assert modules == ["pyvista"]
    qtbot.waitUntil(lambda: not is_running(pid), timeout=60_000)


def is_running(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


@on_linux
@pytest.mark.parametrize("platform", ["xcb", "offscreen"])
def test_no_display_gives_advice(platform):
    environment = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "WAYLAND_DISPLAY")}
    run = subprocess.run(
        [sys.executable, MAIN], env=environment | {"QT_QPA_PLATFORM": platform}, capture_output=True, text=True
    )
    assert run.returncode == 1
    assert "no display" in run.stderr
    assert "phosa demo" in run.stderr


def test_a_missing_qt_library_gives_advice():
    script = "import sys; sys.modules['PySide6.QtGui'] = None; from phosa_gui.app import main; main([])"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.returncode == 1
    assert run.stderr.startswith("The studio cannot load a library") and INSTALLING_LIBRARIES in run.stderr
