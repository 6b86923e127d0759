"""The 3D view's tools, by real events. Points on screen come from VTK's own projection, so ours is checked too."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu
from scipy.spatial.transform import Rotation

from phosa.model import edits
from phosa.model.appearance import world_from_camera
from phosa.model.corrections import Refusal
from phosa.model.observation import LANDMARKS
from phosa.model.project import Project
from phosa.model.scene import Collision, Ground
from phosa.model.settings import Settings
from phosa_gui.engine_client import ENGINE_COMMAND
from phosa_gui.fit import State
from phosa_gui.scene_tools.contacts import markers
from phosa_gui.scene_tools.gizmo import pivot_m
from phosa_gui.scene_tools.ink import HOT_COLOUR
from phosa_gui.scene_tools.parts import pairing
from phosa_gui.scene_tools.spots import Spot, nearest_on
from phosa_gui.viewport.picking import pick_in_photo
from planted_scenes import CAMERA, grey_photo
from scripted_engine import final_scene
from studio_driver import LEFT, PLAIN, pixels

PERSON, BENCH = "person-1", "bench-1"
CTRL = Qt.KeyboardModifier.ControlModifier


class Space:
    """Drives the 3D view."""

    def __init__(self, studio, project):
        self.studio, self.document, self.view = studio, studio.document, studio.window.scene_view
        studio.open_project(project)
        self.canvas = self.view.renderer.canvas
        self.settle()

    @property
    def scene(self):
        return self.document.scene

    @property
    def sight(self):
        return self.view.toolbox.sights[-1]

    def settle(self):
        """Until the fit is over, and the view has been drawn since."""
        self.studio.until(lambda: self.studio.window.fit.state is State.IDLE)
        before = self.view.toolbox.sights
        self.view.set_layers()
        self.studio.until(lambda: self.view.toolbox.sights is not before)

    def press(self, *keys):
        for key in keys:
            self.studio.press(key)
        self.settle()

    def at(self, point_m):
        renderer = self.canvas.renderer
        renderer.SetWorldPoint(*world_from_camera(self.scene) @ (*point_m, 1))
        renderer.WorldToDisplay()
        x, y, _ = np.array(renderer.GetDisplayPoint()) / self.canvas.devicePixelRatioF()
        return np.array([x, self.canvas.height() - y])

    def handle(self, name):
        return next(each for each in self.view.toolbox.tool.handles(self.sight) if each.name == name)

    def mouse(self, kind, point_px, modifiers=PLAIN, held=LEFT):
        point, button = QPointF(*point_px), Qt.MouseButton.NoButton if kind == "Move" else LEFT
        kind = getattr(QEvent.Type, "MouseMove" if kind == "Move" else f"MouseButton{kind}")
        QApplication.sendEvent(
            self.canvas, QMouseEvent(kind, point, self.canvas.mapToGlobal(point), button, held, modifiers)
        )

    def hover(self, point_px):
        self.mouse("Move", point_px, held=Qt.MouseButton.NoButton)

    def hold(self, start_px, *way_px, modifiers=PLAIN):
        self.mouse("Press", start_px)
        for point_px in way_px:
            self.mouse("Move", point_px, modifiers)

    def drag(self, *way_px, modifiers=PLAIN):
        self.hold(*way_px, modifiers=modifiers)
        self.mouse("Release", way_px[-1], held=Qt.MouseButton.NoButton)
        self.settle()

    def click(self, point_px):
        self.drag(point_px)

    def choose(self, text):
        menu = self.studio.dialog(QMenu)
        action = next(each for each in menu.actions() if each.text() == text)
        self.studio.click(menu, menu.actionGeometry(action).center())
        self.settle()

    def count(self, colour, within=12):
        return int((np.abs(pixels(self.view) - QColor(colour).getRgb()[:3]).max(axis=-1) <= within).sum())

    def chest_m(self):
        return self.scene.instance(PERSON).landmarks_m()[[5, 6, 11, 12]].mean(axis=0)

    def seat_m(self):
        """On top of the seat, near the end that the person does not hide."""
        bench = self.scene.instance(BENCH)
        faces = bench.shape.display.faces
        corners_m = bench.vertices_m()[faces[np.isin(faces, bench.shape.parts["seat"]).all(axis=1)]]
        face, weights = nearest_on(corners_m, corners_m.mean(axis=(0, 1)) + np.array([0.5, -0.2, 0]))
        return weights @ corners_m[face]


@pytest.fixture
def planted():
    """Under a camera that looks down a little, so that its frame is not the level one."""
    scene, tilt = final_scene(CAMERA), Rotation.from_euler("x", 8, degrees=True).as_matrix()
    tilted = [
        replace(each, rotation=tilt @ each.rotation, translation_m=tilt @ each.translation_m)
        for each in scene.instances
    ]
    return replace(scene, instances=tuple(tilted), ground=Ground(tuple((tilt @ (0, -1, 0)).tolist()), 1.2))


@pytest.fixture
def space(studio, planted):
    return Space(studio, Project(grey_photo(CAMERA), planted, Settings()))


def test_the_arrows_carry_the_selection_along_the_level_axes_in_one_step_each(space):
    space.press("G")
    assert "Click a person or an object" in space.studio.window.status.hint.text()
    space.click(space.at(space.seat_m()))
    level, viewpoint = world_from_camera(space.scene)[:3, :3], space.view.viewpoint
    for steps, (name, axis) in enumerate(zip("xyz", level, strict=True), start=1):
        before, knob_px = space.scene.instance(BENCH), space.handle(name).line_px[-1]
        # The point of the axis that lies under the knob should stay under the pointer.
        along_m = [pivot_m(before) + each_m * axis for each_m in np.linspace(0, 2, 400)]
        grabbed_m = min(along_m, key=lambda each: np.linalg.norm(space.at(each) - knob_px))
        space.drag(knob_px, space.at(grabbed_m + 0.1 * axis), space.at(grabbed_m - 0.23 * axis))
        after = space.scene.instance(BENCH)
        assert_allclose(after.translation_m - before.translation_m, -0.23 * axis, atol=0.005)
        assert after.holds.place and space.document.history.count() == steps
    assert space.view.viewpoint is viewpoint

    before, hub_px = space.scene.instance(BENCH), space.handle("view").line_px[0]
    space.drag(hub_px, hub_px + np.array([31, -17]))
    assert_allclose(space.at(pivot_m(space.scene.instance(BENCH))), hub_px + np.array([31, -17]), atol=0.5)
    space.press("Ctrl+Z")
    space.drag(hub_px, hub_px + np.array([31, -17]), modifiers=CTRL)
    steps = level @ (space.scene.instance(BENCH).translation_m - before.translation_m) / 0.1
    assert steps.any() and np.allclose(steps, steps.round())


@pytest.mark.parametrize("view", ["2", "4"])
def test_the_depth_handle_keeps_the_look_in_the_photo_even_when_seen_end_on(space, view):
    space.document.select(BENCH)
    space.press("G", view)
    before, (inner_px, knob_px) = space.scene.instance(BENCH), space.handle("depth").line_px
    space.drag(knob_px, knob_px + 0.5 * (knob_px - inner_px))
    after = space.scene.instance(BENCH)
    assert after.translation_m[2] > before.translation_m[2] + 0.1
    assert_allclose(CAMERA.project(after.vertices_m()), CAMERA.project(before.vertices_m()), atol=1e-6)


def test_rings_turn_about_the_middle_and_the_scale_ring_scales_about_it(space):
    space.document.select(BENCH)
    space.press("R", "5")
    before, up = space.scene.instance(BENCH), np.array(space.scene.ground.up)
    centre_px = space.at(pivot_m(before))
    way_px = [centre_px + 64 * np.array([np.cos(each), -np.sin(each)]) for each in np.radians([45, 150, 250, 257])]
    space.drag(*way_px, modifiers=CTRL)
    turned = space.scene.instance(BENCH)
    assert_allclose(
        turned.rotation, Rotation.from_rotvec(210 * up, degrees=True).as_matrix() @ before.rotation, atol=1e-6
    )
    assert_allclose(pivot_m(turned), pivot_m(before), atol=1e-6)

    space.press("3")  # from where that ring is a line, whose near side follows the pointer
    start_px = space.handle("y").line_px[10]
    space.drag(start_px, start_px + np.array([64 * np.radians(30), 0]))
    turn = Rotation.from_matrix(space.scene.instance(BENCH).rotation @ turned.rotation.T)
    assert_allclose(turn.as_rotvec(degrees=True), 30 * up, atol=1)

    space.press("S")
    centre_px = space.at(pivot_m(before))
    space.drag(centre_px + np.array([64, 0]), centre_px + np.array([80, 0]))
    assert space.scene.instance(BENCH).size_m == pytest.approx(1.25 * before.size_m, rel=0.01)
    assert_allclose(pivot_m(space.scene.instance(BENCH)), pivot_m(before), atol=1e-6)


def test_a_drag_is_previewed_and_escape_drops_it_and_a_lock_forbids_it(space):
    space.document.select(BENCH)
    space.press("G")
    scene, knob_px = space.scene, space.handle("y").line_px[-1]
    assert not space.count(HOT_COLOUR)
    space.hover(knob_px)
    assert space.count(HOT_COLOUR) > 50 and space.canvas.cursor().shape() == Qt.CursorShape.OpenHandCursor
    space.hold(knob_px, knob_px - np.array([0, 40]))
    assert space.scene.instance(BENCH).translation_m[1] < scene.instance(BENCH).translation_m[1] - 0.1
    space.press("Esc")
    space.mouse("Release", knob_px, held=Qt.MouseButton.NoButton)
    space.click(knob_px)
    assert space.scene is scene and space.document.tool == "move" and not space.document.history.count()

    space.document.edit(edits.SetLocked(BENCH, True), label="Lock")
    space.settle()
    assert "locked" in space.studio.window.status.hint.text()
    space.drag(knob_px, knob_px - np.array([0, 40]))
    assert_allclose(space.scene.instance(BENCH).translation_m, scene.instance(BENCH).translation_m)


def test_deleting_the_selection_in_mid_drag_ends_the_drag(space):
    space.document.select(BENCH)
    space.press("G")
    knob_px = space.handle("y").line_px[-1]
    space.hold(knob_px, knob_px - np.array([0, 20]))
    space.press("Delete")
    space.mouse("Move", knob_px - np.array([0, 40]))
    space.mouse("Release", knob_px, held=Qt.MouseButton.NoButton)
    assert [each.id for each in space.scene.instances] == [PERSON] and space.document.history.count() == 1


def test_the_view_still_moves_inside_every_tool(space):
    space.document.select(PERSON)
    for key in "GRSOPT":
        space.press(key, "1")
        start, corner_px = space.view.viewpoint, np.array([20, space.canvas.height() - 40])
        space.drag(corner_px, corner_px + np.array([30, 0]))
        turned = space.view.viewpoint
        space.studio.drag(space.canvas, by=(0, 30), button=Qt.MouseButton.RightButton)
        panned = space.view.viewpoint
        space.studio.wheel(space.canvas, QPoint(50, 200), 1)
        assert not np.allclose(turned.axes, start.axes) and not np.allclose(panned.target_m, turned.target_m)
        assert space.view.viewpoint.distance_m == pytest.approx(start.distance_m / 1.2)
    assert not space.document.history.count()


def test_the_meshes_stay_still_on_screen_when_a_refit_moves_the_ground(space):
    space.document.edit(edits.SetLocked(BENCH, True), label="Lock")
    space.settle()
    before_px, last = space.at(space.chest_m()), space.document.frame.snapshot
    space.document.add(replace(last, scene=replace(last.scene, ground=Ground((0.0, -1.0, 0.0), 1.6))))
    space.settle()
    assert_allclose(space.at(space.chest_m()), before_px, atol=0.01)


def test_a_joint_turns_with_its_ring_as_far_as_its_limit(space):
    space.document.select(PERSON)
    space.press("O", "4", "F")
    before = space.scene.instance(PERSON)
    skeleton = before.shape.skeleton
    knee, ankle = map(skeleton.names.index, ("left_knee", "left_ankle"))
    knee_px, ankle_px = (space.at(before.to_camera(before.bones.joints_m[each])) for each in (knee, ankle))
    space.click(knee_px)
    assert not space.document.history.count()

    def about_the_knee(*angles_deg):  # the person faces left from here, so anticlockwise bends it
        return [knee_px + 42 * np.array([np.cos(each), -np.sin(each)]) for each in np.radians(angles_deg)]

    space.drag(*about_the_knee(200, 240))
    after = space.scene.instance(PERSON)
    assert_allclose(np.degrees(after.angles_rad[knee] - before.angles_rad[knee]), (40, 0, 0), atol=3)
    assert space.at(after.to_camera(after.bones.joints_m[ankle]))[0] > ankle_px[0] + 20
    assert after.holds.joints == {"left_knee"}
    space.drag(*about_the_knee(240, 180, 120))
    assert space.scene.instance(PERSON).angles_rad[knee, 0] == pytest.approx(skeleton.lower_rad[knee, 0])


def test_a_joint_s_rings_do_not_outlast_the_project(space, planted):
    def rings():
        space.press("O")
        space.document.select(PERSON)
        return [each for each in space.view.toolbox.tool.handles(space.sight) if not each.knob]

    assert not rings()
    space.click(space.at(space.scene.instance(PERSON).landmarks_m()[LANDMARKS.index("left_knee")]))
    assert rings()
    space.studio.open_project(Project(grey_photo(CAMERA), planted, Settings()))
    assert not rings()


def test_one_key_seats_a_person_on_the_object_that_they_overlap(space, library):
    scene = replace(space.scene, contacts=(), categories={"bench": library.categories["bench"]})
    space.studio.open_project(Project(grey_photo(CAMERA), scene, Settings()))
    space.document.select(BENCH)
    space.press("Y")
    [pin] = space.scene.pins
    shape = space.scene.instance(BENCH).shape
    assert pin.object == BENCH and list(pin.object_point_m) in shape.display.vertices_m[shape.parts["seat"]].tolist()


def test_a_right_click_turns_an_object_around(space):
    before = space.scene.instance(BENCH).rotation
    point = QPointF(*space.at(space.seat_m())).toPoint()
    QTest.mouseClick(space.canvas, Qt.MouseButton.RightButton, pos=point)
    space.choose("Turn around")
    assert space.document.selection == BENCH
    assert space.scene.instance(BENCH).rotation[:, 2] @ before[:, 2] < -0.9


@pytest.mark.parametrize("order", [1, -1])
def test_two_clicks_pin_a_contact_and_its_marker_removes_it(space, order):
    space.press("P")
    chest_px, seat_m = space.at(space.chest_m()), space.seat_m()
    first_px, second_px = (chest_px, space.at(seat_m))[::order]
    space.click(first_px)
    space.press("Esc")
    assert space.document.tool == "pin"
    space.click(first_px)
    space.hover(second_px)
    assert space.count(HOT_COLOUR) > 80 and not space.scene.pins
    space.click(second_px)
    (pin,) = space.scene.pins
    assert (pin.person, pin.object) == (PERSON, BENCH)
    # The person is posed, so only a point of the rest frame comes back to where the click was.
    assert_allclose(space.at(Spot(PERSON, pin.body_point_m).find(*space.sight)), chest_px, atol=0.1)
    assert_allclose(space.scene.instance(BENCH).to_camera(np.array(pin.object_point_m)), seat_m, atol=0.03)

    space.click(chest_px)
    space.choose("Remove the pin")
    assert not space.scene.pins and space.document.history.count() == 2


def test_a_click_on_an_assumed_contact_switches_it_off(space):
    (marker,) = markers(*space.sight)
    assert marker.gap_m == 0.012
    space.click(space.at(marker.ends_m[0]))
    space.choose("Switch off the contact")
    assert space.scene.refusals == {Refusal(PERSON, "seat", BENCH)} and not markers(*space.sight)


def test_the_tape_measures_from_a_mesh_to_the_ground_and_follows_the_scene(space):
    space.press("T")
    tape, seat_m = space.view.toolbox.tape, space.seat_m()
    ground_m = np.linalg.solve(world_from_camera(space.scene), (1.1, 0, -4.2, 1))[:3]
    space.click(space.at(seat_m))
    space.click(space.at(ground_m))
    assert tape.length_m(space.sight) == pytest.approx(np.linalg.norm(seat_m - ground_m), abs=0.03)
    space.document.select(BENCH)
    space.press("G")
    knob_px = space.handle("y").line_px[-1]
    space.drag(knob_px, knob_px - np.array([0, 60]))
    assert space.seat_m()[1] < seat_m[1] - 0.2
    assert tape.length_m(space.sight) == pytest.approx(np.linalg.norm(space.seat_m() - ground_m), abs=0.03)
    space.press("T", "Esc")
    assert tape.length_m(space.sight) is None


def test_a_hidden_instance_is_neither_drawn_nor_framed_nor_picked(space):
    def orange(widget):
        red, _, blue = np.moveaxis(pixels(widget), -1, 0)
        return (red - blue > 80).sum()

    seat_px, photo = space.at(space.seat_m()), space.studio.window.photo_view
    space.press("M")
    space.studio.until(lambda: orange(space.view) > 500 and orange(photo) > 500)
    space.document.edit(edits.SetHidden(BENCH, True), label="Hide")
    space.studio.until(lambda: not orange(space.view) and not orange(photo))
    space.click(seat_px)
    assert space.document.selection is None and not markers(*space.sight)
    assert pick_in_photo(space.scene, CAMERA.project(space.seat_m()), True) is None
    space.press("3")
    assert space.at(space.chest_m())[0] == pytest.approx(space.canvas.width() / 2, abs=15)


def test_paired_parts_share_a_colour_and_collisions_are_marked(space):
    by_id = pairing(space.scene, space.document.library.categories).by_id
    assert dict(by_id[PERSON]) == dict(by_id[BENCH]) and list(dict(by_id[BENCH])) == ["seat"]
    space.press("V")
    drawn, ratio = pixels(space.view), space.view.devicePixelRatioF()
    seat, chest = (drawn[*(ratio * space.at(each)).astype(int)[::-1]] for each in (space.seat_m(), space.chest_m()))
    assert_allclose(seat / seat.max(), np.divide(by_id[BENCH][0][1], max(by_id[BENCH][0][1])), atol=0.1)
    assert np.ptp(chest) < 20

    error, last = space.studio.window.theme.colours.error, space.document.frame.snapshot
    assert not space.count(error)
    collision = Collision(PERSON, BENCH, tuple(space.chest_m()), 0.07)
    space.document.add(replace(last, scene=replace(last.scene, collisions=(collision,))))
    space.settle()
    assert space.count(error) > 80
    space.studio.choose_from_menu("contacts")
    space.settle()
    assert not space.count(error)


def test_the_frustum_holds_the_photo_upright_and_never_over_the_subjects(studio, planted):
    picture = np.zeros((CAMERA.height, CAMERA.width, 3), np.uint8)
    picture[:, :, 1], picture[: CAMERA.height // 2, : CAMERA.width // 2] = 255, (255, 0, 255)
    space = Space(studio, Project(replace(grey_photo(CAMERA), pixels=picture), planted, Settings()))
    space.press("A")
    magenta, green = (np.argwhere((pixels(space.view) == each).all(axis=-1)) for each in ((255, 0, 255), (0, 255, 0)))
    assert len(magenta) > 200 and (magenta.mean(axis=0) < green.mean(axis=0)).all()
    space.press("2")
    space.studio.wheel(space.canvas, space.canvas.rect().center(), -1)  # to just behind the camera
    space.settle()
    assert not space.count("#00ff00")


def test_a_kept_result_stands_beside_the_current_one_under_one_camera(space):
    def bench_middles_px():
        red, _, blue = np.moveaxis(pixels(space.canvas), -1, 0)
        found_px = np.argwhere(red - blue > 80)[:, ::-1] / space.view.devicePixelRatioF()
        boxes = [np.reshape(each.lens.rect.getCoords(), (2, 2)) for each in space.view.toolbox.sights]
        return [found_px[((low <= found_px) & (found_px < high)).all(1)].mean(axis=0) - low for low, high in boxes]

    def choose(text):
        choices = space.studio.workspace.scene_pane.choices
        choices.menu().popup(choices.mapToGlobal(choices.rect().bottomLeft()))  # a click would wait for it to close
        space.choose(text)

    choose("Keep this result")
    choose("Result 1")
    assert space.view.overlay.captions == ("Result 1", "Current")
    assert_allclose(*bench_middles_px(), atol=1)
    space.click(space.at(space.seat_m()))
    before_px, corner_px = bench_middles_px()[0], np.array([10, 60])
    space.drag(corner_px, corner_px + np.array([150, 0]))
    assert_allclose(*bench_middles_px(), atol=1)
    assert np.abs(bench_middles_px()[0] - before_px).max() > 5

    space.press("G")
    before_px, knob_px = bench_middles_px()[0], space.handle("y").line_px[-1]
    space.drag(knob_px, knob_px - np.array([0, 30]))
    kept_px, current_px = bench_middles_px()
    assert_allclose(kept_px, before_px, atol=1)
    assert current_px[1] == pytest.approx(kept_px[1] - 30, abs=5)

    choose("Independent composition")
    space.studio.until(lambda: space.view.overlay.captions == ("Independent composition", "Current"))
    space.press("C")
    assert len(space.view.toolbox.sights) == 1
    space.press("Shift+C", "C")
    assert space.view.overlay.captions == ("Result 2", "Current")


def test_the_real_fit_follows_a_pushed_limb_and_a_pin(start_studio, fitted_example):
    space = Space(start_studio(ENGINE_COMMAND), fitted_example)
    space.document.select(PERSON)
    space.press("O")

    def ankle_behind_hip_m():
        landmarks_m = space.scene.instance(PERSON).landmarks_m()
        return landmarks_m[LANDMARKS.index("right_ankle"), 2] - landmarks_m[LANDMARKS.index("right_hip"), 2]

    space.press("4", "F")
    before_m, person = ankle_behind_hip_m(), space.scene.instance(PERSON)
    ankle_m = person.to_camera(person.bones.joints_m[person.shape.skeleton.names.index("right_ankle")])
    space.drag(space.at(ankle_m), space.at(ankle_m * (1 - 0.2 / ankle_m[2])))
    assert ankle_behind_hip_m() - before_m == pytest.approx(-0.2, abs=0.06)

    space.document.select("person-2")
    space.press("P", "1", "F")
    sitter, bench = space.scene.instance("person-2"), space.scene.instance(BENCH)
    palm_m = sitter.vertices_m()[sitter.shape.parts["left_palm"]].mean(axis=0)
    space.click(space.at(palm_m))
    space.click(space.at(min(bench.vertices_m(), key=lambda each: np.linalg.norm(each - palm_m))))
    (pinned,) = (each for each in space.scene.contacts if each.pin)
    assert pinned.gap_m < 0.02 and markers(*space.sight)[0].gap_m == pytest.approx(pinned.gap_m, abs=0.002)


def test_the_nearest_point_of_some_faces_beats_any_sample_of_them():
    random = np.random.default_rng(0)
    for _ in range(30):
        corners_m, point_m = random.normal(size=(3, 3, 3)), random.normal(size=3)
        face, weights = nearest_on(corners_m, point_m)
        samples_m = random.dirichlet(np.full(3, 0.5), 2000) @ corners_m
        assert (weights >= 0).all() and weights.sum() == pytest.approx(1)
        assert np.linalg.norm(weights @ corners_m[face] - point_m) <= np.linalg.norm(samples_m - point_m, axis=2).min()


def test_the_tools_work_at_twice_the_scale(qapp):
    chosen = "arrows_carry or tape_measures or kept_result"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__, "-k", chosen]
    run = subprocess.run(command, env=os.environ | {"QT_SCALE_FACTOR": "2"}, capture_output=True, text=True)
    assert run.returncode == 0 and "3 passed" in run.stdout, run.stdout
