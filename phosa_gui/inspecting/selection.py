"""What the user can do to the selection. The tree, the inspector, the menus and the keys all come here."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from phosa.library.names import folded
from phosa.model import edits
from phosa.model.corrections import Holds
from phosa.model.observation import PERSON, Observation
from phosa.model.scene import Alternative, Instance
from phosa.model.shape import Shape
from phosa.model.using import likeliest_partner
from phosa_gui.document import Document
from phosa_gui.engine_client import EngineClient
from phosa_gui.inspecting.candidates import Candidates, nearest_pose
from phosa_gui.wording import spoken


class Selection(QObject):
    stepped = Signal()  # to another pose

    def __init__(self, parent: QObject, document: Document, engine: EngineClient) -> None:
        super().__init__(parent)
        self._document = document
        self.candidates = Candidates(self, document, engine)
        # A fit may carry a chosen pose nearer to another candidate, and stepping on from that one would go in circles.
        self._stepped_to: Alternative | None = None
        document.version_changed.connect(self._forget_step)

    @property
    def observation(self) -> Observation | None:
        seen = self._document.scene.observations if self._document.scene else ()
        return next((each for each in seen if each.id == self._document.selection), None)

    @property
    def instance(self) -> Instance | None:
        fitted = self._document.scene.instances if self._document.scene else ()
        return next((each for each in fitted if each.id == self._document.selection), None)

    @property
    def locked(self) -> bool:
        return bool(self.instance and self.instance.holds.locked)

    @property
    def hidden(self) -> bool:
        return bool(self._document.scene and self._document.selection in self._document.scene.hidden)

    @property
    def changeable(self) -> bool:
        return bool(self._document.editable and self.observation and not self.locked)

    @property
    def turnable(self) -> bool:
        """Whether it is an object that may be given another exemplar or pose."""
        return bool(self.changeable and self.instance and not self.instance.is_person)

    @property
    def reshapable(self) -> bool:
        """Whether it is an object or an occluder that may take another mesh."""
        return bool(self.changeable and self.observation and self.observation.category != PERSON)

    @property
    def releasable(self) -> bool:
        return bool(self.changeable and self.instance and held(self.instance.holds))

    def toggle_hidden(self, name: str | None = None) -> None:
        if (scene := self._document.scene) and (name := name or self._document.selection):
            hide = name not in scene.hidden
            self._document.edit(edits.SetHidden(name, hide), label=f"{'Hide' if hide else 'Show'} {name}")

    def show_all(self) -> None:
        if scene := self._document.scene:
            self._document.edit(*(edits.SetHidden(name, False) for name in scene.hidden), label="Show all")

    def toggle_locked(self, name: str | None = None) -> None:
        if (scene := self._document.scene) and (name := name or self._document.selection):
            lock = not scene.instance(name).holds.locked
            self._document.edit(edits.SetLocked(name, lock), label=f"{'Lock' if lock else 'Unlock'} {name}")

    def delete(self) -> None:
        if (seen := self.observation) and self._document.edit(edits.Delete(seen.id), label=f"Delete {seen.id}"):
            self._document.select(None)

    def release(self) -> None:
        if instance := self.instance:
            self._document.edit(edits.Release(instance.id), label=f"Fit {instance.id} to the photo again")

    @property
    def partner(self) -> Instance | None:
        """Whom or what `use` would join the selection to."""
        scene, instance = self._document.scene, self.instance
        return likeliest_partner(scene, instance) if scene and instance and self._document.editable else None

    def use(self) -> None:
        if (instance := self.instance) and (partner := self.partner):
            person, thing = (instance, partner) if instance.is_person else (partner, instance)
            self._document.edit(edits.Use(person.id, thing.id), label=f"Join {person.id} to {thing.id}")

    def turn_around(self) -> None:
        if instance := self.instance:
            self._document.edit(edits.TurnAround(instance.id), label=f"Turn {instance.id} around")

    def set_category(self, seen: Observation, typed: str) -> None:
        """The library's names are found however they are capitalised or joined."""
        category = folded(typed) if folded(typed) in self._document.library.categories else " ".join(typed.split())
        scene = self._document.scene
        if category in ("", seen.category) or not scene or all(each.id != seen.id for each in scene.observations):
            return
        selected = self._document.selection == seen.id
        done = self._document.edit(edits.SetCategory(seen.id, category), label=f"Change the category of {seen.id}")
        if done and selected and self._document.scene:
            self._document.select(self._document.scene.pending[-1].id)

    def choose_exemplar(self, shape: Shape) -> None:
        if not ((instance := self.instance) and (scene := self._document.scene)) or shape.name == instance.shape.name:
            return
        if poses := (self.candidates.ranking(instance, scene) or {}).get(shape.name):
            chosen = _as_far_as(instance, poses[0])
        else:
            chosen = Instance.relaxed(instance.observation, shape, instance.rotation, instance.translation_m)
            chosen = replace(chosen, scale=instance.size_m / chosen.size_m)
        self._document.edit(edits.ChooseExemplar(chosen), label=f"Change the exemplar of {instance.id}")

    def poses(self) -> tuple[int | None, list[Alternative]] | None:
        """Which of its exemplar's candidate poses it is in, and all of them. None until the engine has answered."""
        instance, scene = self.instance, self._document.scene
        if not (instance and scene) or (ranking := self.candidates.ranking(instance, scene)) is None:
            return None
        poses = ranking.get(instance.shape.name, [])
        return poses.index(self._stepped_to) if self._stepped_to in poses else nearest_pose(instance, poses), poses

    def step_pose(self, by: int) -> None:
        if not ((instance := self.instance) and (scene := self._document.scene)):
            return
        if (known := self.poses()) is None:
            self.candidates.ask(instance, scene, partial(self._step_if_selected, instance.id, by))
        elif poses := known[1]:
            index = (known[0] + by if known[0] is not None else min(by, 0)) % len(poses)
            edit = edits.ChoosePose(_as_far_as(instance, poses[index]))
            if self._document.edit(edit, label=f"Choose pose {index + 1} of {instance.id}"):
                self._stepped_to = poses[index]
                self.stepped.emit()

    def _step_if_selected(self, name: str, by: int) -> None:
        if self._document.selection == name:
            self.step_pose(by)

    def _forget_step(self) -> None:
        self._stepped_to = None


def held(holds: Holds) -> str:
    """What a user has set of an instance, in words. Empty if nothing."""
    single = {"place": holds.place, "size": holds.size, "exemplar": holds.exemplar, "heading": holds.heading}
    single["stretch"] = holds.stretch
    names = [*(name for name, on in single.items() if on), *sorted(holds.joints)]
    return spoken(", ".join([*names, *(f"depth of {name}" for name in sorted(holds.depths_m))]))


def _as_far_as(instance: Instance, candidate: Alternative) -> Instance:
    """The object may have moved in depth since the engine answered."""
    return candidate.instance.grown(instance.translation_m[2] / candidate.instance.translation_m[2])
