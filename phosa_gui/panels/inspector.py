"""Whatever is selected, or the photo when nothing is: its facts, and the fields that correct them."""

from collections.abc import Mapping
from typing import Final

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QColor
from PySide6.QtWidgets import QPushButton, QScrollArea, QWidget

from phosa.model.observation import PERSON, Observation
from phosa.model.photo import Photo
from phosa.model.scene import Instance, Omission, Scene
from phosa_gui.background import Background
from phosa_gui.document import Document
from phosa_gui.inspecting.contacts import ContactList
from phosa_gui.inspecting.evidence import EvidenceForm
from phosa_gui.inspecting.fields import Field, NameField, NumberField
from phosa_gui.inspecting.flags import flags
from phosa_gui.inspecting.flex import FlexForm
from phosa_gui.inspecting.forms import PhotoForm, PlaceForm, SizeForm
from phosa_gui.inspecting.gallery import Gallery
from phosa_gui.inspecting.modes import ModesForm
from phosa_gui.inspecting.notes import WARNING_INK, Note
from phosa_gui.inspecting.remedies import REMEDIES
from phosa_gui.inspecting.selection import Selection, held
from phosa_gui.library.stand_ins import StandIns
from phosa_gui.pacer import LIVE_PERIOD_S, Pacer
from phosa_gui.panels.form import Form
from phosa_gui.panels.widgets import ElidedLabel, column, command_button, fill, label, row, tool_button
from phosa_gui.theme import FIELD_STYLE, SOFT_INK, Theme, icon

_MARGIN: Final = 8


