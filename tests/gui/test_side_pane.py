"""The tree and the inspector, driven by mouse and keys."""

import math
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from phosa.model.appearance import colours
from phosa.model.corrections import Holds, Pin
from phosa.model.edits import UseShape
from phosa.model.flexing import hinge_angles_deg, stretch
from phosa.model.messages import Alternatives
from phosa.model.observation import LANDMARKS
from phosa.model.scene import Contact, Occluder, Omission
from phosa_gui.engine_client import ENGINE_COMMAND
from phosa_gui.fit import State
from phosa_gui.inspecting.placement import Placement
from phosa_gui.inspecting.remedies import REMEDIES
from phosa_gui.panels.scene_tree import CONFIDENCE, EYE, HELD, LOCK, NAME, NOTE
from scripted_engine import DOG

ENTER, ESCAPE, TAB = Qt.Key.Key_Return, Qt.Key.Key_Escape, Qt.Key.Key_Tab


class Side:
    def __init__(self, studio):
        self.studio, self.document, self.pane = studio, studio.document, studio.workspace.side_pane
        self.tree, self.inspector, self.gallery = self.pane.tree, self.pane.inspector, self.pane.inspector.gallery

    @property
    def scene(self):
        return self.document.scene

    @property
    def steps(self):
        return self.document.history.index()

    def ready(self):
        self.studio.window.activateWindow()
        self.studio.until(lambda: self.studio.window.isActiveWindow() and "bench-1" in self.tree.items_by_id)
        self.studio.until(lambda: self.tree.items_by_id["bench-1"].text(NOTE) != "not fitted yet")
        return self

    def reopen(self, **changes):
        self.document.mark_saved(self.document.version, self.document.project, None)  # so that it does not ask
        self.studio.open_project(replace(self.document.project, scene=replace(self.scene, **changes)))
        QTest.qWait(200)

    def settle(self):
        self.studio.until(lambda: self.scene.finished and self.studio.window.fit.state is State.IDLE)

    def cell(self, name, column):
        self.studio.until(lambda: name in self.tree.items_by_id)
        return self.tree.visualRect(self.tree.indexFromItem(self.tree.items_by_id[name], column)).center()

    def click_row(self, name, column=NAME):
        self.studio.click(self.tree.viewport(), self.cell(name, column))
        QApplication.processEvents()

    def type(self, field, text, end=ENTER):
        self.studio.click(field)
        self.studio.until(field.hasSelectedText)
        for key in text:  # through the window, as a keyboard's come, so that shortcuts get their chance at them
            QTest.keyClick(self.studio.window.windowHandle(), key)
        if end:
            QTest.keyClick(self.studio.window.windowHandle(), end)

    def choose(self, menu, title):
        self.studio.until(menu.isVisible)
        self.studio.click(menu, menu.actionGeometry(next(a for a in menu.actions() if a.text() == title)).center())

    def tiles(self):
        self.studio.until(lambda: self.gallery.tiles and self.gallery.tiles[0].overlap)
        return [tile for tile in self.gallery.tiles if tile.isVisible()]


@pytest.fixture
def side(studio):
    studio.fit()
    return Side(studio).ready()


def test_hide_lock_and_delete_from_the_rows_the_keys_and_the_menu(side):
    studio = side.studio
    side.click_row("bench-1", EYE)
    side.click_row("person-1", LOCK)
    assert side.scene.hidden == {"bench-1"} and side.scene.instance("person-1").holds.locked
    assert side.document.selection is None and side.steps == 2

    side.click_row("person-1")
    assert not side.inspector.sizes.known.isEnabled() and side.inspector.held.text().startswith("Locked")
    studio.press("Del")
    assert len(side.scene.instances) == 2
    studio.press("L")
    studio.press("H")
    assert side.scene.hidden == {"bench-1", "person-1"} and not side.scene.instance("person-1").holds.locked
    studio.press("Shift+H")
    assert not side.scene.hidden
    studio.press("Backspace")
    assert [each.id for each in side.scene.instances] == ["bench-1"] and "person-1" not in side.tree.items_by_id

    viewport, point = side.tree.viewport(), side.cell("dog-1", NAME)
    QTest.mouseClick(viewport, Qt.MouseButton.RightButton, pos=point)
    QApplication.sendEvent(
        viewport, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, viewport.mapToGlobal(point))
    )
    side.choose(side.pane.menu, "Delete")
    assert not side.scene.occluders
    side.click_row("bench-1")
    studio.click(side.inspector.buttons["delete"])
    assert not side.scene.observations


