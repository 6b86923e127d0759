"""Blender, PyTorch3D and Detectron2 on the built-in example. Each function raises PhosaError if its one is missing.

eval "$(scripts/ecosystem)"; python benchmarks/ecosystem.py
"""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from peer import PEER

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

Rows = Iterator[tuple[str, float, str]]


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def blender_rows(quick: bool) -> Rows:
    project = Project(read_photo(example_files()[0]), example_scene(Library()), Settings())
    with tempfile.TemporaryDirectory() as folder:
        glb = Path(folder) / "scene.glb"
        yield "Exporting a GLB with its Blender script and photo", _seconds(lambda: export_scene(project, glb)), "s"
        if not shutil.which("blender"):
            raise PhosaError("Blender is not on the PATH. Install it, with scripts/ecosystem for one.")
        command = ["blender", "--background", "--factory-startup", "--python-exit-code", "1"]
        command += ["--python", str(glb.with_suffix(".blender.py"))]
        seconds = _seconds(lambda: subprocess.run(command, check=True, capture_output=True))
        yield "Starting Blender and running that script", seconds, "s"


def pytorch3d_rows(quick: bool) -> Rows:
    """The quick fit is of the bench alone, and the other of the whole example. Neither searches afresh."""
    RASTERISER.start()
    library, peer = Library(), Companion(PEER)
    scene, seconds = example_scene(library), 0.0
    for each in scene.instances:
        mesh = {"vertices_m": each.vertices_m(), "faces": each.shape.display.faces}
        seconds += peer.call("convert", **mesh, colours=vertex_colours(each.shape, (255, 255, 255)))["seconds"]
    yield "Making PyTorch3D's meshes of a scene", seconds, "s"

    scene = replace(scene, instances=(scene.instance("bench-1"),)) if quick else scene
    scene = scene.needing(Redo.REFINE, *(each.id for each in scene.instances))

    def fit_seconds(settings: Settings) -> float:
        return _seconds(lambda: list(Fit(scene, library, settings, "cpu")))

    ours = min(fit_seconds(Settings()) for _ in range(2))  # the first may compile
    yield "A refit with --renderer pytorch3d against ours", fit_seconds(Settings(renderer="pytorch3d")) / ours, "times"


def detectron2_rows(quick: bool) -> Rows:
    photo, models = read_photo(example_files()[0]), home_folder() / "models"
    with tempfile.TemporaryDirectory() as folder:
        weights = None if (models / POINTREND_FILE).exists() else Path(folder) / "random.pth"
        if weights:
            maker = DETECTRON2._replace(adapter=PEER.adapter.with_name("random_pointrend.py"))
            Companion(maker, lambda: {"path": str(weights)}).start()
        name, start = "Detectron2's PointRend" + (", with random weights" if weights else ""), time.perf_counter()
        model = Detectron2(None, weights, "cpu", models)
        yield f"{name}: starting", time.perf_counter() - start, "s"
    yield f"{name}: a photo", _seconds(lambda: model.detect(photo)), "s"
    if not quick:
        boxes = [Annotation(each.category, each.mask.box) for each in example_scene(Library()).observations]
        yield f"{name}: a photo with {len(boxes)} given boxes", _seconds(lambda: model.outline(photo, boxes)), "s"


if __name__ == "__main__":
    for rows in (blender_rows, pytorch3d_rows, detectron2_rows):
        try:
            for what, value, unit in rows(quick=False):
                print(f"{what}: {value:,.3f} {unit}")
        except PhosaError as error:
            print(f"Not measured: {error}")
