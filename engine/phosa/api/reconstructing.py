"""From a photo to a scene."""

import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, Unpack

from phosa.api.detections import Detection, as_annotation
from phosa.api.fits import Run
from phosa.api.options import Options, settings_with
from phosa.api.photos import AnyPhoto, as_photo
from phosa.api.scene import Scene, Snapshot, last_scene, snapshots
from phosa.formats.coco import CocoFile, CocoImage
from phosa.model import scene as model
from phosa.model.camera import Camera
from phosa.model.errors import PhosaError
from phosa.model.observation import MAX_INSTANCES, Annotation
from phosa.model.paths import AnyPath, as_path
from phosa.model.project import Project
from phosa.model.settings import Settings


def reconstruct(
    photo: AnyPhoto, detections: Iterable[Detection] | AnyPath | None = None, **options: Unpack[Options]
) -> Scene:
    """The metric 3D scene of a photo's people and objects.

    `photo` is a path, a Pillow image, or an RGB array of the shape (height, width, 3). `detections` are your own, or
    a COCO file that has the photo; without them the networks find everything. The models load once, on first use.
    """
    return last_scene(steps(photo, detections, **options))


def steps(
    photo: AnyPhoto, detections: Iterable[Detection] | AnyPath | None = None, **options: Unpack[Options]
) -> Iterator[Snapshot]:
    """`reconstruct`, a step at a time. To pause or stop, stop asking for the next."""
    settings, picture = settings_with(Settings(), options), as_photo(photo)
    annotations: tuple[Annotation, ...] | None = None
    if isinstance(detections, str | os.PathLike):
        path = as_path(photo if isinstance(photo, str | os.PathLike) else picture.name)
        coco = _coco_file(file := as_path(detections).absolute(), file.stat().st_mtime_ns if file.exists() else 0)
        annotations, settings = coco.annotations_for(path, picture), coco.settings_for(path, settings, picture.sha256)
    camera = picture.camera(settings.focal_px, settings.principal_px)
    if annotations is None and detections is not None:
        annotations = tuple(_annotations(detections, camera))
    run = Run(Project(picture, model.Scene(camera), settings), options, Scene)
    return snapshots(run.from_photo(annotations), options)


@lru_cache(maxsize=1)
def _coco_file(path: Path, _changed_ns: int) -> CocoFile[CocoImage]:
    """Read once for a loop over its photos."""
    return CocoFile.read(path)


def _annotations(detections: Any, camera: Camera) -> Iterator[Annotation]:
    for index, detection in enumerate(detections if isinstance(detections, Iterable) else [detections]):
        if index == MAX_INSTANCES:
            raise PhosaError(f"There are more detections than the limit of {MAX_INSTANCES}. Leave out the least sure.")
        try:
            yield as_annotation(detection, camera)
        except PhosaError as error:
            raise PhosaError(f"Cannot use detections[{index}]. {error}") from None
