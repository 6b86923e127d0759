"""Every command, declared once. Menus, buttons, shortcuts and the list of keys are all built from these rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Final

from PySide6.QtGui import QAction, QKeySequence

from phosa_gui.fit import State
from phosa_gui.theme import icon

if TYPE_CHECKING:
    from phosa_gui.main_window import MainWindow


def _always(_: "MainWindow") -> bool:
    return True


def _has_photo(window: "MainWindow") -> bool:
    return window.document.project is not None


def _has_meshes(window: "MainWindow") -> bool:
    return bool(window.document.scene and window.document.scene.instances)


@dataclass(frozen=True)
class Action:
    name: str
    title: str
    run: Callable[["MainWindow"], object]
    shortcut: str = ""
    icon: str = ""
    enabled: Callable[["MainWindow"], bool] = _has_photo
    checked: Callable[["MainWindow"], bool] | None = None
    tip: str = ""


def _layer(name: str, shortcut: str, icon: str) -> Action:
    def shown(window: "MainWindow") -> bool:
        return bool(getattr(window.photo_view.layers, name))

    def toggle(window: "MainWindow") -> None:
        window.photo_view.set_layers(**{name: not shown(window)})

    return Action(name, name.capitalize(), toggle, shortcut, icon, checked=shown, tip=f"Show {name} over the photo")


def _view(name: str, shortcut: str, tip: str) -> Action:
    return Action(
        *(name, name.capitalize(), lambda w: w.scene_view.look_from(name), shortcut),
        checked=lambda w: w.scene_view.preset == name,
        tip=tip,
    )


def _theme(name: str) -> Action:
    return Action(
        *(name, f"{name.capitalize()} theme", lambda w: w.theme.choose(name)),
        enabled=_always,
        checked=lambda w: w.theme.choice == name,
    )


# Menus, and in each the groups that lines separate.
MENUS: Final[dict[str, tuple[tuple[Action, ...], ...]]] = {
    "&File": (
        (
            Action("open", "Open…", lambda w: w.files.choose_file(), "Ctrl+O", "folder-open-outline", _always),
            Action(
                *("open_annotated", "Open with annotations…", lambda w: w.files.choose_annotated_photo()),
                shortcut="Ctrl+Shift+O",
                enabled=_always,
            ),
            Action("example", "Open the example", lambda w: w.files.open_example(), enabled=_always),
        ),
        (
            Action("save", "Save", lambda w: w.files.save(), "Ctrl+S", "content-save-outline"),
            Action("save_as", "Save as…", lambda w: w.files.save_as(), "Ctrl+Shift+S"),
        ),
        (
            Action(
                "export", "Export scene…", lambda w: w.files.export_scene(), "Ctrl+E", "export-variant", _has_meshes
            ),
            Action(
                "export_overlay", "Export overlay picture…", lambda w: w.files.export_overlay(), enabled=_has_meshes
            ),
            Action("export_result", "Export result folder…", lambda w: w.files.export_result(), "Ctrl+Shift+E"),
        ),
        (Action("quit", "Quit", lambda w: w.close(), "Ctrl+Q", enabled=_always),),
    ),
    "F&it": (
        (
            Action("run", "Run or pause", lambda w: w.fit.run_or_pause(), "Space", "play"),
            Action("step", "Step", lambda w: w.fit.step(), ".", "skip-next", tip="Take one step of the fit"),
            Action("restart", "Restart", lambda w: w.fit.start(), "Ctrl+R", "restart", tip="Fit again from the start"),
        ),
    ),
    "&View": (
        (
            _layer("masks", "M", "vector-polygon"),
            _layer("keypoints", "K", "run"),
            _layer("meshes", "E", "cube-outline"),
        ),
        (
            Action("zoom_in", "Zoom in", lambda w: w.photo_view.zoom_by(1.5), "Ctrl+=", "magnify-plus-outline"),
            Action("zoom_out", "Zoom out", lambda w: w.photo_view.zoom_by(1 / 1.5), "Ctrl+-", "magnify-minus-outline"),
            Action("whole_photo", "Whole photo", lambda w: w.photo_view.fit(), "Ctrl+0", "fit-to-screen-outline"),
        ),
        (
            _view("overview", "1", "Look from above and to one side"),
            _view("photo", "2", "Look through the photo's camera"),
            _view("front", "3", "Look from the front, level"),
            _view("side", "4", "Look from the side"),
            _view("top", "5", "Look from above"),
        ),
        (
            Action("frame", "Frame the selection", lambda w: w.scene_view.frame_selection(), "F", "crop-free"),
            Action("frame_all", "Frame everything", lambda w: w.scene_view.frame_everything(), "A", "arrow-expand-all"),
            Action("deselect", "Select nothing", lambda w: w.document.select(None), "Esc"),
        ),
        (_theme("system"), _theme("light"), _theme("dark")),
    ),
    "&Help": (
        (
            Action("keys", "Mouse and keys", lambda w: w.show_help(), "F1", "keyboard-outline", _always),
            Action("log", "Engine log", lambda w: w.show_log(), enabled=_always),
        ),
    ),
}
ACTIONS: Final = tuple(action for groups in MENUS.values() for group in groups for action in group)
_MOUSE: Final = (
    ("Click", "Select, in either view or the tree"),
    ("Wheel", "Zoom"),
    ("Drag", "Pan the photo, or turn the 3D view"),
    ("Shift+drag", "Pan the 3D view; so do the other buttons"),
    ("Double click", "Whole photo, or frame the selection"),
)


def help_table() -> str:
    """As HTML. It holds only our own words."""
    rows = (*_MOUSE, *((_keys(action), action.tip or action.title) for action in ACTIONS if action.shortcut))
    return (
        "<table>" + "".join(f"<tr><td><b>{how}</b>&emsp;</td><td>{what}</td></tr>" for how, what in rows) + "</table>"
    )


class Actions(dict[str, QAction]):
    """A window's `QAction`s by name, in its menus."""

    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self._shows_pause = False
        self.menus = {title: window.menuBar().addMenu(title) for title in MENUS}
        for menu, groups in zip(self.menus.values(), MENUS.values(), strict=True):
            for group in groups:
                menu.addSeparator()
                menu.addActions([self._make(action) for action in group])

    def refresh(self) -> None:
        for action in ACTIONS:
            self[action.name].setEnabled(action.enabled(self._window))
            if action.checked:
                self[action.name].setChecked(action.checked(self._window))
        if self._shows_pause != (self._window.fit.state is State.RUNNING):
            self._shows_pause = not self._shows_pause
            self["run"].setIcon(icon("pause" if self._shows_pause else "play"))

    def _make(self, action: Action) -> QAction:
        made = self[action.name] = QAction(action.title, self._window, checkable=action.checked is not None)
        made.setShortcut(QKeySequence(action.shortcut))
        made.setToolTip((action.tip or action.title.rstrip("…")) + (f"  ({_keys(action)})" if action.shortcut else ""))
        if action.icon:
            made.setIcon(icon(action.icon))
            made.setIconVisibleInMenu(action.checked is None)  # or it would take the tick's place
        made.triggered.connect(partial(self._run, action))
        return made

    def _run(self, action: Action, _checked: bool = False) -> None:
        action.run(self._window)
        self.refresh()


def _keys(action: Action) -> str:
    return QKeySequence(action.shortcut).toString(QKeySequence.SequenceFormat.NativeText)
