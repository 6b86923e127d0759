"""What may go wrong around the window, and someone who uses it at random."""

import errno
import gc
import os
import random
import sys
import weakref

import pytest

import scripted_engine
from killed_studio import faults_after_a_kill
from odd_scenes import odd_projects
from phosa.formats import project_schema
from phosa.formats.project_file import load_project, save_project
from phosa.model.project import Project
from phosa.model.settings import Settings
from phosa_gui import autosave
from planted_scenes import CAMERA, grey_photo
from random_user import RandomUser


@pytest.fixture
def project():
    return Project(grey_photo(), scripted_engine.final_scene(CAMERA), Settings(), versions={"phosa-studio": "0.2.0"})


def test_random_actions_on_odd_scenes_raise_nothing_and_are_undone_exactly(studio, project):
    user = RandomUser(studio.window, studio.folder / "user", seed=0)
    for name, odd in odd_projects(project).items():
        user.play(odd, actions=80 if name == "ordinary" else 15)
    assert not user.faults
    assert len(user.commands_run) > 20


def test_a_studio_killed_while_it_saves_loses_nothing_and_leaves_nothing(start_studio, project, tmp_path, home):
    save_project(project, path := tmp_path / "work.phosa")
    chance = random.Random(0)
    for _ in range(3):
        assert not faults_after_a_kill(path, chance, (sys.executable, scripted_engine.__file__))
    studio = start_studio()
    studio.until(lambda: studio.window.engine.pid)
    while list(home.glob("autosave/*/*.phosa")):
        studio.answer("Discard")
    studio.window.close()
    assert not list((home / "autosave").iterdir())


@pytest.mark.parametrize(("number", "remedy"), [(errno.ENOSPC, "Free some space"), (errno.EACCES, "permissions")])
def test_a_disk_that_refuses_is_explained_and_costs_no_work(start_studio, project, monkeypatch, number, remedy):
    def refuse(_):
        raise OSError(number, os.strerror(number))

    def until_told(*words):
        studio.until(lambda: any(all(word in text for word in (remedy, *words)) for text in studio.window.banner.texts))

    monkeypatch.setattr(autosave, "_DELAY_MS", 50)
    studio = start_studio()
    studio.open_project(project)
    path, slot = studio.document.path, studio.window.files.autosave.slot
    with monkeypatch.context() as broken:
        broken.setattr(os, "fsync", refuse)
        studio.switch_term("depth")
        studio.until_fitted()
        until_told("Autosave")
        studio.press("Ctrl+E")
        studio.type_path(studio.folder / "scene.glb")
        until_told("scene.")
        studio.press("Ctrl+Q")
        studio.answer("Save")
        until_told(str(path))
        assert studio.window.isVisible() and studio.document.modified
        assert load_project(path).settings.without == ()
        assert [each.name for each in studio.folder.iterdir() if each.is_file()] == [path.name]
    studio.until(lambda: slot.file)  # with no further change
    studio.press("Ctrl+S")
    studio.until(lambda: not studio.document.modified)
    assert load_project(path).settings.without == ("depth",)


def test_a_project_of_a_newer_version_is_refused_with_advice(studio, project, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(project_schema, "FORMAT_VERSION", 99)
        save_project(project, studio.folder / "later.phosa")
    studio.drop(studio.folder / "later.phosa")
    studio.until(lambda: studio.window.banner.texts)
    assert "later.phosa" in studio.window.banner.texts[0] and "Upgrade" in studio.window.banner.texts[0]
    assert studio.document.project is None


def test_an_edit_brings_no_copy_of_a_mesh_and_a_closed_photo_is_let_go(studio, project):
    studio.open_project(project)
    shape = studio.document.scene.instance("bench-1").shape
    studio.switch_term("depth")
    studio.until_fitted()
    assert studio.document.scene.instance("bench-1").shape is shape
    closed = weakref.ref(studio.document.project.photo), weakref.ref(shape)
    del shape
    studio.press("Ctrl+Z")
    for _ in range(3):  # each process hears what the other has let go of only with its next message
        studio.fit()
        gc.collect()
    assert [each() is None for each in closed] == [True, True]
