import json

from PIL import Image
from PySide6.QtCore import QTimer

from phosa.formats.project_file import load_project
from phosa.library.example import example_files
from phosa.model.project import Project
from phosa.model.settings import Settings
from phosa_gui.fit import State
from planted_scenes import CAMERA, grey_photo
from scripted_engine import final_scene


def until_written(studio):
    studio.until(lambda: not studio.window.files.writing, timeout_s=180)


def test_a_saved_project_reopens_from_the_recent_files_with_no_new_fit(studio, start_studio):
    studio.click(studio.window.welcome.open_button)
    studio.type_path(studio.photo_file())
    studio.until_fitted()
    studio.switch_term("collision")
    studio.until_fitted()
    studio.press("Ctrl+S")
    studio.type_path(studio.folder / "R&D")
    until_written(studio)
    assert studio.window.close()

    again = start_studio()
    assert [button.text() for button in again.window.welcome.recent_buttons] == ["R&&D.phosa", "plain.png"]
    again.click(again.window.welcome.recent_buttons[0])
    again.until(lambda: again.document.project)
    assert again.window.fit.state is State.IDLE
    assert len(again.document.scene.instances) == 2
    again.until(lambda: again.workspace.terms.items_by_name["collision"].text(1) == "off")


def test_changes_are_not_lost_unasked(studio):
    studio.fit()
    studio.switch_term("depth")
    studio.until_fitted()
    studio.press("Ctrl+Q")
    studio.answer("Cancel")
    assert studio.window.isVisible()

    studio.drop(studio.photo_file("next.png"))
    studio.answer("Save")
    studio.type_path(studio.folder / "kept.txt")
    studio.until(lambda: studio.window.banner.texts)
    assert studio.document.project.photo.name == "plain.png"

    studio.drop(studio.photo_file("next.png"))
    studio.answer("Save")
    studio.type_path(studio.folder / "kept")
    studio.until(lambda: studio.document.project.photo.name == "next.png")
    assert load_project(studio.folder / "kept.phosa").settings.without == ("depth",)

    studio.until_fitted()
    studio.switch_term("depth")
    studio.press("Ctrl+Q")
    studio.answer("Discard")
    assert not studio.window.isVisible()


def test_a_new_fit_is_never_saved_over_a_corrected_project_unasked(studio):
    studio.open_project(Project(grey_photo(), final_scene(CAMERA), Settings(), corrected=True))
    studio.press("Ctrl+R")
    studio.until_fitted()
    studio.press("Ctrl+S")
    QTimer.singleShot(0, lambda: studio.answer("No"))  # Qt's own question, whether to replace the file, blocks
    studio.type_path(studio.folder / "planted")
    assert not studio.window.files.writing
    assert load_project(studio.folder / "planted.phosa").corrected


def test_exports(studio):
    studio.fit()
    studio.press("Ctrl+E")
    studio.type_path(studio.folder / "scene")
    until_written(studio)
    assert (studio.folder / "scene.glb").read_bytes()[:4] == b"glTF"

    studio.choose_from_menu("export_overlay")
    studio.type_path(studio.folder / "picture")
    assert not studio.window.close()  # not unasked, while a file is being written
    studio.answer("No")
    until_written(studio)
    assert Image.open(studio.folder / "picture.png").size == (640, 480)

    (studio.folder / "plain").mkdir()
    studio.press("Ctrl+Shift+E")
    studio.type_path(studio.folder)
    until_written(studio)
    assert not any((studio.folder / "plain").iterdir())
    assert len(json.loads((studio.folder / "plain-2" / "scene.json").read_text())["instances"]) == 2


def test_a_file_that_cannot_be_opened_is_named_and_changes_nothing(studio):
    studio.fit()
    project = studio.document.project
    for name in ("broken.jpg", "broken.phosa"):
        (studio.folder / name).write_text("not what it seems")
        studio.drop(studio.folder / name)
        studio.until(lambda name=name: any(name in text for text in studio.window.banner.texts))
    studio.drop(studio.photo_file("one.png"), studio.photo_file("two.png"))
    assert studio.window.banner.texts[-1].startswith("Drop one photo")
    assert studio.document.project is project


def test_a_photo_dropped_with_its_annotations_is_fitted_from_them(studio):
    photo, annotations = example_files()
    studio.drop(annotations, photo)
    studio.until_fitted()
    assert studio.document.project.seconds["masks given"] == len(json.loads(annotations.read_text())["annotations"])
