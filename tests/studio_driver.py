"""Uses the real window as a person would: with mouse, key and drop events."""

import numpy as np
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit, QMessageBox

from phosa.formats.project_file import save_project
from phosa_gui.fit import State

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def pixels(widget):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def drop(window, *paths, at=None):
    """The window's handle finds the widget to take them, as it does for a file manager's drag."""
    data, point = QMimeData(), QPointF(at or window.rect().center())
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(window.windowHandle(), kind(point, Qt.DropAction.CopyAction, data, LEFT, PLAIN))


class Driver:
    def __init__(self, qtbot, window, folder):
        self.qtbot, self.window, self.folder = qtbot, window, folder
        self.document, self.workspace = window.document, window.workspace

    def until(self, condition, timeout_s=60):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=1000 * timeout_s)

    def until_fitted(self, timeout_s=60):
        self.until(lambda: self.document.project and self.window.fit.state is State.IDLE, timeout_s)
        self.until(lambda: self.workspace.transport.status.text() == "Finished" or self.window.banner.texts)
        self.until(lambda: self.window.commands["export"].isEnabled() == bool(self.document.scene.instances))

    def photo_file(self, name="plain.png"):
        Image.new("RGB", (640, 480), (128, 128, 128)).save(self.folder / name)
        return self.folder / name

    def drop(self, *paths, onto=None, at=None):
        drop(self.window, *paths, at=onto and onto.mapTo(self.window, at or onto.rect().center()))

    def open(self, path):
        with self.qtbot.waitSignal(self.document.opened, timeout=60_000):
            self.drop(path)

    def fit(self, name="plain.png"):
        self.open(self.photo_file(name))
        self.until_fitted()

    def open_project(self, project):
        save_project(project, self.folder / "planted.phosa")
        self.open(self.folder / "planted.phosa")
        self.until(lambda: self.window.scene_view.renderer)

    def press(self, keys):
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)
        QTest.keySequence(self.window, QKeySequence(keys))

    def click(self, widget, point=None):
        QTest.mouseClick(widget, LEFT, pos=point or widget.rect().center())

    def drag(self, widget, by, button=LEFT):
        start = widget.rect().center()
        QTest.mousePress(widget, button, pos=start)
        QTest.mouseMove(widget, start + QPoint(*by))
        QTest.mouseRelease(widget, button, pos=start + QPoint(*by))

    def wheel(self, widget, point, notches):
        point, turn = QPointF(point), QPoint(0, 120 * notches)
        phase = Qt.ScrollPhase.NoScrollPhase
        QApplication.sendEvent(
            widget, QWheelEvent(point, point, QPoint(), turn, Qt.MouseButton.NoButton, PLAIN, phase, False)
        )

    def choose_from_menu(self, name):
        action = self.window.commands[name]
        menu = next(menu for menu in self.window.commands.menus.values() if action in menu.actions())
        self.click(self.window.menuBar(), self.window.menuBar().actionGeometry(menu.menuAction()).center())
        self.click(menu, menu.actionGeometry(action).center())

    def switch_term(self, name):
        switch = self.workspace.terms.rows[name].switch
        self.until(switch.isEnabled)
        self.click(switch, QPoint(8, switch.height() // 2))

    def dialog(self, kind=QDialog):
        def shown():
            return [each for each in self.window.findChildren(kind) if each.isVisible()]

        self.until(shown)
        return shown()[-1]

    def type_path(self, path):
        field = self.dialog(QFileDialog).findChild(QLineEdit, "fileNameEdit")
        field.setText(str(path))  # pasted, since typing opens a list of completions that takes the Return
        QTest.keyClick(field, Qt.Key.Key_Return)

    def answer(self, button):
        self.click(self.dialog(QMessageBox).button(QMessageBox.StandardButton[button]))
