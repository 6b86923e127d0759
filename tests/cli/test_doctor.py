"""`phosa doctor` and `phosa models download`, with small models on a local server in place of the hub."""

import hashlib
import re
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import save
from typer.testing import CliRunner

from phosa.cli import doctor
from phosa.cli.app import app
from phosa.model.errors import PhosaError
from phosa.perception import downloads, pose_weights
from phosa.perception.hub import HubModel
from phosa_gui import check

MODEL = HubModel("some/model", "a" * 40, tensor_count=1)
FILES = {"config.json": b"{}", "model.safetensors": save({"weights": torch.ones(999)}), "pose.tflite": b"pose"}


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.content = FILES[self.path.split("/")[-1]]
        self.send_response(200)
        self.send_header("Content-Length", str(len(self.content)))
        self.send_header("ETag", hashlib.sha256(self.content).hexdigest())
        self.send_header("X-Repo-Commit", MODEL.revision)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.content[: self.server.most_bytes])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        url, server.most_bytes = f"http://127.0.0.1:{server.server_port}", None
        sha256 = hashlib.sha256(b"pose").hexdigest()
        pose = pose_weights.PoseWeights("pose", "pose.tflite", f"{url}/pose.tflite", 4, sha256, lambda *_: b"")
        monkeypatch.setenv("PHOSA_HOME", str(tmp_path / "home"))
        for name, value in {
            "ENDPOINT": url,
            "HUGGINGFACE_CO_URL_TEMPLATE": url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "cache"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_TELEMETRY": True,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
        }.items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setattr("huggingface_hub.file_download.time.sleep", lambda _: None)
        monkeypatch.setattr(downloads, "HUB_MODELS", [MODEL])
        monkeypatch.setattr(downloads, "HEAVY", pose)
        monkeypatch.setattr(pose_weights.pose_weights, "__defaults__", ([pose],))
        monkeypatch.setattr(doctor, "_window", lambda: iter(()))
        (thread := threading.Thread(target=server.serve_forever, args=(0.01,))).start()
        yield server
        server.shutdown()
        thread.join()


def phosa(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def line(run, topic):
    return " ".join(next(each for each in run.stdout.splitlines() if each.startswith(topic)).split())


def test_a_download_cut_short_is_never_used_and_a_finished_one_needs_no_network(hub, tmp_path, monkeypatch):
    hub.most_bytes = 1000
    with pytest.raises(PhosaError, match="Cannot download some/model"):
        phosa("models", "download")
    assert line(phosa("doctor"), "Models").startswith("Models note Not yet here: some/model, pose. Run `phosa models")
    hub.most_bytes = None
    assert "Downloading pose" in phosa("models", "download").stdout

    attempts = []
    monkeypatch.setattr(socket.socket, "connect", attempts.append)
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *_, **__: attempts.append(host))
    assert "Downloading" not in phosa("models", "download", "--out", tmp_path / "stick").stdout
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "another machine's"))
    run = phosa("doctor", "--models", tmp_path / "stick")
    assert run.exit_code == 0 and line(run, "Models").startswith("Models ok") and not attempts


def test_the_doctors_fixes_work(hub, tmp_path):
    phosa("models", "download")
    next((tmp_path / "cache").rglob("model.safetensors")).write_bytes(b"spoilt")
    (settings := tmp_path / "home/library/part_labels/banjo/category.json").parent.mkdir(parents=True)
    settings.write_text('{"name": "banjo", "length_m": 0,9}')
    run = phosa("doctor")
    assert run.exit_code == 1 and "Run `phosa models download`" in line(run, "Models")
    assert str(settings) in run.stdout and "decimal comma" in line(run, "Library")
    phosa("models", "download")
    settings.unlink()
    assert phosa("doctor").exit_code == 0


def test_every_hub_model_is_downloaded():
    package = Path(downloads.__file__).parent
    declared = {name for file in package.glob("*.py") for name in re.findall(r'HubModel\(\s*"(.+?)"', file.read_text())}
    assert declared == {model.repository for model in downloads.HUB_MODELS}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_no_display_or_no_library_gives_advice(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    [(state, text)] = doctor._window()
    assert state == "note" and "no display" in text
    monkeypatch.setitem(sys.modules, "vtkmodules.vtkRenderingOpenGL2", None)
    with pytest.raises(SystemExit, match="apt install libgl1"):
        check.main()


def test_numbers_take_a_decimal_comma_unless_it_may_mark_thousands(monkeypatch):
    batches = []
    monkeypatch.setattr("phosa.cli.app._run", batches.append)
    monkeypatch.setattr("phosa.batches.batch.Batch", lambda paths, out, settings, **_: settings)
    start = ("reconstruct", "a.jpg", "--out", "out", "--focal")
    phosa(*start, "1200,5", "--principal", "3,5", "4", "--weight", "collision=0,5")
    assert (batches[0].focal_px, batches[0].principal_px) == (1200.5, (3.5, 4))
    assert batches[0].weights == (("collision", 0.5),)
    assert "Type 1200 or 1.200" in phosa(*start, "1,200").stderr
