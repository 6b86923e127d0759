"""`python -m phosa.batches`: a batch's engine. It fits one photo at a time, and writes no result itself."""

import gc
import signal
import traceback
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Final

from phosa.batches.messages import BugError, CannotStartError, Fitted, Job, PassedOver, Step
from phosa.ecosystem import back_ends
from phosa.library.atomic import explained
from phosa.model.errors import PhosaError
from phosa.model.observation import PERSON
from phosa.model.photo import Photo
from phosa.model.scene import Scene
from phosa.model.snapshot import Stage
from phosa.worker.connection import connect

if TYPE_CHECKING:
    from phosa.fitting.pipeline import Engine

_PROGRESS_STEP: Final = 0.1


def _start(job: Job, reply: Callable[[Any], None]) -> "Engine":
    from phosa.fitting.pipeline import Engine  # only now: loading torch takes seconds, and may print

    engine = Engine(reply, job.settings.device, job.models_folder)
    other_segmenter = back_ends.start(job.settings, engine.device, job.models_folder)
    # Otherwise each network loads only if a photo turns out to need it.
    engine.warm_up(networks=not other_segmenter and job.annotations is None and job.observations is None)
    gc.freeze()  # or each full collection would walk all of torch
    return engine


def _load_for(engine: "Engine", job: Job) -> None:
    """The networks that its annotations still need, so that loading counts neither as a stage nor against the limit."""
    given = [each for each in job.annotations or () if not each.crowd] if job.observations is None else []
    if job.settings.segmenter == "builtin" and any(each.mask is None for each in given):
        _ = engine.perceiver.networks.segmenter
    if any(each.category == PERSON and each.landmarks is None for each in given):
        _ = engine.perceiver.networks.landmark_finder


def _fit(engine: "Engine", photo: Photo, job: Job, reply: Callable[[Any], None]) -> Fitted | PassedOver:
    settings, told = job.settings, Step(photo.name, Stage.DETECT)
    reply(told)
    if job.observations is None:
        snapshots = engine.reconstruct(photo, settings, job.annotations)
    else:
        scene = Scene(photo.camera(settings.focal_px, settings.principal_px), pending=job.observations)
        snapshots = engine.resume(photo, scene, settings)
    for snapshot in snapshots:
        if job.categories and snapshot.stage not in (Stage.DETECT, Stage.SEGMENT, Stage.LANDMARKS):
            seen = frozenset(each.category for each in snapshot.scene.observations)
            if not seen & job.categories:
                return PassedOver(seen)
        if snapshot.stage is not told.stage or snapshot.progress >= told.progress + _PROGRESS_STEP:
            reply(told := Step(photo.name, snapshot.stage, snapshot.progress))
    return Fitted(snapshot, dict(engine.perceiver.models_used) if job.observations is None else {})


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the batch, which then ends this process
    pipes: tuple[Any, Any] = connect()
    (requests, reply), engine = pipes, None
    gc.disable()  # imports make millions of objects and no garbage
    while True:
        if not (request := requests.get()):  # which also lets go of the last photo
            continue
        job = request[1]
        try:
            engine = engine or _start(job, reply)
            gc.enable()
            _load_for(engine, job)
            reply(_fit(engine, request[0], job, reply))
        except (PhosaError, OSError) as error:
            problem = str(explained(error) if isinstance(error, OSError) else error)
            reply(PhosaError(problem) if engine else CannotStartError(problem))
        except Exception:
            if not engine:  # every photo would meet it, so end with its traceback
                raise
            reply(BugError(traceback.format_exc()))


if __name__ == "__main__":
    main()
