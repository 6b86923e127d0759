"""Asks what a mesh is and how it stands, and has the engine make a shape of it. It changes no library."""

from collections.abc import Mapping
from functools import partial
from itertools import count
from pathlib import Path
from typing import Final, NamedTuple, Self

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QPushButton,
    QWidget,
)

from phosa.formats.labels import read_labels
from phosa.formats.mesh_file import AXES, Placement, RawMesh, guess_placement, placed, read_mesh
from phosa.library.library import Library
from phosa.library.names import MAX_NAME_LENGTH, check_name, folded
from phosa.model.editing import SIZES_M
from phosa.model.errors import PhosaError, require_within
from phosa.model.messages import Made, Make, Making, Reply, StopMaking
from phosa.model.observation import PERSON
from phosa_gui import dialogs
from phosa_gui.background import Background
from phosa_gui.engine_client import EngineClient
from phosa_gui.inspecting.notes import WARNING_INK, Note
from phosa_gui.inspecting.quantities import LENGTH
from phosa_gui.library import preview
from phosa_gui.library.sharing import LABEL_FILES
from phosa_gui.panels.widgets import ProgressLine, column, fill, label, row
from phosa_gui.theme import Theme, icon
from phosa_gui.wording import literal

_TICKETS: Final = count()


class MeshFile(NamedTuple):
    path: Path
    raw: RawMesh
    guess: Placement
    sketch: preview.Sketch

    @classmethod
    def read(cls, path: Path) -> Self:
        raw = read_mesh(path)
        return cls(path, raw, guess_placement(raw), preview.Sketch.of(raw.vertices, raw.faces))


