"""Makes the pictures of docs/correcting-in-3d.md, from the built-in example."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from shooting import fitted_example, save, settled, wait_until

from phosa_gui.main_window import MainWindow


def knob(window: MainWindow, name: str) -> QPointF:
    toolbox = window.scene_view.toolbox
    return QPointF(*next(each for each in toolbox.tool.handles(toolbox.sights[-1]) if each.name == name).line_px[-1])


with fitted_example() as window:
    document, pane, view = window.document, window.workspace.scene_pane, window.scene_view
    view.frame_everything()
    view.set_layers(part_colours=True)
    everything = settled(pane)
    view.set_layers(part_colours=False)
    view.look_from("overview")
    document.compare_with_independent()
    wait_until(lambda: document.compared.scene.instances)
    save("scene-views.png", everything, settled(pane))

    document.compare_with(None)
    document.select("bicycle-1")
    document.choose_tool("move")
    settled(pane)
    view.frame_selection()
    moving = settled(pane)
    document.select("person-1")
    document.choose_tool("pose")
    view.frame_selection()
    settled(pane)
    QTest.mouseClick(view.renderer.canvas, Qt.MouseButton.LeftButton, pos=knob(window, "left_elbow").toPoint())
    QTest.mouseMove(view.renderer.canvas, knob(window, "right_ankle").toPoint())
    save("scene-tools.png", moving, settled(pane))
