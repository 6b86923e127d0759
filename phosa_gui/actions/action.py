"""One command, as a row. Menus, buttons, shortcuts and the list of keys are all built from such rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    from phosa_gui.main_window import MainWindow
    from phosa_gui.viewport.photo_view import PhotoView
    from phosa_gui.viewport.scene_view import SceneView


def always(_: "MainWindow") -> bool:
    return True


def has_photo(window: "MainWindow") -> bool:
    return window.document.project is not None


def has_meshes(window: "MainWindow") -> bool:
    return bool(window.document.scene and window.document.scene.instances)


def is_editable(window: "MainWindow") -> bool:
    return window.document.editable


@dataclass(frozen=True)
class Action:
    name: str
    title: str
    run: Callable[["MainWindow"], object]
    shortcut: str = ""  # several are parted by "; ", and menus show the first
    icon: str = ""
    enabled: Callable[["MainWindow"], bool] = has_photo
    checked: Callable[["MainWindow"], bool] | None = None
    tip: str = ""
    live_title: Callable[["MainWindow"], str] | None = None  # for a title that follows the state of things
    live_icon: Callable[["MainWindow"], str] | None = None
    repeats: bool = True  # while its key is held
    where: Literal["scene", "library", "anywhere"] = "scene"  # the workspace in which it works

    def works(self, window: "MainWindow") -> bool:
        return self.where in ("anywhere", "library" if window.in_library else "scene") and self.enabled(window)


# By menu, the groups that lines separate. Several modules may add to one menu.
Menus: TypeAlias = Mapping[str, Sequence[Sequence[Action]]]


def tool(
    name: str, title: str, shortcut: str, icon: str, tip: str, enabled: Callable[["MainWindow"], bool] = is_editable
) -> Action:
    """Makes `name` the window's one active tool."""
    return Action(
        *(name, title, lambda w: w.document.choose_tool(name), shortcut, icon, enabled),
        checked=lambda w: w.document.tool == name,
        tip=tip,
    )


def layer(
    view: Callable[["MainWindow"], "PhotoView | SceneView"], name: str, title: str, shortcut: str, icon: str, tip: str
) -> Action:
    """Switches one of a view's `layers`."""

    def shown(window: "MainWindow") -> bool:
        return bool(getattr(view(window).layers, name))

    def toggle(window: "MainWindow") -> None:
        view(window).set_layers(**{name: not shown(window)})

    return Action(name, title, toggle, shortcut, icon, checked=shown, tip=tip)
