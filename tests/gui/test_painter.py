"""The painter alone, used with real mouse and key events."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from PySide6.QtCore import QObject, QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QImage, QShortcut, QWheelEvent
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolButton

from phosa.model.shape import Mesh, Shape
from phosa_gui.painter import renderer
from phosa_gui.painter.painter import Painter
from phosa_gui.preferences import Preferences
from phosa_gui.theme import Theme

Button, Key = Qt.MouseButton, Qt.KeyboardModifier
RED, GREEN, BLUE = range(3)
FRONT_M = 0.002  # of a thin board that stands facing forward


class User:
    def __init__(self, qtbot, painter):
        self.qtbot, self.painter, self.changes, self.steps = qtbot, painter, [], []
        painter.shape_changed.connect(lambda shape, step: (self.changes.append(shape), self.steps.append(step)))

    @property
    def canvas(self):
        return self.painter.view.renderer.canvas

    def show(self, shape):
        self.painter.show_shape(shape)
        self.until(lambda: self.painter.ready)

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=30_000)

    def key(self, key):
        self.painter.activateWindow()
        self.until(self.painter.isActiveWindow)
        QTest.keyClick(self.painter.windowHandle(), key)

    def click(self, name):
        buttons = self.painter.findChildren(QToolButton)
        QTest.mouseClick(
            next(b for b in buttons if b.defaultAction() is self.painter.commands[name]), Button.LeftButton
        )

    def at(self, x, y, z=FRONT_M):
        return QPointF(*self.painter.view.lens.project(np.array([x, y, z]))).toPoint()

    def drag(self, *points, button=Button.LeftButton, keys=Key.NoModifier, release=True):
        """Through the window, as the system sends it."""
        window, points = self.painter.windowHandle(), [self.canvas.mapTo(self.painter, each) for each in points]
        QTest.mousePress(window, button, keys, points[0], 600)  # too late for a double click
        for point in points[1:]:
            QTest.mouseMove(window, point)
        if release:
            QTest.mouseRelease(window, button, keys, points[-1])

    def release(self, point):
        QTest.mouseRelease(self.painter.windowHandle(), Button.LeftButton, pos=self.canvas.mapTo(self.painter, point))

    def wheel(self, point, notches, keys=Key.NoModifier):
        turn = QPoint(), QPoint(0, 120 * notches), Button.NoButton, keys, Qt.ScrollPhase.NoScrollPhase, False
        QApplication.sendEvent(self.canvas, QWheelEvent(QPointF(point), QPointF(point), *turn))

    def painted(self, part="grip"):
        shape = self.painter.shape
        return np.isin(np.arange(len(shape.display.vertices_m)), shape.parts.get(part, ()))

    def screen(self):
        """The view as the display has it, in the device's pixels. Grabbing the widget would draw it all again."""
        view, ratio = self.painter.view, self.painter.devicePixelRatioF()
        image = QApplication.primaryScreen().grabWindow(self.painter.winId()).toImage()
        image = image.convertToFormat(QImage.Format.Format_RGBA8888)
        pixels = np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)
        corner, size = view.mapTo(self.painter, QPoint()) * ratio, view.size() * ratio
        return pixels[corner.y() :, corner.x() :][: size.height(), : size.width()]

    def hue_at(self, point):
        point = point * self.painter.devicePixelRatioF()
        colour = self.screen()[point.y(), point.x()]
        return colour.argmax() if np.ptp(colour) > 80 else None


@pytest.fixture(scope="module")
def board():
    box = trimesh.creation.box((0.6, 0.4, 2 * FRONT_M))
    return Shape("board", "plain", mesh := Mesh.rigid(box.vertices, box.faces), mesh, {})


