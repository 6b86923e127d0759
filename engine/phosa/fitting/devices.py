"""Chooses where the work runs."""

import numpy as np
import torch

from phosa.kernels.launch import Device
from phosa.kernels.raster import rasterise
from phosa.model.errors import PhosaError
from phosa.model.settings import DeviceName
from phosa.model.snapshot import Notice, Report


def _try_cuda() -> None:
    """A driver can report a GPU that neither torch's build nor Numba's can use, so both are made to run."""
    torch.ones(1, device="cuda").sum().item()
    rasterise(np.eye(3, 2), np.ones(3), np.array([[0, 1, 2]]), 1, 1, device="cuda")


def cuda_failure(error: Exception) -> str:
    return f"CUDA failed ({(str(error).strip().splitlines() or [type(error).__name__])[0]})."


def choose_device(wanted: DeviceName, report: Report) -> Device:
    if wanted == "cpu" or (wanted == "auto" and not torch.cuda.is_available()):
        return "cpu"
    try:
        _try_cuda()
    except Exception as error:
        failure = f"{cuda_failure(error)} It needs an NVIDIA GPU, a CUDA build of torch and phosa-studio[cuda]."
        if wanted == "cuda":
            raise PhosaError(f"{failure} Or use --device cpu.") from error
        report(Notice(f"{failure} Carrying on on the CPU."))
        return "cpu"
    return "cuda"
