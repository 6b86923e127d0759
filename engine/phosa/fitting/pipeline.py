"""The whole path from a photo to a scene, as a generator of snapshots."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import ThreadpoolController

from phosa.ecosystem import back_ends
from phosa.fitting.alternatives import alternatives
from phosa.fitting.changing_body import body_for
from phosa.fitting.devices import choose_device, cuda_failure
from phosa.fitting.given_bodies import GivenBodies
from phosa.fitting.objects import PoseSearch
from phosa.fitting.stages import Fit
from phosa.kernels.bit_rows import SIZE
from phosa.kernels.launch import Device
from phosa.kernels.probes import closest, pierce
from phosa.kernels.raster import rasterise
from phosa.library.library import Library
from phosa.losses import silhouette
from phosa.losses.evidence import Evidence
from phosa.losses.layout import Freedom, Layout
from phosa.losses.posed import Posed
from phosa.losses.rows import Anchors
from phosa.model.camera import Camera
from phosa.model.category import Category
from phosa.model.errors import PhosaError
from phosa.model.mask import Box, Mask
from phosa.model.observation import PERSON, Annotation, Observation
from phosa.model.photo import Photo
from phosa.model.primitives import stand_in
from phosa.model.recipe import Recipe
from phosa.model.scene import Alternative, Instance, Scene
from phosa.model.settings import DeviceName, Settings
from phosa.model.snapshot import Notice, Report, Snapshot, Stage
from phosa.model.terms import OwnTerm
from phosa.perception.perceiver import Perceiver


class Engine:
    """Holds the library and the networks, so that many photos share them."""

    def __init__(self, report: Report, device: DeviceName = "auto", models_folder: Path | None = None) -> None:
        self._report, self._may_fall_back, self._models_folder = report, device == "auto", models_folder
        self.library, self._thread_pools = Library(), ThreadpoolController()
        self._use(choose_device(device, report))

    def _use(self, device: Device) -> None:
        self.device = device
        self.perceiver = Perceiver(self._report, device, self._models_folder)

    def warm_up(self, networks: bool = True) -> None:
        """Compiles the kernels while the networks load. Without it, the first photo waits for each in turn."""
        with ThreadPoolExecutor(1) as pool:
            compiling = pool.submit(self._compile_kernels)
            if networks:
                self.perceiver.load()
            compiling.result()

    def _compile_kernels(self) -> None:
        proxy, blank = self.library.body.proxy, np.zeros((SIZE, SIZE), bool)
        camera = Camera(SIZE, SIZE, 1.0, 1.0, 0.0, 0.0)
        rasterise(proxy.vertices_m[:, :2], proxy.vertices_m[:, 2], proxy.faces, 1, 1)
        pierce(np.ones((1, 3)), proxy.vertices_m, proxy.faces)
        closest(np.ones((1, 3)), proxy.vertices_m, proxy.faces)
        seen = Observation(PERSON, PERSON, Mask(Box(0, 0, SIZE, SIZE), ~blank))
        posed = Posed(Instance.relaxed(seen, self.library.body, np.eye(3), np.ones(3)), camera)
        Anchors.at_middle(posed, proxy).chain(np.ones((1, 1, 3)), np.arange(1))
        evidence = Evidence(camera, [seen])
        list(silhouette.rows(Layout(evidence, {}, Recipe({}), {PERSON: posed}, {PERSON: Freedom.PLACE})))
        box = stand_in("box", "box", (1, 1, 1))
        PoseSearch(evidence, seen, Category.usual(box.category, 1.0), [box], 0, "cpu").steered_by(None)

    def reconstruct(
        self,
        photo: Photo,
        settings: Settings,
        annotations: Sequence[Annotation] | None = None,
        own_terms: Sequence[OwnTerm] = (),
    ) -> Iterator[Snapshot]:
        """The last snapshot is the result. To pause, stop asking for the next."""
        return self._guarded(lambda: self._from_photo(photo, settings, annotations, own_terms))

    def resume(
        self, photo: Photo, scene: Scene, settings: Settings, own_terms: Sequence[OwnTerm] = ()
    ) -> Iterator[Snapshot]:
        """Does what the scene still needs: after an edit, or from any snapshot taken once its masks were found."""
        return self._guarded(lambda: self._from_scene(photo, scene, settings, own_terms))

    def alternatives(self, scene: Scene, instance_id: str, seed: int = 0) -> list[list[Alternative]]:
        """For each exemplar of an object's category, its distinct poses. Both lists are best first."""
        return alternatives(scene, instance_id, self.library, seed, self.device)

    def _guarded(self, run: Callable[[], Iterator[Snapshot]]) -> Iterator[Snapshot]:
        try:
            yield from _timed(run())
        except PhosaError:
            raise
        except Exception as error:
            # CUDA's failures share no type. If the fault is ours instead, it comes again on the CPU.
            if self.device == "cpu" or not self._may_fall_back:
                raise
            self._report(Notice(f"{cuda_failure(error)} Carrying on on the CPU."))
            self._use("cpu")
            yield from _timed(run())

    def _from_photo(
        self, photo: Photo, settings: Settings, annotations: Sequence[Annotation] | None, own_terms: Sequence[OwnTerm]
    ) -> Iterator[Snapshot]:
        scene = Scene(photo.camera(settings.focal_px, settings.principal_px))
        given = GivenBodies(annotations, body_for(scene, self.library, settings.body), scene.camera)
        detectron2 = back_ends.start(settings, self.device, self._models_folder)
        for stage, progress, observations in self.perceiver.observe(photo, given.annotations, detectron2):
            scene = replace(scene, pending=observations)
            yield Snapshot(stage, progress, scene)
        yield from self._fit(given.placed_in(scene), settings, own_terms)

    def _from_scene(
        self, photo: Photo, scene: Scene, settings: Settings, own_terms: Sequence[OwnTerm]
    ) -> Iterator[Snapshot]:
        for progress, observations in self.perceiver.complete(photo, scene.pending):
            scene = replace(scene, pending=observations)
            yield Snapshot(Stage.LANDMARKS, progress, scene)
        yield from self._fit(scene, settings, own_terms)

    def _fit(self, scene: Scene, settings: Settings, own_terms: Sequence[OwnTerm]) -> Iterator[Snapshot]:
        snapshots = iter(Fit(scene, self.library, settings, self.device, own_terms))
        while True:
            # The solver's matrices are small: more threads only spin, and would make sums depend on the core count.
            with self._thread_pools.limit(limits=1):
                snapshot = next(snapshots, None)
            if snapshot is None:
                return
            yield snapshot


def _timed(snapshots: Iterator[Snapshot]) -> Iterator[Snapshot]:
    """Counts the time spent making snapshots, and none that the caller spends between them."""
    seconds: dict[str, float] = defaultdict(float)
    running, started = None, time.perf_counter()
    for snapshot in snapshots:
        seconds[(running or snapshot.stage).value] += time.perf_counter() - started
        yield replace(snapshot, seconds=dict(seconds))
        running, started = snapshot.stage, time.perf_counter()
