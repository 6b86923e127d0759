"""Whether the window may close, and the questions that lead there."""

from PySide6.QtWidgets import QWidget

from phosa_gui import dialogs
from phosa_gui.document import Document
from phosa_gui.exports import Exports
from phosa_gui.files import Files


class Closing:
    def __init__(self, window: QWidget, document: Document, files: Files, exports: Exports) -> None:
        self._window, self._document, self._files, self._exports = window, document, files, exports
        self._agreed = False

    @property
    def writing(self) -> bool:
        return self._files.writing or self._exports.writing

    def may_close(self) -> bool:
        """If not, it asks, and closes the window itself once the user has agreed."""
        if self._agreed or not (self.writing or self._files.corrections.writing or self._document.modified):
            return True
        if self.writing:
            question = "A file is still being written. Quit without waiting for it?"
            dialogs.ask_to_confirm(self._window, "Quit", question, lambda: self._files.leave(self.close_unasked))
        else:
            self._files.leave(self._close_once_rewritten)
        return False

    def close_unasked(self) -> bool:
        self._agreed = True
        return self._window.close()

    def _close_once_rewritten(self) -> None:
        if (corrections := self._files.corrections).writing:
            news = "Your corrections are saved. The studio will close when it has rewritten their other files."
            dialogs.ask_to_wait(self._window, "Quit", news, corrections.finished, self.close_unasked)
        else:
            self.close_unasked()
