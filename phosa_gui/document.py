"""What is open: a project with its history, the selection and the tool. Every view draws this."""

from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Final, NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from phosa.library.library import Library
from phosa.model.appearance import with_colours_kept
from phosa.model.category import Category
from phosa.model.edits import Edit, Refit, Restart, SetFocal, SetHidden, apply
from phosa.model.errors import PhosaError
from phosa.model.observation import PERSON, Annotation
from phosa.model.project import Project
from phosa.model.scene import Redo, Scene
from phosa.model.settings import Settings
from phosa.model.snapshot import Snapshot, Stage
from phosa_gui.history import Change, Version
from phosa_gui.memo import forget_all
from phosa_gui.reading import Opened
from phosa_gui.timeline import Frame, Timeline
from phosa_gui.wording import as_file_name

SELECT: Final = "select"
_MOST_UNDOS: Final = 200
_BEFORE_MASKS: Final = (Stage.DETECT, Stage.SEGMENT)


class Kept(NamedTuple):
    """A scene to compare the current one with."""

    name: str
    scene: Scene


class Document(QObject):
    """Views read it and listen to it. Only its methods change it, and only with whole frozen values."""

    opened = Signal(object)  # an Opened
    changed = Signal()  # perhaps hundreds of times a second, so listen through a Pacer
    changed_by_user = Signal()  # follows `changed` for a preview, an edit, an undo or a scrub: draw it promptly
    selection_changed = Signal()
    tool_changed = Signal()
    hinted = Signal(str)
    compared_changed = Signal()  # or `kept` has
    library_changed = Signal()  # by the user, and saved
    refused = Signal(str)  # why an edit was not made

    # For the fit.
    edited = Signal()
    version_changed = Signal()  # by an edit, an undo or a redo
    held = Signal(bool)  # a preview has begun, or has been dropped
    independent_wanted = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.library = Library()
        self.history = QUndoStack(self, undoLimit=_MOST_UNDOS)
        self.annotations: tuple[Annotation, ...] | None = None  # given with the photo
        self.path: Path | None = None  # of the project's file
        self.selection: str | None = None  # an observation's id
        self.tool = SELECT
        self.kept: tuple[Kept, ...] = ()
        self.compared: Kept | None = None
        self.version: Version | None = None
        self._saved: tuple[Version, Project] | None = None
        self._pinned: Frame | None = None  # scrubbed to
        self._preview: tuple[Frame, Scene] | None = None  # the frame that it covers, and what it shows

    @property
    def project(self) -> Project | None:
        """At the latest step. This is what Save writes, so that a look back never replaces a result."""
        return self.version.project if self.version else None

    @property
    def name(self) -> str:
        """For the names of files. `stem` also drops any folders from a name that came out of a project."""
        return as_file_name((self.path or Path(self.project.photo.name if self.project else "")).stem) or "scene"

    @property
    def timeline(self) -> Timeline:
        return self.version.timeline if self.version else Timeline()

    @property
    def frame(self) -> Frame | None:
        """The one on show: the latest, unless the user has scrubbed back."""
        return self._preview[0] if self._preview else self._pinned or self.timeline.latest

    @property
    def scene(self) -> Scene | None:
        """The one on show."""
        if self._preview:
            return self._preview[1]
        return self.frame.snapshot.scene if self.frame else self.project.scene if self.project else None

    @property
    def categories(self) -> Mapping[str, Category]:
        """The scene's own win over the library's, as they do in the fit."""
        return {**self.library.categories, **(self.scene.categories if self.scene else {})}

    @property
    def settings(self) -> Settings:
        return self.project.settings if self.project else Settings()

    @property
    def editable(self) -> bool:
        """Whether the masks have been found, so that a fit can go on from the scene on show."""
        return self.frame is not None and self.frame.snapshot.stage not in _BEFORE_MASKS

    @property
    def scrubbed(self) -> bool:
        return self._pinned is not None

    @property
    def previewing(self) -> bool:
        return self._preview is not None

    @property
    def modified(self) -> bool:
        """A photo's first, automatic fit is no change, since opening the photo again repeats it."""
        if not (self.version and self._saved):
            return self.version is not None
        version, project = self._saved
        return version is not self.version or (self.path is not None and project is not self.project)

    def project_on_show(self) -> Project:
        """What an export writes."""
        assert self.project is not None
        return _at(self.project, self._pinned.snapshot) if self._pinned else self.project

    def open(self, opened: Opened) -> None:
        project = opened.project
        self.history.clear()
        forget_all()
        self.version, self.annotations = Version(project), opened.annotations
        self.path = opened.path if opened.is_project else None
        self._saved = None if opened.is_recovered else (self.version, project)
        self._pinned, self._preview, self.kept = None, None, ()
        # One saved before its masks were found has nothing to go on from.
        if opened.is_project and (project.scene.observations or project.versions or project.corrected):
            self.timeline.append(_snapshot_of(project))
        self.select(None)
        self.choose_tool(SELECT)
        self.compare_with(None)
        self.opened.emit(opened)
        self.changed.emit()

    def edit(self, *edits: Edit, label: str, settings: Settings | None = None, gesture: object = None) -> bool:
        """Applies them to the scene on show as one undo step, and starts the refit. False if they were refused.

        Calls in a row with the same `gesture` share a step.
        """
        if not (self.editable and self.project and (frame := self.frame)):
            self.refused.emit("The scene can be changed once its masks have been found.")
            return False
        try:
            scene = reduce(apply, edits, with_colours_kept(frame.snapshot.scene))
        except PhosaError as error:
            self.preview(None)
            self.refused.emit(str(error))
            return False
        settings = settings or self.settings
        if any(isinstance(each, SetFocal) for each in edits):
            settings = replace(settings, focal_px=scene.camera.fx)
        corrected = self.project.corrected or any(not isinstance(each, Restart) for each in edits)
        project = replace(self.project, scene=scene, settings=settings, corrected=corrected)
        # Going on from a step before a correction would undo it unnoticed, so a correction starts a new timeline.
        steers = all(isinstance(each, Refit | SetHidden) for each in edits)
        timeline = self.timeline.up_to(frame).hiding(scene.hidden) if steers else Timeline()
        snapshot = _snapshot_of(project)
        timeline.append(snapshot)
        assert self.version is not None
        version = Version(project if scene.finished else _at(project, snapshot), timeline)
        self.history.push(Change(label, self.version, version, self._show, gesture))
        self.edited.emit()
        return True

    def preview(self, scene: Scene | None) -> None:
        """Shows a scene during a drag, while the fit is held. None drops it; `edit` ends it."""
        was_previewing = self.previewing
        self._preview = (self.frame, scene) if scene and self.frame else None
        if self.previewing != was_previewing:
            self.held.emit(self.previewing)
        if self.previewing or was_previewing:
            self._announce()

    def start_over(self) -> None:
        """Forgets a search for masks that did not finish."""
        assert self.version is not None
        self.version.timeline, self._pinned = Timeline(), None
        self.changed.emit()

    def add(self, snapshot: Snapshot, project: Project | None = None) -> None:
        """A step of the fit. Its last comes with the finished project."""
        assert self.version is not None
        self.version.project = project or _at(self.version.project, snapshot)
        self.timeline.append(snapshot)
        self.changed.emit()

    def scrub(self, index: int | None) -> None:
        """Shows one frame of the timeline. Its last, or None, follows the fit again."""
        frames = self.timeline.frames
        self._pinned = frames[index] if index is not None and index < len(frames) - 1 else None
        self._announce()

    def select(self, observation_id: str | None) -> None:
        if observation_id != self.selection:
            self.selection = observation_id
            self.selection_changed.emit()

    def choose_tool(self, name: str) -> None:
        if name != self.tool:
            self.preview(None)
            self.tool = name
            self.hint("")
            self.tool_changed.emit()

    def hint(self, text: str) -> None:
        """One line for the status bar, about the active tool. Choosing another tool clears it."""
        self.hinted.emit(text)

    def keep(self, name: str | None = None) -> Kept:
        """The scene on show, for as long as this photo is open."""
        assert self.scene is not None
        kept = Kept(name or f"Result {len(self.kept) + 1}", self.scene)
        self.kept += (kept,)
        self.compared_changed.emit()
        return kept

    def compare_with(self, kept: Kept | None) -> None:
        self.compared = kept
        self.compared_changed.emit()

    def compare_with_independent(self) -> None:
        """`compared` is at once a scene with no instances, and then the composition when the engine has made it."""
        if self.editable:
            self.independent_wanted.emit()

    def mark_saved(self, version: Version, project: Project, path: Path) -> None:
        """Saving takes a while, so what was saved may no longer be what is open."""
        if self.project and self.project.photo is project.photo:
            self.path, self._saved = path, (version, project)
            self.changed.emit()

    def _show(self, version: Version) -> None:
        self.version, self._pinned, self._preview = version, None, None
        self.version_changed.emit()
        if all(each.id != self.selection for each in version.project.scene.observations):
            self.select(None)
        self._announce()

    def _announce(self) -> None:
        self.changed.emit()
        self.changed_by_user.emit()


def _snapshot_of(project: Project) -> Snapshot:
    if project.scene.finished:
        return Snapshot(Stage.DONE, 1.0, project.scene, project.losses, project.seconds)
    scene = project.scene
    alone = (*scene.pending, *(scene.observation(name) for name, redo in scene.todo.items() if redo >= Redo.REFINE))
    stage = Stage.PEOPLE if any(each.category == PERSON for each in alone) else Stage.OBJECTS
    return Snapshot(stage if alone else Stage.ARRANGE, 0.0, scene)


def _at(project: Project, snapshot: Snapshot) -> Project:
    """A scene from midway through a fit records no versions, and so never passes for a finished result."""
    scene = Scene(snapshot.scene.camera) if snapshot.stage in _BEFORE_MASKS else snapshot.scene
    return replace(project, scene=scene, losses=snapshot.losses, seconds={}, versions={})
