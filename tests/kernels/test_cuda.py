"""The CUDA build: compiled and simulated anywhere, and run where there is a GPU."""

import os
import subprocess
import sys
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from numba import int64, typeof
from numpy.testing import assert_allclose, assert_array_equal

import twins
from phosa.fitting.objects import search_target
from phosa.kernels.launch import Kernel
from phosa.kernels.pose_search import climb
from phosa.kernels.raster import rasterise
from phosa.losses.evidence import Visibility
from twins import WINDOW

pytestmark = pytest.mark.skipif(not find_spec("numba_cuda"), reason="numba-cuda is not installed")
SIMULATED = os.environ.get("NUMBA_ENABLE_CUDASIM") == "1"
needs_device = pytest.mark.skipif(not (SIMULATED or torch.cuda.is_available()), reason="there is no GPU")


def searched(library, device):
    random = np.random.default_rng(0)
    count, steps = (9, 3) if SIMULATED else (500, 30)
    target = search_target(WINDOW, Visibility(*twins.random_visibility(random)), upright=True)
    boxes, moves = np.tile([5.0, 10, 60, 50], (count, 1)), random.normal(size=(steps, 6)) * [0.1, 0.1, 0.1, 2, 2, 0.05]
    poses = twins.random_poses(count, 1.8, random)
    proxy, magnets = library.exemplars("bicycle")[0].proxy, twins.random_magnets(random)
    return climb(proxy, target, poses, magnets=magnets, boxes=boxes, moves=moves, device=device)


def drawn(library, device):
    proxy = library.exemplars("bench")[0].proxy
    vertices_m = twins.posed_m(proxy, twins.random_poses(1, 1.9, np.random.default_rng(1))[0])
    return rasterise(WINDOW.project(vertices_m) * [1, 0.4], vertices_m[:, 2], proxy.faces, 61, 19, device=device)


@needs_device
@pytest.mark.filterwarnings("ignore:overflow encountered")  # words wrap round on purpose
def test_device_search_matches_cpu(library):
    for on_device, on_cpu in zip(searched(library, "cuda"), searched(library, "cpu"), strict=True):
        assert_allclose(on_device, on_cpu, rtol=1e-7, atol=1e-9)


@needs_device
def test_device_rasteriser_matches_cpu(library):
    on_device, on_cpu = drawn(library, "cuda"), drawn(library, "cpu")
    assert (on_cpu.faces >= 0).sum() > 20
    assert_array_equal(on_device.faces, on_cpu.faces)
    assert_allclose(on_device.depths_m, on_cpu.depths_m, rtol=1e-6)
    assert_allclose(on_device.weights, on_cpu.weights, atol=1e-5)


def test_simulator_matches_cpu():
    """Numba reads its switch once, at import, so the two tests above run again in a process of their own."""
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__, "-k", "test_device_"]
    run = subprocess.run(command, env=os.environ | {"NUMBA_ENABLE_CUDASIM": "1"}, capture_output=True, text=True)
    assert run.returncode == 0 and "2 passed" in run.stdout, run.stdout + run.stderr


@pytest.mark.parametrize("launch", [searched, drawn])
def test_compiles_for_hopper(launch, library, monkeypatch):
    """The simulator accepts code that the compiler refuses."""
    from numba import cuda

    from phosa.kernels.gpu import entry_point

    launches = []
    monkeypatch.setattr(Kernel, "run", lambda kernel, job, *_: launches.append((kernel.routine, job)))
    launch(library, "cpu")
    [(routine, job)] = launches
    device = SimpleNamespace(compute_capability=(9, 0))
    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: device)
    ptx, _ = cuda.compile_ptx(entry_point(routine), (int64, typeof(job)), cc=(9, 0))
    assert ".entry" in ptx and ".target sm_90" in ptx
