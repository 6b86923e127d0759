"""The commands of the window as a whole: files, undo, the fit and help."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Final

from phosa_gui.actions.action import Action, Menus, always, has_meshes, has_photo, is_editable, tool
from phosa_gui.fit import State

if TYPE_CHECKING:
    from phosa_gui.main_window import MainWindow


def _mesh_selected(window: "MainWindow") -> bool:
    scene = window.document.scene
    return scene is not None and any(each.id == window.document.selection for each in scene.instances)


def _has_keypoints(window: "MainWindow") -> bool:
    scene = window.document.scene
    return scene is not None and any(each.shape.keypoints for each in scene.instances)


def _theme(name: str) -> Action:
    return Action(
        *(name, f"{name.capitalize()} theme", lambda w: w.theme.choose(name)),
        enabled=always,
        checked=lambda w: w.theme.choice == name,
        where="anywhere",
    )


def _labels(name: str, ending: str, what: str, enabled: Callable[["MainWindow"], bool]) -> Action:
    return Action(name, f"Export {what}…", lambda w: w.exports.labels(ending, f"Export {what}"), enabled=enabled)


def _anywhere(*actions: Action) -> tuple[Action, ...]:
    return tuple(replace(each, where="anywhere") for each in actions)


# These come first in their menus, and `LAST_MENUS` last.
MENUS: Final[Menus] = {
    "&File": (
        _anywhere(
            Action("open", "Open…", lambda w: w.files.choose_file(), "Ctrl+O", "folder-open-outline", always),
            Action(
                *("open_annotated", "Open with annotations…", lambda w: w.files.choose_annotated_photo()),
                shortcut="Ctrl+Shift+O",
                enabled=always,
            ),
            Action(
                *("open_results", "Open a folder of results…", lambda w: w.files.choose_results(), "Ctrl+Shift+R"),
                enabled=always,
                tip="Step through what `phosa reconstruct` wrote, and accept, correct or reject each photo",
            ),
            Action("example", "Open the example", lambda w: w.files.open_example(), enabled=always),
        ),
        _anywhere(
            Action("save", "Save", lambda w: w.files.save(), "Ctrl+S", "content-save-outline"),
            Action("save_as", "Save as…", lambda w: w.files.save_as(), "Ctrl+Shift+S"),
        ),
        (
            Action(
                *("export", "Export…", lambda w: w.exports.scene(), "Ctrl+E", "export-variant", has_meshes),
                tip="Write the scene on show as a 3D file, a picture, a video or a web page",
            ),
            Action(
                "export_selection", "Export the selection…", lambda w: w.exports.selection(), enabled=_mesh_selected
            ),
            _labels("export_coco", ".coco.json", "masks and keypoints as COCO", is_editable),
            _labels("export_keypoints", ".keypoints.json", "objects' keypoints and yaw", _has_keypoints),
            _labels("export_contacts", ".contacts.json", "contacts for each vertex", has_meshes),
            Action(
                *("export_result", "Export a result folder…", lambda w: w.exports.result_folder(), "Ctrl+Shift+E"),
                enabled=is_editable,
                tip="Write every file that `phosa reconstruct` does, in a new folder",
            ),
        ),
        _anywhere(Action("quit", "Quit", lambda w: w.close(), "Ctrl+Q", enabled=always)),
    ),
    "&Edit": (
        _anywhere(
            Action(
                *("undo", "Undo", lambda w: w.undo(), "Ctrl+Z", "undo"),
                enabled=lambda w: w.history.canUndo(),
                live_title=lambda w: f"Undo {w.history.undoText()}".strip(),
            ),
            Action(
                *("redo", "Redo", lambda w: w.redo(), "Ctrl+Shift+Z; Ctrl+Y", "redo"),
                enabled=lambda w: w.history.canRedo(),
                live_title=lambda w: f"Redo {w.history.redoText()}".strip(),
            ),
        ),
        (
            Action(
                *("escape", "Cancel or deselect", lambda w: w.escape(), "Esc"),
                tip="Drop the gesture in hand, else put the tool away, else select nothing",
            ),
        ),
    ),
    "&Tools": ((tool("select", "Select", "Q", "cursor-default-outline", "Select, and move the views", has_photo),),),
    "F&it": (
        (
            Action(
                *("run", "Run or pause", lambda w: w.fit.run_or_pause(), "Space", "play"),
                tip="Run or pause the fit, from the step on show",
                live_title=lambda w: "Pause" if w.fit.state is State.RUNNING else "Run",
                live_icon=lambda w: "pause" if w.fit.state is State.RUNNING else "play",
            ),
            Action("step", "Step", lambda w: w.fit.step(), ".", "skip-next", tip="Take one step of the fit"),
            Action(
                *("stop", "Stop", lambda w: w.fit.stop(), "Ctrl+.", "stop"),
                enabled=lambda w: w.fit.busy,
                tip="Stop the fit or the download, and keep the scene as it is",
            ),
            Action(
                *("restart", "Restart", lambda w: w.fit.restart(), "Ctrl+R", "restart"),
                tip="Fit again from the masks and keypoints, keeping your corrections",
            ),
        ),
    ),
}
LAST_MENUS: Final[Menus] = {
    "&View": (
        (
            Action(
                *("terms", "Terms", lambda w: w.show_terms(not w.terms_shown), "Ctrl+T", "tune-variant"),
                checked=lambda w: w.terms_shown,
                tip="Show the terms of the fit, with their weights and curves",
            ),
        ),
        (_theme("system"), _theme("light"), _theme("dark")),
    ),
    "&Help": (
        _anywhere(
            Action("keys", "Mouse and keys", lambda w: w.show_help(), "F1", "keyboard-outline", always),
            Action("log", "Engine log", lambda w: w.show_log(), enabled=always),
        ),
    ),
}
