"""The real worker around a fit that is a script: a person slides 1 m sideways onto a bench, and a dog looks on.

Going on from a scene only finishes it, and moves nothing.
The photo's name chooses a mishap. Run as a program, it stands in for `python -m phosa.worker`.
"""

import os
import time
from dataclasses import replace

import numpy as np

from phosa.library.library import Library
from phosa.model.errors import PhosaError
from phosa.model.mask import Box, Mask
from phosa.model.messages import Ready
from phosa.model.observation import LANDMARKS, Landmarks, Observation
from phosa.model.scene import Alternative, Contact, Ground, Instance, Occluder, Omission, Redo, Scene
from phosa.model.snapshot import Download, Notice, Snapshot, Stage
from phosa.worker.connection import connect
from phosa.worker.lanes import stop_if_cancelled
from phosa.worker.server import Server

STEPS = 40
DOG = Observation("dog-1", "dog", Mask(Box(30, 330, 90, 70), np.ones((7, 9), bool)))
_LIBRARY = Library()


def _standing(camera, shape, name, x_m, z_m):
    instance = Instance.relaxed(DOG, shape, np.diag([1.0, -1.0, -1.0]), np.zeros(3))
    instance = replace(instance, translation_m=np.array([x_m, 1.2 - instance.vertices_m()[:, 1].max(), z_m]))
    mask = Mask(Box.around(camera.project(instance.vertices_m())), np.ones((8, 8), bool))
    landmarks = None
    if shape.landmark_regressor is not None:
        landmarks = Landmarks(camera.project(instance.landmarks_m()), np.ones(len(LANDMARKS)))
    return replace(instance, observation=Observation(name, shape.category, mask, landmarks=landmarks))


def final_scene(camera):
    person = _standing(camera, _LIBRARY.body, "person-1", 0.3, 4.0)
    bench = _standing(camera, _LIBRARY.exemplars("bench")[0], "bench-1", 0.6, 5.0)
    contact = Contact("person-1", "seat", "bench-1", "seat", 0.012)
    return Scene(camera, (person, bench), (Occluder(DOG, Omission.NO_MESH),), (), (contact,), Ground((0, -1, 0), 1.2))


def scripted_fit(photo, settings, annotations, report):
    print("a library's chatter", flush=True)
    os.write(1, b"and a native library's\n")
    scene = final_scene(photo.camera())
    yield Snapshot(Stage.DETECT, 0.0, Scene(scene.camera))
    if photo.name == "refused.png":
        raise PhosaError("The models folder is <b>empty</b>.")
    if photo.name == "download.png":
        report(Download("detector", 40_000_000, 160_000_000))
        time.sleep(600)
    while photo.name == "network.png":  # as a network does between its layers
        stop_if_cancelled()
        time.sleep(0.005)
    if photo.name == "notice.png":
        report(Notice("Carrying on on the CPU."))
    if photo.name == "empty.png":
        yield Snapshot(Stage.DONE, 1.0, Scene(scene.camera))
        return
    yield Snapshot(Stage.SEGMENT, 1.0, Scene(scene.camera, pending=scene.observations))
    (person, bench), unsettled = scene.instances, scene.needing(Redo.SETTLE, "person-1")
    steps = 10**6 if photo.name == "endless.png" else STEPS
    for step in range(steps):
        time.sleep(0.005)
        moved = replace(person, translation_m=person.translation_m - (1 - step / steps, 0, 0))
        losses = {name: 10 / (1 + step) for name in ("silhouette", "collision") if name not in settings.without}
        yield Snapshot(Stage.ARRANGE, step / steps, replace(unsettled, instances=(moved, bench)), losses)
    # What it was asked comes back as times, for the tests to read.
    asked = {settings.recipe: 0.0, "masks given": sum(each.mask is not None for each in annotations or ())}
    yield Snapshot(Stage.DONE, 1.0, scene, losses, asked)


def _finished(scene):
    instances, occluders = list(scene.instances), list(scene.occluders)
    for seen in scene.pending:
        if seen.category in _LIBRARY.categories:
            x_m = (seen.mask.box.centre[0] - scene.camera.cx) / scene.camera.fx * 4.0
            made = _standing(scene.camera, _LIBRARY.exemplars(seen.category)[0], seen.id, x_m, 4.0)
            instances.append(replace(made, observation=seen))
        else:
            occluders.append(Occluder(seen, Omission.NO_MESH))
    ground = (scene.ground or Ground((0, -1, 0), 1.2)) if instances else None
    return replace(scene, instances=tuple(instances), occluders=tuple(occluders), pending=(), todo={}, ground=ground)


class ScriptedEngine:
    def __init__(self, report):
        self._report, self.perceiver, self.models_used = report, self, {"detect": "a script"}

    def reconstruct(self, photo, settings, annotations):
        return scripted_fit(photo, settings, annotations, self._report)

    def resume(self, photo, scene, settings):
        if photo.name == "fatal.png":
            os._exit(9)
        weights = dict(settings.weights)
        losses = {name: weights.get(name, 1.0) for name in ("silhouette", "collision") if name not in settings.without}
        steps = 10**6 if photo.name == "endless.png" and settings.recipe != "independent" else 3
        for step in range(steps):
            time.sleep(0.005)
            yield Snapshot(Stage.ARRANGE, step / steps, scene, losses)
        asked = {settings.recipe: 0.0, "pending": len(scene.pending), **scene.todo}
        yield Snapshot(Stage.DONE, 1.0, _finished(scene), losses, asked)

    def alternatives(self, scene, instance_id):
        """Every exemplar as the object stands, turned about, and upside down."""
        now = scene.instance(instance_id)
        return [
            [
                Alternative(
                    Instance.relaxed(now.observation, shape, now.rotation * turn, now.translation_m),
                    0.9 - 0.1 * rank - 0.02 * pose,
                )
                for pose, turn in enumerate([(1, 1, 1), (-1, 1, -1), (-1, -1, 1)])
            ]
            for rank, shape in enumerate(_LIBRARY.exemplars(now.category))
        ]

    def prepare(self, photo):
        pass

    def outline(self, photo, box, include_px, exclude_px):
        """The box, or else all within 30 px of the clicks to include."""
        if not (box or include_px):
            return None
        box = box or Box.around(np.vstack([np.array(include_px) - 30, np.array(include_px) + 30]))
        return Mask(box, np.ones((8, 8), bool))


if __name__ == "__main__":
    requests, reply = connect()
    reply(Ready())
    Server(ScriptedEngine(reply), reply).serve(requests)
