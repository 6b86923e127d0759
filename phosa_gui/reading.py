"""Reading a photo or a project, ready to show. It runs off the GUI thread."""

from dataclasses import dataclass
from pathlib import Path

from phosa.formats.coco import CocoFile
from phosa.formats.photo import read_photo
from phosa.formats.project_file import PROJECT_SUFFIX, load_project
from phosa.model.observation import Annotation
from phosa.model.project import Project
from phosa.model.scene import Scene
from phosa.model.settings import Settings
from phosa_gui.viewport.pyramid import Pyramid


@dataclass(frozen=True)
class Opened:
    path: Path
    project: Project
    pyramid: Pyramid
    is_project: bool
    annotations: tuple[Annotation, ...] | None = None
    is_recovered: bool = False  # from an autosave, so its changes are in no file of the user's


def read_file(path: Path, annotations_path: Path | None = None) -> Opened:
    if path.suffix.lower() == PROJECT_SUFFIX:
        project = load_project(path)
        return Opened(path, project, Pyramid(project.photo), is_project=True)
    photo = read_photo(path)
    annotations = CocoFile.read(annotations_path).annotations_for(path, photo) if annotations_path else None
    project = Project(photo, Scene(photo.camera()), Settings())
    return Opened(path, project, Pyramid(photo), is_project=False, annotations=annotations)
