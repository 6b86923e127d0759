import os
import signal
import sys

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QToolButton

from phosa.model.edits import SetSize
from phosa.model.mask import Box
from phosa.model.messages import Alternatives, Outline, Prepare
from phosa.model.scene import Redo
from phosa.model.snapshot import Stage
from phosa_gui.fit import State
from scripted_engine import STEPS


def latest_step(studio):
    return studio.document.timeline.frames[-1].step


def test_a_dropped_photo_is_fitted_with_live_curves_though_the_engine_prints(studio, home):
    studio.fit()
    assert [each.id for each in studio.document.scene.instances] == ["person-1", "bench-1"]
    curves = studio.workspace.curves.curves
    studio.until(lambda: len(curves["silhouette"].getData()[1]) == STEPS)
    np.testing.assert_allclose(10 ** curves["silhouette"].getData()[1][:3], [10, 5, 10 / 3])
    assert len(curves["scale"].getData()[1]) == 0
    assert (home / "engine.log").read_text() == "a library's chatter\nand a native library's\n"


def settle(studio):
    """Until the steps that were on their way have arrived."""
    while True:
        before = latest_step(studio)
        studio.qtbot.wait(300)
        if latest_step(studio) == before:
            return before


def start_endless(studio):
    studio.open(studio.photo_file("endless.png"))
    studio.until(lambda: studio.document.scene.instances)


def test_switches_settle_the_scene_and_a_recipe_fits_it_anew(studio):
    studio.fit()
    rows = studio.workspace.terms.rows
    studio.switch_term("collision")
    assert studio.window.fit.state is State.RUNNING
    studio.until_fitted()
    assert set(studio.document.project.losses) == {"silhouette"}
    for redo in (Redo.SETTLE, Redo.RELINK):  # off, and on again
        studio.switch_term("interaction")
        studio.until_fitted()
        assert studio.document.project.seconds["bench-1"] == redo
    QTest.keyClick(studio.workspace.transport.recipe, Qt.Key.Key_Down)
    studio.until_fitted()
    assert studio.document.project.seconds == {"paper": 0, "pending": 2, "bench-1": Redo.SEARCH}
    assert studio.document.project.versions["detect_network"] == "a script"
    assert studio.document.settings.without == ("collision",)
    assert not rows["ground"].switch.isEnabled()  # the paper has no such term
    studio.press("Ctrl+Z")
    assert studio.document.settings.recipe == "default"
    assert rows["ground"].switch.isChecked()


def test_a_weight_acts_during_its_drag_and_the_drag_is_one_undo_step(studio):
    start_endless(studio)
    document, slider = studio.document, studio.workspace.terms.rows["collision"].weight
    studio.until(slider.isEnabled)
    middle = slider.rect().center()
    QTest.mousePress(slider, Qt.MouseButton.LeftButton, pos=middle)
    for x, heard in ((0, 0.01), (slider.width(), 100)):
        QTest.mouseMove(slider, QPoint(x, middle.y()))
        studio.until(lambda heard=heard: document.project.losses.get("collision") == heard)
    QTest.mouseRelease(slider, Qt.MouseButton.LeftButton, pos=QPoint(slider.width(), middle.y()))
    assert (document.history.count(), document.settings.weights) == (1, (("collision", 100),))
    studio.click(slider, QPoint(1, middle.y()))
    assert (document.history.count(), document.settings.weights) == (2, (("collision", 0.01),))
    QTest.mouseDClick(slider, Qt.MouseButton.LeftButton)
    QTest.mouseRelease(slider, Qt.MouseButton.LeftButton)  # or QTest takes the button to be down ever after
    studio.until(lambda: not document.settings.weights)
    document.history.setIndex(1)
    assert slider.value() == slider.maximum()


def test_pointing_at_a_term_explains_it_and_the_terms_fold_away(studio):
    studio.fit()
    terms, curves, view = studio.workspace.terms, studio.workspace.curves.curves, studio.window.photo_view
    QTest.mouseMove(terms.rows["collision"].switch)
    studio.until(lambda: terms.explanation.text() == "Nothing is inside anything else.", timeout_s=10)
    assert curves["silhouette"].opacity() < curves["collision"].opacity()
    height = view.height()
    assert terms.height() < 0.4 * height
    studio.press("Ctrl+T")
    studio.until(lambda: view.height() == height + terms.height())
    studio.press("Ctrl+T")
    studio.until(lambda: view.height() == height)


def test_pause_step_edit_and_resume(studio):
    start_endless(studio)
    studio.press("Space")
    paused_at = settle(studio)
    studio.press(".")
    studio.until(lambda: latest_step(studio) > paused_at)
    studio.until(lambda: "paused" in studio.workspace.transport.status.text())
    assert settle(studio) == paused_at + 1
    studio.switch_term("collision")
    assert settle(studio) == paused_at + 2  # the switch itself
    assert studio.window.fit.state is State.PAUSED
    studio.press("Space")
    studio.until(lambda: latest_step(studio) > paused_at + 10)
    assert set(studio.document.project.losses) == {"silhouette"}