@pytest.fixture
def user(no_leaks, qtbot, board):
    owner = QObject()
    painter = Painter(Theme(owner, Preferences(owner)))
    QOpenGLWidget(painter).hide()  # as the window does, so that it is not made again for the canvas
    painter.setGeometry(0, 0, 640, 480)
    with qtbot.waitExposed(painter):
        painter.show()
    painter.set_part_colours({"grip": QColor("red"), "seat": QColor("blue")})
    painter.part = "grip"
    user = User(qtbot, painter)
    user.show(board)
    user.click("front")
    yield user
    painter.close_canvas()
    painter.close()
    painter.deleteLater()


def test_a_dab_hits_the_faces_under_the_pointer_and_shows_there(user, board):
    assert user.painter.devicePixelRatioF() == float(os.environ.get("QT_SCALE_FACTOR", 1))
    assert user.painter.shape is board and len(board.display.faces) == 12
    user.drag(spot := QPoint(380, 130))
    user.until(lambda: user.hue_at(spot) == RED)
    ratio, radius_px = user.painter.devicePixelRatioF(), user.painter.kit.radius_px
    QTest.mouseMove(user.painter.windowHandle(), QPoint(2, 2))  # which takes the cursor away

    def is_a_disc_at_the_spot():
        pixels = user.screen()[: round(300 * ratio)]  # above the axes
        red_px = np.argwhere(pixels[..., RED] > 2 * pixels[..., GREEN])[:, ::-1] / ratio
        is_centred = np.abs(red_px.mean(axis=0) - spot.toTuple()).max() < 2
        return is_centred and 0.8 < len(red_px) / (np.pi * (radius_px * ratio) ** 2) < 1.2

    user.until(is_a_disc_at_the_spot)
    vertices_m = user.painter.shape.display.vertices_m
    under = np.linalg.norm(user.painter.view.lens.project(vertices_m) - spot.toTuple(), axis=1) < radius_px
    assert np.array_equal(user.painted(), under & (vertices_m[:, 2] > 0))
    assert user.painted().sum() > 20


def test_the_same_at_twice_the_scale(qapp):
    command = sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__, "-k", "a_dab_hits or a_lasso"
    run = subprocess.run(command, env=os.environ | {"QT_SCALE_FACTOR": "2"}, capture_output=True, text=True)
    assert "2 passed" in run.stdout, run.stdout


def test_a_fast_stroke_is_continuous_and_one_undo_step(user, board):
    user.drag(user.at(-0.25, 0), user.at(0.25, 0), user.at(0.25, 0.1))
    x, y, z = (painted := user.painter.shape).display.vertices_m.T
    assert user.painted()[(np.abs(x) < 0.25) & (np.abs(y) < 0.02) & (z > 0)].all()
    assert not user.painted()[(y < -0.04) | (z < 0)].any()
    assert user.steps == ["Paint grip"]
    user.show(board)
    user.until(lambda: user.painter.ready and user.hue_at(user.at(0, 0)) is None)
    user.show(user.changes[0])
    user.until(lambda: user.hue_at(user.at(0, 0)) == RED)
    assert user.changes == [painted]


def test_a_thin_rod_is_painted_by_a_stroke_across_it_or_just_beside_it(user):
    rod = trimesh.creation.box((0.005, 0.4, 0.005))
    user.show(Shape("rod", "plain", mesh := Mesh.rigid(rod.vertices, rod.faces), mesh, {}))
    user.drag(user.at(0, 0.1) + QPoint(9, 0), user.at(0.2, 0.1), user.at(0.2, -0.1), user.at(-0.2, -0.1))
    heights_m = user.painter.shape.display.vertices_m[user.painted(), 1]
    assert np.unique(heights_m.round(1)).tolist() == [-0.1, 0.1]


def test_escape_drops_a_stroke_that_was_showing(user, board):
    escapes = []
    QShortcut(Qt.Key.Key_Escape, user.painter, lambda: escapes.append("the window's"))
    user.drag(user.at(-0.2, 0), user.at(0.2, 0), release=False)
    user.until(lambda: user.hue_at(user.at(0, 0)) == RED)
    user.key(Qt.Key.Key_Escape)
    user.release(user.at(0.2, 0))
    user.until(lambda: user.hue_at(user.at(0, 0)) is None)
    assert (user.painter.shape, len(user.steps), user.changes, escapes) == (board, 0, [], [])
    user.key(Qt.Key.Key_Escape)
    assert escapes


