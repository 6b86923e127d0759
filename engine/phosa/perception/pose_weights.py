"""Gets Google's BlazePose weights: from the models folder, else Google's address, else Google's own package."""

import hashlib
import http.client
import shutil
import subprocess
import sys
import tarfile
import tempfile
import urllib.request
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from phosa.formats.ffmpeg import NO_WINDOW
from phosa.library.atomic import explained, write_atomically
from phosa.model.errors import PhosaError
from phosa.model.snapshot import Download, Notice, Report

_ADDRESS: Final = "https://storage.googleapis.com/mediapipe-assets/"
_STALL_TIMEOUT_S: Final = 15
_PACKAGE_TIMEOUT_S: Final = 900
_FAILURES: Final = (
    OSError,
    http.client.HTTPException,
    subprocess.SubprocessError,
    tarfile.TarError,
    zipfile.BadZipFile,
)


@dataclass(frozen=True)
class PoseWeights:
    name: str
    file_name: str
    url: str
    size_bytes: int
    sha256: str
    from_package: Callable[[str, Path], bytes]  # given the file's name and a scratch folder

    def matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256


def _run(*command: str, folder: Path) -> None:
    subprocess.run(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
        timeout=_PACKAGE_TIMEOUT_S,
        creationflags=NO_WINDOW,
    )


def _from_npm(file_name: str, scratch: Path) -> bytes:
    package = "@mediapipe/pose@0.5.1675469404"
    _run(shutil.which("npm") or "npm", "pack", package, "--ignore-scripts", "--fetch-retries=0", folder=scratch)
    with tarfile.open(scratch / "mediapipe-pose-0.5.1675469404.tgz") as archive:
        member = archive.extractfile(f"package/{file_name}")
        return member.read() if member else b""


def _from_pip(file_name: str, scratch: Path) -> bytes:
    # One and the same wheel, whatever Python and system is running.
    wheel = ("mediapipe==0.10.21", "--only-binary=:all:", "--python-version=3.11", "--platform=manylinux_2_28_x86_64")
    _run(sys.executable, "-m", "pip", "download", "--no-deps", "--no-input", "--retries=1", *wheel, folder=scratch)
    with zipfile.ZipFile(next(scratch.glob("*.whl"))) as archive:
        return archive.read(f"mediapipe/modules/pose_landmark/{file_name}")


HEAVY: Final = PoseWeights(
    "BlazePose heavy",
    "pose_landmark_heavy.tflite",
    f"{_ADDRESS}pose_landmark_heavy.tflite?generation=1661875897944151",
    27_709_200,
    "59e42d71bcd44cbdbabc419f0ff76686595fd265419566bd4009ef703ea8e1fe",
    _from_npm,
)
FULL: Final = PoseWeights(
    "BlazePose full",
    "pose_landmark_full.tflite",
    f"{_ADDRESS}pose_landmark_full.tflite?generation=1661875894245786",
    6_440_512,
    "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
    _from_pip,
)


def pose_weights(
    folder: Path, report: Report, choices: Sequence[PoseWeights] = (HEAVY, FULL)
) -> tuple[PoseWeights, bytes]:
    """The first of `choices` that is in the folder, else the first that can be downloaded to it, and its content."""
    best = choices[0]
    remedy = f"Save {best.url} as {folder / best.file_name}"
    try:
        weights = next((choice for choice in choices if (folder / choice.file_name).exists()), None)
        weights = weights or next((choice for choice in choices if _download(choice, folder, report)), None)
        if weights is None:
            raise PhosaError(f"Cannot download {best.name}. Check the connection. Or: {remedy}.")
        content = (folder / weights.file_name).read_bytes()
    except OSError as error:
        raise explained(error) from error
    if not weights.matches(content):
        raise PhosaError(f"{folder / weights.file_name} is damaged or another version. Delete it to download it anew.")
    if weights is not best:
        report(Notice(f"Using {weights.name}, which is less accurate than {best.name}. {remedy} to use that."))
    return weights, content


def _download(weights: PoseWeights, folder: Path, report: Report) -> bool:
    for source in (lambda: _from_address(weights, report), lambda: _from_package(weights)):
        report(Download(weights.name, 0, weights.size_bytes))
        try:
            content = source()
        except _FAILURES:
            continue
        if weights.matches(content):
            write_atomically(folder / weights.file_name, content)
            report(Download(weights.name, weights.size_bytes, weights.size_bytes))
            return True
    return False


def _from_address(weights: PoseWeights, report: Report) -> bytes:
    content = bytearray()
    with urllib.request.urlopen(weights.url, timeout=_STALL_TIMEOUT_S) as response:
        while len(content) < weights.size_bytes and (chunk := response.read(2**18)):
            report(Download(weights.name, len(content), weights.size_bytes))
            content += chunk
    return bytes(content)


def _from_package(weights: PoseWeights) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        return weights.from_package(weights.file_name, Path(scratch))
