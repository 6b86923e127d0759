"""A PyVista widget with none of PyVista's own keys or drops."""

import pyvista as pv
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget
from pyvistaqt import QtInteractor
from vtkmodules.vtkCommonCore import vtkUnsignedCharArray


def make_canvas(parent: QWidget) -> QtInteractor:
    canvas = QtInteractor(parent, multi_samples=0, lighting="none")
    canvas.setAcceptDrops(False)
    canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    canvas.grabFramebuffer()  # Qt's way to give a widget its OpenGL context before it is on screen
    return canvas


def picture_of(canvas: QtInteractor, size: QSize, fine: bool) -> QImage:
    """Renders one that is not on screen. A fine picture is larger than `size`, and smoothed by being scaled down."""
    target, pixels = canvas.GetRenderWindow(), vtkUnsignedCharArray()
    width, height = (size * (max(2.0, canvas.devicePixelRatioF()) if fine else 1.0)).toTuple()
    target.SetSize(width, height)
    target.Render()
    target.GetRGBACharPixelData(0, 0, width - 1, height - 1, 1, pixels, 0)
    # OpenGL's rows run upwards. Flipping them also copies them out of VTK's memory.
    return QImage(pv.convert_array(pixels).data, width, height, QImage.Format.Format_RGBA8888_Premultiplied).flipped()
