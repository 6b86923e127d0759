"""One pair after another, and the keys that judge them. It names no run, file or photo."""

import random
import sys
from collections.abc import Callable
from functools import partial
from typing import Final

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QCloseEvent, QKeySequence
from PySide6.QtWidgets import QHBoxLayout, QMainWindow, QSizePolicy, QStackedWidget, QWidget

from phosa.formats.choices import Study
from phosa.model.errors import PhosaError
from phosa_gui.background import Background
from phosa_gui.display import import_slow_modules, prepare_window
from phosa_gui.judging.ballot import Answer, Ballot, Pair
from phosa_gui.judging.exhibits import Exhibits, read_exhibits
from phosa_gui.judging.views import SIDE_WIDTHS, VIEWS, Views
from phosa_gui.panels.banner import Banner
from phosa_gui.panels.widgets import ElidedLabel, ProgressLine, column, label, row, tool_button
from phosa_gui.preferences import Preferences
from phosa_gui.theme import Theme, icon

_ANSWERS: Final = {Answer.LEFT: "Left", Answer.EQUAL: "Down", Answer.RIGHT: "Right"}  # their keys, and their icons
_HINT: Final = (
    "The arrow keys choose, and Backspace goes back. 1 to 4 enlarge a view, Space hides the overlay, and the wheel "
    "zooms. Each choice is saved: close at any time."
)


class JudgingWindow(QMainWindow):
    def __init__(self, study: Study, chance: random.Random | None = None) -> None:
        super().__init__()
        self.setWindowTitle("Forced choice")
        self.ballot = Ballot(study, chance or random.Random())
        self.theme = Theme(self, Preferences(self))
        self.views, self._done = (
            Views(self.theme),
            label("No pair is left. Close this window to see the table.", "large"),
        )
        self._done.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._read: dict[Pair, Exhibits | None] = {}  # the pair on show and its neighbours; None while on its way
        self.answers = {
            answer: self._action(answer.value, key, partial(self._choose, answer), f"arrow-{key.lower()}-bold")
            for answer, key in _ANSWERS.items()
        }
        for action in self.answers.values():
            action.setCheckable(True)
        self.back = self._action("Back", "Backspace; Ctrl+Z", partial(self._step, -1), "undo")
        self.forward = self._action("Forward", "Return; Enter", partial(self._step, 1), "redo")
        self._action("Hide the overlay", "Space", self.views.toggle_meshes)
        self._action("Close", "Ctrl+Q; Ctrl+W", self.close)
        for number, name in enumerate(VIEWS, start=1):
            self._action(VIEWS[name], str(number), partial(self.views.enlarge, name))

        self.position, self._progress, self._pages = label(role="muted"), ProgressLine(), QStackedWidget()
        self._pages.addWidget(self.views)
        self._pages.addWidget(self._done)
        self._lay_out()
        self.banner = Banner(self._pages, self._pages)
        prepare_window(self)

        self._reader = Background(self)
        self._reader.failed.connect(self.banner.error)
        self._reader.run(import_slow_modules, lambda _: self.views.attach())
        self.views.drawn.connect(self._refresh)
        self._show_pair()

    def closeEvent(self, _: QCloseEvent) -> None:
        self._reader.close()
        self.views.detach()

    def _action(self, title: str, shortcut: str, run: Callable[[], object], picture: str = "") -> QAction:
        action = QAction(title, self, autoRepeat=False)
        action.setShortcuts(QKeySequence.listFromString(shortcut))
        action.setToolTip(f"{title}  ({action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)})")
        if picture:
            action.setIcon(icon(picture))
        action.triggered.connect(lambda: run())
        self.addAction(action)
        return action

    def _lay_out(self) -> None:
        worded = partial(tool_button, style=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        question, hint = label("Which arrangement in 3D looks more like the photo?", "large"), ElidedLabel("muted")
        hint.setText(_HINT)
        self._progress.setFixedWidth(160)
        header = row(question, None, self.position, self._progress, worded(self.back), worded(self.forward), spacing=10)
        buttons = QHBoxLayout(choices := QWidget())
        for action, stretch in zip(self.answers.values(), (SIDE_WIDTHS, 1, SIDE_WIDTHS), strict=True):
            buttons.addWidget(worded(action), stretch, Qt.AlignmentFlag.AlignHCenter)
        self._pages.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setCentralWidget(column(header, self._pages, choices, row(hint)))

    def _choose(self, answer: Answer) -> None:
        try:
            self.ballot.choose(answer)
        except PhosaError as error:
            self.banner.error(f"That choice was not saved. {error}")
            self._refresh()
        else:
            self.banner.clear()
            self._show_pair()

    def _step(self, by: int) -> None:
        self.ballot.place += by
        self._show_pair()

    def _show_pair(self) -> None:
        pairs, place = self.ballot.pairs, self.ballot.place
        near = (*pairs[place : place + 2], *pairs[max(place - 1, 0) : place])
        for pair in near:
            if pair not in self._read:
                self._reader.run(partial(_read_or_report, pair), partial(self._on_read, pair))
        self._read = {pair: self._read.get(pair) for pair in near}
        self.views.show_exhibits(self._read[self.ballot.pair] if self.ballot.pair else None)
        self._refresh()

    def _on_read(self, pair: Pair, exhibits: Exhibits | None) -> None:
        if pair not in self._read:
            return
        on_show, self._read[pair] = pair == self.ballot.pair, exhibits
        if exhibits is None:
            del self._read[pair]
            self.ballot.drop(pair)
            self.banner.notice("A pair is left out, since one of its files cannot be read. The terminal names it.")
        if on_show:
            self._show_pair()
        self._refresh()

    def _refresh(self) -> None:
        ballot, count = self.ballot, len(self.ballot.pairs)
        self._pages.setCurrentWidget(self.views if ballot.pair else self._done)
        self.position.setText(f"Pair {ballot.place + 1:,} of {count:,}" if ballot.pair else f"{count:,} judged")
        self._progress.set_share(ballot.judged / max(count, 1))
        for answer, action in self.answers.items():
            action.setEnabled(self.views.ready)  # so that no key judges a pair that has not been seen
            action.setChecked(answer is ballot.answer)
        self.back.setEnabled(ballot.place > 0)
        self.forward.setEnabled(ballot.answer is not None)


def _read_or_report(pair: Pair) -> Exhibits | None:
    try:
        return read_exhibits(pair)
    except PhosaError as error:
        print(ascii(str(error))[1:-1], file=sys.stderr)  # a path names its run, so it stays out of the window
        return None
