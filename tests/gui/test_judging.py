"""The forced choice's window, driven by keys and mouse."""

import random

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from phosa.formats.choices import Study, read_choices, trials_of
from phosa_gui.judging.ballot import Answer, Ballot
from phosa_gui.judging.views import FREE
from phosa_gui.judging.window import JudgingWindow
from studio_driver import LEFT, pixels
from two_runs import write_run


@pytest.fixture
def judge(no_leaks, qtbot, tmp_path):
    windows = []

    def start(first, other):
        study = Study(trials_of(first, [other]), tmp_path / "choices.jsonl")
        windows.append(window := JudgingWindow(study, random.Random(len(windows))))
        window.resize(800, 450)
        with qtbot.waitExposed(window):
            window.show()
        window.activateWindow()
        qtbot.waitUntil(lambda: window.isActiveWindow() and window.views.ready, timeout=60_000)
        return window

    yield start
    for window in windows:
        window.close()
        window.deleteLater()


def press(qtbot, window, key):
    QTest.keyClick(window, Qt.Key[f"Key_{key}"])
    qtbot.waitUntil(lambda: window.views.ready or not window.ballot.pair, timeout=60_000)


def side_of_ours(window):
    """Told from what is shown: in the first run the bench is nearer."""
    left, right = (each.scene.instance("bench-1").translation_m[2] for each in window.views.exhibits.sides)
    return "Left" if left < right else "Right"


def test_keys_record_for_the_right_run_and_a_second_sitting_carries_on_and_goes_back(judge, qtbot, tmp_path):
    runs = write_run(tmp_path / "ours"), write_run(tmp_path / "theirs", 1.5)
    window = judge(*runs)
    press(qtbot, window, side_of_ours(window))
    press(qtbot, window, "Down")
    window.close()

    window = judge(*runs)
    assert window.position.text() == "Pair 3 of 4"
    press(qtbot, window, "Backspace")
    assert window.answers[Answer.EQUAL].isChecked()
    press(qtbot, window, {"Left": "Right", "Right": "Left"}[side_of_ours(window)])
    for _ in range(2):
        press(qtbot, window, side_of_ours(window))
    press(qtbot, window, "Left")  # with no pair left
    choices = read_choices(tmp_path / "choices.jsonl").values()
    assert [each.outcome for each in choices] == ["better", "worse", "better", "better"]
    assert sorted(each.photo for each in choices) == ["a.jpg", "b.jpg", "c.jpg", "d.jpg"]


def test_nothing_but_the_meshes_tells_two_runs_apart_and_a_damaged_pair_is_left_out(judge, qtbot, tmp_path):
    tell_tales = {"contacts": (), "hidden": frozenset({"bench-2"}), "colour_ranks": {"person-1": 2}}
    runs = write_run(tmp_path / "ours"), write_run(tmp_path / "theirs", **tell_tales)
    for name in "bcd":
        (tmp_path / "theirs" / name / f"{name}.phosa").write_text("not what it seems")
    window = judge(*runs)
    assert window.ballot.pair.trial.photo == "a.jpg"
    words = " ".join([window.windowTitle(), *(each.text() for each in window.findChildren(QLabel))])
    assert "left out" in words and "ours" not in words and "theirs" not in words

    def pictures():
        return [[np.array(panel.layers[-1].constBits()) for panel in both] for both in window.views.panels.values()]

    before, panel = pixels(window.views.panels[FREE][1]), window.views.panels[FREE][0]
    QTest.mousePress(panel, LEFT, pos=QPoint(20, 60))
    QTest.mouseMove(panel, QPoint(120, 60))
    QTest.mouseRelease(panel, LEFT, pos=QPoint(120, 60))
    qtbot.waitUntil(lambda: not np.array_equal(pixels(window.views.panels[FREE][1]), before))
    for left, right in pictures():
        assert len(np.unique(left)) > 10 and np.array_equal(left, right)


def test_the_order_and_the_sides_are_left_to_chance(tmp_path):
    study = Study(trials_of(write_run(tmp_path / "a"), [write_run(tmp_path / "b", 1.5)]), tmp_path / "none.jsonl")
    firsts = [Ballot(study, random.Random(seed)).pair for seed in range(200)]
    assert len({(each.trial.photo, each.first_on_left) for each in firsts}) == 8
    assert 80 < sum(each.first_on_left for each in firsts) < 120