class ImportDialog(QDialog):
    made = Signal(object)  # the Shape, as the dialog closes

    def __init__(
        self, parent: QWidget, file: MeshFile, category: str, library: Library, engine: EngineClient, theme: Theme
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Import {file.path.name}")
        self._file, self._library, self._engine = file, library, engine
        self._labels: Mapping[str, np.ndarray] = {}
        self._ticket: int | None = None  # while the shape is being made
        self._background = Background(self)

        self.category = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.category.setCompleter(None)  # type: ignore[arg-type]  # which would turn a new "cup" into a "cupboard"
        self.category.addItems([name for name in library.categories if name != PERSON])
        self.category.setCurrentText(category)
        stem = folded(file.path.stem)[: MAX_NAME_LENGTH - 4]
        names = (f"{stem} {number}" if number > 1 else stem for number in count(1))
        self.name = QLineEdit(next(name for name in names if not self._taken(category, name)))
        self.up, self.forward = QComboBox(), QComboBox()
        self.up.addItems([axis.upper() for axis in AXES])
        self.up.setCurrentText(file.guess.up.upper())
        self.up.setToolTip("The file's axis that points up")
        self.forward.setToolTip("The file's axis that points the way its user faces, or along its length")
        self.length = QLineEdit(f"{file.guess.length_m:.3g} m")
        self.length.setToolTip("Its longest side, such as 1.2 m, 95 cm or 38 in")
        self.keep_holes = QCheckBox("Keep its holes open")
        self.keep_holes.setToolTip("Masks usually cover holes, as between spokes. Tick this if yours show through them")
        self.labels = QPushButton("Choose a label file…", autoDefault=False)
        self.labels.setObjectName("link")
        self.labels.setToolTip("Optional: part labels in PHOSA's JSON form, made for this very file")
        self.keep = QCheckBox("Keep it in my library")
        self.keep.setChecked(True)
        self.preview, self.sizes, self.status = preview.Preview(theme), label(role="muted"), label(role="muted")
        self.problem, self.progress = Note(icon("alert", WARNING_INK)), ProgressLine()
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.confirm = self.buttons.addButton("Import", QDialogButtonBox.ButtonRole.AcceptRole)
        self.confirm.setObjectName("primary")
        self._lay_out()

        self.up.currentIndexChanged.connect(lambda: self._offer_forwards(self.forward.currentText()))
        self.forward.activated.connect(self._draw)
        self.length.textEdited.connect(self._show_sizes)
        self.labels.clicked.connect(self._choose_labels)
        self.buttons.accepted.connect(self._start)
        self.buttons.rejected.connect(self.reject)
        self.finished.connect(self._stop)
        self._background.failed.connect(self._fail)
        engine.replied.connect(self._on_reply)
        engine.abandoned.connect(self._on_abandoned)
        self._offer_forwards(file.guess.forward.upper())
        self._show_working(False)
        if file.raw.missing:
            self.problem.setText(f"It will do without {', '.join(file.raw.missing[:3])}, which could not be read.")

    def _lay_out(self) -> None:
        self._form = QWidget(minimumWidth=300)
        form = QFormLayout(self._form)
        form.setContentsMargins(0, 0, 0, 0)
        for title, part in (
            *(("Category", self.category), ("Name", self.name), ("Up", self.up), ("Forward", self.forward)),
            *(("Real length", self.length), ("", self.sizes), ("Labels", self.labels), ("", self.keep_holes)),
        ):
            form.addRow(title, part)
        form.addRow("", self.keep)
        self.keep.hide()
        right = column(self._form, self.problem, None, self.status, self.progress, self.buttons, spacing=8)
        fill(self, row(self.preview, right, margins=(14, 14), spacing=16))
        self.category.setFocus()

    def _taken(self, category: str, name: str) -> bool:
        return any(self._library.has(category, each) for each in (name, name.replace(" ", "_")))

    def _placement(self, length_m: float) -> Placement:
        axes = {axis.upper(): axis for axis in AXES}
        return Placement(axes[self.up.currentText()], axes[self.forward.currentText()], length_m)

    def _offer_forwards(self, wanted: str) -> None:
        self.forward.clear()
        self.forward.addItems([axis.upper() for axis in AXES if axis[1] != self.up.currentText()[1].lower()])
        self.forward.setCurrentText(wanted)
        self._draw()

    def _draw(self) -> None:
        def show(picture: preview.Picture) -> None:
            self.preview.show_picture(picture)
            self._show_sizes()

        file, placement = self._file, self._placement(1.0)
        self._background.run(lambda: preview.draw(placed(file.raw, placement).vertices, file.sketch), show)

    def _length_m(self) -> float:
        require_within("The real length", length_m := LENGTH.read(self.length.text()), *SIZES_M, "m")
        return length_m

    def _show_sizes(self) -> None:
        if picture := self.preview.picture:
            try:
                width_m, height_m, depth_m = self._length_m() * picture.extents_m
                self.sizes.setText(f"{width_m:.2f} wide, {height_m:.2f} high, {depth_m:.2f} m deep")
            except PhosaError:
                self.sizes.setText("Its longest side, such as 95 cm")

    def _choose_labels(self) -> None:
        def take(labels: Mapping[str, np.ndarray]) -> None:
            self._labels = labels
            self.labels.setText(
                literal(self.fontMetrics().elidedText(", ".join(labels), Qt.TextElideMode.ElideRight, 200))
            )
            self.problem.setText("")

        def read(path: Path) -> None:
            self._background.run(partial(read_labels, path, len(self._file.raw.vertices)), take)

        dialogs.ask_file_to_open(self, "Choose the mesh's labels", self._file.path.parent, LABEL_FILES, read)

    def _start(self) -> None:
        def send(raw: RawMesh) -> None:
            self._engine.send(Make(ticket, raw, category, name, self._labels, self.keep_holes.isChecked()))

        try:
            category, name, length_m = (
                check_name(self.category.currentText()),
                check_name(self.name.text()),
                self._length_m(),
            )
            if category == PERSON:
                raise PhosaError("People are fitted with the built-in body. Name another category.")
            if self._taken(category, name):
                raise PhosaError(f"“{category}” has an exemplar named “{name}” already. Choose another name.")
        except PhosaError as error:
            self._fail(str(error))
            return
        # The fit expects each exemplar at its category's scale, and this one at the length that was typed.
        known = self._library.categories.get(category)
        placement = self._placement(length_m / (known.scale if known else 1.0))
        ticket = self._ticket = next(_TICKETS)
        self.problem.setText("")
        self._show_working(True)
        self._background.run(partial(placed, self._file.raw, placement), send)

    def _show_working(self, working: bool) -> None:
        self.progress.set_share(0.0)
        self.progress.setVisible(working)
        self.status.setText("Making its proxy…" * working)
        for part in (self._form, self.confirm):
            part.setEnabled(not working)

    def _fail(self, reason: str) -> None:
        self._ticket = None
        self._show_working(False)
        self.problem.setText(reason)

    def _on_reply(self, reply: Reply) -> None:
        match reply:
            case Making(self._ticket, share):
                self.progress.set_share(share)
            case Made(self._ticket, None, failure):
                self._fail(failure or "")
            case Made(self._ticket, shape):
                self._ticket = None
                self.made.emit(shape)
                self.accept()

    def _on_abandoned(self) -> None:
        if self._ticket is not None:
            self._fail("The engine stopped before the mesh was ready. Try again.")

    def _stop(self) -> None:
        self._background.close()
        if self._ticket is not None:
            self._ticket = None
            self._engine.send(StopMaking())
        self.deleteLater()
