"""Runs one routine on every CPU core, or on a GPU.

A routine has the form `routine(worker, workers, job)`. `job` is a named tuple of numbers and arrays, outputs and
scratch space included, since a GPU thread cannot allocate. Worker w does items w, w + workers, and so on.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Final, Generic, Literal, TypeAlias, TypeVar

import numpy as np

from phosa.kernels.compiling import compiled

Device: TypeAlias = Literal["cpu", "cuda"]
Job = TypeVar("Job", bound=tuple[Any, ...])

_CORES: Final = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_GPU_THREADS: Final = 16_384
# Numba's own threading layer aborts when two threads enter it at once.
_POOL: Final = ThreadPoolExecutor(_CORES, thread_name_prefix="phosa-kernel")


def worker_count(items: int, device: Device, scratch_bytes: int = 1) -> int:
    """On a GPU, no more than have room for their scratch space. Fewer workers each take more items."""
    if device == "cpu":
        return max(1, min(items, _CORES))
    from phosa.kernels import gpu

    return max(1, int(min(items, _GPU_THREADS, gpu.spare_bytes() / scratch_bytes)))


def plain(array: Any, dtype: type = np.float64) -> np.ndarray:
    """Contiguous and writeable, since Numba compiles a kernel anew for each other kind of array."""
    array = np.asarray(array, dtype, order="C")
    return array if array.flags.writeable else array.copy()


class Kernel(Generic[Job]):
    def __init__(self, routine: Callable[[int, int, Job], None], outputs: tuple[str, ...]) -> None:
        self.routine, self.outputs = routine, outputs
        self._on_cpu = compiled(nogil=True, error_model="numpy")(routine)

    def run(self, job: Job, workers: int, device: Device) -> None:
        if device == "cuda":
            from phosa.kernels import gpu

            gpu.run(self.routine, job, workers, self.outputs)
            return
        others = [_POOL.submit(self._on_cpu, worker, workers, job) for worker in range(1, workers)]
        self._on_cpu(0, workers, job)
        for other in others:
            other.result()
