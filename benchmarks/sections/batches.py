"""Batches of tiny annotated photos, through the real engine: on this machine, and on a cluster on loopback."""

import json
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Final

import window_cases
from PIL import Image

from phosa.batches.batch import Batch
from phosa.formats.project_file import load_project
from phosa.formats.result_folder import list_results
from phosa.formats.verdicts import Verdict, write_verdict
from phosa.formats.writers.gallery import encode_gallery
from phosa.model.errors import PhosaError
from phosa.model.settings import Settings
from phosa.results.dataset import export_results
from phosa.results.export import export
from phosa.results.folder import rewrite_result
from sections.measuring import Memory, Options, Row, command_seconds, seconds

_MEGAPIXELS: Final = 0.015
_RIDER_EVERY: Final = 20  # photos; the others have just the bicycle, which is several times quicker


def _tiny_photos(folder: Path, count: int) -> Path:
    """Returns their COCO file. Each differs from the others."""
    path, annotations = window_cases.enlarged(folder, _MEGAPIXELS)
    coco, picture = json.loads(annotations.read_text()), Image.open(path)
    rider, _, bicycle, _ = coco["annotations"]
    images, records = [], []
    for number in range(count):
        picture.putpixel((0, 0), (number % 256, number // 256 % 256, 0))
        picture.save(folder / f"{number:06}.png")
        images.append({"id": number, "file_name": f"{number:06}.png"})
        records += [each | {"image_id": number} for each in ([bicycle] if number % _RIDER_EVERY else [rider, bicycle])]
    annotations.write_text(json.dumps(coco | {"images": images, "annotations": records}))
    return annotations


def batch(options: Options) -> Iterator[Row]:
    count = max(options.photo_count or (10 if options.quick else 100), 5)  # a fifth of them must be a photo
    coco, out, levels_gb, times_s = _tiny_photos(options.scratch, count), options.scratch / "out", [], []
    with Memory() as memory:
        for outcome in Batch(coco, out, Settings(device=options.device)).outcomes():
            if outcome.problem:
                raise RuntimeError(outcome.problem + outcome.traceback)
            levels_gb.append(memory.now_gb)
            times_s.append(time.perf_counter())
    yield Row(f"A tiny annotated photo, mean of {count}", (times_s[-1] - times_s[0]) / (count - 1), "s", memory.peak_gb)
    fifth = max(count // 5, 1)
    early_gb, late_gb = statistics.median(levels_gb[fifth : 2 * fifth]), statistics.median(levels_gb[-fifth:])
    yield Row("Memory in the second fifth of them", 1000 * early_gb, "MB")
    yield Row("Memory in the last fifth", 1000 * late_gb, "MB", at_most=round(1050 * early_gb))
    yield Row(
        "The command again, with all done",
        command_seconds("reconstruct", coco, "--out", out, "--device", options.device),
        "s",
    )

    results = list_results(out)
    yield Row("Listing them", seconds(lambda: list_results(out)), "s")
    yield Row("A gallery of 5,000", seconds(lambda: encode_gallery("", (results * 5000)[:5000])), "s")
    accepted = sorted(results, key=lambda each: each.folder)[:_RIDER_EVERY]
    for result in accepted:
        write_verdict(result, Verdict.ACCEPTED)
    project = load_project(accepted[0].project)
    yield Row("Rewriting a corrected result", seconds(lambda: rewrite_result(project, accepted[0].folder)), "s")
    yield Row(f"Exporting {len(accepted)} accepted results", seconds(lambda: export_results(out, accepted=True)), "s")
    for what, name in (("masks and keypoints as COCO", "a.coco.json"), ("touching vertices", "a.contacts.json")):
        yield Row(f"Exporting one photo's {what}", seconds(export, project, options.scratch / name), "s")


def cluster(options: Options) -> Iterator[Row]:
    try:
        from distributed import LocalCluster
    except ImportError:
        raise PhosaError("It needs Dask. Get it with: pip install 'phosa-studio[cluster]'") from None
    count = 4 if options.quick else 20
    coco, settings = _tiny_photos(options.scratch, count), Settings(device=options.device)
    here = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(options.scratch)}
    with LocalCluster(n_workers=2, threads_per_worker=2, **here) as workers, Memory() as memory:
        start = time.perf_counter()
        outcomes = Batch(coco, options.scratch / "out", settings, scheduler=workers.scheduler_address).run()
        elapsed_s = time.perf_counter() - start
    if problems := [each.problem + each.traceback for each in outcomes if each.problem]:
        raise RuntimeError(problems[0])
    yield Row(f"{count} tiny photos on two Dask workers, their engines' start included", elapsed_s, "s", memory.peak_gb)
