"""How sure the fit is of an instance, and what it had to go by."""

from typing import Final

from phosa.model.observation import COCO_KEYPOINTS, Landmarks
from phosa.model.scene import Instance, Scene
from phosa_gui.inspecting.flags import DOUBTFUL
from phosa_gui.panels.form import Form
from phosa_gui.panels.widgets import label
from phosa_gui.wording import spoken

_FOCAL_LENGTHS: Final = {"given": "focal length (given)", "exif": "focal length (EXIF)", "assumed": "focal length"}


class EvidenceForm(Form):
    def __init__(self) -> None:
        super().__init__()
        self.confidence, self.seen, self.guessed = (label(wrap=True) for _ in range(3))
        self.confidence.setToolTip("That it is placed and posed about right. It ranks results, and is no guarantee")
        self.add("Confidence", self.confidence)
        self.add("Seen", self.seen)
        self._guessed_title = self.add("Guessed", self.guessed)

    def show_instance(self, instance: Instance, scene: Scene) -> None:
        confidence = scene.confidences.get(instance.id)
        if instance.id in scene.todo or confidence is None:
            self.confidence.setText("…" if instance.id in scene.todo else "Not rated: press Run")
        else:
            self.confidence.setText(f"{confidence:.0%}{', doubtful' * (confidence < DOUBTFUL)}")
        seen, guessed = ["mask"], []
        if landmarks := instance.observation.landmarks:
            guessed = _guessed_joints(landmarks)
            seen.append(f"{len(set(COCO_KEYPOINTS).intersection(landmarks.seen))} of {len(COCO_KEYPOINTS)} joints")
        if wireframe := instance.shape.keypoints:
            found = instance.observation.keypoints
            count = len(set(wireframe.names).intersection(found.seen if found else ()))
            seen.append(f"{count} of {len(wireframe.names)} keypoints")
        source = scene.camera.focal_source
        (guessed if source == "assumed" else seen).append(_FOCAL_LENGTHS[source])
        self.seen.setText(_sentence(seen))
        self.guessed.setText(_sentence(guessed))
        for part in (self._guessed_title, self.guessed):
            part.setVisible(bool(guessed))


def _guessed_joints(landmarks: Landmarks) -> list[str]:
    """A left and a right go together."""
    guessed = [name for name in COCO_KEYPOINTS if name not in landmarks.seen]
    joints = [name.rpartition("_")[2] for name in guessed]
    worded = (
        f"both {joint}s" if joints.count(joint) > 1 else spoken(name)
        for name, joint in zip(guessed, joints, strict=True)
    )
    return list(dict.fromkeys(worded))


def _sentence(phrases: list[str]) -> str:
    text = ", ".join(phrases)
    return text[:1].upper() + text[1:]
