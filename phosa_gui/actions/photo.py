"""The photo view's commands."""

from typing import TYPE_CHECKING, Final

from phosa_gui.actions.action import Action, Menus

if TYPE_CHECKING:
    from phosa_gui.main_window import MainWindow


def _layer(name: str, shortcut: str, icon: str) -> Action:
    def shown(window: "MainWindow") -> bool:
        return bool(getattr(window.photo_view.layers, name))

    def toggle(window: "MainWindow") -> None:
        window.photo_view.set_layers(**{name: not shown(window)})

    return Action(name, name.capitalize(), toggle, shortcut, icon, checked=shown, tip=f"Show {name} over the photo")


MENUS: Final[Menus] = {
    "&View": (
        (
            _layer("masks", "M", "vector-polygon"),
            _layer("keypoints", "K", "run"),
            _layer("meshes", "E", "cube-outline"),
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
    ("Wheel", "Zoom"),
    ("Drag", "Pan"),
    ("Double click", "Whole photo"),
)
