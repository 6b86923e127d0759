"""A reconstructed photo, as users hold it."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Final, Unpack, cast

import numpy as np
from jaxtyping import UInt8
from PIL import Image

from phosa.api.editing import Edit, applied
from phosa.api.fits import Run
from phosa.api.instances import Instance
from phosa.api.notebook import display_bundle
from phosa.api.options import Options, settings_with
from phosa.formats.project_file import PROJECT_SUFFIX, load_for_script
from phosa.formats.result_folder import read_result
from phosa.model import edits, snapshot
from phosa.model.camera import Camera
from phosa.model.errors import PhosaError, require_among
from phosa.model.paths import AnyPath, as_path
from phosa.model.project import Project
from phosa.model.scene import Contact, Ground, Redo
from phosa.model.snapshot import Stage
from phosa.results.existing import refuse_if_corrected
from phosa.results.export import export
from phosa.results.folder import rewrite_result, write_result

# The options that a scene passes on to its refits, since its project cannot hold them whole.
_REMEMBERED: Final = ("terms", "without", "weights", "device", "renderer", "models_folder")


class Scene:
    """A photo with its people and objects. It never changes: `edit` and `refit` return a new one.

    Iterate over it for its instances, or look one up by id: `scene["person-1"]`.
    """

    def __init__(self, project: Project, options: Options | None = None, masks_found: bool = True) -> None:
        self.project = project  # the engine's own value, which may change between releases
        self._masks_found = masks_found
        self._options = cast(Options, {name: each for name, each in (options or {}).items() if name in _REMEMBERED})

    def __iter__(self) -> Iterator[Instance]:
        return (Instance(each, self.project.scene) for each in self.project.scene.instances)

    def __contains__(self, instance_id: object) -> bool:
        return any(each.id == instance_id for each in self.project.scene.instances)

    def __getitem__(self, instance_id: str) -> Instance:
        scene = self.project.scene
        require_among("instance", instance_id, [each.id for each in scene.instances])
        return Instance(scene.instance(instance_id), scene)

    def __repr__(self) -> str:
        ids = ", ".join(each.id for each in self) or "no instances"
        return f"<Scene of {self.project.photo.name}: {ids}{'' if self.finished else '; unfinished'}>"

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return display_bundle(self.project)

    @property
    def people(self) -> list[Instance]:
        return [each for each in self if each.is_person]

    @property
    def objects(self) -> list[Instance]:
        return [each for each in self if not each.is_person]

    @property
    def contacts(self) -> tuple[Contact, ...]:
        return self.project.scene.contacts

    @property
    def omitted(self) -> dict[str, str]:
        """Why each thing that was seen has no mesh, by id."""
        return {each.observation.id: each.omission.reason for each in self.project.scene.occluders}

    @property
    def photo(self) -> UInt8[np.ndarray, "height width 3"]:
        return self.project.photo.pixels

    @property
    def camera(self) -> Camera:
        return self.project.scene.camera

    @property
    def ground(self) -> Ground | None:
        return self.project.scene.ground

    @property
    def losses(self) -> Mapping[str, float]:
        """Each term's weighted value."""
        return dict(self.project.losses)

    @property
    def finished(self) -> bool:
        """False after an edit, and part of the way through a fit: `refit` does the rest."""
        return self._masks_found and self.project.scene.finished

    def _require_masks(self) -> None:
        if not self._masks_found:
            raise PhosaError("This scene is from before its masks were found. Go on from a later snapshot.")

    def edit(self, *changes: Edit) -> "Scene":
        """With those of `phosa.edits` applied at once. Follow it with `refit`, so that the rest responds."""
        self._require_masks()
        scene, settings = self.project.scene, self.project.settings
        for change in changes:
            scene = applied(scene, change)
        if scene.camera != self.camera:
            settings = replace(settings, focal_px=scene.camera.fx)
        corrected = self.project.corrected or not all(isinstance(each, edits.Refit | edits.Restart) for each in changes)
        edited = replace(self.project, scene=scene, settings=settings, corrected=corrected)
        return Scene(edited if self.project.corrected else replace(edited, handwork=""), self._options)

    def refit(self, **options: Unpack[Options]) -> "Scene":
        """Fitted again from where it is, keeping every correction. Options that are not given stay as they were."""
        return last_scene(self.steps(**options))

    def steps(self, **options: Unpack[Options]) -> Iterator["Snapshot"]:
        """`refit`, a step at a time."""
        self._require_masks()
        scene, before, merged = self.project.scene, self.project.settings, self._options | options
        for name in {"without", "weights"} - options.keys() if "terms" in options else ():
            cast(dict[str, Any], merged).pop(name, None)  # they may name the terms before
        settings = settings_with(before, merged)
        if settings.principal_px != before.principal_px:
            raise PhosaError("A refit cannot move the principal point. Reconstruct the photo with it.")
        if settings.focal_px != before.focal_px:
            scene = edits.apply(scene, edits.SetFocal(self.project.photo.camera(settings.focal_px).fx))
        for size in settings.sizes if settings.sizes != before.sizes else ():
            if category := scene.categories.get(size.category):
                scene = edits.apply(scene, edits.UseLibrary(size.applied_to(category)))
        if options or scene.finished:
            scene = edits.apply(scene, edits.Refit(Redo.SETTLE if settings.recipe == before.recipe else Redo.RELINK))
        return snapshots(Run(replace(self.project, scene=scene, settings=settings), merged, Scene).onwards(), merged)

    def save(self, path: AnyPath) -> None:
        """As a `.phosa` project, for `phosa.load` and the studio. It spares corrections by hand that it lacks."""
        if as_path(path).suffix.lower() != PROJECT_SUFFIX:
            raise PhosaError(f"A project's name ends with {PROJECT_SUFFIX}, and {path} does not. Rename it, or export.")
        self.export(path)

    def export(self, path: AnyPath, only: str | Instance | Iterable[str | Instance] | None = None) -> None:
        """In the format that the extension names, as `phosa export` does. With `only`, just those instances."""
        if (path := as_path(path)).suffix.lower() == PROJECT_SUFFIX:
            refuse_if_corrected(path, self.project)
        chosen = [only] if isinstance(only, str | Instance) else only
        export(self.project, path, None if chosen is None else [getattr(each, "id", str(each)) for each in chosen])

    def write_result(self, folder: AnyPath) -> None:
        """All the files that `phosa reconstruct` writes for a photo. It spares corrections as `save` does."""
        corrects = self.project.corrected and read_result(as_path(folder))
        (rewrite_result if corrects else write_result)(self.project, as_path(folder))

    def overlay(self) -> Image.Image:
        """The meshes over the photo, at its size."""
        from phosa.pictures.overlay import draw_overlay

        return draw_overlay(self.project.photo, self.project.scene)

    def views(self) -> Image.Image:
        """From the front, the side and the top."""
        from phosa.pictures.views import draw_views

        return draw_views(self.project.scene)

    def to_pytorch3d(self, device: Any = "cpu") -> tuple[Any, Any]:
        """`Meshes`, one for each instance in order, and the `PerspectiveCameras` that render them onto the photo."""
        from phosa.ecosystem.torch3d import to_pytorch3d

        return to_pytorch3d(self.project.scene, device)


@dataclass(frozen=True)
class Snapshot:
    """One step of a fit. The last has the stage "done"."""

    stage: Stage
    progress: float  # through this stage, from 0 to 1
    scene: Scene  # whose `losses` are those of this step, or empty while nothing is being solved


def snapshots(run: Iterable[tuple[snapshot.Snapshot, Project]], options: Options) -> Iterator[Snapshot]:
    for step, project in run:
        masks_found = step.stage not in (Stage.DETECT, Stage.SEGMENT)
        yield Snapshot(step.stage, step.progress, Scene(project, options, masks_found))


def last_scene(steps: Iterable[Snapshot]) -> Scene:
    return deque(steps, maxlen=1)[0].scene


def load(path: AnyPath) -> Scene:
    """From a `.phosa` project, or a photo's result folder."""
    result = read_result(as_path(path))
    return Scene(load_for_script(result.project if result else as_path(path)))
