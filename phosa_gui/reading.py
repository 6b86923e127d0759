"""Reading a photo or a project, ready to show. It runs off the GUI thread."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final

from PIL import Image, ImageOps
from PySide6.QtGui import QImage

from phosa.formats.coco import CocoFile
from phosa.formats.photo import MAX_PIXELS, read_photo
from phosa.formats.photo.quiet import without_warnings
from phosa.formats.project_file import PROJECT_SUFFIX, load_project
from phosa.formats.result_folder import Result, read_result
from phosa.model.observation import Annotation
from phosa.model.project import Project
from phosa.model.scene import Scene
from phosa.model.settings import Settings
from phosa_gui.viewport.pyramid import Pyramid

_SLOW_PIXELS: Final = 2_000_000
_GLIMPSE_PX: Final = 800  # the least that its longer side may be


@dataclass(frozen=True)
class Opened:
    path: Path | None  # None for recovered work that had no file yet
    project: Project
    pyramid: Pyramid
    is_project: bool
    annotations: tuple[Annotation, ...] | None = None
    is_recovered: bool = False  # from an autosave, so its changes are in no file of the user's
    result: Result | None = None  # in the same folder


def read_glimpse(path: Path) -> QImage | None:
    """A large JPEG at a fraction of its size, which that format decodes several times faster."""
    try:
        with without_warnings(), Image.open(path, formats=["JPEG"]) as image:
            if not _SLOW_PIXELS < image.width * image.height <= MAX_PIXELS:
                return None
            image.draft("RGB", (_GLIMPSE_PX, 1) if image.width > image.height else (1, _GLIMPSE_PX))
            return image_of(ImageOps.exif_transpose(image))
    except Exception:  # `read_file` is the judge of a file, and says what is wrong with it
        return None


def image_of(picture: Image.Image) -> QImage:
    pixels = picture.convert("RGB").tobytes()
    return QImage(pixels, picture.width, picture.height, 3 * picture.width, QImage.Format.Format_RGB888).copy()


def read_recovered(copy: Path, origin: Path | None) -> Opened:
    """An autosave stands for the file that it came from, unless that has been saved since."""
    if origin and origin.exists() and origin.stat().st_mtime > copy.stat().st_mtime:
        origin = None
    result = read_result(origin.parent) if origin else None
    return replace(read_file(copy), path=origin, is_recovered=True, result=result)


def read_file(path: Path, annotations_path: Path | None = None) -> Opened:
    if path.suffix.lower() == PROJECT_SUFFIX:
        project, path = load_project(path), path.absolute()
        return Opened(path, project, Pyramid(project.photo), is_project=True, result=read_result(path.parent))
    photo, settings, annotations = read_photo(path), Settings(), None
    if annotations_path:
        coco = CocoFile.read(annotations_path)
        annotations, settings = coco.annotations_for(path, photo), coco.settings_for(path, settings, photo.sha256)
    project = Project(photo, Scene(photo.camera(settings.focal_px, settings.principal_px)), settings)
    return Opened(path, project, Pyramid(photo), is_project=False, annotations=annotations)
