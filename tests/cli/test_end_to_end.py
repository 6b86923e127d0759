"""The real command in a process of its own, on the built-in example."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
import trimesh

from phosa.library.example import example_files


def phosa(*arguments, folder):
    """With no display and no models. Returns what it printed, and the packages that it imported."""
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    environment |= {"PHOSA_HOME": str(folder / "home"), "HF_HOME": str(folder / "home"), "HF_HUB_OFFLINE": "1"}
    command = [sys.executable, "-X", "importtime", "-m", "phosa", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    imports = [line for line in done.stderr.splitlines() if line.startswith("import time:")]
    assert done.returncode == 0, [line for line in done.stderr.splitlines() if line not in imports]
    return done.stdout, {line.rsplit("|", 1)[1].strip() for line in imports}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    _, imported = phosa("demo", "--out", "out", folder=folder)
    return folder, folder / "out" / example_files()[0].stem, imported


def test_help_loads_nothing_heavy(tmp_path):
    text, imported = phosa("--help", folder=tmp_path)
    assert all(command in text for command in ("reconstruct", "demo", "library", "export", "evaluate"))
    assert "typer" in imported and not imported & {"torch", "numba", "numpy", "scipy", "PIL"}


def test_the_demo_needs_no_network_model_or_display(demo):
    folder, _, imported = demo
    assert not imported & {"safetensors", "transformers", "ai_edge_litert", "PySide6", "vtkmodules"}
    assert not (folder / "home").exists()


def test_the_demos_meshes_lie_on_their_masks(demo):
    _, result, _ = demo
    scene = json.loads((result / "scene.json").read_text())
    camera = scene["camera"]
    assert {each["category"] for each in scene["instances"]} > {"person"} and scene["contacts"]
    for instance in scene["instances"]:
        mesh = trimesh.load(result / "meshes" / f"{instance['id']}.ply")
        points_px = mesh.vertices[:, :2] / mesh.vertices[:, 2:] * camera["fx"] + (camera["cx"], camera["cy"])
        x, y, width, height = instance["bbox"]
        corners_px = [points_px.min(axis=0), points_px.max(axis=0)]
        np.testing.assert_allclose(corners_px, [(x, y), (x + width, y + height)], atol=0.25 * max(width, height))
        assert mesh.is_watertight or instance["category"] != "person"


def test_a_finished_photo_is_skipped_without_loading_the_engine(demo):
    folder, result, _ = demo
    (photo, annotations), written = example_files(), (result / "scene.json").stat().st_mtime_ns
    text, imported = phosa("reconstruct", photo, "--annotations", annotations, "--out", "out", folder=folder)
    assert "skipped" in text and (result / "scene.json").stat().st_mtime_ns == written
    assert not imported & {"torch", "numba"}


@pytest.mark.parametrize("name", ["scene.json", "scene.glb"])
def test_the_saved_project_exports_to_the_same_files(demo, name):
    folder, result, _ = demo
    phosa("export", next(result.glob("*.phosa")), "--out", name, folder=folder)
    assert (folder / name).read_bytes() == (result / name).read_bytes()
