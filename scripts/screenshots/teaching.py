"""Makes the pictures of docs/teaching-an-object.md, by taking its steps."""

import tempfile
from pathlib import Path

import numpy as np
from guitarist import write_guitarist
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from shooting import fitted_example, shoot, wait_for_fit, wait_until

from phosa.model.edits import SetFocal
from phosa_gui.library.import_dialog import ImportDialog

with tempfile.TemporaryDirectory() as folder, fitted_example(theme="light") as window:
    document, shelf, page = window.document, window.shelf, window.library_page

    def settle() -> None:
        wait_until(lambda: not shelf.files.jobs)
        wait_for_fit(window)

    def paint(part: str, body_part: str, *points_m: tuple[float, float, float]) -> None:
        wait_until(lambda: page.painter.ready)
        view = page.painter.view
        assert view.renderer is not None
        first, *rest = (QPoint(*map(round, each)) for each in view.lens.project(np.array(points_m)))
        QTest.mousePress(view.renderer.canvas, Qt.MouseButton.LeftButton, pos=first)
        for point in rest:
            QTest.mouseMove(view.renderer.canvas, point)
        QTest.mouseRelease(view.renderer.canvas, Qt.MouseButton.LeftButton, pos=rest[-1])
        assert page.parts.part is not None
        shelf.rename_part(page.parts.part, part)
        page.parts.tree.setCurrentItem(page.parts.tree.findItems(part, Qt.MatchFlag.MatchExactly, 1)[0])
        page.pairs.boxes[body_part].click()
        settle()

    mesh, photo, annotations = write_guitarist(Path(folder))
    window.files.open(photo, annotations)
    wait_until(lambda: document.project and document.project.photo.name == photo.name)
    settle()
    document.edit(SetFocal(1280.0), label="Set the focal length")
    settle()
    window.show_terms(False)
    document.select("guitar-1")
    window.commands["meshes"].trigger()
    shoot(window, "teaching-unknown.png")
    window.commands["meshes"].trigger()

    window.files.open(mesh)
    wait_until(lambda: window.findChild(ImportDialog) or window.banner.texts)
    dialog = window.findChild(ImportDialog)
    assert dialog is not None, window.banner.texts
    shoot(dialog, "teaching-import.png")
    dialog.confirm.click()
    wait_until(lambda: window.in_library or window.banner.texts)
    settle()

    page.painter.set_kit(hidden_side=True)
    paint("neck", "left_palm", (0, 0.05, 0.12), (0, 0.05, 0.32))
    page.painter.set_kit(hidden_side=False)
    assert shelf.entry is not None
    page.parts.part = "part"
    shelf.change("New part", shelf.entry.with_part("part"))
    paint("rim", "right_palm", (0.185, -0.01, -0.35), (0.185, -0.01, -0.26))
    shoot(window, "teaching-paint.png")

    window.show_library(False)
    document.select("guitar-1")
    shoot(window, "teaching-fitted.png")
