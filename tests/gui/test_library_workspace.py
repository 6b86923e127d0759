"""The Library, and meshes in the scene, through real events. The fit is a script; the proxies are real."""

import json
import shutil
import threading
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QColorDialog, QLineEdit, QMenu

from library_driver import PLANK_M, Librarian, plank_file, retype
from phosa.library.comparing import same_labels
from phosa.library.library import Library
from phosa.model.primitives import stand_in
from phosa_gui.library.import_dialog import ImportDialog
from phosa_gui.library.parts import COLOUR, EYE, NAME
from scripted_engine import DOG
from small_projects import PLANK


@pytest.fixture
def librarian(studio):
    return Librarian(studio)


def pairs(category):
    return {(pair.part, pair.body_part) for pair in Library().categories[category].pairs}


def name_part(librarian, name):
    retype(next(each for each in librarian.page.parts.tree.findChildren(QLineEdit) if each.isVisible()), name)
    for _ in range(3):  # Qt closes the editor, and then the list takes its text
        QApplication.processEvents()
    librarian.until_saved()


def test_parts_and_pairs_are_saved_as_they_change_with_no_photo_open(studio, librarian):
    librarian.open("tennis racket")
    studio.press("F2")
    name_part(librarian, "Grip <b>")
    held = {pair for pair in pairs("tennis racket") if pair[0] != "surface"}
    assert held == {("grip <b>", "left_palm"), ("grip <b>", "right_palm")}
    assert all(list(shape.parts) == ["grip <b>"] for shape in Library().exemplars("tennis racket"))

    studio.press("Ctrl+N")
    name_part(librarian, "grip <b>")
    assert "already" in studio.window.banner.texts[0]
    librarian.stroke((0, 0.01, -0.3), (0, 0.01, -0.25))
    librarian.tick(librarian.page.pairs.boxes["seat"])
    assert ("part", "seat") in pairs("tennis racket")
    librarian.click_part(2, COLOUR)
    studio.dialog(QColorDialog).setCurrentColor(QColor(1, 2, 3))
    studio.dialog(QColorDialog).accept()
    librarian.until_saved()
    assert Library().categories["tennis racket"].part_colours["part"] == (1, 2, 3)

    steps = librarian.shelf.history.count()
    librarian.click_part(2, EYE)
    librarian.stroke((0, 0.01, -0.2), (0, 0.01, -0.15))
    assert librarian.shelf.history.count() == steps, "a hidden part takes no paint"
    librarian.command("delete_part")
    assert ("part", "seat") not in pairs("tennis racket")
    librarian.command("reset_category")
    assert not Library().is_changed("tennis racket")

    librarian.open("bench")
    for _ in range(2):
        studio.press("Ctrl+Z")
    librarian.until_saved()
    assert librarian.shelf.entry.name == "tennis racket"
    assert ("part", "seat") in pairs("tennis racket")
    assert len(Library().exemplar("tennis racket", librarian.shelf.shape.name).parts["part"])


def test_the_library_opens_at_a_newly_selected_object_and_otherwise_where_it_was_left(studio, librarian):
    def visit():
        studio.press("Ctrl+1")
        studio.press("Ctrl+2")
        studio.until(lambda: not librarian.shelf.files.jobs)
        return librarian.shelf.entry.name

    studio.fit()
    assert visit() == "bench", "the photo's largest object"
    librarian.open("laptop")
    assert visit() == "laptop"
    studio.document.select("bench-1")
    assert visit() == "bench"
    librarian.open("laptop")
    assert visit() == "laptop"


def test_a_part_of_the_body_keeps_its_pairs_in_every_category(studio, librarian):
    librarian.open("person")
    librarian.command("delete_part")
    assert "only be repainted" in studio.window.banner.texts[0]
    studio.press("Ctrl+N")
    name_part(librarian, "crown")
    librarian.stroke((0, 0.7, 0), (0.02, 0.7, 0))
    librarian.open("laptop")
    librarian.tick(librarian.page.pairs.boxes["crown"])
    librarian.open("person")
    librarian.click_part(6, NAME)
    studio.press("F2")
    name_part(librarian, "head")
    assert "head" in Library().body.parts
    assert {"head", "crown"} & {body_part for _, body_part in pairs("laptop")} == {"head"}


