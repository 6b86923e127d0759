"""The row of a folder's photos. Only those in view are drawn, or have their pictures read."""

import html
from typing import Final

from PIL import Image
from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPen, QWheelEvent
from PySide6.QtWidgets import QApplication, QListView, QStyledItemDelegate, QStyleOptionViewItem

from phosa.formats.result_folder import Result
from phosa.formats.verdicts import Verdict
from phosa_gui.background import Background
from phosa_gui.inspecting.flags import DOUBTFUL
from phosa_gui.inspecting.notes import WARNING_INK
from phosa_gui.reading import image_of
from phosa_gui.review.frames import Frame
from phosa_gui.review.review import Review
from phosa_gui.theme import Theme, icon

Index = QModelIndex | QPersistentModelIndex

_PICTURE: Final = QSize(116, 72)
_MARGIN: Final = 4
_BADGE: Final = 18
_MOST_PICTURES: Final = 400


class _Rows(QAbstractListModel):
    def __init__(self, review: Review) -> None:
        super().__init__(review)
        self._review, self._count = review, 0

    def reset(self) -> None:
        self.beginResetModel()
        self._count = len(self._review.rows)
        self.endResetModel()

    def frame(self, index: Index) -> Frame:
        return self._review.frames[self._review.rows[index.row()]]

    def rowCount(self, _: Index | None = None) -> int:
        return self._count

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role == Qt.ItemDataRole.ToolTipRole:
            return "".join(f"<div>{html.escape(line)}</div>" for line in _described(self.frame(index)))
        return self.frame(index).name if role == Qt.ItemDataRole.DisplayRole else None


class _Pictures(Background):
    """Each read when it is first painted, and again if its result has changed."""

    def __init__(self, view: QListView) -> None:
        super().__init__(view)
        self._view = view
        self._known: dict[object, tuple[Result, QImage]] = {}
        self._wanted: dict[object, Result] = {}

    def of(self, result: Result) -> QImage:
        read_for, image = self._known.get(result.folder, (None, QImage()))
        if read_for is not result and not self.jobs:
            if not self._wanted:
                QTimer.singleShot(0, self, self._read)  # once the rest of this painting has asked for theirs
            self._wanted[result.folder] = result
        return image

    def _read(self) -> None:
        wanted, self._wanted, size = self._wanted, {}, _PICTURE * self._view.devicePixelRatioF()
        self.run(lambda: {key: (each, _small(each, size)) for key, each in wanted.items()}, self._take)

    def _take(self, read: dict[object, tuple[Result, QImage]]) -> None:
        self._known = dict(list((self._known | read).items())[-_MOST_PICTURES:])
        self._view.viewport().update()


