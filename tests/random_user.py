"""Someone who clicks, drags, types and drops at random, all over the real window.

Events go to a window's handle, as the system's do, so Qt decides which widget or shortcut gets them. The seed fixes
the choices, but not how far a fit has come when each is made.
"""

import os
import random
import re
import sys
import threading
import time
import traceback
from collections import Counter, deque
from contextlib import contextmanager

import numpy as np
import trimesh
from PySide6 import QtWidgets as qt
from PySide6.QtCore import QEvent, QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest

from phosa.formats.project_file import save_project
from phosa.library.library import Library
from phosa_gui.actions import ACTIONS, keys
from phosa_gui.fit import State
from phosa_gui.painter.commands import COMMANDS
from studio_driver import drop

App, Button, Key, Modifier = qt.QApplication, Qt.MouseButton, Qt.Key, Qt.KeyboardModifier

_LEFT_OUT = ("quit", "log")  # one ends the run, and the other starts another program
_TOOLS = ("add", "fix_mask", "brush", "keypoint_tool", "move", "turn", "scale", "pose", "pin", "tape", "scene")
_CONTROLS = (qt.QAbstractButton, qt.QAbstractSlider, qt.QComboBox, qt.QLineEdit, qt.QAbstractItemView)
_TEXTS = (
    *("1,8", "0.5", "180 cm", "5'11\"", "90", "-15", "110%", "26 mm", "0", "-0", "1e9", "999999999", "0,0001", "nan"),
    *("", " ", "bench", "Car", "chair", "person", "laptop", "grip", "left_grip", "any", "con", "../up", "a/b:c"),
    *("<b>R&D</b>", "<img src=x>", "%1 [*] {0}", "x" * 80),
)
_BUTTONS = (*[Button.LeftButton] * 6, Button.RightButton, Button.RightButton, Button.MiddleButton)
_MODIFIERS = (*[Modifier.NoModifier] * 9, Modifier.ShiftModifier, Modifier.ControlModifier, Modifier.AltModifier)
_PLAIN_KEYS = (Key.Key_Tab, Key.Key_Up, Key.Key_Down, Key.Key_Space, Key.Key_Return, Key.Key_Escape)
_PATIENCE_S = 600  # the engine may have to compile its kernels


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()
    App.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def until(condition):
    deadline_s = time.monotonic() + _PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline_s, "the window has hung"
        wait(0.02)


