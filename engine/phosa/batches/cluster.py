"""Jobs on a Dask cluster. Photos go out and files come back as bytes, so its workers need no shared disk."""

import logging
import secrets
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Final

from phosa.batches.making import Made, Maker, Workers
from phosa.batches.messages import CannotStartError, Event, Job, Listener, PassedOver
from phosa.library.bodies import Bodies
from phosa.library.library import Library
from phosa.model.errors import PhosaError
from phosa.model.snapshot import Notice
from phosa.results.provenance import OUR_PACKAGE, versions

if TYPE_CHECKING:
    from distributed import Client

_CONNECT_S: Final = 10
_IDLE_S: Final = 60  # after which a worker frees its engine, should the batch have been killed


class _SharedMaker:
    """The one engine of a worker's process, whatever its number of threads."""

    def __init__(self) -> None:
        self._changing = threading.Condition()
        self._maker, self._users, self._made_for = Maker(), 0, ""
        self._idle = threading.Timer(_IDLE_S, self.free)

    @contextmanager
    def used_for(self, batch_key: str) -> Iterator[Maker]:
        """Another batch may want another device or other models, so it waits and gets an engine of its own."""
        with self._changing:
            self._changing.wait_for(lambda: not self._users or self._made_for == batch_key)
            if self._made_for != batch_key:
                self.free()
            self._idle.cancel()
            self._users, self._made_for = self._users + 1, batch_key
        try:
            yield self._maker
        finally:
            with self._changing:
                self._users -= 1
                self._idle.cancel()
                self._idle = threading.Timer(_IDLE_S, self.free)
                self._idle.daemon = True
                self._idle.start()
                self._changing.notify_all()

    def free(self, batch_key: str | None = None) -> None:
        """If it is idle, or at work for that batch."""
        with self._changing:
            if not self._users or self._made_for == batch_key:
                self._maker.close()
                self._maker = Maker()


_SHARED: Final = _SharedMaker()


def _make_on_worker(job: Job, batch_key: str, version: str, body_sha256: str | None) -> Made | PassedOver:
    from distributed import get_worker

    def log(event: Event) -> None:
        if isinstance(event, Notice):
            logging.getLogger(__name__).warning(event.text)

    worker = f"The worker at {get_worker().address}"
    if (theirs := versions()[OUR_PACKAGE]) != version:
        raise CannotStartError(f"{worker} has PHOSA Studio {theirs}, not {version}. Install the same on both.")
    if (Library().fingerprint(), Bodies().sha256_of(job.settings.body)) != (job.library_fingerprint, body_sha256):
        raise CannotStartError(f"{worker} has another library than yours. Copy the library folder of your PHOSA_HOME.")
    with _SHARED.used_for(batch_key) as maker:
        return maker.make(job, log)


def _free_worker(batch_key: str) -> None:
    _SHARED.free(batch_key)


class _Cluster:
    def __init__(self, client: "Client", address: str, listen: Listener) -> None:
        self._client, self._listen, self._has_workers = client, listen, True
        self._lost = CannotStartError(f"The scheduler at {address} was lost. The same command carries on from here.")
        self.key = secrets.token_hex(8)

    def submit(self, job: Job) -> Future[Made | PassedOver]:
        from distributed import Future as DaskFuture
        from distributed import KilledWorker

        def pass_on(done: DaskFuture) -> None:
            try:
                ours.set_result(done.result())
            except KilledWorker:
                ours.set_exception(PhosaError("Each worker that took it was lost. Try it again."))
            except CancelledError:
                ours.set_exception(self._lost)
            except Exception as error:
                ours.set_exception(error)
            done.release()

        ours: Future[Made | PassedOver] = Future()
        expected = versions()[OUR_PACKAGE], Bodies().sha256_of(job.settings.body)
        theirs = self._client.submit(_make_on_worker, job, self.key, *expected, pure=False)
        theirs.add_done_callback(pass_on)
        return ours

    def capacity(self) -> int:
        if self._client.status != "running":
            raise self._lost
        count = len(self._client.nthreads())
        if self._has_workers and not count:
            self._listen(Notice("The cluster has no workers. Waiting for one."))
        self._has_workers = bool(count)
        return 2 * max(count, 1)


@contextmanager
def cluster(address: str, listen: Listener) -> Iterator[Workers]:
    try:
        import dask.config
        from distributed import Client
    except ImportError:
        raise PhosaError("--scheduler needs Dask. Get it with: pip install distributed") from None
    try:
        client = Client(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PhosaError(f"No Dask scheduler answers at {address}. Give one such as tcp://HOST:8786.") from error
    # A photo goes with its job, so that the scheduler can send it again when a worker is lost.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "2GB"}):
        workers = _Cluster(client, address, listen)
        try:
            yield workers
        finally:
            if client.status == "running":
                with suppress(OSError):
                    client.run(_free_worker, workers.key, on_error="ignore")
