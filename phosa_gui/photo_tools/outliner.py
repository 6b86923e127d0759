"""The window's line to the segmenter, and what to tell the user while it is busy."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from phosa.model.mask import Mask
from phosa.model.messages import Outline, Prepare, Question, Reply
from phosa.model.photo import Photo
from phosa.model.snapshot import Download
from phosa_gui.document import Document
from phosa_gui.engine_client import EngineClient
from phosa_gui.photo_tools.masking import Prompts


class Outliner(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, document: Document, engine: EngineClient) -> None:
        super().__init__(parent)
        self._document, self._engine = document, engine
        self._waiting, self._warm, self._downloaded = 0, False, ""
        engine.replied.connect(self._on_reply)
        engine.abandoned.connect(self._forget)
        document.opened.connect(self._forget)

    @property
    def status(self) -> str:
        """Empty unless it is busy."""
        if not self._waiting:
            return ""
        return "Outlining…" if self._warm else self._downloaded or "Studying the photo… You can click already."

    def prepare(self) -> None:
        if not (self._warm or self._waiting):
            self._ask(Prepare(self._photo), lambda _: None, lambda: None)

    def outline(self, prompts: Prompts, then: Callable[[Mask | None], object], failed: Callable[[], object]) -> None:
        self._ask(Outline(self._photo, *prompts), then, failed)

    @property
    def _photo(self) -> Photo:
        assert self._document.project is not None
        return self._document.project.photo

    def _ask(self, question: Question, then: Callable[[Mask | None], object], failed: Callable[[], object]) -> None:
        def answered(answer: Mask | None) -> None:
            self._warm = True
            then(answer)
            self._count(-1)

        def refused(reason: str) -> None:
            self._document.refused.emit(reason)
            failed()
            self._count(-1)

        self._count(+1)
        self._engine.ask(question, answered, refused)

    def _count(self, change: int) -> None:
        self._waiting += change
        self.changed.emit()

    def _forget(self) -> None:
        self._waiting, self._warm, self._downloaded = 0, False, ""

    def _on_reply(self, reply: Reply) -> None:
        if isinstance(reply, Download) and self._waiting:
            done, total = reply.done_bytes // 10**6, reply.total_bytes // 10**6
            self._downloaded = f"Downloading a model, once: {done} of {total} MB" if done < total else ""
            self.changed.emit()
