"""The engine in a process of its own, which alone lets a batch outlive its crash and end a fit that never returns."""

import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import Final

from phosa.batches import TICK_S
from phosa.batches.messages import BugError, CannotStartError, Fitted, Job, Listener, PassedOver, Step, TooSlowError
from phosa.model.errors import PhosaError
from phosa.model.photo import Photo
from phosa.model.snapshot import Download, Notice
from phosa.model.wire import Writer, read_messages

# -P keeps the current folder, which may hold anything, off the engine's import path.
_COMMAND: Final = (sys.executable, "-P", "-m", "phosa.batches")


class _Child:
    """It ends by itself when this process does, however that happens, since its input then closes."""

    def __init__(self) -> None:
        self.popen = subprocess.Popen(_COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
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


class EngineProcess:
    """Starts for the first photo that needs it, and again after a crash. Threads take turns at it."""

    def __init__(self) -> None:
        self._turn, self._changing = threading.Lock(), threading.Lock()
        self._child: _Child | None = None
        self._refusal: CannotStartError | None = None

    def fit(self, photo: Photo, job: Job, listen: Listener) -> tuple[Fitted | PassedOver, float]:
        """Also returns the seconds that the engine took to start and to load its models."""
        with self._turn:
            child, is_new = self._running()
            if is_new:
                listen(Step(photo.name, None))
            try:
                with suppress(OSError, ValueError):  # it has ended, as its last reply will say
                    # The engine keeps a value until a message after its end here. Hence a copy, and a second message.
                    child.send((replace(photo), replace(job, content=b"")))
                    child.send(None)
                return _await_fit(child, job.time_limit_s, listen, is_new)
            except CannotStartError as error:
                self._refusal = error
                raise

    def close(self) -> None:
        """Ends the fit that is running, and refuses those that wait."""
        with self._changing:
            self._refusal = CannotStartError("The batch was stopped.")
            if self._child:
                self._child.end()

    def _running(self) -> tuple[_Child, bool]:
        with self._changing:
            if self._refusal:
                raise self._refusal
            if self._child and self._child.popen.poll() is None:
                return self._child, False
            self._child = _Child()
            return self._child, True


def _await_fit(child: _Child, limit_s: float, listen: Listener, is_new: bool) -> tuple[Fitted | PassedOver, float]:
    """Neither the engine's start nor a download counts against the limit."""
    asked, start_s, spent_s = time.monotonic(), None, 0.0
    while start_s is None or spent_s < limit_s:
        before = time.monotonic()
        try:
            reply = child.replies.get(timeout=TICK_S)
        except Empty:
            reply = None
        # A longer gap is time for which this process was suspended, and the engine with it.
        spent_s += min(time.monotonic() - before, 5 * TICK_S)
        if isinstance(reply, Download) or start_s is None:
            spent_s = 0.0
        match reply:
            case Step() | Download() | Notice():
                if start_s is None and isinstance(reply, Step):
                    start_s = time.monotonic() - asked
                listen(reply)
            case Fitted() | PassedOver():
                return reply, start_s or 0.0
            case BugError():
                child.end()  # a failure such as CUDA's would spoil every later photo
                raise reply
            case PhosaError():
                raise reply
            case int() if is_new and start_s is None:
                raise CannotStartError(
                    f"The engine could not start (status {reply}). Check the free memory, and any lines above."
                )
            case int():
                raise PhosaError(f"The engine crashed (status {reply}), perhaps for lack of memory. Try it again.")
    child.end()
    raise TooSlowError.after("Its fit", limit_s)
