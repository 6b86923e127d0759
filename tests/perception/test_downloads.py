import hashlib
import os
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from phosa.model.errors import PhosaError
from phosa.model.snapshot import Download, Notice
from phosa.perception.pose_weights import PoseWeights, pose_weights

CONTENT = bytes(range(256)) * 4096
REVISION = "a" * 40


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.server.paths.append(self.path)
            self.send_response(404 if "gone" in self.path else 200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.send_header("ETag", hashlib.sha256(self.path.encode()).hexdigest())
            self.send_header("X-Repo-Commit", REVISION)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write({"/cut": CONTENT[:1000], "/other": CONTENT[::-1], "/gone": b""}.get(self.path, CONTENT))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.paths, running.url = [], f"http://127.0.0.1:{running.server_port}"
        thread = threading.Thread(target=running.serve_forever, args=(0.01,))
        thread.start()
        yield running
        running.shutdown()
        thread.join()


def no_package(file_name, scratch):
    raise FileNotFoundError("npm")


def weights_at(server, path, name="heavy"):
    sha256 = hashlib.sha256(CONTENT).hexdigest()
    return PoseWeights(name, f"{name}.tflite", server.url + path, len(CONTENT), sha256, no_package)


def test_downloads_once_with_progress(server, tmp_path):
    weights, reports = weights_at(server, "/good"), []
    for _ in range(2):
        assert pose_weights(tmp_path / "new", reports.append, [weights]) == (weights, CONTENT)
    assert server.paths == ["/good"]
    done = [report.done_bytes for report in reports]
    assert done == sorted(done) and len(set(done)) > 3
    assert reports[-1] == Download("heavy", len(CONTENT), len(CONTENT))
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["heavy.tflite"]


@pytest.mark.parametrize("path", ["/gone", "/cut", "/other"])
def test_bad_download_leaves_nothing_and_the_package_is_next(server, tmp_path, path):
    weights = weights_at(server, path)
    with pytest.raises(PhosaError, match=r"Cannot download heavy.*heavy\.tflite"):
        pose_weights(tmp_path, [].append, [weights])
    assert not list(tmp_path.iterdir())
    assert pose_weights(tmp_path, [].append, [replace(weights, from_package=lambda *_: CONTENT)])[1] == CONTENT


def test_lesser_model_is_announced_every_time(server, tmp_path):
    choices = [weights_at(server, "/gone"), weights_at(server, "/good", "full")]
    for _ in range(2):
        reports = []
        assert pose_weights(tmp_path, reports.append, choices)[0].name == "full"
        assert isinstance(reports[-1], Notice) and "Using full" in reports[-1].text
    assert server.paths == ["/gone", "/good"]


def test_damaged_file_is_named_and_kept(server, tmp_path):
    (tmp_path / "heavy.tflite").write_bytes(b"mine")
    with pytest.raises(PhosaError, match=r"heavy\.tflite is damaged"):
        pose_weights(tmp_path, [].append, [weights_at(server, "/good")])
    assert (tmp_path / "heavy.tflite").read_bytes() == b"mine"


HUB_SCRIPT = f"""
from pathlib import Path
from phosa.model.errors import PhosaError
from phosa.perception.hub import HubModel

for name in ("some/model", "some/model", "some/own", "some/gone"):
    reports = []
    try:
        folder = HubModel(name, "{REVISION}", 1).folder(Path("models"), reports.append)
        print(folder.name, [report.done_bytes for report in reports[-1:]])
    except PhosaError as error:
        print(error)
"""


def test_hub_model_is_fetched_once_and_quietly(server, tmp_path):
    (tmp_path / "models" / "own").mkdir(parents=True)
    # The hub's client reads its settings as it is imported.
    settings = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    settings |= {"HF_ENDPOINT": server.url, "HF_HOME": str(tmp_path / "hub"), "HF_HUB_DISABLE_TELEMETRY": "1"}
    run = subprocess.run([sys.executable, "-c", HUB_SCRIPT], cwd=tmp_path, env=settings, capture_output=True, text=True)
    assert run.stderr == ""
    first, again, own, gone = run.stdout.splitlines()
    assert (first, again, own) == (f"{REVISION} [{len(CONTENT)}]", f"{REVISION} []", "own []")
    assert gone.startswith("Cannot download some/gone")
    assert sum(path.endswith("model.safetensors") for path in server.paths) == 2  # one HEAD and one GET