def test_changes_reach_the_scene_and_keys_stay_in_their_workspace(studio, librarian):
    studio.fit()
    studio.document.select("bench-1")
    studio.click(studio.workspace.side_pane.inspector.buttons["paint_selection"])
    librarian.until_saved()
    bench = studio.document.scene.instance("bench-1")
    assert studio.window.in_library and librarian.shelf.shape.name == bench.shape.name
    assert librarian.page.isAncestorOf(studio.window.scene_view)
    for keys in ("L", "Del", "H", "B", "Ctrl+Z"):
        studio.press(keys)
    assert studio.document.history.count() == 0 and studio.document.tool == "select"

    top_m = bench.shape.display.vertices_m[bench.shape.parts["seat"]].mean(axis=0)
    librarian.stroke(top_m, top_m + np.array([0.2, 0, 0]))
    painted = studio.document.scene.instance("bench-1").shape
    assert same_labels(painted, Library().exemplar("bench", painted.name)) and not same_labels(painted, bench.shape)
    length_m = librarian.shelf.entry.category.length_m
    retype(librarian.page.traits.fields["length"], f"{200 * length_m} cm")
    retype(librarian.page.traits.fields["fine"], "50%")
    retype(librarian.page.traits.fields["spread"], "0")
    assert "from 1 to 100%" in studio.window.banner.texts[0]
    librarian.tick(librarian.page.traits.boxes["upright"])
    category = studio.document.scene.categories["bench"]
    assert (category.scale, category.reach.fine, category.upright) == (pytest.approx(2), 0.5, False)
    assert category == Library().categories["bench"]

    studio.press("Ctrl+1")
    assert studio.workspace.isAncestorOf(studio.window.scene_view)
    studio.press("Ctrl+Z")
    assert studio.document.scene.instance("bench-1").shape is bench.shape
    assert Library().categories["bench"] == category


def test_labels_and_categories_travel_as_files(studio, librarian, home):
    Library().save(stand_in("box", "bench", (1.6, 0.5, 0.5)))
    librarian.open("bench")
    studio.click(next(tile for tile in librarian.page.browser.tiles if tile.shape.name == "box"))
    studio.choose_from_menu("carry_labels")
    menu = studio.dialog(QMenu)
    studio.click(menu, menu.actionGeometry(menu.actions()[0]).center())
    librarian.until_saved()
    box = Library().exemplar("bench", "box")
    assert np.median(box.display.vertices_m[box.parts["seat"], 1]) > 0.2

    for choice, name in enumerate(("box.json", "proxy.json")):
        studio.choose_from_menu("export_labels")
        menu = studio.dialog(QMenu)
        studio.click(menu, menu.actionGeometry(menu.actions()[choice]).center())
        studio.type_path(studio.folder / name)
        librarian.until_saved()
    studio.choose_from_menu("export_category")
    studio.type_path(studio.folder / "bench.phosa-category")
    librarian.until_saved()
    on_proxy = json.loads((studio.folder / "proxy.json").read_text())["labels"]["seat"]
    assert np.median(box.proxy.vertices_m[on_proxy, 1]) > 0.2
    labels = json.loads((studio.folder / "box.json").read_text())
    assert labels["labels"]["seat"] == box.parts["seat"].tolist()
    (studio.folder / "other.json").write_text(json.dumps({"labels": {"corner": [3, 5]}}))
    studio.drop(studio.folder / "other.json")
    librarian.until_saved()
    assert Library().exemplar("bench", "box").parts["corner"].tolist() == [3, 5]

    studio.drop(studio.folder / "bench.phosa-category")
    studio.answer("No")
    librarian.until_saved()
    assert "corner" in Library().exemplar("bench", "box").parts
    studio.choose_from_menu("remove_exemplar")
    studio.answer("Yes")
    librarian.until_saved()
    assert not Library().has("bench", "box")
    shutil.rmtree(home / "library")
    studio.drop(studio.folder / "bench.phosa-category")
    librarian.until_saved()
    assert Library().exemplar("bench", "box").parts.keys() == box.parts.keys()


