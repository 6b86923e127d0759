"""Uses the Library workspace as a person would."""

import numpy as np
import trimesh
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from phosa_gui.library.import_dialog import ImportDialog
from studio_driver import LEFT, PLAIN

PLANK_M = np.array([0.1, 0.05, 0.9])


def plank_file(folder, name="plank.stl"):
    """Twelve triangles in millimetres, lying on z = 0 along y."""
    trimesh.creation.box(bounds=[(0, 5, 0), (100, 905, 50)]).export(folder / name)
    return folder / name


def retype(field, text, enter=True):
    QTest.mouseClick(field, LEFT)
    field.selectAll()
    QTest.keyClicks(field, text)
    if enter:
        QTest.keyClick(field, Qt.Key.Key_Return)


class Librarian:
    def __init__(self, studio):
        self.studio, self.window = studio, studio.window
        self.shelf, self.page, self.painter = (
            self.window.shelf,
            self.window.library_page,
            self.window.library_page.painter,
        )

    def until_saved(self):
        self.studio.until(lambda: self.shelf.entry and not self.shelf.files.jobs)

    def open(self, category):
        self.studio.press("Ctrl+2")
        self.until_saved()
        tree = self.page.browser.categories
        [item] = tree.findItems(category, Qt.MatchFlag.MatchStartsWith)
        tree.scrollToItem(item)
        self.studio.click(tree.viewport(), tree.visualItemRect(item).center())
        self.until_saved()

    def finish_import(self, **typed):
        dialog = self.studio.dialog(ImportDialog)
        for name, text in typed.items():
            retype(dialog.category.lineEdit() if name == "category" else getattr(dialog, name), text, enter=False)
        with self.studio.qtbot.waitSignal(dialog.made, timeout=90_000):
            self.studio.click(dialog.confirm)
        self.studio.until(lambda: not self.shelf.files.jobs)

    def stroke(self, start_m, end_m, modifiers=PLAIN):
        """Between two points of the shape, seen from above, and through to its hidden side."""
        self.studio.until(lambda: self.painter.ready)
        for keys in ("5", *["X"] * (not self.painter.kit.hidden_side)):
            self.studio.press(keys)
        canvas, lens = self.painter.view.renderer.canvas, self.painter.view.lens
        first, *rest = (QPoint(*map(round, point)) for point in lens.project(np.linspace(start_m, end_m, 6)))
        QTest.mousePress(canvas, LEFT, modifiers, first)
        for point in rest:
            QTest.mouseMove(canvas, point)
        QTest.mouseRelease(canvas, LEFT, modifiers, rest[-1])
        self.until_saved()

    def tick(self, box):
        self.studio.click(box, QPoint(8, box.height() // 2))
        self.until_saved()

    def click_part(self, row, column):
        tree = self.page.parts.tree
        tree.scrollTo(index := tree.model().index(row, column))
        self.studio.click(tree.viewport(), tree.visualRect(index).center())

    def command(self, name):
        self.studio.choose_from_menu(name)
        self.until_saved()
