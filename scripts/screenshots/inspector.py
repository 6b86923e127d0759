"""Makes the picture of docs/inspector.md."""

from PySide6.QtWidgets import QSplitter
from shooting import fitted_example, shoot, wait_until

with fitted_example(scale=1.5) as window:
    window.resize(1366, 1000)  # so that nothing is scrolled out of sight
    pane = window.workspace.side_pane
    pane.findChild(QSplitter).setSizes([170, 750])
    window.document.select(next(each.object for each in window.document.scene.contacts if each.part == "handlebar"))
    wait_until(pane.selection.poses)
    shoot(pane, "inspector.png")
