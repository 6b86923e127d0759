"""The studio's window: it makes the parts and joins them up."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QByteArray, Qt, QUrl, Signal
from PySide6.QtGui import QCloseEvent, QColor, QDesktopServices, QImage, QUndoStack
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget

from phosa.formats.mesh_file import MESH_SUFFIXES
from phosa_gui import dialogs
from phosa_gui.actions import Actions
from phosa_gui.actions.keys_page import keys_page
from phosa_gui.closing import Closing
from phosa_gui.display import prepare_window
from phosa_gui.document import SELECT, Document
from phosa_gui.drops import Drops
from phosa_gui.engine_client import ENGINE_COMMAND, EngineClient, log_path
from phosa_gui.exports import Exports
from phosa_gui.files import Files
from phosa_gui.fit import Fit
from phosa_gui.library.page import LibraryPage
from phosa_gui.library.sharing import Sharing
from phosa_gui.library.shelf import Shelf
from phosa_gui.library.teaching import Teaching
from phosa_gui.loading import Loader
from phosa_gui.pacer import Pacer
from phosa_gui.panels.banner import Banner
from phosa_gui.panels.bars import RecentMenu, toolbar
from phosa_gui.panels.glimpse import Glimpse
from phosa_gui.panels.status_bar import LIBRARY_HINT, REVIEW_HINT, USUAL_HINT, StatusBar
from phosa_gui.panels.welcome import Welcome
from phosa_gui.panels.widgets import column
from phosa_gui.preferences import Preferences
from phosa_gui.reporting import route_news
from phosa_gui.review.pane import ReviewPane
from phosa_gui.review.review import Review
from phosa_gui.theme import LIGHT, Theme, icon
from phosa_gui.viewport.photo_view import PhotoView
from phosa_gui.viewport.pointer import Pointer
from phosa_gui.viewport.scene_view import SceneView
from phosa_gui.workspace import Workspace


class MainWindow(QMainWindow):
    loaded = Signal()  # the slow imports and both renderers

    def __init__(self, engine_command: Sequence[str] = ENGINE_COMMAND) -> None:
        super().__init__()
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self._preferences = Preferences(self)
        self.theme = Theme(self, self._preferences)
        self.document: Document = Document(self)
        self.engine = EngineClient(self, engine_command)
        self.fit: Fit = Fit(self.document, self.engine)
        self.files: Files = Files(self, self.document, self.engine, self._preferences)
        self.review: Review = Review(self.document, self.files)
        self.exports: Exports = Exports(self, self.document, self.engine, self._preferences)
        self.shelf: Shelf = Shelf(self.document)
        self.sharing: Sharing = Sharing(self, self.shelf, self._preferences)
        self.teaching: Teaching = Teaching(self, self._preferences)
        self.commands = Actions(self)

        self.welcome = Welcome(self.commands["open"], self.commands["example"], self._preferences.recent_files)
        self.workspace: Workspace = Workspace(self.document, self.engine, self.fit, self.theme, self.commands)
        self.photo_view: PhotoView = self.workspace.photo_pane.view
        self.scene_view: SceneView = self.workspace.scene_pane.view
        self.library_page: LibraryPage = LibraryPage(self.shelf, self.document, self.theme, self.commands)
        self.review_pane = ReviewPane(self.review, self.theme, self.commands)
        self.scene_page = column(self.workspace, self.review_pane)
        self.pages = QStackedWidget()
        self.pages.addWidget(self.welcome)
        self.pages.addWidget(self.scene_page)
        self.pages.addWidget(self.library_page)
        self.setCentralWidget(self.pages)
        self.banner = Banner(self.pages, self.workspace.photo_pane)
        self.glimpse = Glimpse(self.photo_view, self.theme)
        self.status = StatusBar()
        self.setStatusBar(self.status)
        self.show_terms(self.terms_shown)
        self.addToolBar(toolbar(self.commands))
        self.commands.menus["&File"].insertMenu(
            self.commands["example"], RecentMenu(self, self._preferences, self.files)
        )
        Drops(self)
        prepare_window(self)

        self._loader = Loader(self)
        self._loader.failed.connect(self.banner.error)
        self.closing = Closing(self, self.document, self.files, self.exports)
        route_news(self)
        self._connect()
        self._refresh()
        self.setWindowIcon(icon("bike", QColor(LIGHT.accent)))
        if isinstance(geometry := self._preferences.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)

    @property
    def terms_shown(self) -> bool:
        """A review keeps its own choice, since the filmstrip needs the room."""
        return self._preferences.value(self._terms_key, "folded" if self.review.folder else "shown") == "shown"

    @property
    def _terms_key(self) -> str:
        return "review_terms" if self.review.folder else "terms"

    @property
    def in_library(self) -> bool:
        return self.pages.currentWidget() is self.library_page

    @property
    def history(self) -> QUndoStack:
        """Each workspace has its own."""
        return self.shelf.history if self.in_library else self.document.history

    @property
    def _library_is_busy(self) -> bool:
        return self.in_library and self.shelf.pending > 0

    def show_library(self, shown: bool) -> None:
        if shown == self.in_library:
            return
        self._cancel_gesture()
        self.document.choose_tool(SELECT)
        self.banner.clear()
        if shown:
            self.library_page.live_fit.borrow(self.workspace.scene_pane)
            self.pages.setCurrentWidget(self.library_page)
            self.shelf.reopen()
        else:
            self.workspace.scene_pane.take_view_back()
            self._show_scene_or_welcome()
        self.pages.setFocus()  # or a field would take it, and with it the keys
        self.status.show_hint(LIBRARY_HINT * shown)
        self._refresh()

    def visit_library(self) -> None:
        """With no errand of its own, so it opens at what the user was looking at."""
        if not self.in_library:
            self.show_library(True)
            self.shelf.follow_scene()

    def show_terms(self, shown: bool) -> None:
        self._preferences.setValue(self._terms_key, "shown" if shown else "folded")
        self.workspace.show_terms(shown)

    def undo(self) -> None:
        if not (self._cancel_gesture() or self._library_is_busy):
            self.history.undo()

    def redo(self) -> None:
        self._cancel_gesture()
        if not self._library_is_busy:
            self.history.redo()

    def escape(self) -> None:
        if self._cancel_gesture():
            return
        if self.document.tool != SELECT:
            self.document.choose_tool(SELECT)
        else:
            self.document.select(None)

    def close_unasked(self) -> bool:
        return self.closing.close_unasked()

    def show_help(self) -> None:
        dialogs.show_page(self, "Mouse and keys", keys_page())

    def show_log(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(log_path()))
        self.status.report(f"The engine's log is {log_path()}")

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.closing.may_close():
            event.ignore()
            return
        self._preferences.setValue("geometry", self.saveGeometry())
        self._preferences.sync()
        self.document.history.blockSignals(True)  # it reports being emptied as it is destroyed
        self.engine.forget_questions()
        for part in (self.engine, self.review, self.files, self.exports, self.shelf, self._loader):
            part.close()
        self.review_pane.strip.detach()
        self.library_page.detach()
        self.workspace.photo_pane.detach()
        self.workspace.scene_pane.detach()

    def _take_into_library(self, path: Path) -> None:
        if path.suffix.lower() in MESH_SUFFIXES:
            self.teaching.import_mesh(path)
        else:
            self.sharing.import_category(path)

    def _cancel_gesture(self) -> bool:
        previewing = self.document.previewing
        dropped = [pointer.cancel() for pointer in self.findChildren(Pointer)]
        self.document.preview(None)
        return previewing or any(dropped)

    def _connect(self) -> None:
        self.welcome.recent_chosen.connect(self.files.open_recent)
        self.document.opened.connect(self._on_opened)
        self.files.for_library.connect(self._take_into_library)
        self.files.for_review.connect(self.review.open)
        self.review.opened.connect(self._preferences.remember)
        self.review.listed.connect(self._on_listed)
        self.review.changed.connect(self._refresh)
        self.sharing.imported.connect(lambda: self.show_library(True))
        for changed in (self.shelf.listed, self.library_page.parts.changed, self.shelf.history.indexChanged):
            changed.connect(self._refresh)
        self.files.glimpsed.connect(self._on_glimpsed)
        document = self.document
        # At once, so that a key pressed next finds its command enabled.
        for changed in (document.selection_changed, document.tool_changed, document.compared_changed):
            changed.connect(self.commands.refresh)
        document.history.indexChanged.connect(self._refresh)
        pacer = Pacer(self, self._refresh)
        for changed in (self.document.changed, self.fit.changed, self.scene_view.preset_changed):
            changed.connect(pacer.request)

    def _show_scene_or_welcome(self, glimpsed: bool = False) -> None:
        anything = glimpsed or self.document.project or self.review.folder
        self.pages.setCurrentWidget(self.scene_page if anything else self.welcome)

    def _on_glimpsed(self, image: QImage | None) -> None:
        if not self.in_library:
            self._show_scene_or_welcome(glimpsed=image is not None)
        self.glimpse.show_image(image)

    def _on_listed(self) -> None:
        self.show_library(False)
        self._show_scene_or_welcome()
        self.workspace.show_terms(self.terms_shown)
        self.status.usual_hint = REVIEW_HINT if self.review.folder else USUAL_HINT
        self.status.show_hint()
        self._refresh()

    def _on_opened(self) -> None:
        self.show_library(False)
        self.banner.clear()
        self.status.show_hint()
        self._show_scene_or_welcome()
        self._refresh()

    def _refresh(self) -> None:
        self.commands.refresh()
        if (project := self.document.project) is None:
            self.setWindowTitle(QApplication.applicationDisplayName())
        else:
            name = self.document.path.name if self.document.path else project.photo.name
            self.setWindowTitle(name.replace("[*]", "[*][*]") + "[*]")
            self.setWindowModified(self.document.modified)
