"""Blender, PyTorch3D and Detectron2 on the built-in example. Each function raises PhosaError if its one is missing."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from phosa.ecosystem.companion import Companion
from phosa.ecosystem.detectron import DETECTRON2, POINTREND_FILE, Detectron2
from phosa.ecosystem.torch3d import RASTERISER
from phosa.fitting.stages import Fit
from phosa.formats.export import export_scene
from phosa.formats.photo import read_photo
from phosa.library.example import example_files
from phosa.library.library import Library
from phosa.library.resources import home_folder
from phosa.model.appearance import vertex_colours
from phosa.model.errors import PhosaError
from phosa.model.observation import Annotation
from phosa.model.project import Project
from phosa.model.scene import Redo
from phosa.model.settings import Settings
from phosa.shapes.example_scene import example_scene
from sections.measuring import Options, Row, seconds
from sections.peer import PEER


def blender(options: Options) -> Iterator[Row]:
    project = Project(read_photo(example_files()[0]), example_scene(Library()), Settings())
    with tempfile.TemporaryDirectory() as folder:
        glb = Path(folder) / "scene.glb"
        yield Row("Exporting a GLB with its Blender script and photo", seconds(lambda: export_scene(project, glb)), "s")
        if not shutil.which("blender"):
            raise PhosaError("Blender is not on the PATH. Install it, with scripts/ecosystem for one.")
        command = ["blender", "--background", "--factory-startup", "--python-exit-code", "1"]
        command += ["--python", str(glb.with_suffix(".blender.py"))]
        opening_s = seconds(subprocess.run, command, check=True, capture_output=True)
        yield Row("Starting Blender and running that script", opening_s, "s")


def pytorch3d(options: Options) -> Iterator[Row]:
    """The quick fit is of the bench alone, and the other of the whole example. Neither searches afresh."""
    RASTERISER.start()
    library, peer = Library(), Companion(PEER)
    scene, spent_s = example_scene(library), 0.0
    for each in scene.instances:
        mesh = {"vertices_m": each.vertices_m(), "faces": each.shape.display.faces}
        spent_s += peer.call("convert", **mesh, colours=vertex_colours(each.shape, (255, 255, 255)))["seconds"]
    yield Row("Making PyTorch3D's meshes of a scene", spent_s, "s")

    scene = replace(scene, instances=(scene.instance("bench-1"),)) if options.quick else scene
    scene = scene.needing(Redo.REFINE, *(each.id for each in scene.instances))

    def fit_s(settings: Settings) -> float:
        return seconds(lambda: list(Fit(scene, library, settings, "cpu")))

    ours = min(fit_s(Settings()) for _ in range(2))  # the first may compile
    yield Row("A refit with --renderer pytorch3d against ours", fit_s(Settings(renderer="pytorch3d")) / ours, "times")


def detectron2(options: Options) -> Iterator[Row]:
    photo, models = read_photo(example_files()[0]), home_folder() / "models"
    with tempfile.TemporaryDirectory() as folder:
        weights = None if (models / POINTREND_FILE).exists() else Path(folder) / "random.pth"
        if weights:
            maker = DETECTRON2._replace(adapter=PEER.adapter.with_name("random_pointrend.py"))
            Companion(maker, lambda: {"path": str(weights)}).start()
        name, start = "Detectron2's PointRend" + (", with random weights" if weights else ""), time.perf_counter()
        model = Detectron2(None, weights, "cpu", models)
        yield Row(f"{name}: starting", time.perf_counter() - start, "s")
    yield Row(f"{name}: a photo", seconds(lambda: model.detect(photo)), "s")
    if not options.quick:
        boxes = [Annotation(each.category, each.mask.box) for each in example_scene(Library()).observations]
        yield Row(f"{name}: a photo with {len(boxes)} given boxes", seconds(lambda: model.outline(photo, boxes)), "s")
