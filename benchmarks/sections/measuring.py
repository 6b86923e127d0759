"""What every section shares: its options, a row of figures, and watching time and memory."""

import math
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Final, Self

import psutil

from phosa.model.errors import PhosaError
from phosa.model.settings import DeviceName

PEAK_GB: Final = 3.0
_SAMPLE_S: Final = 0.03
_SAMPLES_PER_CENSUS: Final = 15  # listing the processes costs far more than reading their memory


@dataclass(frozen=True)
class Options:
    scratch: Path
    data: Path | None
    device: DeviceName
    quick: bool
    photo_count: int | None
    out: Path | None
    stock_s: float | None = None


@dataclass(frozen=True)
class Row:
    what: str
    value: float | None = None  # None for a remark
    unit: str = ""
    peak_gb: float | None = None
    at_most: float | None = None
    at_least: float | None = None
    at_most_stock: float | None = None

    def misses(self, stock_s: float | None) -> bool:
        most = self.at_most_stock * stock_s if self.at_most_stock and stock_s else self.at_most
        least, most = self.at_least or -math.inf, math.inf if most is None else most
        in_range = self.value is None or least <= self.value <= most
        return not in_range or (self.peak_gb or 0) > PEAK_GB

    def line(self, stock_s: float | None) -> str:
        if self.value is None:
            return f"  {self.what}"
        is_whole = isinstance(self.value, int) or abs(self.value) >= 100
        number = f"{self.value:,.{0 if is_whole else 2 if abs(self.value) >= 0.1 else 3}f}"
        ratio = f"{self.value / stock_s:.2f}" if stock_s and self.unit == "s" else ""
        peak = f"{self.peak_gb:.2f}" if self.peak_gb else ""
        bounds = (("<= {:g}", self.at_most), (">= {:g}", self.at_least), ("<= {:g} x stock", self.at_most_stock))
        target = "".join(form.format(bound) for form, bound in bounds if bound is not None)
        verdict = "  MISSED" if self.misses(stock_s) else ""
        return f"  {self.what:78}{number:>12} {self.unit:8}{ratio:>8}{peak:>9}  {target}{verdict}".rstrip()


class Memory:
    """Samples the resident memory of all this process's descendants together, and keeps the peak of each `stage`."""

    def __init__(self, with_self: bool = True) -> None:
        self.stage, self.now_gb = "start", 0.0
        self.peaks_gb: dict[str, float] = defaultdict(float)
        self._with_self, self._stopped = with_self, threading.Event()
        self._thread = threading.Thread(target=self._watch)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._thread.join()

    @property
    def peak_gb(self) -> float:
        return max(self.peaks_gb.values(), default=0.0)

    def _watch(self) -> None:
        while not self._stopped.is_set():
            family = psutil.Process().children(recursive=True) + [psutil.Process()] * self._with_self
            for _ in range(_SAMPLES_PER_CENSUS):
                with suppress(psutil.Error):
                    self.now_gb = sum(each.memory_info().rss for each in family) / 1e9
                    self.peaks_gb[self.stage] = max(self.peaks_gb[self.stage], self.now_gb)
                self._stopped.wait(_SAMPLE_S)


def seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def command_seconds(*arguments: object, environment: Mapping[str, str] | None = None) -> float:
    """Of `phosa` with these arguments, from a cold process."""
    start, command = time.perf_counter(), [sys.executable, "-m", "phosa", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    if done.returncode:
        raise RuntimeError(done.stderr) if "Traceback" in done.stderr else PhosaError(done.stderr.strip())
    return time.perf_counter() - start


def stage_rows(seconds_by_stage: Mapping[str, float], memory: Memory) -> Iterator[Row]:
    for stage, spent_s in seconds_by_stage.items():
        yield Row(f"  {stage}", spent_s, "s", memory.peaks_gb.get(stage))


def unless_missing(rows: Iterable[Row]) -> Iterator[Row]:
    """What cannot run here says why, and the rest goes on."""
    try:
        yield from rows
    except PhosaError as error:
        yield Row(f"Not measured: {error}")