def test_the_fit_goes_on_from_a_scrubbed_step_and_undo_brings_the_result_back(studio):
    studio.fit()
    result = studio.document.scene
    studio.click(studio.workspace.transport.timeline)
    person, step = studio.document.scene.instances[0], studio.document.frame.step
    studio.press("Space")
    studio.until_fitted()
    np.testing.assert_array_equal(studio.document.scene.instances[0].translation_m, person.translation_m)
    assert step < latest_step(studio) < STEPS
    studio.press("Ctrl+Z")
    assert studio.document.scene is result


def test_restart_keeps_what_the_user_holds(studio):
    studio.fit()
    studio.document.edit(SetSize("bench-1", 2.5), label="size")
    studio.press("Ctrl+R")
    studio.until_fitted()
    assert studio.document.project.seconds == {"default": 0, "pending": 2, "bench-1": Redo.SEARCH}
    assert np.isclose(studio.document.scene.instance("bench-1").size_m, 2.5)


def test_questions_are_answered_during_a_fit_and_dropped_with_their_photo(studio):
    start_endless(studio)
    document, engine, answers = studio.document, studio.window.engine, []
    engine.ask(Alternatives(document.scene, "bench-1"), answers.append)
    studio.until(lambda: answers)
    engine.ask(Outline(document.project.photo, Box(1, 2, 30, 40)), answers.append)
    studio.until(lambda: len(answers) == 2)
    assert answers[0][0][0].instance.id == "bench-1"
    assert answers[1].box == Box(1, 2, 30, 40)
    assert studio.window.fit.state is State.RUNNING

    studio.open(studio.photo_file("network.png"))
    studio.until(lambda: document.frame)  # the engine has begun on it
    engine.ask(Prepare(document.project.photo), answers.append, answers.append)  # behind that network
    studio.fit()
    assert len(answers) == 2


def test_stop_calls_off_a_network_a_download_and_a_fit(studio):
    engine, stop, freed = studio.window.engine, studio.window.commands["stop"], []
    studio.open(studio.photo_file("network.png"))
    studio.until(lambda: studio.document.frame)
    pid = engine.pid
    studio.press("Ctrl+.")
    engine.ask(Prepare(studio.document.project.photo), freed.append)
    studio.until(lambda: freed)
    assert engine.pid == pid

    studio.open(studio.photo_file("download.png"))
    studio.until(lambda: studio.window.fit.download)
    studio.press("Ctrl+.")
    assert engine.pid != pid and not stop.isEnabled()

    start_endless(studio)
    studio.press("Ctrl+.")
    stopped_at = latest_step(studio)
    assert settle(studio) == stopped_at
    assert not studio.window.banner.texts
    studio.press("Space")
    studio.until(lambda: latest_step(studio) > stopped_at + 5)


def test_scrubbing_shows_an_earlier_scene_and_the_end_brings_back_the_result(studio):
    studio.fit()
    slider, result = studio.workspace.transport.timeline, studio.document.scene
    studio.click(slider)
    shift_m = result.instances[0].translation_m - studio.document.scene.instances[0].translation_m
    np.testing.assert_allclose(shift_m, [0.5, 0, 0], atol=0.06)
    assert not studio.document.project_on_show().versions
    assert studio.document.project.scene is result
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
    assert studio.window.banner.texts == [
        "Nothing in this photo could be reconstructed. Press N to add what was missed."
    ]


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
    studio.until(lambda: studio.document.project.seconds.get("pending"))


def test_after_a_crash_the_fit_carries_on_from_its_last_scene(studio):
    start_endless(studio)
    os.kill(studio.window.engine.pid, signal.SIGTERM)
    studio.until(lambda: studio.window.banner.texts)
    step, person = latest_step(studio), studio.document.scene.instances[0]
    studio.until(lambda: latest_step(studio) > step + 5)
    np.testing.assert_array_equal(studio.document.scene.instances[0].translation_m, person.translation_m)


def test_a_scene_that_kills_the_engine_is_tried_twice_and_kept(studio):
    studio.fit("fatal.png")
    studio.document.edit(SetSize("bench-1", 2.5), label="size")
    studio.until(lambda: len(studio.window.banner.texts) == 2)
    assert "again, so the fit is stopped" in studio.window.banner.texts[1]
    assert studio.window.fit.state is State.IDLE
    assert studio.document.scene.instance("bench-1").holds.size


def test_an_engine_that_cannot_start_is_reported_and_not_restarted_in_a_loop(start_studio):
    studio = start_studio((sys.executable, "-c", "raise SystemExit(3)"))
    studio.until(lambda: studio.window.banner.texts)
    assert "exit code 3" in studio.window.banner.texts[0]
    assert studio.window.engine.pid is None
