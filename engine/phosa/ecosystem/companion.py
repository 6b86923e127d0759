"""An optional package, run in a process of its own.

Builds of PyTorch3D and Detectron2 are tied to one version of Python and of torch, which are seldom ours.
"""

import os
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import RLock
from typing import Any, Final, NamedTuple

from phosa.ecosystem.standalone import serve
from phosa.model.errors import PhosaError

ADAPTERS: Final = Path(serve.__file__).parent
_REASON_LENGTH: Final = 300


class Package(NamedTuple):
    name: str
    adapter: Path
    conda_packages: str

    @property
    def variable(self) -> str:
        return f"PHOSA_{self.name.upper()}_PYTHON"

    @property
    def python(self) -> str:
        return str(Path(os.environ.get(self.variable) or sys.executable).expanduser())

    def missing(self, reason: str) -> PhosaError:
        return PhosaError(
            f"{self.name} cannot be loaded by {self.python} ({reason}). Install it with `conda create -n "
            f"{self.name.lower()} -c conda-forge {self.conda_packages}`, and set {self.variable} to that "
            "environment's python."
        )


class _Process:
    def __init__(self, package: Package) -> None:
        self._package, resources = package, ExitStack()
        self.end = weakref.finalize(self, _release, resources)
        self._log = resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        command, pipe = [package.python, serve.__file__, str(package.adapter)], subprocess.PIPE
        try:
            self._process = resources.enter_context(
                subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=self._log)
            )
        except OSError as error:
            raise package.missing(str(error.strerror)) from error
        resources.callback(self._process.kill)

    def call(self, function: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        assert self._process.stdin and self._process.stdout
        try:
            serve.send(self._process.stdin, {"function": function, **arguments})
            return serve.receive(self._process.stdout)
        except (EOFError, OSError):  # on Windows, a closed pipe is an invalid argument
            raise self._failure() from None
        except BaseException:
            self.end()  # or the next call would be given this one's reply
            raise

    def _failure(self) -> PhosaError:
        status = self._process.wait()
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").splitlines()
        reason = lines[-1][:_REASON_LENGTH].rstrip(".") if lines and status == 1 else f"it ended with status {status}"
        self.end()
        if reason.startswith(("ImportError", "ModuleNotFoundError")):
            return self._package.missing(reason)
        reason = reason.removeprefix("ValueError: ")
        return PhosaError(f"{self._package.name} stopped: {reason}. Put that right, or run without it.")


def _release(resources: ExitStack) -> None:
    with suppress(OSError):  # from what was still to be sent
        resources.close()


class Companion:
    """Starts when it is first needed, and again after a failure, by calling the adapter's `start` with `setup()`."""

    def __init__(self, package: Package, setup: Callable[[], Mapping[str, Any]] = dict) -> None:
        self._package, self._setup, self._lock = package, setup, RLock()
        self._process: _Process | None = None
        self._started: dict[str, Any] = {}

    def start(self) -> dict[str, Any]:
        """What the adapter's `start` returned."""
        with self._lock:
            if not (self._process and self._process.end.alive):
                process = _Process(self._package)
                self._started, self._process = process.call("start", self._setup()), process
            return self._started

    def call(self, function: str, **arguments: Any) -> dict[str, Any]:
        with self._lock:
            self.start()
            assert self._process
            return self._process.call(function, arguments)