def test_a_typed_size_is_one_step_and_can_be_released(side):
    inspector, field = side.inspector, side.inspector.sizes.known
    side.click_row("person-1")
    before = field.text()
    side.type(field, "")
    side.type(field, "2", ESCAPE)
    assert side.document.selection == "person-1"
    side.type(field, "tall")
    assert "is not a length" in inspector.message.text()
    side.type(field, "0")
    assert "The size must be" in side.studio.window.banner.texts[0]
    assert (side.steps, field.text(), inspector.message.text()) == (0, before, "")

    side.type(field, "5 ft 11")
    assert side.scene.instance("person-1").size_m == pytest.approx(1.8034)
    assert (side.steps, field.text(), inspector.held.text()) == (1, "1.80 m", "Set by you: size")
    assert not side.tree.items_by_id["person-1"].icon(HELD).isNull()
    side.type(field, "1,62", TAB)
    assert side.scene.instance("person-1").size_m == pytest.approx(1.62) and side.steps == 2
    side.type(field, "1.62")
    assert side.steps == 2

    side.studio.click(inspector.release)
    assert side.scene.instance("person-1").holds == Holds() and not inspector.release.isVisible()
    assert side.tree.items_by_id["person-1"].icon(HELD).isNull()


def test_typing_survives_a_running_fit_and_goes_to_the_instance_it_was_meant_for(studio):
    studio.open(studio.photo_file("endless.png"))
    side = Side(studio).ready()
    side.click_row("person-1")
    field, item = side.inspector.sizes.known, side.tree.items_by_id["person-1"]
    side.type(field, "1.5", end=None)
    frame = side.document.frame
    QTest.qWait(600)
    assert side.document.frame is not frame and studio.window.fit.state is State.RUNNING
    assert field.text() == "1.5" and field.hasFocus() and side.tree.items_by_id["person-1"] is item

    side.document.select("bench-1")  # as a view does that leaves the keyboard where it is
    assert side.scene.instance("person-1").size_m == pytest.approx(1.5)
    assert not side.scene.instance("bench-1").holds.size

    side.type(field, "3", end=None)
    side.reopen(todo={})
    assert side.steps == 0 and not side.scene.instance("bench-1").holds.size


def test_typed_position_rotation_and_scale(side):
    side.click_row("bench-1")
    for name, text in zip(Placement._fields, ("-50 cm", "1", "6,5", "40", "-5", "9", "110%"), strict=True):
        side.type(side.inspector.place.fields[name], text)
    bench = side.scene.instance("bench-1")
    assert bench.translation_m == pytest.approx((-0.5, 0.2, 6.5)) and bench.holds.place and side.steps == 7
    assert Placement.of(bench, side.scene)[3:] == pytest.approx((40, -5, 9, 1.1))

    side.type(side.inspector.place.fields["scale"], "1.2", end=None)
    lock = side.inspector.buttons["lock"]
    side.studio.click(side.studio.window.windowHandle(), lock.mapTo(side.studio.window, lock.rect().center()))
    assert side.scene.instance("bench-1").scale == 1.2 and side.scene.instance("bench-1").holds.locked


def test_the_focal_length_in_pixels_or_millimetres(side):
    photo = side.inspector.photo
    side.studio.until(lambda: photo.focal_px.isEnabled() and "1 not reconstructed" in photo.contents.text())
    assert (photo.focal_px.text(), photo.focal_mm.text()) == ("640 px", "35 mm")
    assert photo.source.text().startswith("Assumed")
    side.type(photo.focal_mm, "50")
    assert side.scene.camera.fx == pytest.approx(50 * 800 / math.hypot(36, 24))
    side.type(photo.focal_px, "1280", TAB)
    assert photo.focal_mm.hasFocus() and photo.focal_mm.selectedText() == "69 mm"
    assert side.scene.camera.fx == 1280 and side.scene.instance("person-1").translation_m[2] == pytest.approx(8)
    assert photo.source.text().startswith("Given")