class RandomUser:
    def __init__(self, window, folder, seed):
        self.window, self.document, self.folder, self.chance = window, window.document, folder, random.Random(seed)
        self.faults, self.done, self.commands_run = [], Counter(), set()
        self._recent, self._start, self._killed = deque(maxlen=8), None, 0
        self._files = [folder / name for name in ("start.phosa", "plank.obj", "empty.jpg", "junk.json", "gone.png")]
        (folder / "out").mkdir(parents=True)
        trimesh.creation.box((0.2, 0.1, 1.0)).export(self._files[1])
        self._files[2].touch()
        self._files[3].write_text('{"labels": {"<i>a&b</i>": [0, 1, 2]}}')
        self.document.opened.connect(self._note_start)
        window.engine.died.connect(self._note_death)
        for name, action in window.commands.items():
            action.triggered.connect(lambda _=False, name=name: self.commands_run.add(name))

    def play(self, project, actions):
        """Opens it, acts, and then undoes everything. What went wrong is in `faults`."""
        with self._listening():
            save_project(project, self._files[0])
            before = self.document.version
            drop(self.window, self._files[0])
            until(lambda: self._back_out() and self.document.version is not before)
            until(lambda: self.window.scene_view.renderer)
            for _ in range(actions):
                try:
                    self._act()
                except Exception as error:  # one in a handler of an event reaches whoever sent that
                    sys.excepthook(None, error, None)
            self._undo_everything()

    @contextmanager
    def _listening(self):
        hooks = sys.excepthook, threading.excepthook
        sys.excepthook = lambda _kind, error, _trace: self._fault("".join(traceback.format_exception(error)))
        threading.excepthook = lambda news: sys.excepthook(None, news.exc_value, None)
        (rescue := QTimer(interval=300)).timeout.connect(self._answer_from_within)
        rescue.start()
        try:
            yield
        finally:
            rescue.stop()
            sys.excepthook, threading.excepthook = hooks

    def _fault(self, text):
        if all(not each.startswith(text) for each in self.faults):
            self.faults.append(f"{text}\n  after {list(self._recent)}")

    def _note_start(self, opened):
        """A fit may still add to a photo or an unfinished project, and that is no step to undo."""
        self._start = self.document.version, opened.project if opened.project.versions else None

    def _note_death(self, exit_code):
        self._killed -= 1
        if self._killed < 0:
            self._killed = 0
            self._fault(f"The engine died with {exit_code}.")

    def _act(self):
        """A command, a gesture or a control is one action, with whatever dialogs and menus it leads through."""
        kinds = {self._command: 26, self._tool: 7, self._gesture: 34, self._control: 24, self._plain_key: 2}
        kinds |= {self._pause: 4, self._wheel: 2, self._resize: 0.4, self._drop: 0.6, self._kill_engine: 0.15}
        (act,) = self.chance.choices(list(kinds), list(kinds.values()))
        self.done[act.__name__.lstrip("_")] += 1
        self._activate()
        act()
        wait(0.005)
        for _ in range(12):
            if not self._answer():
                break
        self._back_out()
        for text in self.window.banner.texts:
            if "hit a bug" in text or "Another program" in text:
                self._fault(text)
        if self.done.total() % 10 == 0:
            self._look_for_markup()
        for each in self.document.scene.instances:
            if not (np.isfinite(each.vertices_m(each.shape.proxy)).all() and each.translation_m[2] > 0):
                self._fault(f"{each.id} is not finite, or is behind the camera.")

    def _look_for_markup(self):
        """Typed text that Qt would take for HTML, as it does in any tooltip."""
        for widget in self.window.findChildren(qt.QWidget):
            is_rich = isinstance(widget, qt.QLabel) and widget.textFormat() != Qt.TextFormat.PlainText
            if re.search("<b>|<i>|<img", text := widget.toolTip() + (widget.text() if is_rich else "")):
                self._fault(f"{text!r} would be shown as HTML.")

    # The actions.

    def _command(self):
        """Mostly one that works now, by its key or through its menu."""
        if self.window.in_library and self.chance.random() < 0.4:
            self._press(self.window.library_page.painter.commands[self.chance.choice(COMMANDS).name].shortcut())
            return
        offered = [each for each in ACTIONS if each.name not in _LEFT_OUT]
        working = [each for each in offered if each.works(self.window)]
        # Opening something else ends the history, and a theme takes long to change.
        rare = ("open", "example", "system", "light", "dark")
        choices = working if self.chance.random() < 0.95 else offered
        (action,) = self.chance.choices(choices, [0.15 if each.name.startswith(rare) else 1 for each in choices])
        if action.shortcut and self.chance.random() < 0.8:
            self._press(self.chance.choice(keys(action)))
            return
        self._recent.append(action.name)
        made, bar = self.window.commands[action.name], self.window.menuBar()
        menu = next(each for each in self.window.commands.menus.values() if made in each.actions())
        self._click(bar, bar.actionGeometry(menu.menuAction()).center())
        if menu.isVisible():
            self._click(menu, menu.actionGeometry(made).center())

    def _tool(self):
        self._press(self.window.commands[self.chance.choice(_TOOLS)].shortcut())

    def _gesture(self):
        """A click, a double click or a drag in a view, now and then with a key in the middle of it."""
        view, chance = self._view(), self.chance
        handle, start = self.window.windowHandle(), view.mapTo(self.window, self._aim(view))
        button, modifier, kind = chance.choice(_BUTTONS), chance.choice(_MODIFIERS), chance.random()
        self._recent.append(f"{self.document.tool} in {type(view).__name__}")
        QTest.mouseMove(handle, start)
        if kind < 0.04:
            QTest.mouseDClick(handle, button, modifier, start)
            return
        QTest.mousePress(handle, button, modifier, start)
        end, reach = QPoint(start), chance.choice((15, 15, 60, 600))
        for _ in range(chance.randint(1, 3) * (kind > 0.45)):
            end += QPoint(chance.randint(-reach, reach), chance.randint(-reach, reach))
            QTest.mouseMove(handle, end := _within(handle, end))
            if chance.random() < 0.1:
                self._press(chance.choice([key for each in ACTIONS if each.name != "quit" for key in keys(each)]))
            wait(0.002)
        QTest.mouseRelease(handle, button, modifier, end)

    def _control(self, within=None):
        """Each kind is as likely as another, however many of it there are."""
        within = within or self.window
        shown = [[each for each in within.findChildren(kind) if _usable(each)] for kind in (*_CONTROLS, _CONTROLS[0])]
        control = self.chance.choice(self.chance.choice([each for each in shown if each]))
        self._recent.append(f"{type(control).__name__} {control.accessibleName() or control.toolTip()}"[:50])
        area = control.visibleRegion().boundingRect()
        if isinstance(control, qt.QAbstractItemView):
            area = control.viewport().geometry()
        point = area.topLeft() + QPoint(self.chance.randrange(area.width()), self.chance.randrange(area.height()))
        if isinstance(control, qt.QAbstractButton):
            point = QPoint(area.left() + 8, area.center().y())
        self._click(control, point, self.chance.randint(-40, 40) * isinstance(control, qt.QAbstractSlider))
        self._type()

    def _type(self):
        if isinstance(field := App.focusWidget(), qt.QLineEdit) and not App.activePopupWidget():
            self._recent.append(text := self.chance.choice(_TEXTS))
            QTest.keyClick(field, Key.Key_A, Modifier.ControlModifier)
            QTest.keyClicks(field, text)
            if ending := self.chance.choice((*[Key.Key_Return] * 5, Key.Key_Tab, Key.Key_Escape, None)):
                QTest.keyClick(field.window().windowHandle(), ending)

    def _plain_key(self):
        QTest.keyClick(self.window.windowHandle(), self.chance.choice(_PLAIN_KEYS))

    def _pause(self):
        wait(self.chance.choice((0.1, 0.3, 0.9)))

    def _wheel(self):
        view = self._view()
        point, turn = QPointF(view.mapTo(self.window, self._aim(view))), QPoint(0, 120 * self.chance.randint(-8, 8))
        phase, modifier = Qt.ScrollPhase.NoScrollPhase, self.chance.choice(_MODIFIERS)
        where = point, self.window.mapToGlobal(point)
        App.sendEvent(
            self.window.windowHandle(), QWheelEvent(*where, QPoint(), turn, Button.NoButton, modifier, phase, False)
        )

    def _resize(self):
        self.window.resize(self.chance.randint(600, 1400), self.chance.randint(400, 800))

    def _drop(self):
        view = self._view()
        drop(self.window, self._file(), at=view.mapTo(self.window, self._aim(view)))

    def _kill_engine(self):
        if self.window.engine.ready:
            self._killed += 1
            os.kill(pid := self.window.engine.pid, 9)
            until(lambda: self.window.engine.pid != pid)

    # Dialogs and menus.

    def _answer(self):
        """False if nothing asks."""
        if popup := App.activePopupWidget():
            self._choose_from(popup)
        elif isinstance(dialog := App.activeModalWidget(), qt.QFileDialog):
            self._choose_file(dialog)
        elif dialog:
            self._activate()
            self._control(dialog)
        else:
            self._type()
            return False
        wait(0.02)
        return True

    def _answer_from_within(self):
        """Some menus, and a file dialog's own questions, run a loop inside the click or key that opened them."""
        box = App.activeModalWidget()
        if popup := App.activePopupWidget():
            self._choose_from(popup)
        elif isinstance(box, qt.QMessageBox) and isinstance(box.parent(), qt.QFileDialog):
            self.chance.choice(box.buttons()).click()

    def _choose_from(self, popup):
        point = QPoint(popup.width() // 2, self.chance.randrange(popup.height()))
        action = popup.actionAt(point) if isinstance(popup, qt.QMenu) else None
        if action in map(self.window.commands.get, _LEFT_OUT):
            popup.close()
        else:
            self._click(popup, point)

    def _choose_file(self, dialog):
        path = self._file(dialog.nameFilters()[0])
        if dialog.fileMode() == qt.QFileDialog.FileMode.Directory:
            path = self.folder / "out"
        elif dialog.acceptMode() == qt.QFileDialog.AcceptMode.AcceptSave:
            suggested = dialog.findChild(qt.QLineEdit, "fileNameEdit").text()
            path = self.folder / "out" / self.chance.choice((suggested, suggested, suggested, "a.obj", "a.png", "a.x"))
        self._recent.append(f"{dialog.windowTitle()}: {path.name}")
        (field := dialog.findChild(qt.QLineEdit, "fileNameEdit")).setText(str(path))
        QTest.keyClick(field, Key.Key_Return if path.parent.exists() and path != self._files[-1] else Key.Key_Escape)

    def _file(self, wanted=""):
        """Mostly of a kind that is wanted."""
        files = [*self._files, *sorted(each for each in (self.folder / "out").glob("[!.]*") if each.is_file())]
        return self.chance.choices(files, [10 if f"*{each.suffix}" in wanted else 1 for each in files])[0]

    def _back_out(self):
        """Of every menu and dialog, giving up any unsaved change. True if there was none."""
        shown = [each for each in self.window.findChildren(qt.QDialog) if each.isVisible()]
        while popup := App.activePopupWidget():
            popup.close()
        for dialog in reversed(shown):
            discard = isinstance(dialog, qt.QMessageBox) and dialog.button(qt.QMessageBox.StandardButton.Discard)
            discard.click() if discard else dialog.reject()
        return not shown

    # The way back.

    def _undo_everything(self):
        window, document, shelf = self.window, self.document, self.window.shelf

        def settled():
            busy = shelf.files.jobs or window.closing.writing or window.files.corrections.writing
            return self._back_out() and not busy

        self._recent.append("undoing everything")
        for workspace, history in (("library", shelf.history), ("scene", document.history)):
            until(settled)
            self._activate()
            if focused := App.focusWidget():
                focused.clearFocus()
            self._press(window.commands[workspace].shortcut())
            for _ in range(history.index() + 3):  # one may only drop a gesture
                until(settled)
                self._press(window.commands["undo"].shortcut())
            if history.canUndo():
                self._fault(f"Undo stopped at {history.undoText()!r}.")
        version, project = self._start
        if document.version is not version or (project and (document.project is not project or document.previewing)):
            self._fault("Undo did not return to the project that was opened.")
        if project and window.fit.state is not State.IDLE:
            self._fault("The fit still runs after everything was undone.")
        if Library().fingerprint():
            self._fault(f"Undo left {[each.name for each in Library().folder.glob('*/**/*.*')]} in the library.")

    # Hands and eyes.

    def _activate(self):
        """As a window manager would."""
        (top := App.activeModalWidget() or self.window).activateWindow()
        for _ in range(100):
            if top.isActiveWindow():
                break
            App.processEvents()
            time.sleep(0.002)

    def _press(self, sequence):
        self._recent.append(sequence.toString())
        QTest.keySequence(self.window.windowHandle(), sequence)

    def _click(self, widget, point, slide_px=0):
        handle, point = widget.window().windowHandle(), widget.mapTo(widget.window(), point)
        QTest.mouseMove(handle, point)
        if slide_px:
            QTest.mousePress(handle, Button.LeftButton, Modifier.NoModifier, point)
            QTest.mouseMove(handle, point := _within(handle, point + QPoint(slide_px, 0)))
            QTest.mouseRelease(handle, Button.LeftButton, Modifier.NoModifier, point)
        else:
            QTest.mouseClick(handle, Button.LeftButton, Modifier.NoModifier, point)

    def _view(self):
        """Mostly the one that the tool in hand is for."""
        window = self.window
        if window.in_library:
            views = [window.library_page.painter.view] * 4 + [window.scene_view]
        else:
            views = [window.photo_view, window.scene_view]
            views += (
                [window.photo_view if window.photo_view.tool else window.scene_view]
                * 4
                * (self.document.tool != "select")
            )
        return self.chance.choice([each for each in views if each.isVisible()] or [window])

    def _aim(self, view):
        """Mostly at a handle, or else at a mesh."""
        window, scene, handles, meshes = self.window, self.document.scene, [], []
        if view is window.photo_view:
            meshes = [view.to_widget.map(QPointF(*each.mask.box.centre)).toTuple() for each in scene.observations]
            if view.tool is (tool := window.workspace.photo_pane.keypoints):
                handles = [at.toTuple() for figure in tool.figures().values() for at in tool.handles(figure).values()]
        elif view is window.scene_view and view.toolbox.sights:
            sight, tool = view.toolbox.sights[-1], view.toolbox.tool
            meshes = [
                sight.lens.project(self.chance.choice(each.vertices_m(each.shape.proxy)))
                for each in sight.scene.instances
            ]
            handles = [each.line_px[-1] for each in tool.handles(sight)] if hasattr(tool, "handles") else []
        elif view is window.library_page.painter.view and (shape := window.shelf.shape):
            meshes = [view.lens.project(self.chance.choice(shape.display.vertices_m))]
        anywhere = [(self.chance.uniform(0, view.width()), self.chance.uniform(0, view.height()))]
        points = self.chance.choice([each for each in (*[handles] * 8, *[meshes] * 4, anywhere) if each])
        x, y = np.clip(self.chance.choice(points), 0, (view.width() - 1, view.height() - 1))
        return QPoint(round(x), round(y))


def _within(handle, point):
    return QPoint(*np.clip(point.toTuple(), 1, np.array(handle.size().toTuple()) - 1))


def _usable(control):
    return control.isVisible() and control.isEnabled() and not control.visibleRegion().isEmpty()
