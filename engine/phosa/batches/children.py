"""Work in a process of its own, which alone lets a batch outlive its crash and end what never returns."""

import subprocess
import sys
import threading
import time
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, Final, Literal, NamedTuple

from phosa.batches.messages import Begun, BugError, CannotStartError, Listener, Step
from phosa.model.errors import PhosaError
from phosa.model.snapshot import Download, Notice
from phosa.model.wire import Writer, read_messages

# -P keeps the current folder, which may hold anything, off the child's import path.
_COMMAND: Final = (sys.executable, "-P", "-m", "phosa.batches")
_TICK_S: Final = 0.2  # limits are counted in short waits, so that time for which a run is suspended does not count


class Answer(NamedTuple):
    value: Any
    start_s: float  # until the child had begun
    work_s: float


class _Process:
    """It ends by itself when this process does, however that happens, since its input then closes."""

    def __init__(self, role: str) -> None:
        self.popen = subprocess.Popen((*_COMMAND, role), stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.popen.stdin
        self.send = Writer(self.popen.stdin).send
        self.replies: SimpleQueue[object] = SimpleQueue()  # the last is its exit status
        threading.Thread(target=self._listen, name="phosa-batch-replies", daemon=True).start()

    def _listen(self) -> None:
        assert self.popen.stdout
        try:
            with self.popen.stdout as pipe:
                for reply in read_messages(pipe):
                    self.replies.put(reply)
        finally:
            self.end()
            self.replies.put(self.popen.returncode)

    def end(self) -> None:
        self.popen.kill()
        self.popen.wait()
        with suppress(OSError):
            self.popen.stdin and self.popen.stdin.close()


class Child:
    """Starts for the first request, and again after a crash. Threads take turns at it."""

    def __init__(self, role: Literal["fitting", "drawing"]) -> None:
        self._role, self._turn, self._changing = role, threading.Lock(), threading.Lock()
        self._process: _Process | None = None
        self._refusal: CannotStartError | None = None
        self._has_begun = False  # until then, a crash is no fault of a photo's

    def ask(self, request: object, doing: str, limit_s: float, listen: Listener) -> Answer:
        """`doing` starts the message about a crash or the limit."""
        with self._turn:
            asked, process = time.monotonic(), self._running()
            try:
                with suppress(OSError, ValueError):  # it has ended, as its last reply will say
                    process.send(request)
                    del request
                    process.send(None)  # it keeps a value until a message after that value's end here
                value, begun = self._await_answer(process, doing, limit_s, listen)
                return Answer(value, begun - asked, time.monotonic() - begun)
            except CannotStartError as error:
                self._refusal = error
                raise

    def close(self) -> None:
        """Ends the work that is running, and refuses what waits."""
        with self._changing:
            self._refusal = CannotStartError("The batch was stopped.")
            if self._process:
                self._process.end()

    def _running(self) -> _Process:
        with self._changing:
            if self._refusal:
                raise self._refusal
            if not self._process or self._process.popen.poll() is not None:
                self._process = _Process(self._role)
            return self._process

    def _await_answer(self, process: _Process, doing: str, limit_s: float, listen: Listener) -> tuple[Any, float]:
        """With the time at which the child began. Neither its start nor a download counts against the limit."""
        begun = spent_s = 0.0
        while spent_s < limit_s:
            before = time.monotonic()
            try:
                reply = process.replies.get(timeout=_TICK_S)
            except Empty:
                reply = None
            # A longer gap is time for which this process was suspended, and the child with it.
            spent_s += min(time.monotonic() - before, 5 * _TICK_S)
            if isinstance(reply, Download) or not begun:
                spent_s = 0.0
            match reply:
                case None:
                    pass
                case Begun():
                    begun, self._has_begun = time.monotonic(), True
                case Step() | Download() | Notice():
                    listen(reply)
                case BugError():
                    process.end()  # a failure such as CUDA's would spoil every later photo
                    raise reply
                case PhosaError():
                    raise reply
                case int() if not self._has_begun:
                    raise CannotStartError(
                        f"The engine could not start (status {reply}). Check the free memory, and any lines above."
                    )
                case int():
                    raise PhosaError(f"{doing} crashed (status {reply}), perhaps for lack of memory. Try it again.")
                case _:
                    return reply, begun
        process.end()
        raise PhosaError(f"{doing} took longer than the limit of {limit_s:g} s. Raise --time-limit to let it finish.")
