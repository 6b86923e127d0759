from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QPalette
from vtkmodules.vtkRenderingCore import vtkRenderer

from odd_scenes import odd_projects
from phosa.model.appearance import colours, world_from_camera
from phosa.model.camera import Camera
from phosa.model.project import Project
from phosa.model.settings import Settings
from phosa.pictures.silhouette import silhouette
from phosa_gui.viewport.actors import Actors, Screen
from phosa_gui.viewport.surfaces import Surfaces
from planted_scenes import CAMERA, grey_photo
from scripted_engine import DOG, final_scene
from studio_driver import pixels


def open_scene(studio, camera=CAMERA):
    studio.open_project(Project(grey_photo(camera), final_scene(camera), Settings()))
    studio.until(lambda: studio.workspace.side_pane.tree.items_by_id and coloured(studio.window.scene_view).any())
    return studio.document.scene


def coloured(widget, least=25):
    return np.ptp(pixels(widget), axis=-1) > least


def in_photo_view(studio, point_m):
    return studio.window.photo_view.to_widget.map(QPointF(*studio.document.scene.camera.project(point_m))).toPoint()


def in_scene_view(studio, point_m):
    """By VTK's own projection, so that our rays are checked against what it draws."""
    canvas = studio.window.scene_view.renderer.canvas
    canvas.renderer.SetWorldPoint(*world_from_camera(studio.document.scene) @ (*point_m, 1))
    canvas.renderer.WorldToDisplay()
    x, y, _ = np.array(canvas.renderer.GetDisplayPoint()) / canvas.devicePixelRatioF()
    return QPoint(round(x), round(canvas.height() - y))


def chest_m(person):
    return person.landmarks_m()[[5, 6, 11, 12]].mean(axis=0)


def inspector(studio):
    return studio.workspace.side_pane.inspector


@pytest.mark.parametrize("notches", [0, 4])
def test_the_meshes_lie_on_the_photo_exactly_even_with_an_off_centre_camera(studio, notches):
    camera = Camera(640, 480, 600.0, 660.0, 250.0, 190.0)
    scene, view = open_scene(studio, camera), studio.window.photo_view
    studio.press("M")
    studio.press("K")
    studio.wheel(view, in_photo_view(studio, chest_m(scene.instances[0])), notches)
    studio.drag(view, by=(25, -15))

    to_widget, ratio = view.to_widget, view.devicePixelRatioF()
    scale, corner = ratio * to_widget.m11(), ratio * np.array([to_widget.dx(), to_widget.dy()])
    seen_as = Camera(*pixels(view).shape[1::-1], *scale * camera.focal_px, *scale * camera.centre_px + corner)
    expected = np.any([silhouette(seen_as, each.vertices_m(), each.shape.display.faces) for each in scene.instances], 0)

    def registered():
        drawn = coloured(view)
        assert (drawn & expected).sum() / (drawn | expected).sum() > 0.9
        np.testing.assert_allclose(np.argwhere(drawn).mean(axis=0), np.argwhere(expected).mean(axis=0), atol=0.5)

    studio.qtbot.waitUntil(registered, timeout=20_000)


def test_the_wheel_zooms_about_the_pointer_and_a_key_shows_the_whole_photo_again(studio):
    scene, view = open_scene(studio), studio.window.photo_view
    whole, chest = view.to_widget, chest_m(scene.instances[0])
    pointer = in_photo_view(studio, chest)
    studio.wheel(view, pointer, 5)
    assert view.to_widget.m11() == pytest.approx(whole.m11() * 1.2**5)
    assert (in_photo_view(studio, chest) - pointer).manhattanLength() <= 2
    studio.press("Ctrl+0")
    assert view.to_widget == whole


def test_layer_switches_and_opacity_change_the_picture(studio):
    open_scene(studio)
    view = studio.window.photo_view
    dog = view.to_widget.map(QPointF(*DOG.mask.box.centre)).toPoint()
    studio.until(lambda: pixels(view)[dog.y(), dog.x(), 2] > 138)
    studio.press("M")
    studio.until(lambda: pixels(view)[dog.y(), dog.x(), 2] == 128)
    with_meshes = coloured(view).sum()
    studio.press("E")
    studio.until(lambda: 0 < coloured(view).sum() < with_meshes / 10)
    studio.press("K")
    studio.until(lambda: not coloured(view).any())
    studio.press("E")
    studio.until(lambda: coloured(view).any())
    studio.click(studio.workspace.photo_pane.opacity, QPoint(1, 10))
    studio.until(lambda: not coloured(view).any())


def test_one_selection_and_one_colour_across_the_views_the_tree_and_the_inspector(studio):
    scene, tree = open_scene(studio), studio.workspace.side_pane.tree
    photo, canvas = studio.window.photo_view, studio.window.scene_view.renderer.canvas
    person, bench = scene.instances
    studio.press("K")

    studio.click(photo, in_photo_view(studio, chest_m(person)))
    assert tree.selectedItems() == [tree.items_by_id["person-1"]]
    assert inspector(studio).sizes.known.text() == f"{person.extents_m()[1]:.2f} m"

    seat_m = bench.vertices_m()[bench.shape.parts["seat"]]
    studio.click(canvas, in_scene_view(studio, (3 * seat_m[seat_m[:, 0].argmax()] + seat_m.mean(axis=0)) / 4))
    assert tree.selectedItems() == [tree.items_by_id["bench-1"]]
    assert inspector(studio).title.text() == "bench-1"
    studio.click(canvas, QPoint(3, 3))
    assert not tree.selectedItems()

    studio.click(tree.viewport(), tree.visualItemRect(tree.items_by_id["dog-1"]).center())
    assert studio.document.selection == "dog-1"
    assert tree.items_by_id["dog-1"].text(1) == "no mesh"
    assert scene.occluders[0].omission.remedy in inspector(studio).status.text()

    def hue(colour):
        return (colour - np.min(colour)) / np.ptp(colour)

    for view, point in ((photo, in_photo_view), (canvas, in_scene_view)):
        x, y = point(studio, chest_m(person)).toTuple()
        np.testing.assert_allclose(hue(pixels(view)[y, x]), hue(np.array(colours(scene)["person-1"])), atol=0.1)


