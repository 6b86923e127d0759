"""One file from a project, in any of `ALL_FORMATS` and `LABEL_FORMATS`. Numba is loaded only where it is needed."""

import io
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Final

import numpy as np
from PIL import Image

from phosa.formats.export import ALL_FORMATS, EXPORT_FORMATS, export_scene, suffix_among
from phosa.formats.photo import read_photo
from phosa.formats.png import png_bytes
from phosa.formats.writers.coco import encode_coco
from phosa.formats.writers.excerpt import Excerpt
from phosa.formats.writers.scene_json import encode_keypoints
from phosa.formats.writers.video import write_video
from phosa.library.atomic import replacing
from phosa.model.errors import PhosaError
from phosa.model.project import Project

LABEL_FORMATS: Final = (".coco.json", ".contacts.json", ".keypoints.json")
VIDEO_SIZE_PX: Final = (1280, 720)
VIDEO_FRAMES: Final = 180
_FRAMES_PER_S: Final = 30


def export(
    project: Project, path: Path, only: Collection[str] | None = None, progress: Callable[[float], None] | None = None
) -> None:
    """With `only`, just the instances that have those ids.

    A video reports its `progress`, from 0 to 1, before each frame. If that raises, nothing is written.
    """
    _spare_the_photo(project, path)
    of_labels = next((ending for ending in LABEL_FORMATS if path.name.lower().endswith(ending)), None)
    if (suffix := of_labels or suffix_among(ALL_FORMATS, path)) in EXPORT_FORMATS:
        export_scene(project, path, only)
        return
    excerpt = Excerpt.of(project, only)
    with replacing(path) as file:  # first, so that no time is spent on a file that cannot be written
        if suffix == ".coco.json":
            file.write(encode_coco([excerpt.project]))
        elif suffix == ".keypoints.json":
            file.write(encode_keypoints(excerpt.project.scene))
        elif suffix == ".contacts.json":
            from phosa.results.contacts import encode_contacts

            file.write(encode_contacts(excerpt.drawn))
        elif suffix == ".mp4":
            _write_turntable(excerpt, Path(file.name), progress)
        else:
            file.write(_overlay(excerpt, suffix))


def _spare_the_photo(project: Project, path: Path) -> None:
    """An overlay is easily given its photo's name, and no project holds the original file.

    It is also known by its pixels, since a script may have opened the file itself.
    """
    try:
        there = read_photo(path)
    except PhosaError:
        return
    # An empty scene's overlay has those pixels too.
    has_its_pixels = project.scene.instances and np.array_equal(there.pixels, project.photo.pixels)
    if has_its_pixels or there.sha256 == project.photo.sha256:
        raise PhosaError(f"{path} is the photo itself, so it is kept. Choose another name.")


def _overlay(excerpt: Excerpt, suffix: str) -> bytes:
    from phosa.pictures.overlay import draw_overlay

    overlay = draw_overlay(excerpt.project.photo, excerpt.drawn)
    if suffix == ".png":
        return png_bytes(overlay)
    overlay.save(buffer := io.BytesIO(), "JPEG", quality=92, subsampling="4:4:4")
    return buffer.getvalue()


def _write_turntable(excerpt: Excerpt, path: Path, progress: Callable[[float], None] | None) -> None:
    from phosa.pictures.turntable import Turntable

    if not excerpt.framed:
        raise PhosaError("Nothing was reconstructed, so a video would be empty. Add a person or an object first.")
    turntable = Turntable(excerpt.drawn, excerpt.framed, VIDEO_SIZE_PX)

    def frames() -> Iterator[Image.Image]:
        for frame in range(VIDEO_FRAMES):
            if progress:
                progress(frame / VIDEO_FRAMES)
            yield turntable.draw(360 * frame / VIDEO_FRAMES)

    write_video(frames(), path, VIDEO_SIZE_PX, _FRAMES_PER_S)
