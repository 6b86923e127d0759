"""The engine's choice of device, and a whole photo on the GPU where there is one."""

import pytest
import torch

from layouts import error_m
from phosa.fitting import devices
from phosa.fitting.pipeline import Engine
from phosa.formats.coco import CocoFile
from phosa.formats.photo import read_photo
from phosa.kernels.launch import Kernel
from phosa.library.example import example_files
from phosa.model.errors import PhosaError
from phosa.model.settings import Settings


def reconstruct(engine):
    photo_path, annotations_path = example_files()
    photo = read_photo(photo_path)
    *_, last = engine.reconstruct(photo, Settings(), CocoFile.read(annotations_path).annotations_for(photo_path, photo))
    return last


@pytest.fixture(scope="module")
def on_cpu():
    return reconstruct(Engine(print, "cpu"))


@pytest.fixture
def failing_gpu(monkeypatch):
    run = Kernel.run

    def failing(kernel, job, workers, device):
        if device == "cuda":
            raise RuntimeError("out of memory\nat length")
        run(kernel, job, workers, device)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(Kernel, "run", failing)
    monkeypatch.setattr("phosa.kernels.gpu.spare_bytes", lambda: 1e9)


def test_a_gpu_that_cannot_start_is_reported_and_passed_over(failing_gpu):
    notices = []
    assert Engine(notices.append, "auto").device == "cpu"
    assert ["CUDA failed" in each.text and "on the CPU" in each.text for each in notices] == [True]


def test_a_gpu_that_was_asked_for_must_start(failing_gpu):
    with pytest.raises(PhosaError, match=r"CUDA failed .* --device cpu"):
        Engine(print, "cuda")


def test_a_gpu_that_fails_during_a_photo_is_reported_and_the_photo_finishes(failing_gpu, monkeypatch, on_cpu):
    monkeypatch.setattr(devices, "_try_cuda", lambda: None)
    notices = []
    engine = Engine(notices.append, "auto")
    assert engine.device == "cuda"
    scene = reconstruct(engine).scene
    assert [each.text for each in notices] == ["CUDA failed (out of memory). Carrying on on the CPU."]
    assert [error_m(scene.instance(each.id), each) for each in on_cpu.scene.instances] == [0, 0, 0, 0]


def test_each_stage_that_ran_is_timed(on_cpu):
    assert {"people", "objects", "arrange"} <= set(on_cpu.seconds) and min(on_cpu.seconds.values()) >= 0


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_the_gpu_gives_the_cpus_scene(on_cpu):
    engine = Engine(pytest.fail, "auto")
    assert engine.device == "cuda"
    scene = reconstruct(engine).scene
    assert max(error_m(scene.instance(each.id), each) for each in on_cpu.scene.instances) < 0.001
