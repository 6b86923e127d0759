"""Makes the picture of docs/correcting-the-photo.md."""

from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtTest import QTest
from shooting import fitted_example, save, settled, wait_for_fit, wait_until

from phosa.model.edits import Delete

with fitted_example(scale=1.25) as window:
    document, pane, view = window.document, window.workspace.photo_pane, window.photo_view
    shots = []

    def drag(start: QPoint, end: QPoint) -> None:
        QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=start)
        QTest.mouseMove(view, end)

    window.commands["mismatch"].trigger()
    shots.append(settled(pane))
    window.commands["mismatch"].trigger()

    bench = view.to_widget.mapRect(QRectF(*document.scene.observation("bench-1").mask.box)).toRect()
    document.edit(Delete("bench-1"), label="Delete")
    wait_for_fit(window)
    document.choose_tool("add")
    drag(bench.topLeft(), bench.bottomRight())
    QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=bench.bottomRight())
    wait_until(lambda: pane.adding.proposal)
    shots.append(settled(pane))

    document.choose_tool("keypoint_tool")
    document.history.undo()
    rider = document.scene.observation("person-1")
    view.zoom_by(1.8, view.to_widget.mapRect(QRectF(*rider.mask.box)).topLeft())
    wrist = pane.keypoints.handles(pane.keypoints.figures()[rider.id])["left_wrist"].toPoint()
    drag(wrist, wrist + QPoint(10, -45))
    shots.append(settled(pane))

save("correcting-the-photo.jpg", *shots)
