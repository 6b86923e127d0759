"""The inspector's numbers: the camera's, and an instance's size and place."""

import math
from functools import partial
from typing import Final

import numpy as np

from phosa.model.edits import SetFocal, SetSize
from phosa.model.photo import FILM_DIAGONAL_MM
from phosa.model.project import Project
from phosa.model.scene import Instance, Scene
from phosa_gui.document import Document
from phosa_gui.inspecting.body_choice import BodyChoice
from phosa_gui.inspecting.fields import NumberField
from phosa_gui.inspecting.flags import flags
from phosa_gui.inspecting.placement import Placement
from phosa_gui.inspecting.quantities import ANGLE, LENGTH, SCALE, focal_length
from phosa_gui.panels.form import Form, caption
from phosa_gui.panels.widgets import ElidedLabel, label

_BY: Final = " \N{MULTIPLICATION SIGN} "
_FOCAL_SOURCES: Final = {
    "given": "Given by you.",
    "exif": "Read from the photo's EXIF data.",
    "assumed": "Assumed, since the photo does not say. Type it if you know it.",
}


class PhotoForm(Form):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.focal_px = NumberField("Focal length", focal_length("px", 1.0), "The focal length in the photo's pixels")
        self.focal_mm = NumberField(
            "35 mm equivalent", focal_length("mm", 1.0), "A phone's main camera has about 26 mm"
        )
        self.source, self.pixels, self.camera, self.contents, self.seconds = (label(wrap=True) for _ in range(5))
        self.focal_px.entered.connect(self._set_focal)
        self.focal_mm.entered.connect(lambda mm: self._set_focal(mm * self.focal_px.quantity.factors["mm"]))
        self.add("Focal length", self.focal_px)
        self.add("35 mm equiv.", self.focal_mm)
        self.source.setObjectName("muted")
        self.add("", self.source)
        self.body = BodyChoice(document)
        self.add("Body", self.body)
        self.add("Photo", self.pixels)
        self.add("Camera", self.camera)
        self.add("Scene", self.contents)
        self.add("Last fit", self.seconds)

    def show_photo(self, project: Project, scene: Scene) -> None:
        camera = scene.camera
        px_per_mm = math.hypot(camera.width, camera.height) / FILM_DIAGONAL_MM
        for field, unit in ((self.focal_px, "px"), (self.focal_mm, "mm")):
            field.quantity = focal_length(unit, px_per_mm)
            field.show_value(camera.fx * field.quantity.factors["px"])
            field.setEnabled(self._document.editable)
        self.source.setText(_FOCAL_SOURCES[camera.focal_source])
        self.body.show_current()
        self.pixels.setText(f"{camera.width}{_BY}{camera.height} px")
        self.camera.setText(f"{scene.ground.camera_height_m:.2f} m above the ground" if scene.ground else "…")
        self.contents.setText(self._summary(scene))
        self.seconds.setText(f"{sum(project.seconds.values()):.1f} s" if project.seconds else "…")

    def _summary(self, scene: Scene) -> str:
        people = sum(each.is_person for each in scene.instances)
        categories = self._document.categories  # which asks the disk
        flagged = sum(bool(flags(each, scene, categories)) for each in scene.instances)
        counts = (
            (people, "person", "people"),
            (len(scene.instances) - people, "object", "objects"),
            (len(scene.contacts), "contact", "contacts"),
            (flagged, "fits badly", "fit badly"),
            (len(scene.occluders), "not reconstructed", "not reconstructed"),
        )
        return "\n".join(f"{count} {one if count == 1 else more}" for count, one, more in counts if count) or "Empty"

    def _set_focal(self, focal_px: float) -> None:
        if self._document.scene and not math.isclose(focal_px, self._document.scene.camera.fx):
            self._document.edit(SetFocal(focal_px), label="Set the focal length")


class InstanceForm(Form):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._id = document, ""

    def _now(self) -> tuple[Instance, Scene] | None:
        """The instance that the form was showing while the user typed, unless it has gone."""
        scene = self._document.scene
        return next(((each, scene) for each in scene.instances if each.id == self._id), None) if scene else None


class SizeForm(InstanceForm):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.known = NumberField(
            "Size", LENGTH, "Type a size that you know, such as 180 cm or 5'11\", and the scene follows"
        )
        self.sides, self.distance, self.overlap = ElidedLabel("muted"), ElidedLabel(), ElidedLabel()
        self.sides.setToolTip("Its other two sides")
        self.overlap.setToolTip("Of its silhouette with its mask (IoU), wherever nothing else hides it")
        self.known.entered.connect(self._set_size)
        self._title = self.add("Length", self.known, self.sides, spans=(1, 2))
        self.add("Distance", self.distance, self.overlap, spans=(1, 2))

    def show_instance(self, instance: Instance, scene: Scene) -> None:
        self._id = instance.id
        self._title.setText("Height" if instance.is_person else "Length")
        self.known.show_value(instance.size_m)
        self.known.setEnabled(not instance.holds.locked)
        least_m, middle_m, _ = sorted(instance.extents_m())
        self.sides.setText("" if instance.is_person else f"{_BY}{middle_m:.2f}{_BY}{least_m:.2f} m")
        self.distance.setText(LENGTH.text(float(np.linalg.norm(instance.translation_m))))
        overlap = None if instance.id in scene.todo else scene.overlaps.get(instance.id)
        self.overlap.setText(" Mask overlap " + ("…" if overlap is None else f"{overlap:.0%}"))

    def _set_size(self, size_m: float) -> None:
        if (now := self._now()) and not (now[0].holds.size and math.isclose(size_m, now[0].size_m)):
            self._document.edit(SetSize(self._id, size_m), label=f"Set the {self._title.text().lower()} of {self._id}")


class PlaceForm(InstanceForm):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.fields = {
            "right_m": NumberField("Right", LENGTH, "How far to the right of the camera its origin is"),
            "up_m": NumberField("Up", LENGTH, "How far above the ground its origin is"),
            "away_m": NumberField("Away", LENGTH, "How far ahead of the camera its origin is, along the ground"),
            "heading_deg": NumberField("Heading", ANGLE, "0° faces the camera, and 90° the photo's right"),
            "tilt_deg": NumberField("Tilt", ANGLE, "Raises its front"),
            "roll_deg": NumberField("Roll", ANGLE, "Leans it to its own right"),
            "scale": NumberField("Scale", SCALE, "1 is its usual size. It grows where it stands"),
        }
        for name, field in self.fields.items():
            field.entered.connect(partial(self._place, name))
        self.setContentsMargins(0, 4, 0, 4)
        fields = list(self.fields.values())
        for title, three in (("Position", fields[:3]), ("Rotation", fields[3:6])):
            self.add("", *(caption(field.accessibleName()) for field in three))
            self.add(title, *three)
        self.add("Scale", fields[6], spans=(1,))

    def show_instance(self, instance: Instance, scene: Scene) -> None:
        self._id = instance.id
        for name, value in Placement.of(instance, scene)._asdict().items():
            self.fields[name].show_value(value)
            self.fields[name].setEnabled(not instance.holds.locked)

    def _place(self, name: str, value: float) -> None:
        if now := self._now():
            before = Placement.of(*now)
            if not math.isclose(value, getattr(before, name), abs_tol=1e-9):
                self._document.edit(before._replace(**{name: value}).edit(self._id, now[1]), label=f"Place {self._id}")
