"""The photo's tools, under real mouse and key events. Points are in the pixels of a photo of 640 x 480."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import flat_segmenter
from flat_segmenter import PARTS, flat_photo
from phosa.model.edits import SetHidden, SetLocked
from phosa.model.mask import Box, Mask
from phosa.model.observation import LANDMARKS, Observation
from phosa.model.project import Project
from phosa.model.scene import Occluder, Omission
from phosa.model.settings import Settings
from phosa_gui.engine_client import ENGINE_COMMAND
from phosa_gui.photo_tools.person_turns import IN_TURN
from phosa_gui.viewport.mismatch import SPILT, UNCOVERED
from scripted_engine import final_scene
from studio_driver import LEFT, PLAIN, pixels

RIGHT, MIDDLE, SHIFT = Qt.MouseButton.RightButton, Qt.MouseButton.MiddleButton, Qt.KeyboardModifier.ShiftModifier


class Hand:
    def __init__(self, studio):
        self.studio, self.document, self.press, self.until = studio, studio.document, studio.press, studio.until
        self.pane, self.view = studio.workspace.photo_pane, studio.window.photo_view

    def open(self, change=lambda scene: scene, name="flat.png"):
        photo = flat_photo(name)
        self.studio.open_project(Project(photo, change(final_scene(photo.camera())), Settings()))
        return self

    def at(self, point_px):
        return self.view.to_widget.map(QPointF(*point_px)).toPoint()

    def click(self, point_px, button=LEFT, modifier=PLAIN):
        QTest.mouseClick(self.view, button, modifier, self.at(point_px))

    def drag(self, start_px, end_px, button=LEFT, modifier=PLAIN, release=True):
        start, end = self.at(start_px), self.at(end_px)
        QTest.mousePress(self.view, button, modifier, start)
        QTest.mouseMove(self.view, end)
        if release:
            QTest.mouseRelease(self.view, button, modifier, end)

    def colour(self, point_px):
        point = self.at(point_px) * self.view.devicePixelRatioF()
        return pixels(self.view)[point.y(), point.x()]

    def mask(self, name):
        return self.document.scene.observation(name).mask

    def has(self, name, point_px):
        return bool(self.mask(name).contains(np.array(point_px)))

    def joint(self, joint, name="person-1"):
        landmarks, index = self.document.scene.observation(name).landmarks, LANDMARKS.index(joint)
        return landmarks.points_px[index], landmarks.confidence[index]

    def proposes(self, box):
        self.until(lambda: (mask := self.pane.adding.proposal) and mask.box == box, 20)
        self.until(self.pane.adding.buttons["person"].isEnabled)

    @property
    def steps(self):
        return self.document.history.index()


@pytest.fixture
def hand(start_studio):
    return Hand(start_studio((sys.executable, flat_segmenter.__file__)))


def with_person(scene, **changes):
    person = scene.instance("person-1")
    return scene.with_instance(replace(person, observation=replace(person.observation, **changes)))


def test_clicks_add_a_person_in_one_step(hand):
    hand.open().press("N")
    assert "Click or box" in hand.studio.window.status.hint.text()
    hand.click(PARTS["shirt"].centre)
    hand.proposes(Box(120, 60, 90, 180))
    assert np.ptp(hand.colour((150, 200))) > 50
    hand.click(PARTS["bag"].centre, RIGHT)
    hand.proposes(Box(120, 60, 60, 180))
    assert hand.steps == 0
    hand.studio.click(hand.pane.adding.buttons["person"])
    assert (hand.steps, hand.document.selection, hand.document.tool) == (1, "person-2", "select")
    hand.until(lambda: hand.document.scene.finished)
    assert hand.document.scene.instance("person-2").observation.mask.box == Box(120, 60, 60, 180)
    hand.press("Ctrl+Z")
    assert len(hand.document.scene.observations) == 3


def test_a_box_adds_an_occluder_and_escape_drops_a_proposal(hand):
    hand.open().press("N")
    hand.click(PARTS["shirt"].centre)
    hand.press("Esc")  # before the answer has come
    hand.click((600, 20))
    hand.until(lambda: "Nothing was found" in hand.pane.adding.status.text())
    assert hand.pane.adding.proposal is None
    hand.drag((215, 165), (175, 115))
    hand.proposes(PARTS["bag"])
    hand.studio.click(hand.pane.adding.buttons["other"])
    hand.until(lambda: hand.document.scene.finished)
    assert hand.document.scene.occluders[-1].observation.mask.box == PARTS["bag"]


def test_a_click_on_a_racket_leaves_its_player_out_and_a_repeat_replaces(hand):
    hand.open().press("N")
    hand.click(PARTS["racket"].centre)
    hand.proposes(PARTS["racket"])
    hand.studio.click(hand.pane.adding.buttons["tennis racket"])
    hand.press("N")
    hand.drag((25, 325), (125, 405))
    hand.proposes(PARTS["dog"])
    assert "replace dog-1" in hand.pane.adding.status.text()
    hand.studio.click(hand.pane.adding.buttons["bicycle"])
    names = {each.id for each in hand.document.scene.observations}
    assert names == {"person-1", "bench-1", "tennis-racket-1", "bicycle-1"}


def test_a_failure_and_a_download_are_told(hand):
    hand.open(name="offline.png").press("N")
    hand.until(lambda: hand.studio.window.banner.texts == ["Cannot download the segmenter."])
    assert not hand.pane.adding.tray.isVisible()
    hand.open(name="download.png").press("N")
    hand.until(lambda: "40 of 160 MB" in hand.pane.adding.status.text())
    assert hand.pane.adding.tray.isVisible() and hand.view.cursor().shape() == Qt.CursorShape.BusyCursor


def test_clicks_change_only_the_part_of_a_mask_that_is_under_them(hand):
    hand.open().press("Shift+B")
    hand.click(PARTS["dog"].centre)
    assert (hand.document.selection, hand.steps) == ("dog-1", 0)
    hand.click(PARTS["tail"].centre)
    hand.until(lambda: hand.steps == 1)
    assert hand.mask("dog-1").box == Box(30, 330, 120, 70)  # without the head, which the segmenter also offered
    hand.click(PARTS["tail"].centre)
    hand.until(lambda: hand.steps == 2)
    assert hand.mask("dog-1").box == PARTS["dog"] and hand.mask("dog-1").cells.all()
    hand.click((600, 20))
    hand.until(lambda: "No edge" in hand.pane.clicking.status.text())
    assert hand.steps == 2


def test_a_stroke_shows_at_once_and_is_one_step_unless_escaped(hand):
    hand.open().click((370, 250))
    hand.press("B")
    hand.drag((370, 250), (560, 250), release=False)
    assert np.ptp(hand.colour((500, 250))) > 40 and hand.steps == 0
    hand.press("Esc")
    QTest.mouseRelease(hand.view, LEFT)
    assert np.ptp(hand.colour((500, 250))) == 0 and (hand.steps, hand.document.tool) == (0, "brush")

    hand.drag((370, 250), (560, 250))
    radius_px = hand.pane.brush.size.value() / 2 / hand.view.to_widget.m11()
    assert hand.has("person-1", (500, 247 + radius_px)) and not hand.has("person-1", (500, 253 + radius_px))
    hand.drag((500, 200), (500, 300), RIGHT)
    assert [hand.has("person-1", (x, 250)) for x in (450, 500, 550)] == [True, False, True]
    hand.drag((370, 220), (370, 230))  # changes nothing
    assert hand.steps == 2
    hand.press("Ctrl+Z")
    assert hand.has("person-1", (500, 250))


def test_painted_pixels_are_taken_from_others_unless_those_are_locked(hand):
    hand.open().click((370, 250))
    hand.press("B")
    hand.click((480, 365))
    assert hand.has("person-1", (480, 365)) and not hand.has("bench-1", (480, 365)) and hand.steps == 1
    hand.press("Ctrl+Z")
    hand.document.edit(SetLocked("bench-1", True), label="Lock")
    hand.click((480, 365))
    assert hand.has("person-1", (480, 365)) and hand.has("bench-1", (480, 365))


def test_the_brush_grows_and_cannot_erase_everything(hand):
    hand.open().press("B")
    hand.click(PARTS["dog"].centre, modifier=Qt.KeyboardModifier.ControlModifier)
    sizes, before = [hand.pane.brush.size.value()], hand.view.to_widget
    for key in "=-":
        hand.press(key)
        sizes.append(hand.pane.brush.size.value())
    assert sizes[0] < sizes[1] > sizes[2]
    point, phase = QPointF(50, 50), Qt.ScrollPhase.NoScrollPhase
    wheel = QWheelEvent(point, point, QPoint(), QPoint(0, 2400), Qt.MouseButton.NoButton, SHIFT, phase, False)
    QApplication.sendEvent(hand.view, wheel)
    assert hand.view.to_widget == before
    hand.click(PARTS["dog"].centre, RIGHT)
    assert hand.steps == 0 and "erase all of dog-1" in hand.studio.window.banner.texts[0]


def test_every_tool_zooms_and_pans(hand):
    hand.open().click((370, 250))
    for key in ("N", "Shift+B", "B", "J"):
        hand.press("Ctrl+0")
        hand.press(key)
        whole = hand.view.to_widget
        hand.studio.wheel(hand.view, hand.view.rect().center(), 6)
        assert hand.view.to_widget.m11() > 2 * whole.m11()
        for button, modifier in ((MIDDLE, PLAIN), (LEFT, SHIFT)):
            before = hand.view.to_widget.dx()
            hand.drag((300, 240), (330, 240), button, modifier)
            assert hand.view.to_widget.dx() > before + 20
    assert hand.steps == 0


def test_a_keypoint_is_dragged_or_marked_unseen(hand):
    hand.open().press("J")
    wrist_px, _ = hand.joint("left_wrist")
    QTest.mouseMove(hand.view, hand.at(wrist_px))
    hand.until(lambda: hand.pane.keypoints.hovered == ("person-1", "left_wrist"), 5)
    hand.drag(wrist_px, (500, 200), release=False)
    hand.press("Esc")
    QTest.mouseRelease(hand.view, LEFT)
    assert hand.steps == 0
    hand.drag(wrist_px, (500, 200))
    assert hand.joint("left_wrist")[0] == pytest.approx((500, 200), abs=2)
    assert hand.document.scene.observation("person-1").landmarks.placed == {"left_wrist"}
    hand.click((500, 200), RIGHT)
    assert hand.joint("left_wrist")[1] == 0 and hand.steps == 2
    hand.drag(wrist_px, (480, 240))  # it waits on the body's own wrist
    assert hand.joint("left_wrist")[1] == 1


def test_a_joint_in_doubt_is_grabbed_on_the_body(hand):
    knee, ankle = LANDMARKS.index("left_knee"), LANDMARKS.index("left_ankle")

    def change(scene):
        landmarks = scene.observation("person-1").landmarks
        points_px, confidence = landmarks.points_px.copy(), landmarks.confidence.copy()
        points_px[[knee, ankle]], confidence[[knee, ankle]] = ((30, 30), (30, 90)), 0.1
        return with_person(scene, landmarks=replace(landmarks, points_px=points_px, confidence=confidence))

    hand.open(change).press("J")
    scene = hand.document.scene
    hand.drag(scene.camera.project(scene.instance("person-1").landmarks_m())[knee], (500, 300))
    assert hand.joint("left_knee")[0] == pytest.approx((500, 300), abs=2)
    assert hand.joint("left_ankle")[0] == pytest.approx((30, 90))  # the fit still gets what was seen


def test_the_tray_shrinks_with_what_it_holds(hand):
    hand.open().press("J")
    tray = hand.pane.keypoints.tray
    hand.click((370, 250), modifier=Qt.KeyboardModifier.ControlModifier)
    QApplication.processEvents()
    wide = tray.width()
    hand.click((620, 20))
    assert hand.document.selection is None and tray.width() < wide / 2


def test_a_right_click_offers_the_commands_for_what_is_under_it(hand):
    menu = hand.open().studio.workspace.side_pane.menu
    hand.click((620, 20), RIGHT)
    hand.drag((370, 250), (420, 250), RIGHT)
    assert not menu.isVisible()
    hand.click((370, 250), RIGHT)
    hand.until(menu.isVisible, 5)
    hand.studio.click(menu, menu.actionGeometry(hand.studio.window.commands["hide"]).center())
    assert hand.document.scene.hidden == {"person-1"}


def test_sides_are_swapped(hand):
    hand.open().click((370, 250))
    joints = ("left_shoulder", "left_wrist", "left_knee")
    before = np.array([hand.joint(name)[0] for name in joints])
    for key, expected in (("W", [True] * 3), ("Shift+W", [False, True, False]), ("Alt+W", [False, False, True])):
        hand.press(key)
        assert [abs(x) > 5 for x, _ in [hand.joint(name)[0] for name in joints] - before] == expected
        hand.press("Ctrl+Z")


def test_a_joint_outside_the_photo_and_a_person_with_none_can_be_reached(hand):
    def change(scene):
        landmarks = scene.observation("person-1").landmarks
        points_px = landmarks.points_px.copy()
        points_px[LANDMARKS.index("left_elbow")] = 900, 100
        stranger = Observation("person-2", "person", Mask(Box(120, 60, 60, 180), np.ones((2, 2), bool)))
        scene = with_person(scene, landmarks=replace(landmarks, points_px=points_px))
        return replace(scene, occluders=(Occluder(stranger, Omission.NO_LANDMARKS),))

    hand.open(change).press("J")
    hand.drag((634, 100), (500, 100))
    assert hand.joint("left_elbow")[0] == pytest.approx((500, 100), abs=4)
    nose = hand.pane.keypoints.handles(hand.pane.keypoints.figures()["person-2"])["nose"]
    hand.drag(hand.pane.keypoints.to_photo(nose), (170, 90))
    assert hand.joint("nose", "person-2")[0] == pytest.approx((170, 90), abs=2)
    hand.until(lambda: hand.document.scene.finished)
    assert not hand.document.scene.occluders


def test_keypoints_are_placed_anew_in_turn(hand):
    hand.open().click((370, 250))
    hand.press("Shift+J")
    hand.click((600, 20))
    hand.studio.click(hand.pane.keypoints.person_turns.buttons["Back"])
    for number, joint in enumerate(IN_TURN):
        assert joint.replace("_", " ") in hand.pane.keypoints.person_turns.status.text() and hand.steps == 0
        hand.click((100 + 30 * number, 200), RIGHT if joint == "left_elbow" else LEFT)
    landmarks = hand.document.scene.observation("person-1").landmarks
    assert hand.steps == 1 and landmarks.placed == set(IN_TURN) - {"left_elbow"} and landmarks.points_m is None
    assert hand.joint("right_ankle")[0] == pytest.approx((460, 200), abs=2) and hand.joint("left_elbow")[1] == 0


def test_the_mismatch_shows_and_what_is_hidden_is_neither_drawn_nor_picked(hand):
    hand.open(lambda scene: with_person(scene, mask=Mask(Box(320, 160, 160, 100), np.ones((2, 2), bool)))).press("X")
    for point_px, colour in (((460, 200), UNCOVERED), ((368, 285), SPILT)):
        hand.until(lambda: abs(hand.colour(point_px) - colour.getRgb()[:3]).max() < 35, 10)  # noqa: B023
    hand.press("X")
    hand.document.edit(SetHidden("person-1", True), label="Hide")
    hand.until(lambda: not any(np.ptp(hand.colour(point_px)) for point_px in ((460, 200), (368, 285))), 10)
    hand.click((368, 230))
    hand.press("J")
    hand.drag(hand.joint("nose")[0], (500, 100))
    assert (hand.document.selection, hand.steps) == (None, 1)


def test_the_real_fit_follows_a_dragged_wrist(start_studio, fitted_example):
    hand = Hand(start_studio(ENGINE_COMMAND))
    hand.studio.open_project(fitted_example)
    hand.press("J")
    wrist_px, _ = hand.joint("right_wrist")
    hand.drag(wrist_px, wanted_px := np.add(wrist_px, (20, -80)))
    hand.until(lambda: hand.steps == 1 and hand.document.scene.finished, 120)
    scene = hand.document.scene
    fitted_px = scene.camera.project(scene.instance("person-1").landmarks_m())[LANDMARKS.index("right_wrist")]
    assert fitted_px == pytest.approx(wanted_px, abs=12)


def test_the_same_at_twice_the_scale():
    chosen = "a_stroke_shows or keypoint_is_dragged or a_box_adds"
    command = sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__, "-k", chosen
    run = subprocess.run(command, env=os.environ | {"QT_SCALE_FACTOR": "2"}, capture_output=True, text=True)
    assert "3 passed" in run.stdout, run.stdout
