"""The questions that the studio asks. Each returns at once and calls back, so the fit goes on behind it."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from PySide6.QtCore import QMargins, QSize, Qt, SignalInstance
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QTextBrowser, QWidget

from phosa_gui.panels.widgets import fill

Chosen = Callable[[Path], None]
Choice = Callable[[], object]


def ask_file_to_open(parent: QWidget, title: str, folder: Path, files: str, then: Chosen) -> None:
    dialog = QFileDialog(parent, title, str(folder), f"{files};;All files (*)")
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    _ask_path(dialog, then)


def name_filter(label: str, suffixes: Collection[str]) -> str:
    """In both cases, since GTK's dialog tells them apart and cameras write capitals."""
    return f"{label} ({' '.join(f'*{suffix}' for each in sorted(suffixes) for suffix in (each, each.upper()))})"


def ask_folder(parent: QWidget, title: str, folder: Path, then: Chosen) -> None:
    dialog = QFileDialog(parent, title, str(folder))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    _ask_path(dialog, then)


def ask_file_to_write(parent: QWidget, title: str, suggested: Path, formats: Mapping[str, str], then: Chosen) -> None:
    """`formats` are labels by suffix. The dialog adds the suffix itself, so that it asks before replacing that file."""
    suffixes = {f"{label} (*{suffix})": suffix for suffix, label in formats.items()}
    dialog = QFileDialog(parent, title, str(suggested.parent), ";;".join(suffixes))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggested.suffix)
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    dialog.selectNameFilter(next(name for name, suffix in suffixes.items() if suffix == suggested.suffix.lower()))
    dialog.selectFile(suggested.name)
    _ask_path(dialog, then)


def ask_to_save(parent: QWidget, name: str, save: Choice, discard: Choice) -> None:
    buttons = QMessageBox.StandardButton
    box = _message(parent, "Unsaved changes", f"Save the changes to {name}?")
    box.setStandardButtons(buttons.Save | buttons.Discard | buttons.Cancel)
    box.setIcon(QMessageBox.Icon.Warning)
    box.setInformativeText("They will be lost if you do not.")
    box.setDefaultButton(buttons.Save)
    answers = {buttons.Save.value: save, buttons.Discard.value: discard}
    box.finished.connect(lambda button: answers[button]() if button in answers else None)
    _show(box)


def ask_to_confirm(parent: QWidget, title: str, question: str, then: Choice) -> None:
    buttons = QMessageBox.StandardButton
    box = _message(parent, title, question)
    box.setStandardButtons(buttons.Yes | buttons.No)
    box.setDefaultButton(buttons.No)
    box.finished.connect(lambda button: then() if button == buttons.Yes.value else None)
    _show(box)


def ask_to_recover(parent: QWidget, name: str, when: str, recover: Choice, discard: Choice, later: Choice) -> None:
    buttons = QMessageBox.StandardButton
    box = _message(parent, "Recover unsaved work", f"The studio closed with unsaved changes to {name}, on {when}.")
    box.setStandardButtons(buttons.Open | buttons.Discard | buttons.Cancel)
    box.setDefaultButton(buttons.Open)
    for button, text in ((buttons.Open, "Recover"), (buttons.Discard, "Discard"), (buttons.Cancel, "Ask next time")):
        box.button(button).setText(text)
    answers = {buttons.Open.value: recover, buttons.Discard.value: discard}
    box.finished.connect(lambda button: answers.get(button, later)())
    _show(box)


def ask_to_wait(parent: QWidget, title: str, news: str, done: SignalInstance, then: Choice) -> None:
    """`then` follows `done`, or the user's choice not to wait."""
    buttons = QMessageBox.StandardButton
    box = _message(parent, title, news)
    box.setStandardButtons(buttons.Ignore | buttons.Cancel)
    box.setDefaultButton(buttons.Cancel)
    box.button(buttons.Ignore).setText("Do not wait")
    done.connect(box.button(buttons.Ignore).click)
    box.finished.connect(lambda button: then() if button == buttons.Ignore.value else None)
    _show(box)


def show_page(parent: QWidget, title: str, html: str) -> None:
    """Beside the window, which stays usable."""
    page = QDialog(parent)
    page.setWindowTitle(title)
    text = QTextBrowser(page)
    text.setHtml(html)
    text.setFrameShape(QTextBrowser.Shape.NoFrame)
    fill(page, text)
    page.resize(parent.size().shrunkBy(QMargins(50, 30, 50, 30)).boundedTo(QSize(1260, 640)))
    page.finished.connect(page.deleteLater)
    page.show()


def _message(parent: QWidget, title: str, text: str) -> QMessageBox:
    box = QMessageBox(parent, text=text, textFormat=Qt.TextFormat.PlainText)
    box.setWindowTitle(title)
    return box


def _ask_path(dialog: QFileDialog, then: Chosen) -> None:
    dialog.accepted.connect(lambda: then(Path(dialog.selectedFiles()[0])))
    _show(dialog)


def _show(dialog: QDialog) -> None:
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
