"""The CUDA build of the routines. Needs `numba-cuda`, so it is imported only for a GPU."""

import warnings
from collections.abc import Callable
from functools import cache
from typing import Any, Final

import numpy as np
from numba import cuda

# The routines branch a lot and jobs are few, so small blocks spread them over more multiprocessors.
_THREADS_PER_BLOCK: Final = 8


def entry_point(routine: Callable[..., None]) -> Callable[[int, Any], None]:
    def entry(workers: int, job: Any) -> None:
        worker: int = cuda.grid(1)  # type: ignore[call-arg]
        if worker < workers:
            routine(worker, workers, job)

    return entry


@cache
def _compiled(routine: Callable[..., None]) -> Any:
    return cuda.jit(entry_point(routine))


def spare_bytes() -> float:
    """Half of what is free, since the networks share the card."""
    return cuda.current_context().get_memory_info().free / 2


def _to_device(value: Any) -> Any:
    if hasattr(value, "_fields"):
        return value._make(map(_to_device, value))
    return cuda.to_device(value) if isinstance(value, np.ndarray) else value


def run(routine: Callable[..., None], job: Any, workers: int, outputs: tuple[str, ...]) -> None:
    on_device = _to_device(job)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=".*Grid size")  # advice for kernel authors, not for users
        _compiled(routine)[-(-workers // _THREADS_PER_BLOCK), _THREADS_PER_BLOCK](workers, on_device)
    for name in outputs:
        getattr(on_device, name).copy_to_host(getattr(job, name))
