import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import smpl_files
from phosa_gui.engine_client import ENGINE_COMMAND
from phosa_gui.fit import State


def test_an_smpl_file_becomes_the_body_and_undo_takes_it_back(start_studio, fitted_example, library, tmp_path):
    pytest.importorskip("smplx")
    studio = start_studio(ENGINE_COMMAND)
    studio.open_project(fitted_example)
    choice = studio.workspace.side_pane.inspector.photo.body

    def add(file):
        studio.until(choice.isEnabled)
        studio.click(choice)
        QTest.keyClick(choice.view(), Qt.Key.Key_End)
        QTest.keyClick(choice.view(), Qt.Key.Key_Return)
        studio.type_path(file)

    def bodies():
        return {each.shape.name for each in studio.document.scene.instances if each.is_person}

    (tmp_path / "notes.pkl").write_text("no model")
    add(tmp_path / "notes.pkl")
    studio.until(lambda: studio.window.banner.texts)
    assert "notes.pkl is no SMPL" in studio.window.banner.texts[-1] and choice.currentText() == "Built in"

    add(smpl_files.write(smpl_files.generate(library.body, "smpl").arrays, tmp_path / "SMPL_MALE.pkl"))
    studio.until(lambda: bodies() == {"smpl_male"} and studio.window.fit.state is State.IDLE, 120)
    assert choice.currentText() == "smpl_male" and studio.document.scene.finished
    studio.press("Ctrl+Z")
    studio.until(lambda: choice.currentText() == "Built in")
    assert bodies() == {"body"}