def test_changing_a_category_and_the_remedies(side):
    category = side.inspector.category
    side.click_row("dog-1", LOCK)
    side.choose(category.menu, "bicycle")
    side.settle()
    assert side.scene.instance("bicycle-1").observation.mask.box == DOG.mask.box
    assert side.document.selection == "bicycle-1" and not side.scene.occluders

    side.type(category, "Tennis_Racket")
    side.settle()
    assert side.scene.instance("tennis-racket-1").category == "tennis racket"
    side.studio.press("F2")
    side.choose(category.menu, "Type another name…")
    QTest.keyClicks(category, "<b>shopping trolley")
    QTest.keyClick(category, ENTER)
    side.settle()
    assert [each.observation.category for each in side.scene.occluders] == ["<b>shopping trolley"]

    for omission in (Omission.CROWD, Omission.NO_LANDMARKS, Omission.NO_FIT):
        side.reopen(occluders=(Occluder(replace(DOG, category="person"), omission),))
        side.click_row("dog-1")
        assert omission.reason in side.inspector.status.text()
        side.studio.click(side.inspector.remedy)
        assert side.document.tool == REMEDIES[omission].action


def test_the_smallest_window_cuts_nothing_off_the_inspector(side):
    side.studio.window.resize(1, 1)
    side.click_row("bench-1")
    side.tiles()
    scroller = side.inspector.scroller
    side.studio.until(scroller.verticalScrollBar().isVisible)
    assert scroller.widget().width() == scroller.viewport().width()


def test_flags_contacts_and_pins(side):
    pin = Pin("person-1", (0.0, 0.0, 0.0), "bench-1", (0.0, 0.0, 0.0))
    assumed, pinned = side.scene.contacts[0], Contact("person-1", "back", "bench-1", "seat", 0.0, pin)
    side.reopen(contacts=(assumed, pinned), pins=(pin,), overlaps={"person-1": 0.9, "bench-1": 0.31})
    side.studio.click(side.pane.flagged)
    assert side.document.selection == "bench-1" and side.inspector.flags.text() == "Matches only 31% of its mask"
    side.studio.press("Esc")
    side.studio.press("F8")
    assert side.document.selection == "bench-1" and side.tree.items_by_id["bench-1"].text(NOTE) == "misfit"
    assert side.tree.items_by_id["person-1"].icon(NOTE).isNull()
    assert "31%" in side.inspector.sizes.overlap.text()

    first, second = side.inspector.contacts.rows
    assert (first.words.text(), first.gap.text()) == ("Seat on seat", "1.2 cm")
    side.studio.click(first.switch, QPoint(6, 9))
    assert side.scene.refusals == {assumed.refusal} and side.scene.contacts == (pinned,)
    assert first.gap.text() == "off" and not first.switch.isChecked()
    side.studio.click(second.unpin)
    assert not side.scene.pins and not second.isVisible()
    side.studio.click(first.switch, QPoint(6, 9))
    assert not side.scene.refusals and side.steps == 3


def test_the_gallery_asks_once_and_changes_exemplar_and_pose(side, monkeypatch):
    studio, asked, ask = side.studio, [], side.studio.window.engine.ask
    monkeypatch.setattr(
        studio.window.engine, "ask", lambda question, *then: (asked.append(question), ask(question, *then))
    )
    start = side.scene.instance("bench-1").rotation
    side.click_row("bench-1")
    studio.press("]")  # before the answer
    tiles = side.tiles()
    assert side.scene.instance("bench-1").rotation == pytest.approx(start * (-1, 1, -1))
    studio.until(lambda: side.gallery.pose.text() == "Pose 2 of 3" and all(tile.picture for tile in tiles))
    assert [tile.overlap for tile in tiles[:4]] == ["90%", "80%", "70%", "60%"]
    studio.click(side.gallery.next)
    assert side.gallery.pose.text() == "Pose 3 of 3"
    studio.press("Ctrl+Z")
    assert side.gallery.pose.text() == "Pose 2 of 3"
    studio.press("[")
    assert side.scene.instance("bench-1").rotation == pytest.approx(start)

    studio.click(tiles[2])
    side.settle()
    bench = side.scene.instance("bench-1")
    assert bench.shape.name == tiles[2].shape.name and bench.holds.exemplar and tiles[2].current
    studio.press("U")
    assert side.scene.instance("bench-1").rotation[:, 2] == pytest.approx(-start[:, 2])
    side.settle()
    QTest.qWait(500)
    assert sum(isinstance(each, Alternatives) for each in asked) == 1

    studio.press("Esc")
    side.type(side.inspector.photo.focal_px, "900")
    side.click_row("bench-1")
    studio.until(lambda: sum(isinstance(each, Alternatives) for each in asked) == 2)


