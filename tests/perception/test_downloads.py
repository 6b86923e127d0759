import hashlib
import os
import socket
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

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
            if "stalls" in self.path and self.path.endswith("safetensors") and not self.server.stalled.is_set():
                self.wfile.write(CONTENT[:1000])
                self.server.stalled.set()
                self.rfile.read()  # until the client is gone
                return
            self.wfile.write({"/cut": CONTENT[:1000], "/other": CONTENT[::-1], "/gone": b""}.get(self.path, CONTENT))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.paths, running.url = [], f"http://127.0.0.1:{running.server_port}"
        running.stalled = threading.Event()
        thread = threading.Thread(target=running.serve_forever, args=(0.01,))
        thread.start()
        yield running
        running.shutdown()
        thread.join()


@pytest.fixture
def no_network():
    """The address of a socket of ours that refuses every connection."""
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{deaf.getsockname()[1]}"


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


def test_with_no_network_a_saved_model_loads_and_a_missing_one_says_what_to_do(server, no_network, tmp_path):
    weights = weights_at(server, "/good")
    unreachable = replace(weights, url=no_network)
    with pytest.raises(PhosaError, match=f"Check the connection.*Save {no_network} as"):
        pose_weights(tmp_path, [].append, [unreachable])
    pose_weights(tmp_path, [].append, [weights])
    assert pose_weights(tmp_path, [].append, [unreachable])[1] == CONTENT


HUB_SCRIPT = f"""
import sys
import time
from pathlib import Path
from phosa.model.errors import PhosaError
from phosa.perception.hub import HubModel

time.sleep = lambda _: print("waited to try again")
for name in sys.argv[1:]:
    reports = []
    try:
        folder = HubModel(name, "{REVISION}", 1).folder(Path("models"), reports.append)
        print(folder.name, [report.done_bytes for report in reports[-1:]])
    except PhosaError as error:
        print(error)
"""


def fetching(address, folder, *names):
    # The hub's client reads its settings as it is imported.
    settings = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    settings |= {"HF_ENDPOINT": address, "HF_HOME": str(folder / "hub"), "HF_HUB_DISABLE_TELEMETRY": "1"}
    command, pipe = [sys.executable, "-c", HUB_SCRIPT, *names], subprocess.PIPE
    return subprocess.Popen(command, cwd=folder, env=settings, stdout=pipe, stderr=pipe, text=True)


def fetched(address, folder, *names):
    printed, errors = fetching(address, folder, *names).communicate()
    assert errors == ""
    return printed.splitlines()


def test_hub_model_is_fetched_once_and_quietly_and_then_needs_no_network(server, no_network, tmp_path):
    (tmp_path / "models" / "own").mkdir(parents=True)
    first, again, own, gone = fetched(server.url, tmp_path, "some/model", "some/model", "some/own", "some/gone")
    assert (first, again, own) == (f"{REVISION} [{len(CONTENT)}]", f"{REVISION} []", "own []")
    assert "Cannot download some/gone" in gone
    assert sum(path.endswith("model.safetensors") for path in server.paths) == 2  # one HEAD and one GET

    cached, missing = fetched(no_network, tmp_path, "some/model", "some/other")
    assert cached == f"{REVISION} []"
    assert missing.startswith("Cannot download some/other") and "Check the connection" in missing
    assert str(Path("models", "other")) in missing


def test_a_download_that_was_killed_is_done_again(server, tmp_path):
    with fetching(server.url, tmp_path, "some/stalls") as process:
        stalled = server.stalled.wait(300)
        process.kill()
    assert stalled and not list(tmp_path.rglob("model.safetensors"))
    assert fetched(server.url, tmp_path, "some/stalls") == [f"{REVISION} [{len(CONTENT)}]"]
    assert next(tmp_path.rglob("model.safetensors")).read_bytes() == CONTENT
