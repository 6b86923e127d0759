"""Folders and files that cannot be written, met by real processes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import phosa
from batch_driver import engine, photos  # noqa: F401
from phosa.formats.project_file import save_project
from savers import SAVERS
from small_projects import small_project

# Root writes anywhere, until it gives up that right.
AS_A_USER = ["setpriv", "--bounding-set", "-dac_override"] if sys.platform == "linux" and os.geteuid() == 0 else []
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="about POSIX permissions")


@pytest.fixture
def protect():
    protected = []

    def make_read_only(path):
        for each in path, *path.rglob("*"):
            protected.append(each)
            each.chmod(0o555)
        return path

    yield make_read_only
    for each in protected:
        each.chmod(0o755)


def python(*arguments, **variables):
    command = [*AS_A_USER, sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=600)


def refusal(*arguments, **variables):
    run = python("-m", "phosa", *arguments, **variables)
    assert run.returncode == 1 and run.stderr.count("\n") == 1, run.stderr
    return run.stderr


def test_a_batch_into_a_read_only_folder_ends_before_any_fit(photos, engine, protect, tmp_path):  # noqa: F811
    photos("in/a.png", "in/b.png")
    (out := tmp_path / "out").mkdir()
    message = refusal("reconstruct", tmp_path / "in", "--out", protect(out))
    assert f"Cannot write {out}: Permission denied" in message and "another place" in message and not engine.started


def test_a_batch_needs_to_write_nowhere_but_in_its_own_folder(photos, engine, protect, tmp_path):  # noqa: F811
    photos("in/a.png")
    home = str(protect(tmp_path / "in"))
    run = python("-m", "phosa", "reconstruct", home, "--out", tmp_path / "out", HOME=home, PHOSA_HOME=f"{home}/phosa")
    assert (run.returncode, run.stderr) == (0, "") and (tmp_path / "out/a/scene.json").exists()


def test_a_read_only_library_is_read_and_a_change_names_the_way_out(protect, tmp_path):
    SAVERS["exemplar"].save(tmp_path / "library", 0)
    home = str(protect(tmp_path))
    assert "guitar" in python("-m", "phosa", "library", "list", PHOSA_HOME=home).stdout
    assert "set PHOSA_HOME" in refusal("library", "remove", "guitar", PHOSA_HOME=home)


def test_a_file_that_its_owner_has_protected_is_kept(protect, tmp_path):
    save_project(small_project(), project := tmp_path / "park.phosa")
    (out := tmp_path / "park.ply").write_text("mine")
    assert "It is read-only" in refusal("export", project, "--out", protect(out)) and out.read_text() == "mine"


@pytest.fixture
def installed(tmp_path):
    """A copy of the package, with a kernel that calls a function of another file."""
    ignored = shutil.ignore_patterns("__pycache__")
    package = shutil.copytree(Path(phosa.__file__).parent, tmp_path / "site/phosa", ignore=ignored)
    (package / "kernels/callee.py").write_text("import numba\n@numba.extending.register_jitable\ndef value(): return 1")
    (package / "kernels/caller.py").write_text(
        "from phosa.kernels.callee import value\nfrom phosa.kernels.compiling import compiled\n"
        "@compiled()\ndef kernel(): return value()\nprint(kernel(), len(kernel.stats.cache_hits))"
    )
    return package


def run_kernel(package, *others):
    """Its value, and whether it came from the cache."""
    home = str(package.parent)
    places = {"PYTHONPATH": home, "HOME": home, "XDG_CACHE_HOME": home, "NUMBA_CACHE_DIR": ""}
    run = python("-B", "-c", f"import {', '.join(('phosa.kernels.caller', *others))}", **places)
    assert run.returncode == 0, run.stderr
    return run.stdout.split()


def test_kernels_run_where_neither_the_installation_nor_the_home_can_be_written(installed, protect):
    protect(installed.parent)
    assert run_kernel(installed, "phosa.kernels.probes", "phosa.kernels.outlines", "phosa.evaluation.gap") == ["1", "0"]
    assert [file.name for file in installed.rglob("*.py") if "cache=True" in file.read_text("utf-8")] == []


def test_an_upgrade_of_what_a_kernel_calls_outdates_its_cache(installed):
    assert [run_kernel(installed), run_kernel(installed)] == [["1", "0"], ["1", "1"]]
    (callee := installed / "kernels/callee.py").write_text(callee.read_text().replace("return 1", "return 2"))
    assert run_kernel(installed) == ["2", "0"]
