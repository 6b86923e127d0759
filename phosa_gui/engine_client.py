"""The window's end of the engine's process. Nothing here ever waits for the engine."""

import contextlib
import itertools
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any, Final

from PySide6.QtCore import QObject, Qt, Signal

from phosa.library.resources import home_folder
from phosa.model.messages import Answered, Ask, Forget, Question, Ready, Reply, Request
from phosa.model.wire import Identities, Writer, read_messages

# -P keeps the current folder, which may hold anything, off the engine's import path.
ENGINE_COMMAND: Final = (sys.executable, "-P", "-m", "phosa.worker")
_NICENESS: Final = 5


def log_path() -> Path:
    return home_folder() / "engine.log"


class EngineClient(QObject):
    replied = Signal(object)  # a Reply
    died = Signal(int)  # with this exit code; another takes its place
    failed = Signal(str)  # a question whose asker leaves its failure to the window
    abandoned = Signal()  # the process has ended, and will answer no request made so far

    _arrived = Signal(object, object)  # a process, and its Reply or its exit code

    def __init__(self, parent: QObject, command: Sequence[str] = ENGINE_COMMAND) -> None:
        super().__init__(parent)
        self._command = command
        self._process: _Process | None = None
        self.ready = False
        self._tickets = itertools.count()
        self._asked: dict[int, tuple[Callable[[Any], object], Callable[[str], object]]] = {}
        self._arrived.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        log_path().parent.mkdir(parents=True, exist_ok=True)
        log_path().write_bytes(b"")

    @property
    def pid(self) -> int | None:
        return self._process.popen.pid if self._process else None

    def start(self) -> None:
        self._process = self._process or _Process(self._command, self._arrived.emit)

    def send(self, request: Request) -> None:
        self.start()
        assert self._process is not None
        self._process.outbox.put(request)

    def ask(
        self, question: Question, then: Callable[[Any], object], failed: Callable[[str], object] | None = None
    ) -> None:
        """Calls `then` with the answer or `failed` with the reason, on the GUI thread, unless it is forgotten first."""
        ticket = next(self._tickets)
        self._asked[ticket] = then, failed or self.failed.emit
        self.send(Ask(ticket, question))

    def forget_questions(self) -> None:
        if self._asked:
            self._asked.clear()
            self.send(Forget())

    def close(self) -> None:
        if self._process:
            self._process.end()
        self._process, self.ready = None, False
        asked, self._asked = self._asked, {}
        for _, failed in asked.values():
            failed("The engine stopped before it had answered. Try that again.")
        self.abandoned.emit()

    def _deliver(self, process: "_Process", message: Reply | int) -> None:
        if process is not self._process:
            return
        if isinstance(message, int):
            was_ready = self.ready
            self.close()
            if was_ready:  # one that cannot even start would die in a loop, so the next request retries instead
                self.start()
            self.died.emit(message)
        else:
            self.ready |= isinstance(message, Ready)
            self.replied.emit(message)
            if isinstance(message, Answered) and message.ticket in self._asked:
                then, failed = self._asked.pop(message.ticket)
                failed(message.failure) if message.failure else then(message.answer)


def _start_meekly(command: Sequence[str], log: IO[bytes]) -> "subprocess.Popen[bytes]":
    """At a lower priority, so that on a few cores the window need not queue behind the engine's threads."""
    pipe = subprocess.PIPE
    if sys.platform == "win32":
        priority = subprocess.BELOW_NORMAL_PRIORITY_CLASS
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=log, creationflags=priority)
    popen = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=log)
    with contextlib.suppress(OSError):  # it may have ended already
        os.setpriority(os.PRIO_PROCESS, popen.pid, os.getpriority(os.PRIO_PROCESS, 0) + _NICENESS)
    return popen


class _Process:
    """One life of the engine, with a thread for each pipe."""

    def __init__(self, command: Sequence[str], report: Callable[["_Process", Reply | int], None]) -> None:
        with log_path().open("ab") as log:
            self.popen = _start_meekly(command, log)
        self.outbox: SimpleQueue[Request | None] = SimpleQueue()
        self._identities = Identities()
        self._threads = (
            threading.Thread(target=self._write, args=(self.popen.stdin,), daemon=True),
            threading.Thread(target=self._read, args=(self.popen.stdout, report), daemon=True),
        )
        for thread in self._threads:
            thread.start()

    def end(self) -> None:
        self.popen.kill()
        self.outbox.put(None)
        for thread in self._threads:
            thread.join()

    def _write(self, pipe: IO[bytes]) -> None:
        writer = Writer(pipe, self._identities)
        with contextlib.suppress(OSError), pipe:  # a dead engine is reported by the other thread
            for request in iter(self.outbox.get, None):
                writer.send(request)

    def _read(self, pipe: IO[bytes], report: Callable[["_Process", Reply | int], None]) -> None:
        with pipe:
            for reply in read_messages(pipe, self._identities):
                report(self, reply)
        report(self, self.popen.wait())
