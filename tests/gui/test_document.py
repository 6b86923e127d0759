"""Undo, previews, tools and comparisons."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit, QTextBrowser

from phosa.model.edits import Delete, SetFocal, SetHidden, SetLocked, SetSize
from phosa_gui.actions import ACTIONS, key_names, keys
from phosa_gui.fit import State
from phosa_gui.painter.commands import COMMANDS
from phosa_gui.viewport.pointer import Pointer

LEFT = Qt.MouseButton.LeftButton


def bench_m(document):
    return round(document.scene.instance("bench-1").size_m, 6)


def test_undo_and_redo_restore_scenes_and_settings_with_no_new_fit(studio):
    studio.fit()
    document, automatic = studio.document, studio.document.project
    assert not (document.modified or automatic.corrected)
    document.edit(SetFocal(900), SetSize("bench-1", 2.5), label="R&D")
    studio.until_fitted()
    corrected = document.project
    assert document.modified and corrected.corrected and corrected.scene.finished
    assert corrected.settings.focal_px == 900
    assert studio.window.commands["undo"].text() == "Undo R&&D"
    for key, project in (("Ctrl+Z", automatic), ("Ctrl+Shift+Z", corrected)):
        studio.press(key)
        assert document.project is project and document.scene is project.scene
        assert studio.window.fit.state is State.IDLE
        assert studio.window.isWindowModified() == (project is corrected)


def test_no_step_of_an_overtaken_fit_reaches_the_scene(studio):
    studio.open(studio.photo_file("endless.png"))
    document, seen = studio.document, []
    studio.until(lambda: document.scene.instances)
    before = document.scene
    document.changed.connect(lambda: seen.append(bench_m(document)))
    document.edit(SetSize("bench-1", 2.5), label="size")
    studio.until(lambda: len(seen) > 20)
    assert set(seen) == {2.5}
    studio.press("Ctrl+Z")
    studio.qtbot.wait(200)
    assert document.scene is before


def test_a_refused_edit_says_why_until_the_next_and_is_no_step(studio):
    studio.fit()
    document = studio.document
    document.edit(SetLocked("bench-1", True), label="lock")
    assert studio.window.fit.state is State.IDLE
    assert not document.edit(SetHidden("person-1", True), Delete("bench-1"), label="both")
    assert studio.window.banner.texts == ["bench-1 is locked. Unlock it to change it."]
    assert document.history.count() == 1 and not document.scene.hidden
    document.select("dog-1")
    document.edit(Delete("dog-1"), label="delete")
    assert not studio.window.banner.texts and document.selection is None


def test_no_step_of_the_timeline_lacks_a_correction(studio):
    studio.fit()
    document, steps = studio.document, len(studio.document.timeline.frames)
    document.edit(SetHidden("bench-1", True), label="hide")
    assert [frame.snapshot.scene.hidden for frame in document.timeline.frames] == [{"bench-1"}] * (steps + 1)
    document.edit(SetSize("bench-1", 2.5), label="size")
    studio.until_fitted()
    assert all(frame.snapshot.scene.instance("bench-1").holds.size for frame in document.timeline.frames)


class Stretcher:
    """A tool that drags the bench's length: 100 px are a metre."""

    def __init__(self, document):
        self.document = document

    def press(self, position, modifiers, button):
        return button == LEFT

    def move(self, position, modifiers):
        bench = self.document.scene.instance("bench-1")
        self.document.preview(self.document.scene.with_instance(bench.grown(position.x() / 100 / bench.size_m)))

    def release(self, position, modifiers):
        self.document.edit(SetSize("bench-1", position.x() / 100), label="stretch")

    def hover(self, position, modifiers):
        pass

    def cancel(self):
        pass


def test_a_drag_holds_the_fit_and_escape_drops_it_then_the_tool_then_the_selection(studio):
    studio.open(studio.photo_file("endless.png"))
    document, view = studio.document, studio.window.photo_view
    studio.until(lambda: document.scene.instances)
    usual_m = bench_m(document)
    document.select("bench-1")
    document.choose_tool("stretch")
    view.findChild(Pointer).handler = Stretcher(document)

    def drag_to(x):
        QTest.mousePress(view, LEFT, pos=QPoint(100, 100))
        QTest.mouseMove(view, QPoint(x, 100))

    drag_to(300)
    studio.qtbot.wait(300)
    held_at = document.timeline.latest.step
    studio.qtbot.wait(100)
    assert (bench_m(document), document.timeline.latest.step) == (3, held_at)
    studio.press("Esc")
    QTest.mouseRelease(view, LEFT, pos=QPoint(300, 100))
    assert (bench_m(document), document.history.count(), document.tool) == (usual_m, 0, "stretch")
    studio.until(lambda: document.timeline.latest.step > held_at)

    drag_to(250)
    QTest.mouseRelease(view, LEFT, pos=QPoint(250, 100))
    assert (bench_m(document), document.history.count()) == (2.5, 1)
    studio.press("Esc")
    assert (document.tool, document.selection) == ("select", "bench-1")
    studio.press("Esc")
    assert document.selection is None


def test_kept_results_and_the_independent_composition(studio):
    studio.fit()
    document = studio.document
    kept = document.keep()
    document.edit(SetSize("bench-1", 2.5), label="size")
    studio.until_fitted()
    assert document.kept == (kept,) and not kept.scene.instance("bench-1").holds.size

    current = document.scene
    document.compare_with_independent()
    studio.until(lambda: document.compared.scene.instances)
    composed = document.compared
    assert [each.id for each in composed.scene.instances] == ["person-1", "bench-1"]
    assert not composed.scene.contacts and not composed.scene.instance("bench-1").holds.size
    assert document.scene is current
    document.compare_with(None)
    document.compare_with_independent()
    assert document.compared is composed

    studio.drop(studio.photo_file("next.png"))
    studio.answer("Discard")
    assert (document.kept, document.compared, document.history.count()) == ((), None, 0)


def test_every_key_is_used_once_is_listed_and_stays_out_of_typing(studio):
    for workspace, more in (("scene", ()), ("library", COMMANDS)):
        live = (*(action for action in ACTIONS if action.where in (workspace, "anywhere")), *more)
        every = [each.toString() for action in live for each in keys(action)]
        assert sorted(every) == sorted(set(every))
    assert len({action.name for action in ACTIONS}) == len(ACTIONS)
    studio.fit()
    field = QLineEdit(studio.workspace.transport)
    field.show()
    studio.press("Q")
    field.setFocus()
    QTest.keyClicks(field, "g 1.m")
    assert (field.text(), studio.document.tool, studio.document.history.count()) == ("g 1.m", "select", 0)
    studio.press("F1")
    page = studio.dialog().findChild(QTextBrowser).toPlainText()
    assert all(key_names(action) in page for action in ACTIONS)
    studio.dialog().close()
