"""From a photo's file to its result, with no annotations: on the command line and from Python."""

import os
import statistics
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Final

import window_cases
from PIL import Image

import phosa
from phosa.batches.batch import Batch
from phosa.batches.messages import Event, Step
from phosa.batches.outcomes import Outcome
from phosa.library.example import example_files
from phosa.model.errors import PhosaError
from phosa.model.settings import Settings
from sections.measuring import Memory, Options, Row, command_seconds, seconds, stage_rows

_SMALL_PX: Final = 320
_AT_LEAST: Final = {
    "found": 0.9,
    "iou": 0.65,
    "pck": 0.78,
    "contact": 0.75,
    "placed": 0.75,
    "facing": 0.75,
    "size": 0.8,
}
_AT_MOST: Final = {"phantom": 0.1}


def _run(paths: Sequence[Path], out: Path, options: Options) -> tuple[list[Outcome], float, Memory]:
    """As `phosa reconstruct` does it. The seconds run from the loaded models to the last file."""
    began: list[float] = []

    def listen(event: Event) -> None:
        if isinstance(event, Step) and event.stage:
            memory.stage = event.stage.value.replace("done", "files")
            began[:] = began or [time.perf_counter()]

    with Memory() as memory:
        outcomes = Batch(paths, out, Settings(device=options.device)).run(listen)
        ended = time.perf_counter()
    if not any(each.seconds for each in outcomes):
        raise RuntimeError(
            outcomes[0].problem + outcomes[0].traceback or f"{out} has these results already. Use another --out."
        )
    return outcomes, ended - began[0], memory


def photos(options: Options) -> Iterator[Row]:
    from phosa.evaluation.labels import read_labels

    if not options.data:
        raise PhosaError("Give --data a folder of labelled photos.")
    labelled, count = read_labels(options.data), options.photo_count or (2 if options.quick else None)
    labelled = labelled[:: max(len(labelled) // count, 1)][:count] if count else labelled
    out = (options.out or options.scratch) / "results"
    outcomes, elapsed_s, memory = _run([each.path for each in labelled], out, options)
    timed = [{stage: s for stage, s in each.seconds.items() if stage != "start"} for each in outcomes if each.seconds]
    totals: Counter[str] = Counter()
    for each in sorted(timed, key=len, reverse=True):
        totals.update(each)
    yield Row(
        f"A photo to its files, mean of {len(timed)}", elapsed_s / len(timed), "s", memory.peak_gb, at_most_stock=1
    )
    yield from stage_rows({stage: spent_s / len(timed) for stage, spent_s in totals.items()}, memory)
    yield Row(
        "The sum of those, since files are written while the next photo is fitted", totals.total() / len(timed), "s"
    )
    yield Row("The slowest photo", max(sum(each.values()) for each in timed), "s")
    objects = sum(each.category != "person" for done in outcomes if done.result for each in done.result.instances)
    yield Row("An object's search and refinement", totals["objects"] / max(objects, 1), "s", at_most_stock=0.1)
    yield Row("Photos that got their result", len(timed), at_least=len(labelled))
    yield from (Row(f"Failed: {each.problem}") for each in outcomes if each.problem)

    from phosa.evaluation.coco import overall, score_folder  # only now, so that its memory is not counted

    folders = {each.photo: each.folder for each in outcomes if each.result}
    for figure, mean in overall([score_folder(each, folders.get(each.path)) for each in labelled]).items():
        bounds = {"at_least": _AT_LEAST.get(figure), "at_most": _AT_MOST.get(figure)}
        yield Row(f"{figure}, of {mean.count} cases", mean.value, **bounds)


def starts(options: Options) -> Iterator[Row]:
    yield Row("phosa --help", statistics.median(command_seconds("--help") for _ in range(5)), "s", at_most=0.3)
    photo, environment = example_files()[0], dict(os.environ)

    def reconstruct(out: str) -> tuple[float, str, float]:
        with Memory(with_self=False) as memory:
            arguments = photo, "--out", options.scratch / out, "--device", options.device
            return command_seconds("reconstruct", *arguments, environment=environment), "s", memory.peak_gb

    if not options.quick:
        environment["NUMBA_CACHE_DIR"] = str(options.scratch / "kernels")
        yield Row("Cold: the first phosa reconstruct, which compiles the kernels", *reconstruct("first"))
    yield Row("Warm: a later one, of one photo, from a new process", *reconstruct("second"), at_most_stock=3)
    yield Row("The same again, with nothing left to do", *reconstruct("second"))


def _sizes(options: Options) -> dict[str, Path]:
    (picture := Image.open(example_files()[0])).thumbnail((_SMALL_PX, _SMALL_PX))
    picture.save(small := options.scratch / "small.jpg")
    if options.quick:
        return {f"{_SMALL_PX} px": small}
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:  # so that making it does not count as our memory
        large, _ = pool.submit(window_cases.enlarged, options.scratch).result()
    return {f"{_SMALL_PX} px": small, "48 megapixels": large}


def command(options: Options) -> Iterator[Row]:
    for name, path in _sizes(options).items():
        [outcome], elapsed_s, memory = _run([path], options.scratch / name, options)
        yield Row(f"{name}, models loaded, all processes together", elapsed_s, "s", memory.peak_gb)
        yield from stage_rows(outcome.seconds, memory)


def python(options: Options) -> Iterator[Row]:
    def reconstruct(path: Path, out: Path) -> dict[str, float]:
        for snapshot in phosa.steps(path, device=options.device):
            memory.stage = snapshot.stage.value.replace("done", "files")
        return {**snapshot.scene.project.seconds, "files": seconds(lambda: snapshot.scene.write_result(out))}

    sizes = _sizes(options)
    for run, (name, path) in enumerate([("The first call, loading included", example_files()[0]), *sizes.items()]):
        with Memory() as memory:
            start = time.perf_counter()
            by_stage = reconstruct(path, options.scratch / str(run))
            elapsed_s = time.perf_counter() - start
        yield Row(name, elapsed_s, "s", memory.peak_gb)
        yield from stage_rows(by_stage if run else {}, memory)