class Inspector(QWidget):
    """What a user clicks again and again comes first, so that no note that comes and goes can move it."""

    def __init__(self, document: Document, selection: Selection, theme: Theme, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._document, self._selection, self._theme, self._actions = document, selection, theme, actions
        self._photo: Photo | None = None  # on show, as are the next two
        self._seen: Observation | None = None
        self._omission: Omission | None = None
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # so that a click on any of its buttons ends the typing first
        background = Background(self)
        background.failed.connect(document.refused)
        self.destroyed.connect(lambda: background.close())

        self.title = ElidedLabel("name")
        self.buttons = {name: tool_button(actions[name]) for name in ("paint_selection", "lock", "hide", "delete")}
        self.photo, self.sizes, self.place = PhotoForm(document), SizeForm(document), PlaceForm(document)
        self.evidence, self.flex, self.modes = EvidenceForm(), FlexForm(document), ModesForm(document)
        self.category: NameField = NameField(
            "Category", "A name with no mesh makes it hide what is behind it", self._categories
        )
        self.category.committed.connect(lambda typed: self._seen and selection.set_category(self._seen, typed))
        self._naming = Form()
        self._naming.add("Category", self.category)
        self.gallery, self.contacts = Gallery(document, selection, background, actions), ContactList(document)
        self.flags, self.held = Note(icon("alert", WARNING_INK)), Note(icon("pencil", SOFT_INK))
        self.status = label(wrap=True)
        self.release, self.remedy = QPushButton(actions["release"].text()), QPushButton()
        self.stand_ins = StandIns(document)
        self.offers = {name: command_button(actions[name]) for name in ("teach", "own_mesh")}
        self.release.setToolTip(actions["release"].toolTip())
        self.release.clicked.connect(selection.release)
        self.remedy.clicked.connect(self._apply_remedy)
        for button in (self.release, self.remedy):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.message = Note(icon("alert-circle-outline", QColor(theme.colours.error)))
        self.message.setContentsMargins(8, 6, 8, 6)
        self._lay_out()

        self.flex.refused.connect(self.message.setText)
        for number in self.findChildren(NumberField):
            number.refused.connect(self.message.setText)
        for field in self.findChildren(Field):
            field.textEdited.connect(lambda: self.message.setText(""))
        document.changed.connect(Pacer(self, self._refresh, 3 * LIVE_PERIOD_S).request)
        document.version_changed.connect(self._refresh)
        document.selection_changed.connect(self._on_selected)
        document.opened.connect(self._on_opened)
        theme.changed.connect(self._restyle)
        self._restyle()

    def _lay_out(self) -> None:
        header = row(self.title, *self.buttons.values(), spacing=2)
        header.setFixedHeight(32)
        facts = column(self._naming, self.sizes, self.evidence, spacing=4)
        parts = (self.photo, facts, self.status, self.remedy, self.gallery, self.modes)
        meshes = (*self.offers.values(), self.stand_ins)
        notes = (self.flags, self.held, self.release, self.contacts, self.flex, self.place)
        self.scroller = QScrollArea(widgetResizable=True)
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroller.setWidget(column(*parts, *meshes, *notes, None, margins=(_MARGIN, 2), spacing=6))
        # It never scrolls sideways, and nothing in it needs more room than the gallery.
        bar = self.scroller.verticalScrollBar().sizeHint().width()
        self.scroller.setMinimumWidth(self.gallery.minimumSizeHint().width() + 2 * _MARGIN + bar)
        fill(self, header, self.scroller, self.message).setStretchFactor(self.scroller, 1)

    def _restyle(self) -> None:
        self.setStyleSheet(FIELD_STYLE.format(self._theme.colours))

    def _categories(self) -> list[str]:
        return sorted(self._document.categories, key=lambda name: (name != PERSON, name))

    def _on_opened(self) -> None:
        self._leave_fields(commit=False)
        self._refresh()

    def _on_selected(self) -> None:
        # Opening a file drops the selection too, and what was typed for the last photo must not reach the next.
        project = self._document.project
        self._leave_fields(commit=project is not None and project.photo is self._photo)
        self._refresh()

    def _leave_fields(self, commit: bool) -> None:
        self.message.setText("")
        for field in self.findChildren(Field):
            field.finish(commit)

    def _apply_remedy(self) -> None:
        if self._omission in REMEDIES:
            self._actions[REMEDIES[self._omission].action].trigger()

    def _refresh(self) -> None:
        project, scene = self._document.project, self._document.scene
        if not (project and scene):
            return
        seen, instance = self._selection.observation, self._selection.instance
        self._photo, self._seen = project.photo, seen
        self._omission = next((each.omission for each in scene.occluders if each.observation is seen), None)
        self.title.setText(seen.id if seen else project.photo.name)
        for part in (self._naming, *self.buttons.values()):
            part.setVisible(seen is not None)
        for part in (self.sizes, self.evidence, self.contacts, self.place):
            part.setVisible(instance is not None)
        if instance and not instance.is_person:
            self.flex.show_instance(instance)
            self.modes.show_instance(instance)
        else:
            self.flex.hide()
            self.modes.hide()
        self.photo.setVisible(seen is None)
        self.status.setVisible(bool(seen and not instance))
        self.remedy.setVisible(self._omission in REMEDIES)
        self.offers["own_mesh"].setVisible(self._selection.reshapable and self._omission in (None, Omission.NO_MESH))
        for part in (self.offers["teach"], self.stand_ins):
            part.setVisible(self._omission is Omission.NO_MESH)
        self.release.setVisible(self._selection.releasable)
        found = flags(instance, scene, self._document.categories) if instance else []
        self.flags.setText("\n".join(each.reason for each in found))
        self.held.setText(_holds(instance) if instance else "")
        self.gallery.refresh()
        if seen:
            self._show(seen, instance, scene)
        else:
            self.photo.show_photo(project, scene)

    def _show(self, seen: Observation, instance: Instance | None, scene: Scene) -> None:
        self.category.show_text(seen.category)
        self.category.setEnabled(self._selection.changeable)
        if instance:
            self.sizes.show_instance(instance, scene)
            self.place.show_instance(instance, scene)
            self.evidence.show_instance(instance, scene)
            self.contacts.show_contacts(scene, instance.id)
        elif omission := self._omission:
            self.stand_ins.offer_for(seen, scene)
            self.status.setText(f"Not reconstructed: {omission.reason}. {omission.remedy}")
            self.remedy.setText(REMEDIES[omission].title if omission in REMEDIES else "")
        else:
            self.status.setText("Not fitted yet.")


def _holds(instance: Instance) -> str:
    if instance.holds.locked:
        return "Locked, so that nothing changes it"
    return f"Set by you: {words}" if (words := held(instance.holds)) else ""
