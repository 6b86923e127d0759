"""What becomes of files that are dropped on the window."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QMimeData, QObject, QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDragLeaveEvent, QDropEvent

from phosa.formats.mesh_file import MESH_SUFFIXES
from phosa.model.observation import Observation

if TYPE_CHECKING:
    from phosa_gui.main_window import MainWindow


class Drops(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        window.setAcceptDrops(True)
        window.installEventFilter(self)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if isinstance(event, QDragEnterEvent) and _local_files(event.mimeData()):
            event.acceptProposedAction()
            self._window.welcome.set_hovered(True)
        elif isinstance(event, QDragLeaveEvent):
            self._window.welcome.set_hovered(False)
        elif isinstance(event, QDropEvent) and event.type() == QEvent.Type.Drop:
            self._window.welcome.set_hovered(False)
            event.setDropAction(Qt.DropAction.CopyAction)  # a file manager deletes what it thinks was moved
            event.accept()
            self._take(_local_files(event.mimeData()), event.position())
        else:
            return False
        return True

    def _take(self, paths: list[Path], position: QPointF) -> None:
        window = self._window
        match sorted(paths, key=_is_json):
            case [file] if file.suffix.lower() in MESH_SUFFIXES and (seen := self._seen_at(position)):
                window.teaching.use_mesh(seen, file)
            case [file] if window.in_library and _is_json(file):
                window.sharing.import_labels_or_sizes(file)
            case [file] if not _is_json(file):
                window.files.open(file)
            case [photo, annotations] if _is_json(annotations) and not _is_json(photo):
                window.files.open(photo, annotations)
            case _:
                window.banner.error(
                    "Drop one photo, project, mesh or folder of results, or a photo together with its annotation file."
                )

    def _seen_at(self, position: QPointF) -> Observation | None:
        window = self._window
        for view in (window.photo_view, window.scene_view):
            inside = view.mapFrom(window, position)
            if view.isVisible() and view.rect().contains(inside.toPoint()) and (scene := window.document.scene):
                name = view.id_at(inside)
                return next((each for each in scene.observations if each.id == name), None)
        return None


def _local_files(dropped: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in dropped.urls() if url.isLocalFile()]


def _is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json"