def test_fills_and_erasing(user, board):
    user.drag(user.at(0, 0), keys=Key.ControlModifier)
    assert (user.painter.shape, len(user.steps)) == (board, 0)
    user.key(Qt.Key.Key_G)
    user.drag(user.at(0, 0))
    x, y, z = user.painter.shape.display.vertices_m.T
    assert np.array_equal(user.painted(), z > 0.99 * FRONT_M)
    user.click("piece")
    user.drag(user.at(0, 0))
    assert user.painted().all()
    user.click("brush")
    user.drag(user.at(0.1, 0), keys=Key.ControlModifier)
    user.key(Qt.Key.Key_E)
    user.drag(user.at(-0.1, 0))
    distances_m = np.hypot(np.abs(x) - 0.1, y)
    assert not user.painted()[(distances_m < 0.02) & (z > 0)].any()
    assert user.painted()[(distances_m > 0.04) | (z < 0)].all()
    assert user.steps[:4] == ["Fill grip"] * 2 + ["Erase grip"] * 2


def test_a_lasso_takes_the_hidden_side_only_if_asked(user):
    loop = [user.at(*corner) for corner in ((0.33, 0.1), (0.1, 0.1), (0.1, -0.1), (0.33, -0.1))]
    user.click("lasso")
    user.drag(*loop)
    x, y, z = user.painter.shape.display.vertices_m.T
    inside, outside = (x > 0.102) & (np.abs(y) < 0.098), (x < 0.098) | (np.abs(y) > 0.102)
    assert np.array_equal(user.painted()[inside], z[inside] > 0.99 * FRONT_M)
    user.click("hidden_side")
    user.drag(*loop)
    assert user.painted()[inside].all() and not user.painted()[outside].any()


def test_the_mirror_paints_both_sides_and_gives_a_left_part_its_right_twin(user, library):
    user.key(Qt.Key.Key_M)
    user.drag(user.at(0.2, 0.1))
    points_m = user.painter.shape.display.vertices_m[user.painted()]
    assert points_m[points_m[:, 0] < 0].mean(axis=0) == pytest.approx((-0.2, 0.1, FRONT_M), abs=0.004)

    user.painter.part = "left_foot"
    user.show(replace(body := library.body, parts=dict.fromkeys(("left_foot", "right_foot"), np.zeros(0, int))))
    user.drag(user.at(*body.skeleton.joints_m[body.skeleton.names.index("left_knee")]))
    left_m, right_m = (
        user.painter.shape.display.vertices_m[user.painted(f"{side}_foot")] for side in ("left", "right")
    )
    assert left_m[:, 0].min() > 0
    assert right_m.mean(axis=0) * (-1, 1, 1) == pytest.approx(left_m.mean(axis=0), abs=0.01)
    assert len(user.steps) == 2


def test_parts_overlap_with_the_active_one_on_top_and_hidden_ones_not_drawn(user):
    painter, middle = user.painter, user.at(0, 0)
    user.drag(user.at(-0.1, 0), user.at(0.1, 0))
    painter.part = "seat"
    user.drag(user.at(0, -0.1), user.at(0, 0.1))
    assert (user.painted("grip") & user.painted("seat")).sum() > 20
    user.until(lambda: user.hue_at(middle) == BLUE)
    painter.part = "grip"
    user.until(lambda: user.hue_at(middle) == RED)
    painter.set_hidden_parts({"grip"})
    painter.set_part_colours({"seat": QColor("lime")})
    user.until(lambda: user.hue_at(middle) == GREEN and user.hue_at(user.at(-0.1, 0)) is None)
    user.drag(user.at(0.2, 0.1))
    assert len(user.steps) == 2


