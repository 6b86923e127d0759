"""Small pieces that several panels use."""

from collections.abc import Callable, Iterable, Sequence

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QMenu,
    QPushButton,
    QSizePolicy,
    QSlider,
    QSplitter,
    QStyle,
    QToolButton,
    QTreeWidget,
    QVBoxLayout,
    QWidget,
)

from phosa_gui.theme import icon


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Always plain text, since it may show a user's. `role` names a rule of the theme's style sheet."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setObjectName(role)
    return made


class ElidedLabel(QLabel):
    """One line of plain text, which never forces its layout wider."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setObjectName(role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.width())
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


class ProgressLine(QWidget):
    """QProgressBar repaints at once on every change, which beside an OpenGL widget means the whole window."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(3)
        self.share = 0.0

    def set_share(self, share: float) -> None:
        if share != self.share:
            self.share = share
            self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().button())
            painter.fillRect(QRectF(0, 0, self.share * self.width(), self.height()), self.palette().accent())


class Slider(QSlider):
    """Jumps to wherever it is clicked, as a player's does."""

    def __init__(self, tip: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setToolTip(tip)
        self.setAccessibleName(tip)
        self.setMinimumHeight(20)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        x = round(event.position().x())
        self.setValue(QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), x - 6, self.width() - 12))
        super().mousePressEvent(event)  # which now finds the handle under the pointer, and starts a drag


def tool_button(action: QAction, style: Qt.ToolButtonStyle = Qt.ToolButtonStyle.ToolButtonIconOnly) -> QToolButton:
    button = QToolButton(toolButtonStyle=style)
    button.setIconSize(QSize(18, 18))
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.setDefaultAction(action)
    return button


def text_button(text: str, run: Callable[[], object]) -> QToolButton:
    button = QToolButton()
    button.setText(text)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.clicked.connect(lambda _=False: run())
    return button


def command_button(action: QAction) -> QPushButton:
    button = QPushButton(action.text())
    button.setToolTip(action.toolTip())
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.clicked.connect(action.trigger)
    return button


def menu_button(menu: QMenu, tip: str) -> QToolButton:
    button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    button.setIcon(icon("dots-horizontal"))
    button.setToolTip(tip)
    button.setAccessibleName(tip)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.setMenu(menu)
    return button


def plain_list(name: str, columns: int) -> QTreeWidget:
    """A click leaves the keyboard to the shortcuts."""
    made = QTreeWidget(columnCount=columns)
    made.setHeaderHidden(True)
    made.setRootIsDecorated(False)
    made.setAccessibleName(name)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


def swatch(colour: QColor) -> QIcon:
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRoundedRect(QRectF(8, 8, 32, 32), 8, 8)
    dot = QIcon(pixmap)
    dot.addPixmap(pixmap, QIcon.Mode.Selected)  # or Qt would tint it
    return dot


def row(*parts: QWidget | None, margins: tuple[int, int] = (8, 3), spacing: int = 4) -> QWidget:
    """Side by side. None is a stretching gap."""
    _lay_out(QHBoxLayout(box := QWidget()), parts, margins, spacing)
    return box


def column(*parts: QWidget | None, margins: tuple[int, int] = (0, 0), spacing: int = 0) -> QWidget:
    fill(box := QWidget(), *parts, margins=margins, spacing=spacing)
    return box


def titled(title: str, body: QWidget, *tools: QWidget, note: str = "") -> QWidget:
    """In a narrow window the note gives way, and then the room around the words of buttons."""
    aside = ElidedLabel("muted")
    aside.setText(note and f"  {note}")
    header = QWidget(minimumHeight=32, maximumHeight=32)
    _lay_out(QHBoxLayout(header), (label(title, "heading"), aside, *tools), (8, 3), 2).setStretchFactor(aside, 1)
    for tool in tools:
        if isinstance(tool, QToolButton) and tool.toolButtonStyle() == Qt.ToolButtonStyle.ToolButtonTextOnly:
            tool.setMinimumWidth(tool.fontMetrics().horizontalAdvance(tool.text()) + 10)
    return column(header, body)


def split(
    direction: Qt.Orientation, parts: Sequence[QWidget], sizes: Sequence[int] = (), stretches: Sequence[int] = ()
) -> QSplitter:
    splitter = QSplitter(direction, handleWidth=1, childrenCollapsible=False)
    for part in parts:
        splitter.addWidget(part)
    for index, stretch in enumerate(stretches):
        splitter.setStretchFactor(index, stretch)
    splitter.setSizes(list(sizes))
    return splitter


def beside_tools(view: QWidget, *tools: QWidget) -> QWidget:
    strip = column(*tools, None, margins=(3, 3), spacing=2)
    strip.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
    return row(strip, view, margins=(0, 0), spacing=0)


def fill(outer: QWidget, *parts: QWidget | None, margins: tuple[int, int] = (0, 0), spacing: int = 0) -> QBoxLayout:
    """One above another. None is a stretching gap."""
    return _lay_out(QVBoxLayout(outer), parts, margins, spacing)


def _lay_out(layout: QBoxLayout, parts: Iterable[QWidget | None], margins: tuple[int, int], spacing: int) -> QBoxLayout:
    layout.setContentsMargins(*margins, *margins)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch()
        else:
            layout.addWidget(part)
    return layout