def test_a_failed_import_or_save_leaves_the_library_as_it_was(studio, librarian, home):
    (studio.folder / "points.obj").write_text("v 0 0 0\nv 1 0 0\n")
    studio.drop(studio.folder / "points.obj")
    studio.until(lambda: studio.window.banner.texts)
    assert "no faces" in studio.window.banner.texts[0]

    studio.drop(plank_file(studio.folder))
    dialog = studio.dialog(ImportDialog)
    retype(dialog.length, "long")
    assert "not a length" in dialog.problem.text()
    retype(dialog.length, "1 m")
    assert dialog.progress.isVisible()
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    librarian.open("bench")
    assert not list(home.glob("library/*/*"))

    (home / "library").write_text("in the folder's way")
    librarian.tick(box := librarian.page.pairs.boxes["left_foot"])
    assert "library" in studio.window.banner.texts[0]
    assert not box.isChecked()
    (home / "library").unlink()
    studio.press("Ctrl+Y")
    studio.until(lambda: not librarian.shelf.files.jobs)
    assert box.isChecked() and Library().is_changed("bench")


def test_a_change_or_an_undo_waits_for_a_reset_that_is_under_way(studio, librarian):
    librarian.open("bench")
    librarian.tick(librarian.page.pairs.boxes["left_palm"])
    librarian.shelf.files.run(partial((slow_disk := threading.Event()).wait, 30), lambda _: None)
    studio.choose_from_menu("reset_category")
    librarian.page.pairs.boxes["right_palm"].click()
    studio.press("Ctrl+Z")
    assert "still busy" in studio.window.banner.texts[0]
    slow_disk.set()
    studio.until(lambda: not librarian.shelf.files.jobs)
    assert librarian.shelf.history.index() == 2 and not Library().is_changed("bench")


def test_a_change_made_by_another_studio_is_never_written_over(studio, librarian):
    librarian.open("bench")
    Library().save_category(Library().category("bench").resized(2.5))
    librarian.tick(box := librarian.page.pairs.boxes["left_palm"])
    assert "Another program has changed" in studio.window.banner.texts[0]
    assert librarian.page.traits.fields["length"].text() == "2.50 m"
    pairs = Library().category("bench").pairs
    librarian.tick(box)
    assert Library().category("bench").pairs != pairs
    assert Library().category("bench").length_m == 2.5


def test_an_imported_category_is_offered_at_once_and_a_mesh_takes_an_objects_place(studio, librarian):
    studio.fit()
    studio.drop(plank_file(studio.folder), onto=studio.workspace.side_pane)
    dialog = studio.dialog(ImportDialog)
    assert (dialog.category.currentText(), dialog.up.currentText(), dialog.length.text()) == ("plank", "+Z", "0.9 m")
    QTest.keyClick(dialog.up, Qt.Key.Key_Home)  # +X, so that it stands on its edge
    (studio.folder / "labels.json").write_text(json.dumps({"labels": {"neck": [0, 1]}}))
    studio.click(dialog.labels)
    studio.type_path(studio.folder / "labels.json")
    studio.until(lambda: dialog.labels.text() == "neck")
    librarian.finish_import(category="Guitar", length="180 cm")
    guitar = Library().exemplar("guitar", "plank")
    assert np.ptp(guitar.display.vertices_m, axis=0) == pytest.approx(2 * PLANK_M[[1, 0, 2]], abs=1e-3)
    assert studio.window.in_library and guitar.parts["neck"].tolist() == [0, 1]

    studio.press("Ctrl+1")
    studio.press("N")
    adding, view = studio.workspace.photo_pane.adding, studio.window.photo_view
    studio.click(view, view.to_widget.map(QPointF(560, 60)).toPoint())
    studio.until(lambda: adding.proposal and adding.buttons["guitar"].isEnabled())
    studio.click(adding.buttons["guitar"])
    studio.until_fitted()
    assert studio.document.scene.instance("guitar-1").shape.name == "plank"

    at = view.to_widget.map(QPointF(*DOG.mask.box.centre)).toPoint()
    studio.drop(plank_file(studio.folder, "kennel.ply"), onto=view, at=at)
    studio.dialog(ImportDialog).keep.click()
    librarian.finish_import()
    assert studio.document.scene.instance("dog-1").shape.name == "kennel"
    assert "dog" not in Library().categories and not studio.window.in_library


