"""The selection's contacts, each with its gap and a way to be rid of it."""

from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QToolButton, QWidget

from phosa.model.category import ANY_WAY
from phosa.model.corrections import Pin, Refusal
from phosa.model.edits import SetPin, SetRefusal
from phosa.model.scene import Scene
from phosa_gui.document import Document
from phosa_gui.inspecting.flags import WIDEST_GAP_M
from phosa_gui.panels.widgets import ElidedLabel, fill, label, row
from phosa_gui.theme import icon
from phosa_gui.wording import contact_ends, spoken


class Entry(NamedTuple):
    other: str  # the id of the instance at its other end
    words: str
    gap_m: float | None  # None if it is switched off, or the fit has not got to it
    subject: Refusal | Pin
    on: bool = True
    way: str = ANY_WAY


def entries(scene: Scene, name: str) -> list[Entry]:
    """In an order that keeps a contact in its place when it is switched off."""
    measured = {each.pin for each in scene.contacts}
    found = [
        *((each.pin or each.refusal, " on ".join(contact_ends(each, scene)), each.gap_m) for each in scene.contacts),
        *((each, each.body_part, None) for each in scene.refusals),
        *((each, "pin", None) for each in scene.pins if each not in measured),
    ]
    ways = {(each.person, each.object): each.way for each in scene.contacts if each.way != ANY_WAY}
    listed = (
        Entry(
            each.object if name == each.person else each.person,
            *(spoken(words).capitalize(), gap_m, each, each not in scene.refusals),
            ways.get((each.person, each.object), ANY_WAY),
        )
        for each, words, gap_m in found
        if name in (each.person, each.object)
    )
    return sorted(listed, key=lambda each: (each.other, isinstance(each.subject, Pin), each.words))


class ContactRow(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.entry: Entry | None = None
        self.heading, self.words, self.gap = ElidedLabel("heading"), ElidedLabel(), label(role="muted")
        self.switch, self.unpin = QCheckBox(), QToolButton()
        self.unpin.setIcon(icon("pin-off-outline"))
        self.unpin.setStyleSheet("padding: 0")
        self.heading.setFixedHeight(self.fontMetrics().height() + 6)
        for button, tip in ((self.switch, "Let the fit assume this contact"), (self.unpin, "Remove this pin")):
            button.setToolTip(tip)
            button.setAccessibleName(tip)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.setFixedSize(18, 18)
            button.clicked.connect(self._toggle)
        self.gap.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        fill(self, self.heading, row(self.switch, self.unpin, self.words, self.gap, margins=(0, 0)))

    def show_entry(self, entry: Entry, first: bool) -> None:
        self.entry = entry
        way = "" if entry.way == ANY_WAY else f": {spoken(entry.way)}"
        self.heading.setText(f"Contacts with {entry.other}{way}")
        self.heading.setVisible(first)
        self.switch.setVisible(not isinstance(entry.subject, Pin))
        self.unpin.setVisible(isinstance(entry.subject, Pin))
        self.switch.setChecked(entry.on)
        self.words.setText(entry.words)
        self.words.setEnabled(entry.on)
        if entry.gap_m is None:
            self.gap.setText("…" if entry.on else "off")
        else:
            self.gap.setText(f"{'open, ' * (entry.gap_m > WIDEST_GAP_M)}{100 * entry.gap_m:.1f} cm")

    def _toggle(self) -> None:
        match self.entry:
            case Entry(subject=Pin() as pin):
                self._document.edit(SetPin(pin, on=False), label="Remove a pin")
            case Entry(subject=Refusal() as refusal, on=on):
                self._document.edit(SetRefusal(refusal, on), label=f"Switch a contact {'off' if on else 'on'}")


class ContactList(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.rows: list[ContactRow] = []
        self._none = label("No contacts", "muted")
        self._layout = fill(self, self._none, spacing=2)

    def show_contacts(self, scene: Scene, name: str) -> None:
        listed = entries(scene, name)
        while len(self.rows) < len(listed):
            self.rows.append(ContactRow(self._document))
            self._layout.addWidget(self.rows[-1])
        for index, line in enumerate(self.rows):
            if index < len(listed):
                line.show_entry(listed[index], first=not index or listed[index - 1].other != listed[index].other)
            line.setVisible(index < len(listed))
        self._none.setVisible(not listed)
