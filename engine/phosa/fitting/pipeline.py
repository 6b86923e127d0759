"""The whole path from a photo to a scene, as a generator of snapshots."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from phosa.fitting.devices import choose_device, cuda_failure
from phosa.fitting.objects import search_target
from phosa.fitting.stages import Fit
from phosa.kernels.bit_rows import SIZE
from phosa.kernels.launch import Device
from phosa.kernels.pose_search import climb
from phosa.kernels.probes import closest, pierce
from phosa.kernels.raster import rasterise
from phosa.library.library import Library
from phosa.losses.evidence import Visibility
from phosa.model.camera import Camera
from phosa.model.errors import PhosaError
from phosa.model.observation import Annotation, Observation
from phosa.model.photo import Photo
from phosa.model.scene import Scene
from phosa.model.settings import DeviceName, Settings
from phosa.model.snapshot import Notice, Report, Snapshot
from phosa.perception.perceiver import Perceiver


class Engine:
    """Holds the library and the networks, so that many photos share them."""

    def __init__(self, report: Report, device: DeviceName = "auto", models_folder: Path | None = None) -> None:
        self._report, self._may_fall_back, self._models_folder = report, device == "auto", models_folder
        self.library = Library()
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
        target = search_target(Camera(SIZE, SIZE, 1.0, 1.0, 0.0, 0.0), Visibility(~blank, blank), upright=False)
        climb(proxy, target, np.ones((1, 12)))
        rasterise(proxy.vertices_m[:, :2], proxy.vertices_m[:, 2], proxy.faces, 1, 1)
        pierce(np.ones((1, 3)), proxy.vertices_m, proxy.faces)
        closest(np.ones((1, 3)), proxy.vertices_m, proxy.faces)

    def reconstruct(
        self, photo: Photo, settings: Settings, annotations: Sequence[Annotation] | None = None
    ) -> Iterator[Snapshot]:
        """The last snapshot is the result. To pause, stop asking for the next."""
        try:
            yield from _timed(self._run(photo, settings, annotations))
        except PhosaError:
            raise
        except Exception as error:
            # CUDA's failures share no type. If the fault is ours instead, it comes again on the CPU.
            if self.device == "cpu" or not self._may_fall_back:
                raise
            self._report(Notice(f"{cuda_failure(error)} Carrying on on the CPU."))
            self._use("cpu")
            yield from _timed(self._run(photo, settings, annotations))

    def _run(self, photo: Photo, settings: Settings, annotations: Sequence[Annotation] | None) -> Iterator[Snapshot]:
        camera = photo.camera(settings.focal_px, settings.principal_px)
        observations: tuple[Observation, ...] = ()
        for stage, progress, observations in self.perceiver.observe(photo, annotations):
            yield Snapshot(stage, progress, Scene(camera, pending=observations))
        # The solver's matrices are small: more threads only spin, and would make its sums depend on the core count.
        with threadpool_limits(1):
            yield from Fit(camera, observations, self.library, settings, self.device)


def _timed(snapshots: Iterator[Snapshot]) -> Iterator[Snapshot]:
    """Counts the time spent making snapshots, and none that the caller spends between them."""
    seconds: dict[str, float] = defaultdict(float)
    running, started = None, time.perf_counter()
    for snapshot in snapshots:
        seconds[(running or snapshot.stage).value] += time.perf_counter() - started
        yield replace(snapshot, seconds=dict(seconds))
        running, started = snapshot.stage, time.perf_counter()