class _Cells(QStyledItemDelegate):
    def __init__(self, view: QListView, rows: _Rows, pictures: _Pictures, theme: Theme) -> None:
        super().__init__(view)
        self._view, self._rows, self._pictures, self._theme = view, rows, pictures, theme
        self.size = _PICTURE + QSize(2 * _MARGIN, 2 * _MARGIN + view.fontMetrics().height())

    def sizeHint(self, _: QStyleOptionViewItem, __: Index) -> QSize:
        return self.size

    def paint(self, painter: QPainter, _: QStyleOptionViewItem, index: Index) -> None:
        frame, colours, cell = self._rows.frame(index), self._theme.colours, self._view.visualRect(index)
        inside = cell.adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN // 2)
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        if index == self._view.currentIndex():
            painter.setPen(QPen(QColor(colours.accent), 2))
            painter.setBrush(QColor(colours.selected))
            painter.drawRoundedRect(cell.adjusted(1, 1, -1, -1), 4, 4)
        area, image = QRect(inside.topLeft(), _PICTURE), self._pictures.of(frame.result)
        painter.fillRect(area, QColor(colours.canvas))
        shown = QRect(area.topLeft(), image.size().scaled(_PICTURE, Qt.AspectRatioMode.KeepAspectRatio))
        shown.moveCenter(area.center())
        painter.setOpacity(0.35 if frame.verdict is Verdict.REJECTED else 1.0)
        painter.drawImage(shown, image)
        painter.setOpacity(1.0)
        if frame.verdict:
            accepted = frame.verdict is Verdict.ACCEPTED
            sign = icon("check-bold" if accepted else "close-thick", QColor(colours.base))
            _badge(
                painter, area.right() - _BADGE - 1, area.top() + 2, sign, colours.good if accepted else colours.error
            )
        if frame.result.provenance.corrected:
            _badge(painter, area.left() + 2, area.top() + 2, icon("pencil", QColor(colours.base)), colours.accent)
        self._caption(painter, inside, frame)
        painter.restore()

    def _caption(self, painter: QPainter, inside: QRect, frame: Frame) -> None:
        font, confidence, foot = self._view.font(), frame.result.confidence, Qt.AlignmentFlag.AlignBottom
        font.setPointSizeF(0.85 * font.pointSizeF())
        painter.setFont(font)
        figure = "" if confidence is None else f" {confidence:.0%}"
        room = inside.width() - painter.fontMetrics().horizontalAdvance(figure)
        painter.setPen(QColor(self._theme.colours.text))
        painter.drawText(inside, foot, painter.fontMetrics().elidedText(frame.name, Qt.TextElideMode.ElideLeft, room))
        doubtful = confidence is not None and confidence < DOUBTFUL
        painter.setPen(WARNING_INK if doubtful else QColor(self._theme.colours.muted))
        painter.drawText(inside, foot | Qt.AlignmentFlag.AlignRight, figure)


class Filmstrip(QListView):
    def __init__(self, review: Review, theme: Theme) -> None:
        super().__init__(flow=QListView.Flow.LeftToRight, uniformItemSizes=True)
        self._review, self._rows, self._pictures = review, _Rows(review), _Pictures(self)
        self.setModel(self._rows)
        self.setItemDelegate(cells := _Cells(self, self._rows, self._pictures, theme))
        self.setAccessibleName("Results, least confident first")
        self.setFrameShape(QListView.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the keys are the window's
        self.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAutoScroll(False)
        self.setFixedHeight(cells.size.height() + self.horizontalScrollBar().sizeHint().height())
        self.pressed.connect(lambda index: review.go_to(index.row()))
        review.listed.connect(self._rows.reset)
        review.changed.connect(self._follow)

    def detach(self) -> None:
        self._pictures.close()

    def wheelEvent(self, event: QWheelEvent) -> None:
        QApplication.sendEvent(self.horizontalScrollBar(), event)

    def _follow(self) -> None:
        if (index := self._rows.index(self._review.row)) != self.currentIndex():
            self.setCurrentIndex(index)
            self.scrollTo(index, QListView.ScrollHint.PositionAtCenter)
        self.viewport().update()


def _small(result: Result, size: QSize) -> QImage:
    """Empty if it cannot be read."""
    try:
        with Image.open(result.picture, formats=["JPEG", "PNG"]) as image:
            image.thumbnail((size.width(), size.height()))
            return image_of(image)
    except Exception:  # Pillow has several ways to reject damaged bytes
        return QImage()


def _badge(painter: QPainter, left: int, top: int, sign: QIcon, colour: str) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawEllipse(disc := QRect(left, top, _BADGE, _BADGE))
    sign.paint(painter, disc.adjusted(2, 2, -2, -2))


def _described(frame: Frame) -> list[str]:
    result = frame.result
    states = [frame.verdict or "to review", *["corrected"] * result.provenance.corrected]
    rated = [each for each in result.instances if each.confidence is not None]
    least = [
        f"Least confident: {each.id}, {each.confidence:.0%}" for each in rated if each.confidence == result.confidence
    ]
    return [result.provenance.photo_name, ", ".join(states).capitalize(), *least[:1], frame.remark]
