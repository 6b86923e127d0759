"""On PYTHONPATH, this gives a batch's children a quick engine and pictures. A photo's name says how they behave."""

import os
import signal
import sys
import time
from pathlib import Path
from types import SimpleNamespace


def log(*words):
    with Path(os.environ["STAND_IN_FOLDER"], "log").open("a") as file:
        file.write(" ".join(map(str, (os.getpid(), *words))) + "\n")


def misbehave(name, prefix=""):
    if name == f"{prefix}crash":
        os.kill(os.getpid(), signal.SIGKILL)
    if name == f"{prefix}stuck":
        import ctypes

        ctypes.PyDLL(None).sleep(600)  # in native code, with the interpreter's lock held


if sys.orig_argv[-2:] == ["phosa.batches", "drawing"]:
    from PIL import Image

    from phosa.formats import photo

    def photo_from(image, name, sha256, real=photo.photo_from):
        misbehave(Path(name).stem, "read-")
        return real(image, name, sha256)

    def draw_overlay(picture, scene):
        misbehave(Path(picture.name).stem, "draw-")
        return Image.fromarray(picture.pixels)

    log("draw", "")
    photo.photo_from = photo_from
    sys.modules["phosa.pictures.overlay"] = SimpleNamespace(draw_overlay=draw_overlay)
    sys.modules["phosa.pictures.views"] = SimpleNamespace(draw_views=lambda _: Image.new("RGB", (1, 1)), warm_up=list)

if sys.orig_argv[-2:] == ["phosa.batches", "fitting"]:
    from dataclasses import replace

    from phosa.model.errors import PhosaError
    from phosa.model.scene import Scene
    from phosa.model.snapshot import Download, Snapshot, Stage
    from small_projects import small_project

    FOLDER = Path(os.environ["STAND_IN_FOLDER"])

    class Engine:
        perceiver = SimpleNamespace(models_used={"detect": "maker/detector"}, networks=SimpleNamespace(segmenter=None))

        def __init__(self, report, device, models_folder):
            self.report, self.device, self.models = report, device, models_folder and models_folder.name

        def warm_up(self, networks):
            log("start", self.device, self.models, networks)
            if (FOLDER / "offline").exists():
                raise PhosaError("Cannot download.")
            if (FOLDER / "broken").exists():
                raise ImportError

        def resume(self, photo, scene, settings):
            log("resume", *sorted(each.id for each in scene.pending))
            yield Snapshot(Stage.DONE, 1.0, replace(scene, pending=()))

        def reconstruct(self, photo, settings, annotations):
            log("fit", photo.name)
            camera, name = photo.camera(settings.focal_px, settings.principal_px), Path(photo.name).stem
            if name == "download":
                for done_bytes in range(0, 9_000_001, 90_000):
                    self.report(Download("the [model]", done_bytes, 9_000_000))
            if name == "bug":
                raise ZeroDivisionError
            misbehave(name)
            while name.endswith("held") and not (FOLDER / "released").exists():
                time.sleep(0.02)
            scene = replace(small_project().scene, camera=camera, pending=())
            scene = replace(scene, confidences={each.id: photo.pixels[0, 0, 0] / 255 for each in scene.instances})
            yield Snapshot(Stage.DONE, 1.0, Scene(camera) if name == "empty" else scene, seconds={"arrange": 1.25})

    sys.modules["phosa.fitting.pipeline"] = SimpleNamespace(Engine=Engine)
