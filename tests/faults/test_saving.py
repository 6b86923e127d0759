"""Every kind of save, killed or out of space at any point: the user finds the old version or the new, and no litter."""

import errno
import itertools
import os
import random
import shutil
import stat
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

import savers
from phosa.formats.choices import Choice, Outcome, add_choice, read_choices
from phosa.library.atomic import DiskFullError, replacing, write_atomically
from phosa.library.library import Library
from phosa.model.errors import PhosaError
from savers import SAVERS

on_posix = pytest.mark.skipif(sys.platform == "win32", reason="about POSIX limits and permissions")


@pytest.fixture(scope="module")
def versions(tmp_path_factory):
    """What each saver's user may find."""
    found, root = {name: [] for name in SAVERS}, tmp_path_factory.mktemp("versions")
    for (name, saver), version in itertools.product(SAVERS.items(), (0, 1)):
        saver.save(root / name, version)
        found[name].append(saver.read(root / name))
    assert all(old != new for old, new in found.values())
    return found


@pytest.fixture(params=SAVERS)
def saved(request, tmp_path, versions):
    """A saver, a folder that holds its first version, and both versions."""
    SAVERS[request.param].save(tmp_path / "work", 0)
    return SAVERS[request.param], tmp_path / "work", versions[request.param]


@contextmanager
def before_each(calls, act):
    """`act` runs before each such call to `os`, but not for those that it makes itself."""
    busy = []

    def watched(call):
        def step(*arguments, **options):
            if not busy:
                busy.append(call)
                try:
                    act()
                finally:
                    busy.clear()
            return call(*arguments, **options)

        return step

    with pytest.MonkeyPatch.context() as patch:
        for name in calls:
            patch.setattr(os, name, watched(getattr(os, name)))
        yield


def litter(folder):
    """Hidden files, and meshes beyond an exemplar's one."""
    meshes = list(folder.glob("meshes/*/*.npz"))[1:]
    return [each for each in folder.rglob(".*") if each.name != ".lock"] + meshes


def an_hour_later(folder):
    for each in folder.rglob("*"):
        os.utime(each, (then := time.time() - 3700, then))


def states_during(change, folder):
    """Copies of the folder, as a kill before each step would leave it."""
    states = []

    def note():
        states.append(shutil.copytree(folder, folder.with_name(f"killed-{len(states)}")))

    with before_each(("mkdir", "fsync", "rename", "replace", "unlink", "rmdir"), note):
        change()
    return states


def test_a_kill_before_any_step_loses_nothing_and_the_next_save_tidies_up(saved):
    saver, folder, (old, new) = saved
    states = states_during(lambda: saver.save(folder, 1), folder)
    found = [saver.read(state) for state in states]
    assert all(each in (old, new) for each in found) and old in found and any(map(litter, states))
    for state in states:
        an_hour_later(state)
        saver.save(state, 1)
        assert saver.read(state) == new and not litter(state)


def test_a_full_disk_at_any_step_loses_nothing_and_says_what_to_do(saved):
    saver, folder, (old, new) = saved
    for fatal in itertools.count():
        steps, copy = itertools.count(), shutil.copytree(folder, folder.with_name(f"full-{fatal}"))

        def fill():
            if next(steps) == fatal:  # noqa: B023
                raise OSError(errno.ENOSPC, "No space left on device")

        try:
            with before_each(("mkdir", "fsync", "rename", "replace"), fill):
                saver.save(copy, 1)
        except DiskFullError as error:
            assert str(copy) in str(error) and "Free some space" in str(error) and saver.read(copy) in (old, new)
            assert not list(copy.rglob("*.partial"))
            saver.save(copy, 1)
            assert not litter(copy)
        assert saver.read(copy) == new
        if next(steps) <= fatal:
            break
    assert fatal >= 3


@contextmanager
def room_for(size_bytes):
    """The system then cuts each longer file short, as a full disk does."""
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size_bytes, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@on_posix
def test_a_write_that_the_system_cuts_short_keeps_the_old_version(saved):
    saver, folder, (old, _) = saved
    with pytest.raises(PhosaError, match="Cannot write"), room_for(20):
        saver.save(folder, 1)
    assert saver.read(folder) == old and not litter(folder)


@on_posix
def test_half_a_choice_is_taken_back(tmp_path):
    first, second = (Choice("a.jpg", (name, "b"), Outcome.BETTER, True) for name in "xy")
    add_choice(path := tmp_path / "choices.jsonl", first)
    with pytest.raises(DiskFullError), room_for(path.stat().st_size + 20):
        add_choice(path, second)
    add_choice(path, second)
    assert list(read_choices(path).values()) == [first, second]


def test_a_process_killed_at_random_moments_loses_nothing(versions, tmp_path):
    moments = random.Random(0)
    for _ in range(8):
        with subprocess.Popen([sys.executable, savers.__file__, tmp_path], stdout=subprocess.PIPE) as process:
            assert process.stdout.readline()
            time.sleep(moments.uniform(0, 0.3))
            process.kill()
        assert [name for name, saver in SAVERS.items() if saver.read(tmp_path / name) not in versions[name]] == []
    an_hour_later(tmp_path)
    for name, saver in SAVERS.items():  # which also shows that no lock outlives its holder
        saver.save(tmp_path / name, 0)
        saver.save(tmp_path / name, 1)
        assert not litter(tmp_path / name)


def test_a_category_killed_while_it_is_removed_is_listed_or_wholly_gone(tmp_path):
    SAVERS["exemplar"].save(folder := tmp_path / "library", 0)
    for state in [*states_during(lambda: Library(folder).remove("guitar"), folder), folder]:
        library = Library(state)
        assert not library.problems() and (library.has("guitar") or not list(state.glob("*/guitar/*")))


def test_two_writers_of_one_file_both_succeed(tmp_path):
    with replacing(path := tmp_path / "park.phosa") as slower:
        write_atomically(path, b"first")
        slower.write(b"second")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"second"]


@on_posix
def test_a_private_file_stays_private(tmp_path):
    (path := tmp_path / "park.phosa").touch(0o600)
    write_atomically(path, b"new")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_an_exemplar_saved_while_another_studio_removes_its_category_is_not_lost(tmp_path, monkeypatch):
    SAVERS["exemplar"].save(tmp_path, 0)
    changing = Library._changing

    def after_the_other(library):
        monkeypatch.undo()
        Library(tmp_path).remove("guitar")
        return changing(library)

    monkeypatch.setattr(Library, "_changing", after_the_other)
    SAVERS["exemplar"].save(tmp_path, 1)
    assert "guitar" in Library(tmp_path).categories and Library(tmp_path).exemplars("guitar")
