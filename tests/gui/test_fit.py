import os
import signal
import sys

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QToolButton

from phosa.model.snapshot import Stage
from phosa_gui.fit import State
from scripted_engine import STEPS


def latest_step(studio):
    return studio.document.timeline.frames[-1].step


def test_a_dropped_photo_is_fitted_with_live_curves_though_the_engine_prints(studio, home):
    studio.fit()
    assert [each.id for each in studio.document.scene.instances] == ["person-1", "bench-1"]
    curves = studio.workspace.curves.curves
    studio.until(lambda: len(curves["silhouette"].getData()[1]) == STEPS + 1)
    np.testing.assert_allclose(10 ** curves["silhouette"].getData()[1][:3], [10, 5, 10 / 3])
    assert len(curves["scale"].getData()[1]) == 0
    assert (home / "engine.log").read_text() == "a library's chatter\nand a native library's\n"


def test_a_switch_and_a_recipe_rerun_the_fit_on_what_was_already_seen(studio):
    studio.fit()
    assert studio.document.project.seconds == {"default": 0, "masks given": 0}
    studio.switch_term("collision")
    assert studio.window.fit.state is State.RUNNING
    studio.until_fitted()
    assert set(studio.document.project.losses) == {"silhouette"}
    QTest.keyClick(studio.workspace.transport.recipe, Qt.Key.Key_Down)
    studio.until_fitted()
    assert studio.document.project.seconds == {"paper": 0, "masks given": 3}
    assert studio.document.settings.without == ("collision",)


def test_pause_step_and_resume(studio):
    studio.open(studio.photo_file("endless.png"))
    studio.until(lambda: studio.document.scene.instances)
    studio.press("Space")
    # The engine takes requests in order, so once this is written it has paused, and every step has arrived.
    studio.press("Ctrl+Shift+E")
    studio.type_path(studio.folder)
    studio.until(lambda: "Exported" in studio.window.activity.text(), timeout_s=180)
    paused_at = latest_step(studio)
    studio.press(".")
    studio.until(lambda: latest_step(studio) > paused_at)
    studio.until(lambda: "paused" in studio.workspace.transport.status.text())
    studio.qtbot.wait(100)
    assert latest_step(studio) == paused_at + 1
    studio.press("Space")
    studio.until(lambda: latest_step(studio) > paused_at + 10)


def test_scrubbing_shows_an_earlier_scene_and_the_end_brings_back_the_result(studio):
    studio.fit()
    slider, result = studio.workspace.transport.timeline, studio.document.scene
    studio.click(slider)
    shift_m = result.instances[0].translation_m - studio.document.scene.instances[0].translation_m
    np.testing.assert_allclose(shift_m, [0.5, 0, 0], atol=0.06)
    assert not studio.document.project_on_show().versions
    assert studio.document.latest_project().scene is result
    studio.click(slider, QPoint(slider.width() - 1, slider.height() // 2))
    assert studio.document.scene is result
    assert studio.document.project_on_show().versions


def test_another_photo_replaces_a_running_fit_and_sees_none_of_its_steps(studio):
    studio.open(studio.photo_file("endless.png"))
    studio.until(lambda: studio.document.scene.instances and studio.window.scene_view.renderer)
    with studio.qtbot.waitSignal(studio.document.opened):
        studio.drop(studio.photo_file("empty.png"), onto=studio.window.scene_view)
    studio.until_fitted()
    assert [frame.snapshot.stage for frame in studio.document.timeline.frames] == [Stage.DETECT, Stage.DONE]
    assert studio.window.banner.texts == ["Nothing in this photo could be reconstructed."]


def test_a_download_shows_its_progress_and_does_not_hold_up_the_example(studio):
    studio.open(studio.photo_file("download.png"))
    studio.until(lambda: "Downloading detector: 40 of 160 MB" in studio.workspace.transport.status.text())
    assert studio.workspace.transport.progress.share == 0.25
    studio.choose_from_menu("example")
    studio.until(lambda: studio.document.scene.instances)


def test_notices_and_errors_show_as_plain_text_until_dismissed(studio):
    studio.fit("notice.png")
    assert studio.window.banner.texts == ["Carrying on on the CPU."]
    studio.click(studio.window.banner.findChild(QToolButton))
    assert not studio.window.banner.isVisible()
    studio.fit("refused.png")
    assert studio.window.banner.texts == ["The models folder is <b>empty</b>."]
    assert all(
        each.textFormat() == Qt.TextFormat.PlainText for each in studio.window.findChildren(QLabel) if each.text()
    )


def test_a_crash_is_reported_and_the_scene_and_the_studio_survive_it(studio):
    studio.fit()
    scene, pid = studio.document.scene, studio.window.engine.pid
    os.kill(pid, signal.SIGTERM)
    studio.until(lambda: studio.window.banner.texts)
    assert "stopped unexpectedly" in studio.window.banner.texts[0]
    assert studio.document.scene is scene
    assert studio.window.engine.pid not in (None, pid)
    studio.press("Ctrl+R")
    studio.until(lambda: studio.document.project.seconds.get("masks given") == 3)


def test_an_engine_that_cannot_start_is_reported_and_not_restarted_in_a_loop(start_studio):
    studio = start_studio((sys.executable, "-c", "raise SystemExit(3)"))
    studio.until(lambda: studio.window.banner.texts)
    assert "exit code 3" in studio.window.banner.texts[0]
    assert studio.window.engine.pid is None
