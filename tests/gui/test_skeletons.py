"""Objects' keypoints in the window, under real mouse and key events. The fit is a script that moves nothing."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

from flat_segmenter import flat_photo
from library_driver import Librarian, retype
from phosa.library.library import Library
from phosa.model.edits import SetLocked
from phosa.model.flexing import modes
from phosa.model.mask import Box
from phosa.model.observation import LANDMARKS, Keypoints, Landmarks
from phosa.model.project import Project
from phosa.model.settings import Settings
from phosa.model.wireframes import keypoints_m
from phosa_gui.viewport.figures import of_person_within
from scripted_engine import _standing, final_scene
from studio_driver import LEFT, PLAIN, pixels

RIGHT, CTRL = Qt.MouseButton.RightButton, Qt.KeyboardModifier.ControlModifier
SEEN, HIDDEN = "left_back_top", "right_back_top"


@pytest.fixture
def seated(studio):
    """With a chair that faces the camera, of which the photo shows the left side."""
    photo = flat_photo("flat.png")
    scene = final_scene(camera := photo.camera())
    chair = _standing(camera, Library().exemplar("chair", "dining"), "chair-1", -0.9, 3.6)
    points_m = keypoints_m(chair)
    points_px = camera.project(np.array(list(points_m.values())))
    found = Keypoints(tuple(points_m), points_px, np.repeat([1.0, 0.0], 7), np.ones(14))
    chair = replace(chair, observation=replace(chair.observation, keypoints=found))
    studio.open_project(Project(photo, replace(scene, instances=(*scene.instances, chair)), Settings()))
    return studio


def chair(studio):
    return studio.document.scene.instance("chair-1")


def placed_px(studio, name):
    found = studio.document.scene.observation(name).keypoints
    return {each: tuple(found.points_px[found.names.index(each)]) for each in found.placed}


def on_photo(studio, point_px):
    return studio.window.photo_view.to_widget.map(QPointF(*point_px)).toPoint()


def own_px(studio, name):
    return studio.document.scene.camera.project(keypoints_m(chair(studio))[name])


def drag(widget, start, end, release=True):
    QTest.mousePress(widget, LEFT, PLAIN, start)
    for point in ((start + end) / 2, end):
        QTest.mouseMove(widget, point)
    if release:
        QTest.mouseRelease(widget, LEFT, PLAIN, end)


def test_both_views_show_the_skeleton_with_hidden_points_dimmed(seated):
    photo, space = seated.window.photo_view, seated.window.scene_view
    for keys in ("E", "M", "2"):
        seated.press(keys)
    seated.until(lambda: space.toolbox.sights and np.allclose(space.toolbox.sights[-1].lens.eye_m, 0, atol=1e-3))

    def in_space(name):
        return QPoint(*map(round, space.toolbox.sights[-1].lens.project(keypoints_m(chair(seated))[name])))

    for view, keys, place in (
        (photo, "K", lambda name: on_photo(seated, own_px(seated, name))),
        (space.overlay, "Shift+K", in_space),
    ):
        before = pixels(view)
        seated.press(keys)
        seated.until(lambda view=view, before=before: (pixels(view) != before).any())
        change = np.abs(pixels(view) - before).sum(axis=2)
        points = (place(name) * view.devicePixelRatioF() for name in (SEEN, HIDDEN))
        seen, hidden = (change[at.y() - 3 : at.y() + 4, at.x() - 3 : at.x() + 4].sum() for at in points)
        assert seen > 1.3 * hidden > 0


def test_a_drag_places_a_keypoint_in_one_step_and_a_right_click_forgets_it(seated):
    view, history = seated.window.photo_view, seated.document.history
    seated.press("J")
    start, end_px = on_photo(seated, own_px(seated, HIDDEN)), own_px(seated, HIDDEN) + np.array([-30, -20])
    drag(view, start, on_photo(seated, end_px), release=False)
    seated.press("Esc")
    QTest.mouseRelease(view, LEFT, PLAIN, start)
    assert history.count() == 0

    drag(view, start, on_photo(seated, end_px))
    assert (history.count(), seated.document.selection) == (1, "chair-1")
    assert placed_px(seated, "chair-1") == {HIDDEN: pytest.approx(end_px, abs=2)}
    assert "chair-1" in seated.document.scene.todo
    QTest.mouseClick(view, RIGHT, PLAIN, on_photo(seated, end_px))
    assert HIDDEN not in chair(seated).observation.keypoints.names
    seated.press("Ctrl+Z")
    assert HIDDEN in placed_px(seated, "chair-1")


def test_a_slider_is_previewed_and_one_drag_is_one_step(seated):
    history, usual = seated.document.history, modes(chair(seated))
    seated.document.select("chair-1")
    inspector = seated.workspace.side_pane.inspector
    seated.until(lambda: len(inspector.modes.sliders) == 5 and inspector.modes.sliders[1].width() > 60)
    slider = inspector.modes.sliders[1]
    start, end = QPoint(10, slider.height() // 2), QPoint(slider.width(), slider.height() // 2)

    drag(slider, start, end, release=False)
    assert modes(chair(seated))[1] == pytest.approx(2.7)
    seated.press("Esc")
    QTest.mouseMove(slider, start)
    QTest.mouseRelease(slider, LEFT, PLAIN, start)
    seated.wheel(slider, start, 1)
    assert (history.count(), modes(chair(seated)).tolist()) == (0, usual.tolist())

    drag(slider, start, end)
    assert (history.count(), seated.document.previewing) == (1, False)
    assert modes(chair(seated)) == pytest.approx([usual[0], 2.7, *usual[2:]])
    seated.press("Ctrl+Z")
    assert slider.value() == round(10 * usual[1])
    seated.document.edit(SetLocked("chair-1", True), label="Lock")
    assert not slider.isEnabled()
    seated.document.select("bench-1")
    assert not inspector.modes.isVisible()


def test_the_file_menu_exports_keypoints_with_yaw(seated):
    seated.until(seated.window.commands["export_keypoints"].isEnabled)
    seated.choose_from_menu("export_keypoints")
    seated.type_path(path := seated.folder / "a.keypoints.json")
    seated.until(path.exists)
    [written] = json.loads(path.read_text())["objects"]
    assert (written["id"], written["yaw_deg"]) == ("chair-1", pytest.approx(-90, abs=0.1))
    assert written["keypoints"][SEEN] == pytest.approx(keypoints_m(chair(seated))[SEEN])
    assert written["keypoints_px"][HIDDEN] == pytest.approx(own_px(seated, HIDDEN))
    assert HIDDEN in written["keypoints_guessed"]


def test_keypoints_placed_in_the_library_are_clicked_on_the_photo(seated):
    librarian, name = Librarian(seated), seated.document.scene.instance("bench-1").shape.name
    librarian.open("bench")
    librarian.shelf.choose(name)
    painter = librarian.painter
    seated.until(lambda: painter.ready)
    for keys in ("K", "M", "5"):
        seated.press(keys)
    canvas, shape = painter.view.renderer.canvas, painter.shape
    height_m = shape.display.vertices_m[shape.parts["seat"], 1].max()

    def at(x_m):
        return QPoint(*map(round, painter.view.lens.project(np.array([x_m, height_m, 0.1]))))

    def saved_x_m():
        librarian.until_saved()
        wireframe = Library().exemplar("bench", name).keypoints
        return dict(zip(wireframe.names, wireframe.points.vertices_m[:, 0], strict=True))

    retype(painter.keypoint_name, "Seat <end>")
    QTest.mouseClick(canvas, LEFT, PLAIN, at(0.5))
    assert saved_x_m() == pytest.approx({"left_seat_end": 0.5, "right_seat_end": -0.5}, abs=0.03)
    QTest.mouseClick(canvas, LEFT, PLAIN, at(0.5))
    assert librarian.shelf.history.count() == 1, "a click on a keypoint does not move it"
    drag(canvas, at(-0.5), at(-0.3))
    QTest.mouseClick(canvas, LEFT, PLAIN, at(0))
    assert saved_x_m() == pytest.approx({"left_seat_end": 0.3, "right_seat_end": -0.3, "point_1": 0}, abs=0.03)
    QTest.mouseClick(canvas, LEFT, CTRL, at(0.3))
    assert list(saved_x_m()) == ["point_1"]
    seated.press("Ctrl+Z")
    assert len(saved_x_m()) == 3
    assert len(Library().exemplar("bench", name).display.faces) == len(shape.display.faces)

    seated.press("Ctrl+1")
    seated.document.select("bench-1")
    seated.until(seated.window.commands["anew"].isEnabled)
    seated.press("Shift+J")
    QTest.mouseClick(seated.window.photo_view, LEFT, PLAIN, on_photo(seated, (500, 200)))
    seated.click(seated.workspace.photo_pane.keypoints.object_turns.buttons["Back"])
    for button, point_px in ((LEFT, (450, 300)), (RIGHT, (10, 10)), (LEFT, (400, 310))):
        QTest.mouseClick(seated.window.photo_view, button, PLAIN, on_photo(seated, point_px))
    wanted_px = {"left_seat_end": pytest.approx((450, 300), abs=2), "point_1": pytest.approx((400, 310), abs=2)}
    assert placed_px(seated, "bench-1") == wanted_px
    assert not seated.workspace.photo_pane.keypoints.object_turns.isVisible()


def test_the_photo_and_the_inspector_agree_on_which_joints_were_seen():
    confidence, points_px = np.zeros(len(LANDMARKS)), np.full((len(LANDMARKS), 2), 5.0)
    nose, hip, knee = map(LANDMARKS.index, ("nose", "left_hip", "left_knee"))
    confidence[[nose, hip, knee]], points_px[knee] = (0.9, 0.4, 0.4), (5, 50)
    figure = of_person_within(Landmarks(points_px, confidence), Box(0, 0, 10, 10))
    assert (set(figure.seen), set(figure.points_px)) == ({"nose"}, {"nose", "left_hip"})
