"""A quick, small decoding of a huge photo, shown over the photo view while the whole of it is read."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from phosa_gui.theme import Theme


class Glimpse(QWidget):
    def __init__(self, over: QWidget, theme: Theme) -> None:
        super().__init__(over)
        self._over, self._theme, self._image = over, theme, QImage()
        self.hide()

    def show_image(self, image: QImage | None) -> None:
        self._image = image or QImage()
        self.setGeometry(self._over.rect())
        self.setVisible(image is not None)
        self.raise_()
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        area = QRect()
        area.setSize(self._image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio))
        area.moveCenter(self.rect().center())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillRect(self.rect(), QColor(self._theme.colours.canvas))
            painter.drawImage(area, self._image)
