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
from phosa.fitting.targets import search_target
from phosa.kernels.launch import Kernel
from phosa.kernels.raster import rasterise
from phosa.losses.evidence import Visibility
from phosa.losses.layout import USUAL_UP
from twins import WINDOW

pytestmark = pytest.mark.skipif(not find_spec("numba_cuda"), reason="numba-cuda is not installed")
SIMULATED = os.environ.get("NUMBA_ENABLE_CUDASIM") == "1"
needs_device = pytest.mark.skipif(not (SIMULATED or torch.cuda.is_available()), reason="there is no GPU")


def searched(library, device):
    random = np.random.default_rng(0)
    count, steps = (9, 2) if SIMULATED else (500, 30)
    target = search_target(WINDOW, Visibility(*twins.random_visibility(random)), USUAL_UP)
    shape, boxes = library.exemplars("bicycle")[0], np.tile([5.0, 10, 60, 50], (count, 1))
    poses, limits = twins.random_poses(shape, count, random), np.array([[np.full(4, -2.0), np.full(4, 2.0)]])
    magnets, moves = [twins.random_magnets(random)], twins.random_moves(steps, poses, random)
    return twins.climbed(shape, target, poses, limits=limits, magnets=magnets, boxes=boxes, moves=moves, device=device)


def drawn(library, device):
    shape = library.exemplars("bench")[0]
    vertices_m, faces = (
        twins.posed_m(shape, twins.random_poses(shape, 1, np.random.default_rng(1))[0]),
        shape.proxy.faces,
    )
    return rasterise(WINDOW.project(vertices_m) * [1, 0.4], vertices_m[:, 2], faces, 61, 19, device=device)


@needs_device
@pytest.mark.filterwarnings("ignore:overflow encountered")  # words wrap round on purpose
def test_device_search_matches_cpu(library):
    for on_device, on_cpu in zip(searched(library, "cuda"), searched(library, "cpu"), strict=True):
        assert_allclose(on_device, on_cpu, rtol=1e-7, atol=1e-9)


@needs_device
@pytest.mark.filterwarnings("ignore:overflow encountered")
def test_device_search_shares_out_the_work_where_memory_is_short(library, monkeypatch):
    from phosa.kernels import gpu

    scratch_bytes, run = [], gpu.run

    def watched(routine, job, *rest):
        scratch_bytes.append(sum(each.nbytes for each in job.canvases))
        run(routine, job, *rest)

    monkeypatch.setattr(gpu, "spare_bytes", lambda: 50_000)
    monkeypatch.setattr(gpu, "run", watched)
    assert_allclose(searched(library, "cuda")[1], searched(library, "cpu")[1], rtol=1e-7)
    assert 25_000 < scratch_bytes[0] <= 50_000


@needs_device
def test_device_rasteriser_matches_cpu(library):
    on_device, on_cpu = drawn(library, "cuda"), drawn(library, "cpu")
    assert (on_cpu.faces >= 0).sum() > 20
    assert_array_equal(on_device.faces, on_cpu.faces)
    assert_allclose(on_device.depths_m, on_cpu.depths_m, rtol=1e-6)
    assert_allclose(on_device.weights, on_cpu.weights, atol=1e-5)


def test_simulator_matches_cpu():
    """Numba reads its switch once, at import, so the tests above run again in a process of their own."""
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__, "-k", "test_device_"]
    run = subprocess.run(command, env=os.environ | {"NUMBA_ENABLE_CUDASIM": "1"}, capture_output=True, text=True)
    assert run.returncode == 0 and "3 passed" in run.stdout, run.stdout + run.stderr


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