def test_the_real_engine_ranks_exemplars_and_fits_the_chosen_one(start_studio, fitted_example):
    studio = start_studio(ENGINE_COMMAND)
    studio.window.resize(1366, 768)
    studio.open_project(fitted_example)
    side = Side(studio).ready()
    assert not any(item.toolTip(NOTE) for item in side.tree.items_by_id.values())
    side.click_row("bicycle-1")
    tiles = side.tiles()
    overlaps = [int(tile.overlap[:-1]) for tile in tiles]
    assert overlaps == sorted(overlaps, reverse=True) and overlaps[0] > 75
    inspector = side.inspector
    for part in (inspector.category, inspector.sizes.known, side.gallery, inspector.contacts):
        assert part.visibleRegion().boundingRect() == part.rect()

    other = next(tile for tile in tiles if not tile.current)
    studio.click(other)
    side.settle()
    bicycle = side.scene.instance("bicycle-1")
    assert bicycle.shape.name == other.shape.name and side.scene.overlaps["bicycle-1"] > 0.7
    assert np.array_equal(side.scene.instance("bench-1").rotation, fitted_example.scene.instance("bench-1").rotation)


def test_confidence_what_was_guessed_and_the_way_of_use_are_shown(side):
    person, evidence = side.scene.instance("person-1"), side.inspector.evidence
    unseen = np.isin(LANDMARKS, ("left_ankle", "right_ankle", "left_wrist"))
    landmarks = replace(person.observation.landmarks, confidence=1.0 - unseen)
    side.reopen(
        instances=(
            replace(person, observation=replace(person.observation, landmarks=landmarks)),
            side.scene.instances[1],
        ),
        contacts=(replace(side.scene.contacts[0], way="sitting"),),
        confidences={"person-1": 0.9, "bench-1": 0.25},
    )
    side.studio.until(lambda: side.tree.items_by_id["bench-1"].text(CONFIDENCE) == "25%")
    assert side.tree.flagged == ["bench-1"]
    side.click_row("person-1")
    assert (evidence.confidence.text(), evidence.seen.text()) == ("90%", "Mask, 14 of 17 joints")
    assert evidence.guessed.text() == "Left wrist, both ankles, focal length"
    assert "sitting" in side.inspector.contacts.rows[0].heading.text()
    side.reopen(camera=replace(side.scene.camera, focal_source="exif"))
    side.click_row("bench-1")
    assert (evidence.confidence.text(), evidence.seen.text()) == ("25%, doubtful", "Mask, focal length (EXIF)")
    assert not evidence.guessed.isVisible()


def test_a_typed_stretch_and_hinge_are_held_and_one_out_of_range_is_refused(side, library):
    flex, scroller = side.inspector.flex, side.inspector.scroller
    side.document.edit(UseShape("bench-1", library.exemplars("laptop")[0]), label="laptop")
    side.settle()
    side.click_row("bench-1")
    for field, text in ((flex.sides[0], "110"), (flex.hinges["lid"][1], "95"), (flex.hinges["lid"][1], "400")):
        scroller.ensureWidgetVisible(field)
        side.type(field, text)
        side.settle()
    thing = side.scene.instance("bench-1")
    assert stretch(thing)[0] == pytest.approx(1.1) and hinge_angles_deg(thing) == {"lid": pytest.approx(95)}
    assert "stretch, lid" in side.inspector.held.text() and "turns from" in side.inspector.message.text()
    side.click_row("person-1")
    assert not flex.isVisible()


def test_deleting_one_recolours_no_other(side):
    person, bench = side.scene.instances
    small = replace(bench.observation, id="bench-2", mask=DOG.mask)
    side.reopen(instances=(person, bench, replace(bench, observation=small)))
    before = colours(side.scene)["bench-2"]
    side.click_row("bench-1")
    side.studio.press("Del")
    side.settle()
    assert len(side.scene.instances) == 2 and colours(side.scene)["bench-2"] == before
