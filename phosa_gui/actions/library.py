"""The Library's commands, and the ways between it and the scene."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Final

from phosa.model.observation import PERSON
from phosa_gui.actions.action import Action, Menus, always
from phosa_gui.inspecting.selection import Selection

if TYPE_CHECKING:
    from phosa_gui.main_window import MainWindow


def _command(
    name: str,
    title: str,
    run: Callable[["MainWindow"], object],
    enabled: Callable[["MainWindow"], bool],
    tip: str,
    icon: str = "",
    shortcut: str = "",
) -> Action:
    return Action(name, title, run, shortcut, icon, enabled, tip=tip, where="library")


def _selection(window: "MainWindow") -> Selection:
    return window.workspace.side_pane.selection


def _has_shape(window: "MainWindow") -> bool:
    return window.shelf.shape is not None


def _has_part(window: "MainWindow") -> bool:
    return window.library_page.parts.part is not None


def _has_ways(window: "MainWindow") -> bool:
    return _has_part(window) and window.shelf.entry is not None and window.shelf.entry.name != PERSON


def _is_own(window: "MainWindow", exemplar: str | None = None) -> bool:
    entry = window.shelf.entry
    return entry is not None and not window.shelf.library.is_built_in(entry.name, exemplar)


def _is_changed(window: "MainWindow", exemplar: str | None = None) -> bool:
    entry = window.shelf.entry
    return entry is not None and window.shelf.library.is_changed(entry.name, exemplar)


def _exemplar(window: "MainWindow") -> str:
    return window.shelf.shape.name if window.shelf.shape else ""


CATEGORY_COMMANDS: Final = (
    _command(
        *("import_category", "Import a category…", lambda w: w.sharing.choose_category_file(), always),
        "Add a category that someone has exported",
    ),
    _command(
        *("export_category", "Export the category…", lambda w: w.sharing.export_category(), _has_shape),
        "Write its meshes, labels, pairs and size as one file",
    ),
    _command(
        *("reset_category", "Reset the category", lambda w: w.shelf.reset(), _is_changed),
        "Give up your changes to a built-in category",
    ),
    _command(
        *("remove_category", "Remove the category…", lambda w: w.sharing.remove_category(), _is_own),
        "Remove a category of your own",
    ),
)
EXEMPLAR_COMMANDS: Final = (
    _command(
        *("carry_labels", "Carry labels from another…", lambda w: w.sharing.offer_label_sources()),
        lambda w: bool(w.sharing.label_sources),
        "Start from the labels of another exemplar of the category",
    ),
    _command(
        *("import_labels", "Import labels…", lambda w: w.sharing.choose_labels(), _has_shape),
        "Read a label file in PHOSA's form, made for this mesh",
    ),
    _command(
        *("export_labels", "Export labels…", lambda w: w.sharing.export_labels(), _has_shape),
        "Write a label file in PHOSA's form, with the matching OBJ beside it",
    ),
    _command(
        *("reset_exemplar", "Reset the exemplar", lambda w: w.shelf.reset(_exemplar(w))),
        lambda w: _has_shape(w) and _is_changed(w, _exemplar(w)),
        "Give up your changes to a built-in exemplar",
    ),
    _command(
        *("remove_exemplar", "Remove the exemplar…", lambda w: w.sharing.remove_exemplar()),
        lambda w: _has_shape(w) and _is_own(w, _exemplar(w)),
        "Remove an exemplar of your own",
    ),
)
MENUS: Final[Menus] = {
    "&Selection": (
        (
            Action(
                *("paint_selection", "Paint its parts", lambda w: w.teaching.paint_selection(), "Shift+P", "brush"),
                enabled=lambda w: _selection(w).instance is not None,
                tip="Open the selection's exemplar in the Library",
            ),
            Action(
                *("own_mesh", "Use my own mesh…", lambda w: w.teaching.choose_own_mesh(), "", "cube-send"),
                enabled=lambda w: _selection(w).reshapable,
                tip="Put a mesh file in the object's place. You can also drop the file on it",
            ),
            Action(
                *("teach", "Teach its category…", lambda w: w.teaching.teach_selection(), "", "school-outline"),
                enabled=lambda w: _selection(w).reshapable,
                tip="Import a mesh for it into the Library, and paint where people touch it",
            ),
        ),
    ),
    "&Library": (
        (
            Action(
                *("scene", "Scene", lambda w: w.show_library(False), "Ctrl+1", "image-outline", always),
                checked=lambda w: not w.in_library,
                tip="The photo and its fit",
                where="anywhere",
            ),
            Action(
                *("library", "Library", lambda w: w.visit_library(), "Ctrl+2", "shape-outline", always),
                checked=lambda w: w.in_library,
                tip="Import meshes, and paint where people touch them",
                where="anywhere",
            ),
        ),
        (
            Action(
                *("import_mesh", "Import a mesh…", lambda w: w.teaching.choose_mesh(), "Ctrl+I", "", always),
                tip="Add an OBJ, PLY, STL, GLB, glTF or OFF file to the library",
                where="anywhere",
            ),
            Action(
                *("import_sizes", "Import learned sizes…", lambda w: w.sharing.choose_sizes()),
                enabled=always,
                tip="Take the categories' lengths and spreads from a file that `phosa learn-sizes` wrote",
                where="anywhere",
            ),
        ),
        CATEGORY_COMMANDS,
        EXEMPLAR_COMMANDS,
        (
            _command(
                *("new_part", "New part", lambda w: w.library_page.parts.add(), _has_shape),
                *("Add a part to the category", "plus", "Ctrl+N"),
            ),
            _command(
                *("rename_part", "Rename the part", lambda w: w.library_page.parts.rename(), _has_part),
                *("Rename the part, in every exemplar and pair", "pencil-outline", "F2"),
            ),
            _command(
                *("delete_part", "Delete the part", lambda w: w.library_page.parts.delete(), _has_part),
                *("Delete the part from every exemplar, with its pairs", "delete-outline"),
            ),
        ),
        (
            _command(
                *("new_way", "New way of use", lambda w: w.library_page.pairs.add_way(), _has_ways),
                *("Add a way of using it, such as riding or pushing, with pairs of its own", "plus"),
            ),
            _command(
                *("rename_way", "Rename the way of use", lambda w: w.library_page.pairs.ask_name(), _has_ways),
                *("Rename the way of use", "pencil-outline"),
            ),
            _command(
                *("remove_way", "Remove the way of use", lambda w: w.library_page.pairs.remove_way(), _has_ways),
                *("Remove the way of use, with its pairs", "delete-outline"),
            ),
        ),
    ),
}
