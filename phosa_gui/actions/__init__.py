"""Every command, declared once in one of this package's tables, and the menus made from them."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Final

from PySide6.QtGui import QAction, QKeySequence

from phosa_gui.actions import general, library, photo, review, scene, selection
from phosa_gui.actions.action import Action
from phosa_gui.painter import commands as painting
from phosa_gui.theme import icon
from phosa_gui.wording import literal

if TYPE_CHECKING:
    from phosa_gui.main_window import MainWindow

_TITLES: Final = ("&File", "&Edit", "&Selection", "&Tools", "F&it", "&Review", "&Library", "&View", "&Help")
_TABLES: Final = (
    general.MENUS,
    photo.MENUS,
    scene.MENUS,
    selection.MENUS,
    review.MENUS,
    library.MENUS,
    general.LAST_MENUS,
)
MENUS: Final = {title: [group for table in _TABLES for group in table.get(title, ())] for title in _TITLES}
ACTIONS: Final = tuple(action for table in _TABLES for groups in table.values() for group in groups for action in group)
MOUSE: Final[Mapping[str, Sequence[tuple[str, str]]]] = {
    "In the photo": photo.MOUSE,
    "In 3D": scene.MOUSE,
    "In the side panels": selection.MOUSE,
    "In the painter": (
        *painting.MOUSE,
        *((each.shortcut, each.title) for each in (*painting.TOOLS, *painting.OPTIONS)),
    ),
}


def keys(action: Action) -> list[QKeySequence]:
    return QKeySequence.listFromString(action.shortcut) if action.shortcut else []


def key_names(action: Action) -> str:
    return " or ".join(each.toString(QKeySequence.SequenceFormat.NativeText) for each in keys(action))


class Actions(dict[str, QAction]):
    """A window's `QAction`s by name, in its menus."""

    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self._icons: dict[str, str] = {}
        self.menus = {title: window.menuBar().addMenu(title) for title in MENUS}
        for title, groups in MENUS.items():
            for group in groups:
                self.menus[title].addSeparator()
                self.menus[title].addActions([self._make(action) for action in group])

    def refresh(self) -> None:
        for action in ACTIONS:
            made = self[action.name]
            made.setEnabled(action.works(self._window))
            if action.checked:
                made.setChecked(action.checked(self._window))
            if action.live_title:
                self._entitle(action, action.live_title(self._window))
            if action.live_icon and (name := action.live_icon(self._window)) != self._icons.get(action.name):
                self._icons[action.name] = name
                made.setIcon(icon(name))

    def _make(self, action: Action) -> QAction:
        made = self[action.name] = QAction(self._window, checkable=action.checked is not None)
        made.setShortcuts(keys(action))
        made.setAutoRepeat(action.repeats)
        made.setStatusTip(action.tip)
        self._entitle(action, action.title)
        if action.icon:
            made.setIcon(icon(action.icon))
            made.setIconVisibleInMenu(action.checked is None)  # or it would take the tick's place
        made.triggered.connect(partial(self._run, action))
        return made

    def _entitle(self, action: Action, title: str) -> None:
        self[action.name].setText(literal(title))
        tip = action.tip or action.title.rstrip("…")
        self[action.name].setToolTip(f"{tip}  ({key_names(action)})" if action.shortcut else tip)

    def _run(self, action: Action, _checked: bool = False) -> None:
        if action.works(self._window):  # refreshes are paced, so Qt's own flag may be behind
            action.run(self._window)
        self.refresh()
