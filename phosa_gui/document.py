"""What is open: a project, the timeline of its latest fit, and the selection. Every view draws this."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from phosa.model.observation import Annotation, Observation
from phosa.model.project import Project
from phosa.model.scene import Scene
from phosa.model.settings import Settings
from phosa.model.snapshot import Snapshot, Stage
from phosa_gui.reading import Opened
from phosa_gui.timeline import Frame, Timeline


class Document(QObject):
    """Views read it and listen to it. Only its methods change it, and only with whole frozen values."""

    opened = Signal(object)  # an Opened
    changed = Signal()  # perhaps hundreds of times a second, so listen through a Pacer
    selection_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.project: Project | None = None
        self.annotations: tuple[Annotation, ...] | None = None  # given with the photo
        self.path: Path | None = None  # of the project's file
        self.modified = False  # by a choice of the user's, since the last save
        self.timeline = Timeline()
        self.selection: str | None = None  # an observation's id
        self.perceived: tuple[Observation, ...] | None = None  # once perception has finished
        self._scrubbed: Frame | None = None

    @property
    def frame(self) -> Frame | None:
        """The one on show: the latest, unless the user has scrubbed back."""
        return self._scrubbed or self._latest

    @property
    def scene(self) -> Scene | None:
        """The one on show."""
        if self.frame:
            return self.frame.snapshot.scene
        return self.project.scene if self.project else None

    @property
    def settings(self) -> Settings:
        return self.project.settings if self.project else Settings()

    def latest_project(self) -> Project:
        """What Save writes, so that a look back along the timeline never replaces a result."""
        return self._project_at(self._latest)

    def project_on_show(self) -> Project:
        """What an export writes."""
        return self._project_at(self.frame)

    def open(self, opened: Opened) -> None:
        project = self.project = opened.project
        self.annotations, self.modified = opened.annotations, False
        self.path = opened.path if opened.is_project else None
        self.timeline, self._scrubbed, self.perceived = Timeline(), None, None
        if opened.is_project:
            self.timeline.append(Snapshot(Stage.DONE, 1.0, project.scene, project.losses, project.seconds))
            # A project saved before its fit reached the people has not been seen in full.
            self.perceived = project.scene.observations if project.scene.instances else None
        self.select(None)
        self.opened.emit(opened)
        self.changed.emit()

    def begin_fit(self, settings: Settings) -> None:
        assert self.project is not None and self.scene is not None
        self.modified |= settings != self.project.settings or self.path is not None
        if self.project.corrected:
            self.path = None  # so that Save cannot put an automatic fit in place of the corrections
        self.project = Project(self.project.photo, self.scene, settings)
        self.timeline, self._scrubbed = Timeline(), None
        self.changed.emit()

    def add(self, snapshot: Snapshot) -> None:
        if self.perceived is None and snapshot.stage not in (Stage.DETECT, Stage.SEGMENT, Stage.LANDMARKS):
            self.perceived = snapshot.scene.observations
        self.timeline.append(snapshot)
        self.changed.emit()

    def finish_fit(self, project: Project, snapshot: Snapshot) -> None:
        self.project = project
        self.modified |= self.path is not None  # it was saved midway
        self.add(snapshot)

    def scrub(self, index: int | None) -> None:
        """Show one frame of the timeline. Its last, or None, follows the fit again."""
        frames = self.timeline.frames
        self._scrubbed = frames[index] if index is not None and index < len(frames) - 1 else None
        self.changed.emit()

    def select(self, observation_id: str | None) -> None:
        if observation_id != self.selection:
            self.selection = observation_id
            self.selection_changed.emit()

    def mark_saved(self, project: Project, path: Path) -> None:
        """Saving takes a while, so `project` may no longer be the one that is open."""
        if self.project and self.project.photo is project.photo:
            self.path, self.modified = path, self.project.settings != project.settings
            self.changed.emit()

    @property
    def _latest(self) -> Frame | None:
        return self.timeline.frames[-1] if self.timeline.frames else None

    def _project_at(self, frame: Frame | None) -> Project:
        """A scene from midway through a fit records no versions, and so never passes for a finished result."""
        assert self.project is not None
        if frame is None or frame.snapshot.stage is Stage.DONE:
            return self.project
        return replace(self.project, scene=frame.snapshot.scene, losses=frame.snapshot.losses, seconds={}, versions={})
