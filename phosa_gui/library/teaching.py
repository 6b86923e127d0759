"""How a mesh file becomes an exemplar or takes an object's place, and how an instance reaches the painter."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from phosa.formats.mesh_file import MESH_SUFFIXES
from phosa.library.names import folded
from phosa.model.edits import Edit, SetCategory, UseShape, apply
from phosa.model.observation import PERSON, Observation
from phosa.model.shape import Shape
from phosa_gui import dialogs
from phosa_gui.library.entry import unused
from phosa_gui.library.import_dialog import ImportDialog, MeshFile
from phosa_gui.photo_tools.adding import OTHER
from phosa_gui.preferences import Preferences
from phosa_gui.wording import spoken

if TYPE_CHECKING:
    from phosa_gui.main_window import MainWindow


class Teaching:
    def __init__(self, window: "MainWindow", preferences: Preferences) -> None:
        self._window, self._preferences = window, preferences
        self._document, self._shelf = window.document, window.shelf

    def choose_mesh(self) -> None:
        self._ask_for_file("Import a mesh", self.import_mesh)

    def choose_own_mesh(self) -> None:
        if seen := self._window.workspace.side_pane.selection.observation:
            self._ask_for_file(f"Choose a mesh for {seen.id}", partial(self.use_mesh, seen))

    def teach_selection(self) -> None:
        if seen := self._window.workspace.side_pane.selection.observation:
            self._ask_for_file(f"Choose a mesh for {seen.id}", partial(self.use_mesh, seen, then_paint=True))

    def import_mesh(self, path: Path) -> None:
        def add(shape: Shape, _kept: bool) -> None:
            self._shelf.add(shape, lambda: self._window.show_library(True))

        # Only a mesh that is named after a category is likely to be of it. "guitar.obj" is no bicycle.
        stem = folded(path.stem)
        named = [name for name in self._document.library.categories if f" {name} " in f" {stem} " and name != PERSON]
        self._ask_about(path, max(named, key=len, default=stem), add, in_scene=False)

    def use_mesh(self, seen: Observation, path: Path, then_paint: bool = False) -> None:
        def use(shape: Shape, kept: bool) -> None:
            if kept:
                self._shelf.add(shape, partial(put_in_place, shape))
            else:
                put_in_place(shape)

        def put_in_place(shape: Shape) -> None:
            scene = self._document.scene
            if not (scene and project and self._document.project and self._document.project.photo is project.photo):
                return
            if all(each.id != seen.id for each in scene.observations):
                return
            edits: list[Edit] = [] if shape.category == seen.category else [SetCategory(seen.id, shape.category)]
            name = apply(scene, edits[0]).pending[-1].id if edits else seen.id
            if self._document.edit(*edits, UseShape(name, shape), label=f"Use {spoken(shape.name)} for {seen.id}"):
                self._document.select(name)
            if then_paint:
                self._window.show_library(True)

        project, selection = self._document.project, self._window.workspace.side_pane.selection
        self._document.select(seen.id)
        if selection.reshapable:
            self._ask_about(path, folded(path.stem) if seen.category == OTHER else seen.category, use, not then_paint)
        elif seen.category == PERSON:
            self._document.refused.emit(f"{seen.id} is a person. Drop the mesh on an object, or into the Library.")
        else:
            self._document.refused.emit(f"{seen.id} is locked, or not outlined yet, so it cannot take a mesh.")

    def paint_selection(self) -> None:
        """A mesh that only the scene has, such as a stand-in or one that came with a project, joins the library."""

        def find() -> tuple[str | None, list[str]]:
            known = library.exemplars(shape.category)
            if instance.is_person:
                return known[0].name, []
            own = (each.name for each in known if each.name == shape.name and _alike(each, shape))
            return next(own, None), [each.name for each in known]

        def show(found: tuple[str | None, list[str]]) -> None:
            name, taken = found
            if name:
                self._window.show_library(True)
                self._shelf.open(shape.category, name)
            else:
                copy = replace(shape, name=unused(shape.name, taken))
                self._shelf.add(copy, partial(adopted, copy))

        def adopted(copy: Shape) -> None:
            if copy.name != shape.name:
                self._document.edit(UseShape(instance.id, copy), label=f"Use {spoken(copy.name)} for {instance.id}")
            self._window.show_library(True)

        selected = self._window.workspace.side_pane.selection.instance
        assert selected is not None
        instance, shape, library = selected, selected.shape, self._document.library
        self._shelf.files.run(find, show)

    def _ask_for_file(self, title: str, then: dialogs.Chosen) -> None:
        meshes = dialogs.name_filter("Meshes", MESH_SUFFIXES)
        dialogs.ask_file_to_open(self._window, title, self._preferences.folder, meshes, then)

    def _ask_about(self, path: Path, category: str, then: Callable[[Shape, bool], object], in_scene: bool) -> None:
        def ask(file: MeshFile) -> None:
            window.status.report("")
            dialog = ImportDialog(window, file, category, self._document.library, window.engine, window.theme)
            dialog.keep.setVisible(in_scene)
            dialog.made.connect(lambda shape: then(shape, dialog.keep.isChecked()))
            dialog.open()

        window = self._window
        window.status.report(f"Reading {path.name}…")
        self._shelf.files.run(partial(MeshFile.read, path), ask)


def _alike(one: Shape, other: Shape) -> bool:
    """Painting refines a display mesh and leaves its proxy alone."""
    return one.proxy.vertices_m.shape == other.proxy.vertices_m.shape and np.allclose(
        one.proxy.vertices_m, other.proxy.vertices_m, atol=1e-4
    )
