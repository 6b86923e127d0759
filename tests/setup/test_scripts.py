"""The scripts' decisions, in a copy of the project where every program that would install something is a stand-in."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the scripts are for Linux and macOS")

ROOT = Path(__file__).parents[2]
NOTE = 'echo "$(basename "$0") $*" >>"$LOG"'
STAND_INS = {
    "python3": f"""{NOTE}
        case "$*" in
            "-m venv"*) mkdir -p "$4/bin"; : >"$4/pyvenv.cfg"
                for name in python phosa ruff mypy lint-imports; do cp "$0" "$4/bin/$name"; done ;;
            *find_spec*torch*) exit 1 ;;
            *urlopen*) exit "${{INDEX_DOWN:-0}}" ;;
            *--editable*) exit "${{PIP_FAILS:-0}}" ;;
            reconstruct*) echo "in $(pwd -P)" >>"$LOG" ;;
        esac""",
    "uname": 'echo "${SYSTEM:-Linux}"',
    "id": 'echo "${USER_ID:-1000}"',
    "nvidia-smi": 'echo "${GPU:-No devices}"',
    "dpkg-query": """echo installed libgl1; echo config-files xvfb
        echo installed libglib2.0-0t64 'libglib2.0-0 (= 2.80)'""",
    "sudo": f"{NOTE}; exit 1",
    "apt-get": NOTE,
    "xvfb-run": f'{NOTE}; echo "given $PHOSA_DETECTRON2_PYTHON" >>"$LOG.variables"',
    "blender": NOTE,
    "micromamba": f'{NOTE}; mkdir -p "$5"; exit "${{CONDA_FAILS:-0}}"',
    "npm": f'{NOTE}; mkdir -p "$5/node_modules/$6"',
}


@pytest.fixture
def run(tmp_path):
    project, programs, log = tmp_path / "a project", tmp_path / "bin", tmp_path / "log"
    for folder in (project / "scripts", project / ".ci", programs):
        folder.mkdir(parents=True)
    for name in ("scripts/start", "scripts/test", "scripts/ecosystem", "scripts/setup.sh", ".ci/run", "pyproject.toml"):
        shutil.copy(ROOT / name, project / name)
    for name, body in STAND_INS.items():
        (programs / name).write_text(f"#!/bin/sh\n{body}\n")
        (programs / name).chmod(0o755)

    def script(name, *arguments, **variables):
        log.write_text("")
        environment = {"PATH": f"{programs}:{os.defpath}", "LOG": str(log), **variables}
        command = [project / "scripts" / name, *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=30)
        done.calls = log.read_text()
        return done

    return script


def test_it_installs_once_and_again_only_when_pyproject_changes(run, tmp_path):
    first = run("start", "--help")
    assert "-m venv" in first.calls and "--editable .\n" in first.calls and "700 MB" in first.stderr
    again = run("start", "--help")
    assert (again.calls, again.stderr) == ("phosa --help\n", "")
    assert "--editable .[dev,cuda]" in run("test").calls
    assert "pip install" not in run("start", "--help").calls + run("test").calls
    (tmp_path / "a project" / "pyproject.toml").write_text("changed")
    assert "--editable" in run("start", "--help").calls


def test_a_failed_installation_is_tried_again(run):
    failed = run("start", "--help", PIP_FAILS="1")
    assert failed.returncode == 1 and "phosa --help" not in failed.calls
    assert "--editable" in run("start", "--help").calls


@pytest.mark.parametrize(
    ("machine", "cpu_build", "target", "size"),
    [
        ({}, True, ".", "700 MB"),
        ({"INDEX_DOWN": "1"}, False, ".", "3.5 GB"),
        ({"GPU": "GPU 0: NVIDIA"}, False, ".[cuda]", "3.5 GB"),
        ({"SYSTEM": "Darwin"}, False, ".", "600 MB"),
    ],
)
def test_the_build_of_torch_suits_the_machine(run, machine, cpu_build, target, size):
    done = run("start", "--help", **machine)
    assert ("--index-url" in done.calls) == cpu_build
    assert f"--editable {target}\n" in done.calls and size in done.stderr


def test_a_python_that_is_too_new_for_our_dependencies_is_passed_over_unless_it_is_named(run, tmp_path):
    programs = tmp_path / "bin"
    shutil.copy(programs / "python3", programs / "python3.14")
    (programs / "python3").write_text(
        f'#!/bin/sh\ncase "$*" in *"< (3, 15)"*) exit 1 ;; esac\n{STAND_INS["python3"]}\n'
    )
    assert "python3.14 -m venv" in run("start", "--help").calls
    shutil.rmtree(tmp_path / "a project/.venv")
    assert "nowhere is no Python" in run("start", "--help", PYTHON="nowhere").stderr
    assert "python3 -m venv" in run("start", "--help", PYTHON="python3").calls


def test_arguments_go_to_phosa_in_the_users_own_folder(run, tmp_path):
    assert run("start", "reconstruct", "a.jpg").calls.endswith(f"phosa reconstruct a.jpg\nin {tmp_path.resolve()}\n")


def test_it_opens_the_window_or_with_no_display_runs_the_demo(run, tmp_path):
    assert run("start", DISPLAY=":7").calls.endswith("main.py\n")
    done, demo = run("start"), tmp_path.resolve() / "a project" / "out" / "demo"
    assert f"phosa demo --out {demo}" in done.calls and str(demo) in done.stdout


def test_without_the_right_to_install_it_prints_the_command_and_carries_on(run):
    done = run("test", "-k", "camera")
    assert "sudo -n " in done.calls and "apt-get" not in done.calls
    (packages,) = (line.split() for line in done.stderr.splitlines() if "sudo apt-get install" in line)
    assert "xvfb" in packages and not {"libgl1", "libglib2.0-0"} & set(packages)
    assert done.calls.splitlines()[-1].startswith("xvfb-run") and done.calls.endswith("-m pytest -k camera\n")


def test_root_installs_the_missing_packages(run):
    calls = run("test", USER_ID="0").calls
    assert "apt-get -qq install -y --no-install-recommends libegl1" in calls and "sudo" not in calls


def test_ci_installs_the_optional_packages_once_and_names_them_to_the_tests(run, tmp_path):
    first = run("../.ci/run")
    assert first.returncode == 0 and first.calls.count("micromamba create") == 2 and first.calls.count("npm") == 1
    assert first.calls.count("--editable") == 1 and "[dev,cuda,smpl]" in first.calls
    python = tmp_path.resolve() / "a project/.venv/ecosystem/detectron2/bin/python"
    assert (tmp_path / "log.variables").read_text() == f"given {python}\n"
    assert "micromamba" not in run("../.ci/run").calls


def test_ci_fails_rather_than_skip_what_it_could_not_install(run):
    done = run("../.ci/run", CONDA_FAILS="1")
    assert done.returncode == 1 and "Failed: scripts/ecosystem" in done.stderr and "-m pytest" in done.calls
    assert "micromamba create" in run("ecosystem").calls


def test_a_users_tests_install_nothing_optional(run):
    assert not {"micromamba", "npm", "blender", "smpl"} & set(re.findall(r"\w+", run("test", USER_ID="0").calls))
