"""Commands for going through a folder of results."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Final

from phosa.formats.verdicts import Verdict
from phosa_gui.actions.action import Action, Menus
from phosa_gui.review.review import Review

if TYPE_CHECKING:
    from phosa_gui.main_window import MainWindow


def _step(name: str, title: str, shortcut: str, icon: str, row: Callable[[Review], int]) -> Action:
    def possible(window: "MainWindow") -> bool:
        review = window.review
        return row(review) in range(len(review.rows)) and row(review) != review.row

    return Action(name, title, lambda w: w.review.go_to(row(w.review)), shortcut, icon, possible)


def _verdict(window: "MainWindow") -> Verdict | None:
    return window.review.current.verdict if window.review.current else None


MENUS: Final[Menus] = {
    "&Review": (
        (
            _step("previous_photo", "Previous photo", "Left; PgUp", "chevron-left", lambda r: r.row - 1),
            _step("next_photo", "Next photo", "Right; PgDown", "chevron-right", lambda r: r.row + 1),
            _step("first_photo", "First photo", "Home", "", lambda _: 0),
            _step("last_photo", "Last photo", "End", "", lambda r: len(r.rows) - 1),
        ),
        (
            Action(
                *("accept", "Accept", lambda w: w.review.judge(Verdict.ACCEPTED), "Return; Enter", "check-bold"),
                enabled=lambda w: w.review.on_show,
                checked=lambda w: _verdict(w) is Verdict.ACCEPTED,
                tip="Accept this result, with your corrections, and step on",
                repeats=False,
            ),
            Action(
                *("reject", "Reject", lambda w: w.review.judge(Verdict.REJECTED), "D", "close-thick"),
                enabled=lambda w: w.review.on_show or w.review.unreadable,
                checked=lambda w: _verdict(w) is Verdict.REJECTED,
                tip="Reject this result, and step on. No file is deleted",
                repeats=False,
            ),
            Action(
                *("unjudge", "Take the verdict back", lambda w: w.review.judge(None), "Z"),
                enabled=lambda w: _verdict(w) is not None,
            ),
        ),
        (
            Action(
                *("close_results", "Close the results", lambda w: w.review.leave(), "Ctrl+W", "window-close"),
                enabled=lambda w: w.review.folder is not None,
                tip="Put the filmstrip away, and keep this photo open",
            ),
        ),
    )
}
