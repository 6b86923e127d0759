"""Against the real PyTorch3D, in its own Python. It is also an outside check of our kernels."""

import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from phosa.ecosystem.companion import Companion
from phosa.ecosystem.torch3d import PYTORCH3D, RASTERISER, first_hits, to_pytorch3d
from phosa.fitting.pipeline import Engine
from phosa.formats.export import export_scene
from phosa.kernels.raster import rasterise
from phosa.losses.posed import Posed
from phosa.model.appearance import colours
from phosa.model.errors import PhosaError
from phosa.model.scene import Redo
from phosa.model.settings import Settings
from phosa.pictures.silhouette import silhouette
from phosa.results.folder import write_result
from planted_scenes import grey_photo
from small_projects import small_project

ADAPTER = "phosa.ecosystem.standalone.torch3d"


@pytest.fixture(scope="module")
def painter(pytorch3d_python):
    return Companion(PYTORCH3D._replace(adapter=Path(__file__).with_name("draw_in_pytorch3d.py")))


def drawn(scene, painter, monkeypatch):
    """What `to_pytorch3d` hands to the adapter goes to the same file in the other Python."""
    monkeypatch.setitem(sys.modules, ADAPTER, adapter := SimpleNamespace(to_meshes=Mock(), to_camera=Mock()))
    to_pytorch3d(scene)
    lists = zip("vfc", adapter.to_meshes.call_args.args, strict=True)
    arrays = {f"{kind}{number}": each for kind, values in lists for number, each in enumerate(values)}
    return SimpleNamespace(**painter.call("draw", lens=adapter.to_camera.call_args.args, **arrays))


def test_its_picture_is_ours_to_the_pixel(painter, bent, camera, monkeypatch):
    # Proxies, since PyTorch3D tries every face at every pixel.
    coarse = [
        replace(each, shape=replace(each.shape, display=each.shape.proxy, colours=None)) for each in bent.instances
    ]
    theirs = drawn(replace(bent, camera=camera, instances=tuple(coarse)), painter, monkeypatch)

    corners_m = np.vstack([each.vertices_m()[each.shape.display.faces].reshape(-1, 3) for each in coarse])
    faces = np.arange(len(corners_m)).reshape(-1, 3)
    ours = rasterise(camera.project(corners_m), corners_m[:, 2], faces, camera.width, camera.height)
    same = (ours.faces == theirs.faces) & (ours.faces >= 0)
    assert same.sum() > 2000 and (ours.faces != theirs.faces).sum() < 10
    assert_allclose(theirs.depths_m[same], ours.depths_m[same], atol=1e-3)
    assert np.median(abs(theirs.weights - ours.weights)[same]) < 1e-4
    assert_allclose(theirs.points_px, camera.project(np.vstack([each.vertices_m() for each in coarse])), atol=0.01)
    on_first = same & (ours.faces < len(coarse[0].shape.display.faces))
    assert np.median(theirs.colours[on_first], axis=0).tolist() == list(colours(bent)[coarse[0].id])


def test_a_scene_may_be_empty(painter):
    assert painter.start()["meshes_of_nothing"] == 0


WHOLE_CALL = """
import sys, unittest.mock, numpy
sys.modules["pytorch3d._C"] = unittest.mock.Mock()
import phosa
meshes, cameras = phosa.load("a.phosa").to_pytorch3d()
numpy.save("points_px", cameras.transform_points_screen(meshes.verts_packed())[:, :2])
"""


def test_the_apis_call_gives_its_meshes_and_camera(painter, tmp_path):
    """In our Python, which can load all of that PyTorch3D but its compiled rasteriser."""
    (tmp_path / "pytorch3d").symlink_to(painter.start()["folder"])
    export_scene(project := small_project(), tmp_path / "a.phosa")
    subprocess.run([sys.executable, "-B", "-c", WHOLE_CALL], cwd=tmp_path, check=True)
    expected_px = project.scene.camera.project(np.vstack([each.vertices_m() for each in project.scene.instances]))
    assert_allclose(np.load(tmp_path / "points_px.npy"), expected_px, atol=0.01)


@pytest.mark.parametrize("count", [0, 1, 600])
def test_its_rays_meet_what_ours_do(pytorch3d_python, bent, count):
    for instance in bent.instances:
        posed = Posed(instance, bent.camera)
        points_px = np.random.default_rng(0).uniform(*posed.bounds[:, :2], (count, 2))
        ours, theirs = posed.seen_at(points_px), first_hits(points_px, posed.projected, posed.proxy.faces)
        assert theirs.faces.tolist() == ours.faces.tolist() and (ours.faces >= 0).sum() >= count // 10
        assert_allclose(theirs.weights, ours.weights, atol=1e-3)
        assert_allclose(theirs.distances_m, ours.distances_m, atol=1e-4)


def test_a_fit_on_its_rasteriser_finds_the_planted_answer(pytorch3d_python, planted, monkeypatch):
    sitter, bench = planted.instance("person-2").holding(locked=True), planted.instance("bench-1")
    moved = replace(bench, translation_m=bench.translation_m + np.array([0.12, -0.08, -0.3]))
    start = replace(planted, instances=(sitter, moved)).needing(Redo.REFINE, bench.id)
    askers, call = set(), RASTERISER.call

    def noted(*arguments, **arrays):
        frame = sys._getframe()
        while frame := frame.f_back:
            askers.add(frame.f_globals["__name__"])
        return call(*arguments, **arrays)

    monkeypatch.setattr(RASTERISER, "call", noted)
    engine, photo = Engine(print, "cpu"), grey_photo(planted.camera)
    *_, ours = engine.resume(photo, start, Settings())
    assert not askers
    *_, theirs = engine.resume(photo, start, Settings(renderer="pytorch3d"))
    assert {"phosa.losses.silhouette", "phosa.losses.depth"} <= askers

    def distance_m(one, other):
        return np.linalg.norm(one.vertices_m() - other.vertices_m(), axis=1).mean()

    found = theirs.scene.instance(bench.id)
    assert distance_m(found, bench) < 0.1 and distance_m(found, ours.scene.instance(bench.id)) < 0.02


def test_the_docs_example_draws_a_result_folder_without_us(pytorch3d_python, tmp_path):
    page = (Path(__file__).parents[2] / "docs/pytorch3d.md").read_text()
    (example,) = (code for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL) if "scene.json" in code)
    project = small_project()
    scene = replace(project.scene, camera=replace(project.scene.camera, cx=40.5, cy=25.0))
    write_result(replace(project, scene=scene), tmp_path / "park")
    (tmp_path / "park/torch3d.py").write_bytes(PYTORCH3D.adapter.read_bytes())
    subprocess.run([pytorch3d_python, "-c", example], cwd=tmp_path / "park", check=True)
    ours = np.any(
        [silhouette(scene.camera, each.vertices_m(), each.shape.display.faces) for each in scene.instances], 0
    )
    assert ours.any() and (np.asarray(Image.open(tmp_path / "park/silhouette.png")) != ours).sum() < 3


def test_without_it_the_message_says_how_to_get_it(planted, monkeypatch):
    monkeypatch.setitem(sys.modules, "pytorch3d", None)
    monkeypatch.delitem(sys.modules, ADAPTER, raising=False)
    with pytest.raises(PhosaError, match=r"PyTorch3D cannot be loaded .* `pip install"):
        to_pytorch3d(planted)
