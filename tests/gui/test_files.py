import json
import shutil

from PIL import Image
from PySide6.QtWidgets import QMessageBox

from phosa.formats.export import ALL_FORMATS
from phosa.formats.project_file import load_project
from phosa.library.example import example_files
from phosa.model.edits import SetSize
from phosa.model.project import Project
from phosa.model.settings import Settings
from phosa_gui.fit import State
from phosa_gui.reading import read_recovered
from planted_scenes import CAMERA, grey_photo
from scripted_engine import final_scene


def until_written(studio):
    studio.until(lambda: not studio.window.closing.writing, timeout_s=180)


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
    again.until(lambda: again.workspace.terms.rows["collision"].value.text() == "off")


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


def test_an_unfinished_correction_is_saved_and_goes_on_when_run(studio):
    studio.fit()
    studio.document.edit(SetSize("bench-1", 2.5), label="size")
    studio.window.fit.stop()
    studio.press("Ctrl+S")
    studio.type_path(studio.folder / "midway")
    until_written(studio)
    assert not studio.document.modified
    studio.open(studio.folder / "midway.phosa")
    studio.until(lambda: "Unfinished" in studio.workspace.transport.status.text())
    studio.press("Space")
    studio.until_fitted()
    project = studio.document.project
    assert project.corrected and project.scene.finished and project.scene.instance("bench-1").holds.size
    assert studio.document.modified


def autosaved(studio):
    studio.until(lambda: studio.window.files.autosave.slot.file)
    return studio.window.files.autosave.slot.file


def test_autosave_spares_the_users_file_and_a_second_studio_and_ends_with_a_save(studio, start_studio, home):
    studio.open_project(Project(grey_photo(), final_scene(CAMERA), Settings()))
    original = studio.document.path.read_bytes()
    studio.switch_term("depth")
    copy = autosaved(studio)
    assert load_project(copy).settings.without == ("depth",)
    assert studio.document.path.read_bytes() == original

    neighbour = start_studio()
    neighbour.until(lambda: neighbour.window.engine.pid)
    assert not neighbour.window.findChildren(QMessageBox)
    assert neighbour.window.close()
    assert copy.exists()

    studio.press("Ctrl+S")
    studio.until(lambda: not copy.exists())
    assert studio.window.close()
    assert not list((home / "autosave").iterdir())


def test_work_left_by_a_crash_is_offered_until_it_is_recovered_or_discarded(studio, start_studio, home):
    studio.fit()
    studio.document.edit(SetSize("bench-1", 2.5), label="size")
    folder = autosaved(studio).parent
    for name in ("crashed", "crashed-too"):
        shutil.copytree(folder, home / "autosave" / name)
    studio.window.close_unasked()

    undecided = start_studio()
    undecided.answer("Discard")
    undecided.answer("Cancel")
    undecided.window.close()
    assert len(list(home.glob("autosave/*/*.phosa"))) == 1

    again = start_studio()
    assert "changes to plain" in again.dialog(QMessageBox).text()
    again.answer("Open")
    again.until(lambda: again.document.project)
    assert again.document.scene.instance("bench-1").holds.size
    assert again.document.modified and again.document.path is None
    again.until(lambda: list(home.glob("autosave/*/*.phosa")) == [again.window.files.autosave.slot.file])


def test_recovered_work_is_saved_to_its_own_file_unless_that_has_changed_since(studio, start_studio, home):
    studio.open_project(Project(grey_photo(), final_scene(CAMERA), Settings()))
    own = studio.document.path
    studio.switch_term("depth")
    studio.until(lambda: studio.window.files.autosave.slot.origin)
    copy = autosaved(studio)
    shutil.copytree(copy.parent, home / "autosave" / "crashed")
    kept = shutil.copy2(copy, studio.folder / "copy.phosa")
    studio.window.close_unasked()

    again = start_studio()
    again.answer("Open")
    again.until(lambda: again.window.windowTitle() == "planted.phosa[*]" and again.window.isWindowModified())
    again.press("Ctrl+S")
    until_written(again)
    assert load_project(own).settings.without == ("depth",)
    assert read_recovered(kept, own).path is None


def test_every_format_is_offered_and_a_slow_export_can_be_cancelled_during_a_fit(studio):
    studio.open(studio.photo_file("endless.png"))
    studio.until(studio.window.commands["export"].isEnabled)
    studio.press("Ctrl+E")
    assert len(studio.dialog().nameFilters()) == len(ALL_FORMATS)
    studio.type_path(studio.folder / "turn.mp4")
    step = studio.document.frame.step
    studio.until(lambda: studio.window.status.progress.share > 0, timeout_s=180)
    assert studio.document.frame.step > step
    studio.click(studio.window.status.cancel)
    studio.press("Ctrl+E")
    studio.type_path(studio.folder / "after.jpg")  # which the engine writes only when it is done with the video
    until_written(studio)
    assert {each.name for each in studio.folder.glob("*.*")} == {"endless.png", "after.jpg"}


def test_exports(studio):
    studio.fit()
    reports = []
    studio.window.exports.reported.connect(reports.append)
    studio.press("Ctrl+E")
    studio.type_path(studio.folder / "scene")
    until_written(studio)
    assert (studio.folder / "scene.glb").read_bytes()[:4] == b"glTF" and "the whole photo" in reports[-1]

    studio.document.select("bench-1")
    studio.choose_from_menu("export_selection")
    studio.type_path(studio.folder / "bench.json")
    until_written(studio)
    assert [each["id"] for each in json.loads((studio.folder / "bench.json").read_text())["instances"]] == ["bench-1"]

    studio.press("Ctrl+E")
    studio.type_path(studio.folder / "picture.png")
    assert not studio.window.close()  # not unasked, while a file is being written
    studio.answer("No")
    until_written(studio)
    assert Image.open(studio.folder / "picture.png").size == (640, 480)

    studio.choose_from_menu("export_coco")
    studio.type_path(studio.folder / "plain.coco.json")
    until_written(studio)
    assert len(json.loads((studio.folder / "plain.coco.json").read_text())["annotations"]) == 3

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


def test_a_huge_photo_is_glimpsed_upright_before_it_is_read(studio):
    exif = Image.Exif()
    exif[0x0112] = 6  # lying on its side
    Image.new("RGB", (4000, 2400), "teal").save(studio.folder / "huge.jpg", exif=exif)
    with studio.qtbot.waitSignal(studio.window.files.glimpsed) as glimpsed:
        studio.drop(studio.folder / "huge.jpg")
    assert glimpsed.args[0].size().toTuple() == (600, 1000)
    studio.until(lambda: studio.document.project)
    assert not studio.window.glimpse.isVisible()


def test_a_photo_dropped_with_its_annotations_is_fitted_from_them(studio):
    photo, annotations = example_files()
    studio.drop(annotations, photo)
    studio.until_fitted()
    assert studio.document.project.seconds["masks given"] == len(json.loads(annotations.read_text())["annotations"])
