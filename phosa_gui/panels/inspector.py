"""The facts about whatever is selected, or about the photo when nothing is."""

from typing import Final, NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QScrollArea, QWidget

from phosa.model.observation import Observation
from phosa.model.project import Project
from phosa.model.scene import Instance, Scene
from phosa_gui.document import Document
from phosa_gui.pacer import LIVE_PERIOD_S, Pacer
from phosa_gui.panels.widgets import ElidedLabel, column, label

_BY: Final = " \N{MULTIPLICATION SIGN} "
_FOCAL_SOURCES: Final = {"given": "given", "exif": "from EXIF", "assumed": "assumed"}


class Fact(NamedTuple):
    name: str
    value: str


class Inspector(QScrollArea):
    def __init__(self, document: Document) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._document = document
        self.facts: list[Fact] = []
        self._title = ElidedLabel("name")
        self._labels: list[tuple[QLabel, QLabel]] = []
        table = QWidget()
        self._grid = QGridLayout(table)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(12)
        self._grid.setColumnStretch(1, 1)
        self.setWidget(column(self._title, table, None, margins=(8, 2), spacing=8))
        document.changed.connect(Pacer(self, self._refresh, 3 * LIVE_PERIOD_S).request)
        document.selection_changed.connect(self._refresh)

    def _refresh(self) -> None:
        project, scene, selection = self._document.project, self._document.scene, self._document.selection
        if not (project and scene):
            return
        seen = next((each for each in scene.observations if each.id == selection), None)
        self._title.setText(seen.id if seen else project.photo.name)
        self.facts = _about(seen, scene) if seen else _about_photo(project, scene)
        while len(self._labels) < len(self.facts):
            self._add_row()
        for index, pair in enumerate(self._labels):
            for part, text in zip(pair, self.facts[index] if index < len(self.facts) else ("", ""), strict=True):
                part.setText(text)
                part.setVisible(index < len(self.facts))

    def _add_row(self) -> None:
        pair = label(role="muted"), label(wrap=True)
        pair[1].setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        for place, part in enumerate(pair):
            part.setAlignment(Qt.AlignmentFlag.AlignTop)
            self._grid.addWidget(part, len(self._labels), place)
        self._labels.append(pair)


def _about_photo(project: Project, scene: Scene) -> list[Fact]:
    camera = scene.camera
    facts = [
        Fact("Size", f"{camera.width}{_BY}{camera.height} px"),
        Fact("Focal length", f"{camera.fx:.0f} px, {_FOCAL_SOURCES[camera.focal_source]}"),
    ]
    if scene.ground:
        facts.append(Fact("Camera", f"{scene.ground.camera_height_m:.2f} m above ground"))
    if project.seconds:
        facts.append(Fact("Fitted in", f"{sum(project.seconds.values()):.1f} s"))
    return facts


def _about(seen: Observation, scene: Scene) -> list[Fact]:
    facts = [Fact("Category", seen.category)]
    for occluder in scene.occluders:
        if occluder.observation is seen:
            omission = occluder.omission
            return [*facts, Fact("Left out", f"{omission.reason.capitalize()}."), Fact("Remedy", omission.remedy)]
    for instance in scene.instances:
        if instance.observation is seen:
            return [*facts, *_about_instance(instance), *_contacts(instance, scene)]
    return [*facts, Fact("Status", "Not fitted yet")]


def _about_instance(instance: Instance) -> list[Fact]:
    width_m, height_m, length_m = instance.extents_m()
    distance = Fact("Distance", f"{np.linalg.norm(instance.translation_m):.2f} m")
    if instance.is_person:
        return [Fact("Height", f"{height_m:.2f} m"), distance]
    size = Fact("Size", f"{length_m:.2f} m long\n{width_m:.2f} m wide, {height_m:.2f} m high")
    return [Fact("Exemplar", instance.shape.name), size, distance]


def _contacts(instance: Instance, scene: Scene) -> list[Fact]:
    lines = [
        f"{each.body_part} on {each.part}".replace("_", " ")
        + f"\n{each.object if instance.is_person else each.person}, gap {100 * each.gap_m:.1f} cm"
        for each in scene.contacts
        if instance.id in (each.person, each.object)
    ]
    return [Fact("" if index else "Contacts", line) for index, line in enumerate(lines or ["None"])]
