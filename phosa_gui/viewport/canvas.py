"""A PyVista widget with none of PyVista's own keys or drops."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget
from pyvistaqt import QtInteractor


def make_canvas(parent: QWidget) -> QtInteractor:
    canvas = QtInteractor(parent, multi_samples=0, lighting="none")
    canvas.setAcceptDrops(False)
    canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    canvas.grabFramebuffer()  # Qt's way to give a widget its OpenGL context before it is on screen
    return canvas
