"""Makes the picture of docs/inspector.md."""

from shooting import fitted_example, shoot, wait_until

with fitted_example(scale=1.5) as window:
    pane = window.workspace.side_pane
    window.document.select(next(each.object for each in window.document.scene.contacts if each.part == "handlebar"))
    wait_until(pane.selection.poses)
    shoot(pane, "inspector.png")
