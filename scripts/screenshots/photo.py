"""Makes the picture of docs/correcting-the-photo.md."""

from PIL import Image, ImageQt
from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtTest import QTest
from shooting import IMAGES, SETTLING_MS, fitted_example, wait_for_fit, wait_until

from phosa.model.edits import Delete

with fitted_example(scale=1.25) as window:
    document, pane, view = window.document, window.workspace.photo_pane, window.photo_view
    shots = []

    def shoot() -> None:
        wait_until(lambda: True, SETTLING_MS)
        shots.append(ImageQt.fromqpixmap(pane.grab()))

    def drag(start: QPoint, end: QPoint) -> None:
        QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=start)
        QTest.mouseMove(view, end)

    window.commands["mismatch"].trigger()
    shoot()
    window.commands["mismatch"].trigger()

    bench = view.to_widget.mapRect(QRectF(*document.scene.observation("bench-1").mask.box)).toRect()
    document.edit(Delete("bench-1"), label="Delete")
    wait_for_fit(window)
    document.choose_tool("add")
    drag(bench.topLeft(), bench.bottomRight())
    QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=bench.bottomRight())
    wait_until(lambda: pane.adding.proposal)
    shoot()

    document.choose_tool("keypoint_tool")
    document.history.undo()
    rider = document.scene.observation("person-1")
    view.zoom_by(1.8, view.to_widget.mapRect(QRectF(*rider.mask.box)).topLeft())
    wrist = pane.keypoints.handles(pane.keypoints.figures()[rider.id])["left_wrist"].toPoint()
    drag(wrist, wrist + QPoint(10, -45))
    shoot()

picture = Image.new("RGB", (sum(each.width for each in shots), shots[0].height))
for number, shot in enumerate(shots):
    picture.paste(shot, (number * shot.width, 0))
picture.save(IMAGES / "correcting-the-photo.jpg", quality=88)
