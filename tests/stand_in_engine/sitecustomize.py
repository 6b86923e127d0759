"""On PYTHONPATH, this gives every batch's engine process a quick stand-in. A photo's name says how it behaves."""

import os
import sys

if sys.orig_argv[-1:] == ["phosa.batches"]:
    import ctypes
    import signal
    import time
    from dataclasses import replace
    from pathlib import Path
    from types import SimpleNamespace

    from phosa.model.errors import PhosaError
    from phosa.model.scene import Scene
    from phosa.model.snapshot import Download, Snapshot, Stage
    from small_projects import small_project

    FOLDER = Path(os.environ["STAND_IN_FOLDER"])

    def log(*words):
        with (FOLDER / "log").open("a") as file:
            file.write(" ".join(map(str, (os.getpid(), *words))) + "\n")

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
            if name == "crash":
                os.kill(os.getpid(), signal.SIGKILL)
            if name == "stuck":
                ctypes.PyDLL(None).sleep(600)  # in native code, with the interpreter's lock held
            while name.endswith("held") and not (FOLDER / "released").exists():
                time.sleep(0.02)
            scene = replace(small_project().scene, camera=camera, pending=())
            scene = replace(scene, confidences={each.id: photo.pixels[0, 0, 0] / 255 for each in scene.instances})
            yield Snapshot(Stage.DONE, 1.0, Scene(camera) if name == "empty" else scene, seconds={"arrange": 1.25})

    sys.modules["phosa.fitting.pipeline"] = SimpleNamespace(Engine=Engine)
