"""Commands on the selected person or object."""

from typing import TYPE_CHECKING, Final

from phosa_gui.actions.action import Action, Menus
from phosa_gui.inspecting.selection import Selection

if TYPE_CHECKING:
    from phosa_gui.main_window import MainWindow
    from phosa_gui.panes.side_pane import SidePane


def _pane(window: "MainWindow") -> "SidePane":
    return window.workspace.side_pane


def _the(window: "MainWindow") -> Selection:
    return _pane(window).selection


def _is_turnable(window: "MainWindow") -> bool:
    return _the(window).turnable


def _is_changeable(window: "MainWindow") -> bool:
    return _the(window).changeable


MENUS: Final[Menus] = {
    "&Selection": (
        (
            Action(
                *("turn_around", "Turn around", lambda w: _the(w).turn_around(), "U", "rotate-360", _is_turnable),
                tip="Turn the object back to front",
            ),
            Action(
                *("previous_pose", "Previous pose", lambda w: _the(w).step_pose(-1), "[", "chevron-left", _is_turnable),
                tip="Try the object's previous candidate pose",
            ),
            Action(
                *("next_pose", "Next pose", lambda w: _the(w).step_pose(1), "]", "chevron-right", _is_turnable),
                tip="Try the object's next candidate pose",
            ),
        ),
        (
            Action(
                *("use", "Ride, sit on or hold", lambda w: _the(w).use(), "Y", "link-variant"),
                enabled=lambda w: _the(w).partner is not None,
                tip="Join the selection to the person or object that overlaps it, in the usual way",
            ),
            Action(
                *("category", "Change category…", lambda w: _pane(w).inspector.category.offer(), "F2"),
                *("tag-outline", _is_changeable),
                tip="Say what the selection is",
            ),
            Action(
                *("release", "Fit to the photo again", lambda w: _the(w).release()),
                icon="image-sync-outline",
                enabled=lambda w: _the(w).releasable,
                tip="Give up what you have set of the selection, and let the fit decide",
            ),
        ),
        (
            Action(
                *("lock", "Lock", lambda w: _the(w).toggle_locked(), "L"),
                enabled=lambda w: _the(w).instance is not None,
                tip="Lock or unlock the selection. Nothing changes a locked one",
                live_title=lambda w: "Unlock" if _the(w).locked else "Lock",
                live_icon=lambda w: "lock" if _the(w).locked else "lock-open-variant-outline",
            ),
            Action(
                *("hide", "Hide", lambda w: _the(w).toggle_hidden(), "H"),
                enabled=lambda w: w.document.editable and _the(w).observation is not None,
                tip="Hide or show the selection. A hidden one is still fitted and exported",
                live_title=lambda w: "Show" if _the(w).hidden else "Hide",
                live_icon=lambda w: "eye-off-outline" if _the(w).hidden else "eye-outline",
            ),
            Action(
                *("show_all", "Show all", lambda w: _the(w).show_all(), "Shift+H"),  # Alt+H opens the Help menu
                enabled=lambda w: bool(w.document.scene and w.document.scene.hidden),
                tip="Show everything that is hidden",
            ),
        ),
        (
            Action(
                *("delete", "Delete", lambda w: _the(w).delete(), "Del; Backspace", "delete-outline", _is_changeable),
                tip="Delete the selection",
            ),
        ),
        (
            Action(
                *("next_flagged", "Next to check", lambda w: _pane(w).tree.select_next_flagged(), "F8"),
                enabled=lambda w: bool(_pane(w).tree.flagged),
                tip="Select the next person or object that fits badly",
            ),
        ),
    )
}
MOUSE: Final = (
    ("Click", "Select a row, or switch its eye or lock"),
    ("Right click", "The selection's commands"),
    ("Enter, Esc", "Use or drop what you have typed"),
)
