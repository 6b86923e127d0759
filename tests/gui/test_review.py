"""A folder of results as a filmstrip, with the real worker's rewriting."""

import json
import os
import shutil
import signal
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QMessageBox

from phosa.formats.project_file import load_project, save_project
from phosa.formats.result_folder import read_result
from phosa.formats.verdicts import read_review
from phosa.model.camera import Camera
from phosa.model.edits import SetSize
from phosa.model.project import Project
from phosa.model.settings import Settings
from phosa.results.folder import write_result
from phosa_gui.review.corrections import BEHIND_MARK
from planted_scenes import grey_photo
from scripted_engine import final_scene

CONFIDENCES = {"sure": 0.9, "<b>worst": 0.1, "middling": 0.6}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    out, scene = tmp_path_factory.mktemp("results"), final_scene(Camera(640, 480, 640.0, 640.0, 320.0, 240.0))
    for name, confidence in CONFIDENCES.items():
        rated = replace(scene, confidences={"person-1": 0.95, "bench-1": confidence})
        photo = replace(grey_photo(), name=f"{name}.png")
        write_result(Project(photo, rated, Settings(), versions={"detect_network": "ours"}), out / name)
    return out


@pytest.fixture
def out(written, tmp_path):
    return shutil.copytree(written, tmp_path / "out")


def until_on_show(studio, name):
    studio.until(lambda: studio.window.review.on_show and studio.document.path.stem == name)


def until_written(studio):
    studio.until(lambda: not studio.window.files.corrections.writing)


def bench_m(folder):
    instances = json.loads((folder / "scene.json").read_text())["instances"]
    return max(next(each["size_m"] for each in instances if each["id"] == "bench-1"))


def test_keys_step_and_judge_least_confident_first_and_a_later_visit_carries_on(studio, out):
    pane = studio.window.review_pane
    studio.open(out)
    until_on_show(studio, "<b>worst")
    studio.press("D")
    until_on_show(studio, "middling")
    studio.press("Return")
    until_on_show(studio, "sure")
    studio.press("Return")
    studio.press("Z")
    until_written(studio)
    verdicts = {name: read_review(read_result(out / name)).verdict for name in CONFIDENCES}
    assert verdicts == {"<b>worst": "rejected", "middling": "accepted", "sure": None}
    assert (pane.position.text(), pane.tally.text()) == ("out: 3 of 3", "1 accepted, 1 rejected, 1 to review")

    pane.state.setCurrentText("Accepted")
    until_on_show(studio, "middling")
    pane.state.setCurrentText("Corrected")
    assert "no photo passes" in pane.position.text() and not studio.window.commands["accept"].isEnabled()
    pane.state.setCurrentText("All photos")
    studio.click(pane.strip.viewport(), pane.strip.visualRect(pane.strip.model().index(0)).center())
    until_on_show(studio, "<b>worst")

    studio.open(studio.photo_file())
    assert not pane.isVisible()
    studio.press("Ctrl+Shift+R")
    studio.type_path(out)
    until_on_show(studio, "sure")


def test_a_correction_rewrites_every_file_even_if_the_user_steps_on_and_the_engine_dies(studio, out):
    worst = out / "<b>worst"
    names = ("scene.json", "scene.glb", "overlay.png", "views.png", "meshes/bench-1.ply")
    before = {name: (worst / name).read_bytes() for name in names}
    studio.open(out)
    studio.until(lambda: studio.window.engine.ready)
    os.kill(pid := studio.window.engine.pid, signal.SIGSTOP)
    studio.document.edit(SetSize("bench-1", 2.5), label="size")
    studio.press("Return")
    until_on_show(studio, "middling")
    assert load_project(worst / "<b>worst.phosa").scene.instance("bench-1").holds.size
    os.kill(pid, signal.SIGKILL)
    until_written(studio)
    project = load_project(worst / "<b>worst.phosa")
    assert project.scene.finished and project.versions["detect_network"] == "ours"
    assert bench_m(worst) == pytest.approx(2.5) and not (worst / BEHIND_MARK).exists()
    assert not [name for name in names if (worst / name).read_bytes() == before[name]]
    assert read_review(read_result(worst)).verdict == "accepted"
    studio.until(lambda: studio.window.review.frames[worst].result.provenance.corrected)

    studio.document.edit(SetSize("bench-1", 1.25), label="size")  # and stay
    studio.until(lambda: not studio.document.modified)
    studio.document.edit(SetSize("bench-1", 1.5), label="size")  # while the first is being written
    studio.press("Ctrl+Q")
    studio.until(lambda: not studio.window.isVisible())
    assert bench_m(out / "middling") == pytest.approx(1.5)


def test_a_folder_catches_up_after_a_crash_and_a_failed_save_keeps_the_photo_open(studio, out):
    project = load_project(out / "sure" / "sure.phosa")
    bench = project.scene.instance("bench-1")
    grown = project.scene.with_instance(bench.grown(3 / bench.size_m))
    save_project(replace(project, scene=grown, corrected=True), out / "sure" / "sure.phosa")
    (out / "sure" / BEHIND_MARK).touch()
    (out / "<b>worst" / BEHIND_MARK).mkdir()  # so that nothing can be saved there
    studio.open(out)
    studio.until(lambda: not (out / "sure" / BEHIND_MARK).exists())
    assert bench_m(out / "sure") == pytest.approx(3)

    until_written(studio)
    studio.document.edit(SetSize("bench-1", 2.5), label="size")
    studio.press("Right")
    assert "Save the changes" in studio.dialog(QMessageBox).text()
    studio.answer("Cancel")
    until_on_show(studio, "<b>worst")
    assert studio.document.modified


def test_quitting_without_waiting_for_the_engine_keeps_the_correction_and_the_verdict(studio, out):
    studio.open(out)
    studio.until(lambda: studio.window.engine.ready)
    os.kill(studio.window.engine.pid, signal.SIGSTOP)
    studio.document.edit(SetSize("bench-1", 2.5), label="size")
    studio.press("Ctrl+S")
    studio.until(lambda: not studio.document.modified)
    studio.press("Return")
    studio.press("Ctrl+Q")
    studio.answer("Ignore")
    result = read_result(out / "<b>worst")
    assert not studio.window.isVisible() and read_review(result).verdict == "accepted"
    assert load_project(result.project).corrected and (result.folder / BEHIND_MARK).exists()


def test_a_damaged_result_can_be_rejected_but_not_accepted_and_an_empty_folder_is_refused(studio, out):
    studio.drop(studio.folder / "home")
    studio.until(lambda: any("holds no results" in text for text in studio.window.banner.texts))
    (out / "middling" / "middling.phosa").write_text("not what it seems")
    studio.open(out)
    studio.press("Right")
    studio.until(lambda: any("middling.phosa" in text for text in studio.window.banner.texts))
    assert not studio.window.commands["accept"].isEnabled()
    studio.press("D")
    until_on_show(studio, "sure")
    until_written(studio)
    assert read_review(read_result(out / "middling")).verdict == "rejected"
