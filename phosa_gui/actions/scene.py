"""The 3D view's commands."""

from functools import partial
from typing import TYPE_CHECKING, Final

from phosa_gui.actions.action import Action, Menus, has_meshes, layer, tool

if TYPE_CHECKING:
    from phosa_gui.main_window import MainWindow


def _view(name: str, shortcut: str, tip: str) -> Action:
    return Action(
        *(name, name.capitalize(), lambda w: w.scene_view.look_from(name), shortcut),
        checked=lambda w: w.scene_view.preset == name,
        tip=tip,
    )


def _toggle_comparison(window: "MainWindow") -> None:
    document = window.document
    if document.compared:
        document.compare_with(None)
    elif document.kept:
        document.compare_with(document.kept[-1])
    else:
        document.compare_with_independent()


def _keep(window: "MainWindow") -> None:
    window.status.report(f"Kept as {window.document.keep().name}. Press C to compare.")


_layer: Final = partial(layer, lambda w: w.scene_view)
_TOOLS: Final = (
    tool("move", "Move", "G", "axis-arrow", "Move the selection, or slide it nearer or farther", has_meshes),
    tool("turn", "Turn", "R", "rotate-3d-variant", "Turn the selection", has_meshes),
    tool("scale", "Scale", "S", "resize", "Make the selection larger or smaller", has_meshes),
    tool("pose", "Pose limbs", "O", "human-handsup", "Push a limb nearer or farther, or turn a joint", has_meshes),
    tool("pin", "Pin a contact", "P", "pin-outline", "Pin a point of a body to a point of an object", has_meshes),
    tool("tape", "Tape measure", "T", "ruler", "Measure between two points", has_meshes),
)
_LAYERS: Final = (
    _layer("part_colours", "Part colours", "V", "palette-outline", "Give parts that belong together one colour"),
    _layer("contacts", "Contacts and collisions", "", "vector-line", "Mark contacts, their gaps, and collisions"),
    _layer(
        "skeletons", "Objects' skeletons", "Shift+K", "vector-polyline", "Show objects' keypoints through their meshes"
    ),
    _layer("frustum", "Camera and photo", "", "camera-outline", "Show the camera's frustum with the photo in it"),
)
TOOLS: Final = tuple(each.name for each in _TOOLS)
LAYERS: Final = tuple(each.name for each in _LAYERS)
MENUS: Final[Menus] = {
    "&Tools": (_TOOLS,),
    "&View": (
        (
            _view("overview", "1", "Look from above and to one side"),
            _view("photo", "2", "Look through the photo's camera"),
            _view("front", "3", "Look from the front, level"),
            _view("side", "4", "Look from the side"),
            _view("top", "5", "Look from above"),
        ),
        (
            Action("frame", "Frame the selection", lambda w: w.scene_view.frame_selection(), "F", "crop-free"),
            Action("frame_all", "Frame everything", lambda w: w.scene_view.frame_everything(), "A", "arrow-expand-all"),
        ),
        _LAYERS,
        (
            Action(
                *("compare", "Compare", _toggle_comparison, "C", "compare"),
                enabled=lambda w: has_meshes(w) or w.document.compared is not None,
                checked=lambda w: w.document.compared is not None,
                tip="Before and after: the last kept result, or else the independent composition",
            ),
            Action("keep", "Keep this result", _keep, "Shift+C", enabled=has_meshes, tip="Keep it to compare with"),
        ),
    ),
}
MOUSE: Final = (
    ("Click", "Select, or take away the contact under the pointer"),
    ("Right click", "The commands for what is under the pointer"),
    ("Wheel", "Zoom"),
    ("Drag", "Turn the view"),
    ("Shift+drag", "Pan; so do the other buttons"),
    ("Ctrl+drag a handle", "Move, turn or scale in round steps"),
    ("Double click", "Frame the selection"),
)
