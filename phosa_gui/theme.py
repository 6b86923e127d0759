"""Light and dark colours, and icons that follow them."""

from dataclasses import asdict, dataclass
from typing import Final

import qtawesome
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from phosa_gui.preferences import Preferences


@dataclass(frozen=True)
class Colours:
    window: str
    base: str  # of lists and plots
    raised: str  # of buttons
    line: str
    text: str
    muted: str
    accent: str
    selected: str
    error: str
    good: str
    canvas: str  # behind the photo and the scene
    grid: str
    shadow: str


LIGHT: Final = Colours(
    *("#f2f3f5", "#ffffff", "#e3e6ea", "#d0d4da", "#1e2228", "#626a76"),
    *("#2468d4", "#d6e5fc", "#c4362e", "#1f8a4c", "#e4e7ec", "#8d96a3", "#c6cbd3"),
)
DARK: Final = Colours(
    *("#262930", "#1e2127", "#373c46", "#3c414b", "#e6e8ec", "#9aa2af"),
    *("#5a9bff", "#2f4a73", "#f2726a", "#4cc583", "#2b2f37", "#707a8a", "#1d2026"),
)

_STYLE: Final = """
QToolBar {{ border: none; spacing: 2px; padding: 2px 4px; background: {window}; }}
QToolBar::separator {{ background: {line}; width: 1px; margin: 5px 6px; }}
QToolButton {{ border: none; border-radius: 4px; padding: 4px; }}
QToolButton:hover {{ background: {raised}; }}
QToolButton:checked, QToolButton:pressed {{ background: {selected}; }}
QToolButton::menu-indicator {{ image: none; }}
QPushButton {{ background: {raised}; border: none; border-radius: 5px; padding: 7px 16px; }}
QPushButton:hover, QPushButton:focus {{ background: {selected}; }}
QPushButton#primary {{ background: {accent}; color: {base}; font-weight: 600; }}
QPushButton#link {{ background: none; color: {accent}; padding: 4px; text-align: left; }}
QPushButton#link:hover, QPushButton#link:focus {{ background: {raised}; }}
QMenu {{ background: {base}; border: 1px solid {line}; }}
QMenu::item:selected {{ background: {selected}; }}
QSplitter::handle {{ background: {line}; }}
QTreeView {{ border: none; outline: none; }}
QTreeView::item {{ padding: 1px 2px; }}
QTreeView::indicator:unchecked, QCheckBox::indicator:unchecked {{
    border: 1px solid {grid}; border-radius: 2px; margin: 1px; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QScrollArea {{ border: none; }}
QSlider::groove:horizontal {{ height: 4px; border-radius: 2px; background: {line}; }}
QSlider::sub-page:horizontal {{ border-radius: 2px; background: {accent}; }}
QSlider::handle:horizontal {{ width: 12px; margin: -4px 0; border-radius: 6px; background: {accent}; }}
QSlider::sub-page:horizontal:disabled, QSlider::handle:horizontal:disabled {{ background: {line}; }}
QSlider#weight::sub-page:horizontal {{ background: {line}; }}
QCheckBox {{ spacing: 4px; }}
QStatusBar {{ border-top: 1px solid {line}; color: {muted}; }}
QStatusBar::item {{ border: none; }}
QLabel#muted {{ color: {muted}; }}
QLabel#heading {{ color: {muted}; font-weight: 600; }}
QLabel#name {{ font-weight: 600; }}
QLabel#title {{ font-size: 24px; font-weight: 600; }}
QLabel#large {{ font-size: 16px; }}
QPushButton#primary:disabled {{ background: {raised}; color: {grid}; }}
QWidget#guide {{ background: {selected}; }}
QFrame#drop {{ border: 2px dashed {line}; border-radius: 12px; background: {base}; }}
QFrame#drop[hovered="true"] {{ border-color: {accent}; background: {selected}; }}
QFrame#message {{ background: {base}; border: 1px solid {accent}; border-left-width: 4px; border-radius: 4px; }}
QFrame#message[error="true"] {{ border-color: {error}; }}
"""

FIELD_STYLE: Final = """
QLineEdit {{ background: {0.base}; border: 1px solid {0.line}; border-radius: 4px; padding: 1px 2px; }}
QLineEdit:focus {{ border-color: {0.accent}; }}
QLineEdit:disabled {{ background: {0.window}; color: {0.muted}; }}
QPushButton {{ padding: 4px 12px; }}
"""
SOFT_INK: Final = QColor(124, 132, 145)  # for the lesser text of lists, in either theme
# qtawesome reads an icon's colour each time it paints, so changing these two recolours every icon.
_INK: Final = QColor(LIGHT.text)
_DISABLED_INK: Final = QColor(LIGHT.grid)


def icon(name: str, colour: QColor = _INK) -> QIcon:
    """One of the Material Design icons."""
    return qtawesome.icon(f"mdi6.{name}", color=colour, color_disabled=_DISABLED_INK)


class Theme(QObject):
    """Follows the system, unless the user has chosen "light" or "dark"."""

    changed = Signal()

    def __init__(self, parent: QObject, preferences: Preferences) -> None:
        super().__init__(parent)
        self._preferences = preferences
        QApplication.setStyle("Fusion")
        QApplication.styleHints().colorSchemeChanged.connect(self._apply)
        self._apply()

    @property
    def choice(self) -> str:
        return str(self._preferences.value("theme", "system"))

    @property
    def colours(self) -> Colours:
        system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        return {"light": LIGHT, "dark": DARK}.get(self.choice, DARK if system_is_dark else LIGHT)

    def choose(self, choice: str) -> None:
        self._preferences.setValue("theme", choice)
        self._apply()

    def _apply(self) -> None:
        colours = self.colours
        _INK.setRgba(QColor(colours.text).rgba())
        _DISABLED_INK.setRgba(QColor(colours.grid).rgba())
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.setPalette(_palette(colours))
        application.setStyleSheet(_STYLE.format(**asdict(colours)))
        self.changed.emit()


def _palette(colours: Colours) -> QPalette:
    roles = QPalette.ColorRole
    palette = QPalette(QColor(colours.raised), QColor(colours.window))
    inks = (roles.WindowText, roles.Text, roles.ButtonText, roles.HighlightedText, roles.ToolTipText)
    for colour, group in (
        (colours.text, inks),
        (colours.base, (roles.Base, roles.ToolTipBase)),
        (colours.selected, (roles.Highlight,)),
        (colours.muted, (roles.PlaceholderText,)),
        (colours.accent, (roles.Accent, roles.Link)),
    ):
        for role in group:
            palette.setColor(role, QColor(colour))
    for role in inks:
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(colours.grid))
    return palette
