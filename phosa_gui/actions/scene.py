"""The 3D view's commands."""

from typing import Final

from phosa_gui.actions.action import Action, Menus


def _view(name: str, shortcut: str, tip: str) -> Action:
    return Action(
        *(name, name.capitalize(), lambda w: w.scene_view.look_from(name), shortcut),
        checked=lambda w: w.scene_view.preset == name,
        tip=tip,
    )


MENUS: Final[Menus] = {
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
    ),
}
MOUSE: Final = (
    ("Click", "Select"),
    ("Wheel", "Zoom"),
    ("Drag", "Turn the view"),
    ("Shift+drag", "Pan; so do the other buttons"),
    ("Double click", "Frame the selection"),
)
