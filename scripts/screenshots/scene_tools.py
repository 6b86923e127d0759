"""Makes the pictures of docs/correcting-in-3d.md, from the built-in example."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtTest import QTest
from shooting import IMAGES, SETTLING_MS, fitted_example, wait_until

from phosa_gui.main_window import MainWindow


def settled(window: MainWindow) -> QPixmap:
    wait_until(lambda: True, SETTLING_MS)
    return window.workspace.scene_pane.grab()


def knob(window: MainWindow, name: str) -> QPointF:
    toolbox = window.scene_view.toolbox
    return QPointF(*next(each for each in toolbox.tool.handles(toolbox.sights[-1]) if each.name == name).line_px[-1])


def save_side_by_side(name: str, left: QPixmap, right: QPixmap) -> None:
    both = QPixmap(2 * left.width() + 6, left.height())
    both.fill()
    with QPainter(both) as painter:
        painter.drawPixmap(0, 0, left)
        painter.drawPixmap(left.width() + 6, 0, right)
    both.save(str(IMAGES / name))


with fitted_example() as window:
    document, view = window.document, window.scene_view
    view.frame_everything()
    view.set_layers(part_colours=True)
    everything = settled(window)
    view.set_layers(part_colours=False)
    view.look_from("overview")
    document.compare_with_independent()
    wait_until(lambda: document.compared.scene.instances)
    save_side_by_side("scene-views.png", everything, settled(window))

    document.compare_with(None)
    document.select("bicycle-1")
    document.choose_tool("move")
    settled(window)
    view.frame_selection()
    moving = settled(window)
    document.select("person-1")
    document.choose_tool("pose")
    view.frame_selection()
    settled(window)
    QTest.mouseClick(view.renderer.canvas, Qt.MouseButton.LeftButton, pos=knob(window, "left_elbow").toPoint())
    QTest.mouseMove(view.renderer.canvas, knob(window, "right_ankle").toPoint())
    save_side_by_side("scene-tools.png", moving, settled(window))
