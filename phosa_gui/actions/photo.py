"""The photo view's commands."""

from typing import TYPE_CHECKING, Final, Literal

from phosa_gui.actions.action import Action, Menus, layer, tool

if TYPE_CHECKING:
    from phosa_gui.main_window import MainWindow


def _layer(name: str, shortcut: str, icon: str, tip: str = "") -> Action:
    return layer(lambda w: w.photo_view, name, name.capitalize(), shortcut, icon, tip or f"Show {name} over the photo")


def _has_person(window: "MainWindow") -> bool:
    return window.document.editable and window.workspace.photo_pane.keypoints.person is not None


def _has_keypoints(window: "MainWindow") -> bool:
    return _has_person(window) or (window.document.editable and window.workspace.photo_pane.keypoints.thing is not None)


def _swap(limbs: Literal["all", "arms", "legs"], title: str, shortcut: str, tip: str) -> Action:
    return Action(
        f"swap_{limbs}",
        title,
        lambda w: w.workspace.photo_pane.keypoints.swap(limbs),
        shortcut,
        "",
        _has_person,
        tip=tip,
    )


def _resize_brush(name: str, shortcut: str, notches: int) -> Action:
    return Action(
        *(
            f"{name}_brush",
            f"{name.capitalize()} brush",
            lambda w: w.workspace.photo_pane.brush.grow(notches),
            shortcut,
        ),
        enabled=lambda w: w.document.tool == "brush",
    )


MENUS: Final[Menus] = {
    "&Tools": (
        (
            tool("add", "Add", "N", "shape-square-plus", "Add a missed person or object, by clicking or boxing it"),
            tool("fix_mask", "Fix mask", "Shift+B", "auto-fix", "Click to include or exclude a part of a mask"),
            tool("brush", "Brush", "B", "brush", "Paint or erase a mask"),
            tool("keypoint_tool", "Keypoints", "J", "vector-polyline-edit", "Drag a person's or an object's keypoints"),
        ),
        (_resize_brush("smaller", "-", -1), _resize_brush("larger", "=; +", 1)),
    ),
    "&Selection": (
        (
            _swap("all", "Swap left and right", "W", "Swap left and right, for someone who faces the other way"),
            _swap("arms", "Swap the arms", "Shift+W", "Swap the left and right arms' keypoints"),
            _swap("legs", "Swap the legs", "Alt+W", "Swap the left and right legs' keypoints"),
            Action(
                *("anew", "Place keypoints anew", lambda w: w.workspace.photo_pane.keypoints.place_anew(), "Shift+J"),
                enabled=_has_keypoints,
                tip="Click each of its keypoints in turn",
            ),
        ),
    ),
    "&View": (
        (
            _layer("masks", "M", "vector-polygon"),
            _layer("keypoints", "K", "run"),
            _layer("meshes", "E", "cube-outline"),
            _layer("mismatch", "X", "select-compare", "Show where silhouettes and masks disagree"),
        ),
        (
            Action("zoom_in", "Zoom in", lambda w: w.photo_view.zoom_by(1.5), "Ctrl+=", "magnify-plus-outline"),
            Action("zoom_out", "Zoom out", lambda w: w.photo_view.zoom_by(1 / 1.5), "Ctrl+-", "magnify-minus-outline"),
            Action("whole_photo", "Whole photo", lambda w: w.photo_view.fit(), "Ctrl+0", "fit-to-screen-outline"),
        ),
    ),
}
MOUSE: Final = (
    ("Click", "Select"),
    ("Right click", "The commands for what is under the pointer"),
    ("Wheel", "Zoom"),
    ("Drag", "Pan"),
    ("Shift+drag", "Pan, in any tool; so does the middle button"),
    ("Ctrl+click", "Select, in any tool"),
    ("Right button", "In a tool: exclude, erase, or mark a joint as not seen; so does Alt"),
    ("Shift+wheel", "Size the brush"),
    ("Double click", "Whole photo"),
)
