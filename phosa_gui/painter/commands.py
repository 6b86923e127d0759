"""The painter's commands. Its buttons and keys are built from these rows, and so can a page of help be."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Final, NamedTuple

if TYPE_CHECKING:
    from phosa_gui.painter.painter import Painter


class Command(NamedTuple):
    name: str
    title: str
    shortcut: str  # several are parted by "; "
    icon: str
    tip: str
    run: Callable[["Painter"], object]
    checked: Callable[["Painter"], bool] | None = None


def _tool(name: str, title: str, shortcut: str, icon: str, tip: str) -> Command:
    return Command(name, title, shortcut, icon, tip, lambda p: p.set_kit(tool=name), lambda p: p.kit.tool == name)


def _option(name: str, title: str, shortcut: str, icon: str, tip: str) -> Command:
    def is_on(painter: "Painter") -> bool:
        return bool(getattr(painter.kit, name))

    return Command(name, title, shortcut, icon, tip, lambda p: p.set_kit(**{name: not is_on(p)}), is_on)


def _view(name: str, shortcut: str, tip: str) -> Command:
    return Command(
        name, name.capitalize(), shortcut, "", tip, lambda p: p.view.look_from(name), lambda p: p.view.preset == name
    )


TOOLS: Final = (
    _tool("brush", "Brush", "B", "brush", "Brush along the surface"),
    _tool("fill", "Fill", "G", "format-color-fill", "Fill up to sharp edges"),
    _tool("piece", "Fill a piece", "P", "puzzle-outline", "Fill a whole connected piece"),
    _tool("lasso", "Lasso", "L", "lasso", "Paint what is inside a loop"),
    _tool(
        "keypoint", "Keypoints", "K", "vector-polyline-edit", "Place keypoints, by which it can be posed on the photo"
    ),
)
OPTIONS: Final = (
    _option("erase", "Erase", "E", "eraser", "Erase with the tool in hand, as holding Ctrl does"),
    _option("mirror", "Mirror", "M", "flip-horizontal", "Do the same on the left and the right"),
    _option("hidden_side", "Hidden side", "X", "cube-scan", "Let the brush and the lasso reach the hidden side"),
)
VIEWS: Final = (
    _view("overview", "1", "Look from above and to one side"),
    _view("front", "3", "Look at the front"),
    _view("side", "4", "Look at the left side"),
    _view("top", "5", "Look from above"),
    Command(
        "opposite", "Opposite", "6", "rotate-360", "Look from the opposite side", lambda p: p.view.look_from_opposite()
    ),
    Command("frame", "Frame", "F", "crop-free", "Frame the whole mesh", lambda p: p.view.frame()),
)
COMMANDS: Final = (
    *(*TOOLS, *OPTIONS, *VIEWS),
    Command("smaller", "Smaller brush", "-; [", "", "Make the brush smaller", lambda p: p.grow_brush(-1)),
    Command("larger", "Larger brush", "=; +; ]", "", "Make the brush larger", lambda p: p.grow_brush(1)),
)
MOUSE: Final = (
    ("Drag", "Paint; off the mesh, turn the view"),
    ("Ctrl+drag", "Erase"),
    ("Right drag", "Turn the view; so does Alt+drag"),
    ("Shift+drag", "Pan; so does the middle button"),
    ("Wheel", "Zoom"),
    ("Shift+wheel", "Size the brush"),
    ("Esc", "Drop the stroke in hand"),
)