def test_a_stand_in_has_its_typed_size_and_joins_the_library_when_painted(studio, librarian):
    studio.fit()
    inspector = studio.workspace.side_pane.inspector
    view, plank = studio.window.scene_view, plank_file(studio.folder)
    studio.until(lambda: view.toolbox.sights and view.toolbox.sights[-1].scene.finished)
    hips_px = view.toolbox.sights[-1].lens.project(studio.document.scene.instance("person-1").translation_m)
    studio.drop(plank, onto=view, at=QPointF(*hips_px).toPoint())
    assert "person-1 is a person" in studio.window.banner.texts[0]

    studio.document.select("dog-1")
    studio.click(inspector.offers["teach"])
    studio.type_path(plank)
    assert studio.dialog(ImportDialog).category.currentText() == "dog"
    QTest.keyClick(studio.dialog(ImportDialog), Qt.Key.Key_Escape)
    studio.click(inspector.stand_ins.kinds["cylinder"])
    retype(inspector.stand_ins.fields[0], "30 cm")
    retype(inspector.stand_ins.fields[1], "0.5", enter=False)
    studio.click(inspector.stand_ins.use)
    studio.until_fitted()
    dog = studio.document.scene.instance("dog-1")
    assert dog.holds.size and dog.extents_m() == pytest.approx((0.3, 0.5, 0.3))

    studio.press("Shift+P")
    studio.until(lambda: studio.window.in_library)
    librarian.stroke((0, 0.25, 0), (0.05, 0.25, 0))
    assert len(studio.document.scene.instance("dog-1").shape.parts["grip"])
    studio.choose_from_menu("remove_category")
    studio.answer("Yes")
    librarian.until_saved()
    assert "dog" not in Library().categories
    studio.press("Ctrl+Z")
    librarian.until_saved()
    assert "grip" in Library().exemplar("dog", "cylinder").parts


def test_a_way_of_use_is_added_paired_renamed_and_removed(librarian):
    def ways():
        found = Library().categories["bench"].ways
        return {way: {(pair.part, pair.body_part) for pair in pairs} for way, pairs in found.items()}

    librarian.open("bench")
    panel, part, built_in = librarian.page.pairs, librarian.page.parts.part, ways()
    librarian.command("new_way")
    retype(panel.name, "Vaulting")
    assert not any(box.isChecked() for box in panel.boxes.values()) and ways() == built_in
    librarian.tick(panel.boxes["left_palm"])
    assert ways() == built_in | {"vaulting": {(part, "left_palm")}}

    librarian.command("rename_way")
    retype(panel.name, next(iter(built_in)))
    assert "already" in librarian.window.banner.texts[0]
    librarian.command("rename_way")
    retype(panel.name, "<b>leaping")
    librarian.until_saved()
    assert ways() == built_in | {"<b>leaping": {(part, "left_palm")}}
    librarian.command("undo")
    assert panel.ways.currentText() == "vaulting" and panel.boxes["left_palm"].isChecked()
    librarian.command("remove_way")
    assert ways() == built_in and panel.way in built_in


def test_learned_sizes_are_taken_as_one_step_and_unknown_categories_are_named(librarian):
    before = Library().categories
    sizes = {"bench": (1.5, 0.2), "Tennis_Racket": (0.7, 0.05), "<i>harp": (1.2, 0.1)}
    records = {name: {"length_m": length_m, "spread": spread} for name, (length_m, spread) in sizes.items()}
    (file := librarian.studio.folder / "sizes.json").write_text(json.dumps({"sizes": records}))
    librarian.open("laptop")
    librarian.studio.drop(file)
    librarian.studio.until(lambda: librarian.shelf.history.count())
    librarian.until_saved()
    after = Library().categories
    assert [(after[name].length_m, after[name].spread) for name in ("bench", "tennis racket")] == [
        (1.5, 0.2),
        (0.7, 0.05),
    ]
    assert after["bench"].scale == pytest.approx(1.5 / before["bench"].length_m)
    assert "has no <i>harp" in librarian.window.banner.texts[0]
    librarian.command("undo")
    assert Library().categories == before


def test_removing_a_mesh_that_stood_in_for_a_built_in_shows_that_and_can_be_undone(studio, librarian):
    def faces_on_show():
        return len(librarian.shelf.entry.shape("park").display.faces)

    Library().save(replace(PLANK, name="park"))
    librarian.open("bench")
    librarian.shelf.open("bench", "park")
    studio.until(lambda: librarian.shelf.shape.name == "park")
    librarian.command("remove_exemplar")
    studio.answer("Yes")
    studio.until(lambda: faces_on_show() > 12)
    librarian.until_saved()
    studio.press("Ctrl+Z")
    librarian.until_saved()
    assert faces_on_show() == 12 and not Library().is_built_in("bench", "park")