def test_view_keys_frame_the_subjects_until_the_user_moves_the_camera(studio):
    scene, view = open_scene(studio), studio.window.scene_view
    canvas = view.renderer.canvas
    for key, direction in (("3", (0, 0, -1)), ("5", (0, -1, 0)), ("4", (-1, 0, 0))):
        studio.press(key)
        studio.until(lambda direction=direction: np.allclose(canvas.camera.direction, direction, atol=1e-6))
        rows, columns = np.nonzero(coloured(canvas, least=80))  # the meshes, not the camera's faint lines
        extents = np.ptp(rows) / canvas.height(), np.ptp(columns) / canvas.width()
        assert 0.5 < max(extents) < 0.9

    studio.drag(canvas, by=(50, 0))
    studio.until(lambda: np.allclose(canvas.camera.direction, (-np.sin(np.radians(70)), 0, -np.cos(np.radians(70)))))
    assert studio.document.selection is None
    chest = chest_m(scene.instances[0])
    before = in_scene_view(studio, chest)
    studio.drag(canvas, by=(0, 40), button=Qt.MouseButton.RightButton)
    studio.until(lambda: abs(in_scene_view(studio, chest).y() - before.y() - 40) < 8)
    moved = view.viewpoint
    studio.press("Ctrl+R")
    studio.until_fitted()
    assert view.viewpoint is moved

    studio.press("2")
    studio.until(lambda: np.allclose(canvas.camera.position, (0, 1.2, 0), atol=1e-6))
    assert (in_scene_view(studio, chest) - in_photo_view(studio, chest)).manhattanLength() <= 3


def test_the_views_are_equally_large_on_a_small_screen_and_follow_the_theme(studio):
    open_scene(studio)
    window = studio.window
    assert window.minimumSizeHint().width() <= 1090 and window.minimumSizeHint().height() <= 600  # 1366 x 768 at 125%
    assert abs(window.photo_view.width() - window.scene_view.width()) <= 1
    assert window.photo_view.height() == window.scene_view.height()
    for theme, dark in (("dark", True), ("light", False)):
        studio.choose_from_menu(theme)
        assert (window.palette().color(QPalette.ColorRole.Window).lightness() < 128) == dark
        for part in (
            window.scene_view,
            studio.workspace.curves,
            studio.workspace.side_pane.tree,
            studio.workspace.side_pane.inspector,
        ):
            studio.until(lambda part=part, dark=dark: (np.median(pixels(part)) < 128) == dark)


def test_only_what_changed_is_posed_again_and_in_place():
    scene, surfaces = final_scene(CAMERA), Surfaces()
    person, bench = scene.instances
    rest_m = person.shape.proxy.vertices_m.copy()
    first = dict(surfaces.of(scene))
    stamps = {name: surface.display.GetMTime() for name, surface in first.items()}
    bent = replace(person, angles_rad=person.angles_rad * 0.5)
    second = surfaces.of(replace(scene, instances=(bent, replace(bench, translation_m=bench.translation_m + 1))))
    assert second == first
    np.testing.assert_array_equal(person.shape.proxy.vertices_m, rest_m)
    assert second["bench-1"].display.GetMTime() == stamps["bench-1"]
    assert second["person-1"].display.GetMTime() > stamps["person-1"]
    np.testing.assert_allclose(bent.to_camera(second["person-1"].display.points).max(0), bent.vertices_m().max(0), 1e-5)


def test_a_crowd_gains_its_detail_over_several_frames_and_what_is_out_of_view_gains_none():
    crowd = odd_projects(Project(grey_photo(), final_scene(CAMERA), Settings()))["crowd"].scene
    actors, surfaces = Actors(renderer := vtkRenderer()), Surfaces().of(crowd)

    def shown_faces(rect, zoom):
        actors.show(surfaces, np.eye(4), Screen(lambda at_m: zoom * CAMERA.project(at_m), rect), None, fine=True)
        return sum(
            each.GetMapper().GetInput().GetNumberOfCells() for each in renderer.GetActors() if each.GetVisibility()
        )

    proxies = sum(len(each.shape.proxy.faces) for each in crowd.instances)
    assert shown_faces(QRectF(-900, -900, 10, 10), zoom=5) == shown_faces(QRectF(0, 0, 64, 48), zoom=0.02) == proxies
    frames = [shown_faces(whole := QRectF(0, 0, 3200, 2400), zoom=5)]
    while actors.unfinished:
        frames.append(shown_faces(whole, zoom=5))
    assert 0 < max(np.diff([proxies, *frames])) <= 30_000
    assert 100_000 < frames[-1] - proxies < 160_000
