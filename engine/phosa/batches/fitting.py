"""The child that holds the engine, and fits photos."""

import gc
import sys
import traceback
from collections.abc import Callable
from typing import TYPE_CHECKING, Final

from phosa.batches.messages import Begun, CannotStartError, Fitted, Job, PassedOver, Step
from phosa.ecosystem import back_ends
from phosa.library.atomic import explained
from phosa.model.errors import PhosaError
from phosa.model.observation import PERSON
from phosa.model.photo import Photo
from phosa.model.scene import Scene
from phosa.model.snapshot import Stage

if TYPE_CHECKING:
    from phosa.fitting.pipeline import Engine

_PROGRESS_STEP: Final = 0.1


class Role:
    def __init__(self, reply: Callable[[object], None]) -> None:
        self._reply = reply
        self._engine: Engine | None = None

    def answer(self, request: tuple[Photo, Job]) -> Fitted | PassedOver:
        photo, job = request
        if not self._engine:
            self._reply(Step(photo.name, None))
            try:
                self._engine = _start(job, self._reply)
            except (PhosaError, OSError) as error:
                raise CannotStartError(str(explained(error) if isinstance(error, OSError) else error)) from None
            except Exception:  # every photo would meet it
                sys.exit(traceback.format_exc().rstrip())
        _load_for(self._engine, job)
        self._reply(Begun())
        return _fit(self._engine, photo, job, self._reply)


def _start(job: Job, reply: Callable[[object], None]) -> "Engine":
    gc.disable()  # imports make millions of objects and no garbage
    from phosa.fitting.pipeline import Engine  # only now: loading torch takes seconds

    engine = Engine(reply, job.settings.device, job.models_folder)
    other_segmenter = back_ends.start(job.settings, engine.device, job.models_folder)
    # Otherwise each network loads only if a photo turns out to need it.
    engine.warm_up(networks=not other_segmenter and job.annotations is None and job.observations is None)
    gc.freeze()  # or each full collection would walk all of torch
    gc.enable()
    return engine


def _load_for(engine: "Engine", job: Job) -> None:
    """The networks that its annotations still need, so that loading counts neither as a stage nor against the limit."""
    given = [each for each in job.annotations or () if not each.crowd] if job.observations is None else []
    if job.settings.segmenter == "builtin" and any(each.mask is None for each in given):
        _ = engine.perceiver.networks.segmenter
    if any(each.category == PERSON and each.landmarks is None for each in given):
        _ = engine.perceiver.networks.landmark_finder


def _fit(engine: "Engine", photo: Photo, job: Job, reply: Callable[[object], None]) -> Fitted | PassedOver:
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