def test_the_view_moves_without_leaving_the_brush(user):
    view, middle, spot = user.painter.view, user.at(0, 0), user.at(0.2, 0.1)
    user.wheel(spot, 3)
    assert (user.at(0.2, 0.1) - spot).manhattanLength() <= 2 < (user.at(0, 0) - middle).manhattanLength()
    user.key(Qt.Key.Key_F)
    assert user.at(0, 0) == middle
    for how in ({"button": Button.MiddleButton}, {"keys": Key.ShiftModifier}):
        user.drag(middle, middle + QPoint(30, 20), **how)
        assert (user.at(0, 0) - middle - QPoint(30, 20)).manhattanLength() <= 1
        user.key(Qt.Key.Key_3)
    for start, how in (
        (middle, {"button": Button.RightButton}),
        (middle, {"keys": Key.AltModifier}),
        (QPoint(9, 9), {}),
    ):
        user.drag(start, start + QPoint(100, 0), **how)
        assert view.viewpoint.axes[0, 2] < -0.5
        user.key(Qt.Key.Key_3)
    assert len(user.steps) == 0
    viewpoint, radius_px = view.viewpoint, user.painter.kit.radius_px
    user.wheel(middle, 4, Key.ShiftModifier)
    assert view.viewpoint is viewpoint and user.painter.kit.radius_px == pytest.approx(2 * radius_px, rel=0.05)
    user.key(Qt.Key.Key_6)
    user.drag(middle)
    assert user.painter.shape.display.vertices_m[user.painted(), 2].max() < 0


def test_the_cursor_lies_on_the_surface_and_is_as_wide_as_the_brush(user):
    user.drag(QPoint(9, 9), QPoint(9 + 150, 9))  # 60° round
    middle, radius_px = user.at(0, 0), user.painter.kit.radius_px
    QTest.mouseMove(user.painter.windowHandle(), user.canvas.mapTo(user.painter, middle))

    def is_a_foreshortened_ring():
        around = user.screen()[middle.y() - 50 : middle.y() + 50, middle.x() - 50 : middle.x() + 50]
        ring_px = np.argwhere(around[..., RED] > around[..., GREEN] + 80)
        return len(ring_px) and np.allclose(np.ptp(ring_px, axis=0), (2 * radius_px, radius_px), atol=3)

    user.until(is_a_foreshortened_ring)


@pytest.mark.parametrize("heavy_faces", [1000, 10**6])
def test_a_stroke_draws_only_what_changed_and_looks_as_if_all_was_drawn(user, library, monkeypatch, heavy_faces):
    monkeypatch.setattr(renderer, "_HEAVY_FACES", heavy_faces)
    user.show(replace(library.exemplar("motorcycle", "scooter"), parts={}))
    user.click("side")
    user.painter.view.overlay.hide()
    user.painter.set_kit(radius_px=40, hidden_side=True)
    start, end = user.at(0, -0.1, -0.6), user.at(0, -0.1, 0.6)
    user.drag(start, release=False)
    user.until(lambda: user.hue_at(start) == RED)
    with monkeypatch.context() as patched:
        patched.delattr(renderer.Skin, "whole")
        user.release(end)
        user.qtbot.wait(300)
    patchwork = user.screen()
    user.canvas.repaint()
    user.qtbot.wait(50)
    assert (np.abs(user.screen() - patchwork).max(axis=2) > 30).mean() < 0.0005
    assert (patchwork[..., RED] > 2 * patchwork[..., GREEN]).mean() > 0.03


def test_only_the_last_of_several_shapes_is_taken_up(user, library):
    user.painter.show_shape(library.body)
    user.drag(user.at(0, 0))
    user.show(bat := library.exemplar("baseball bat", "wooden"))
    assert (user.painter.shape, len(user.steps)) == (bat, 0)
    user.click("top")
    user.drag(user.at(0, 0, 0.2))
    assert user.painter.shape.name == "wooden" and user.painted().any() and user.painted("handle").any()
