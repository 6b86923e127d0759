"""Photo to result files, automatically, against the time that the two stock networks take in the same run.

python benchmarks/photos.py DATA_DIR [--out DIR] [--device cpu|cuda] [--every N]

DATA_DIR is laid out as for `phosa evaluate coco`, so that a time counts only beside how much was found.
"""

import argparse
import resource
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Final

import numpy as np
import torch
from PIL import Image

from phosa.evaluation.coco import overall, score_folder
from phosa.evaluation.labels import read_labels
from phosa.fitting.pipeline import Engine
from phosa.formats.photo import read_photo
from phosa.library.resources import home_folder
from phosa.model.settings import Settings
from phosa.perception.detr import DETR
from phosa.perception.sam import SAM
from phosa.results.folder import write_result
from phosa.results.provenance import finished_project

_STOCK_PHOTOS: Final = 10
_STOCK_SCORE: Final = 0.85


@torch.inference_mode()
def stock_seconds(paths: Sequence[Path]) -> float:
    """The median for DETR, then SAM on DETR's boxes, as `transformers` ships them: float32, on the CPU."""
    from transformers import DetrForObjectDetection, DetrImageProcessor, Sam2ImageProcessor, Sam2Model, Sam2Processor

    folder = home_folder() / "models"
    detector = DetrForObjectDetection.from_pretrained(DETR.folder(folder, print))
    segmenter = Sam2Model.from_pretrained(SAM.folder(folder, print))
    for_detector, for_segmenter = DetrImageProcessor(), Sam2Processor(Sam2ImageProcessor())
    seconds = []
    for path in (paths[0], *paths):
        start, image = time.perf_counter(), Image.open(path).convert("RGB")
        detected = detector(**for_detector(image, return_tensors="pt"))
        [found] = for_detector.post_process_object_detection(detected, _STOCK_SCORE, [image.size[::-1]])
        prompts = for_segmenter(image, input_boxes=[found["boxes"].tolist() or [[0, 0, 9, 9]]], return_tensors="pt")
        masks = segmenter(**prompts, multimask_output=False).pred_masks
        for_segmenter.post_process_masks(masks, prompts["original_sizes"])
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, help="keep the results here")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--every", type=int, default=1, help="take every Nth photo")
    arguments = parser.parse_args()
    labelled = read_labels(arguments.data)[:: arguments.every]

    # In a process of its own, so that its memory is not counted as ours.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        sample = [each.path for each in labelled[:: max(len(labelled) // _STOCK_PHOTOS, 1)]]
        stock_s = pool.submit(stock_seconds, sample).result()

    engine, settings = Engine(print, arguments.device), Settings(device=arguments.device)
    engine.warm_up()
    by_stage: Counter[str] = Counter()
    totals_s, scored, objects, not_finite = [], [], 0, 0
    with tempfile.TemporaryDirectory() as scratch:
        for each in labelled:
            start, photo = time.perf_counter(), read_photo(each.path)
            *_, last = engine.reconstruct(photo, settings)
            folder = (arguments.out or Path(scratch)) / each.path.stem
            write_result(finished_project(photo, last, settings, None, engine.perceiver.models_used), folder)
            totals_s.append(time.perf_counter() - start)
            by_stage.update({**last.seconds, "files": totals_s[-1] - sum(last.seconds.values())})
            objects += sum(not instance.is_person for instance in last.scene.instances)
            not_finite += sum(not np.isfinite(instance.vertices_m()).all() for instance in last.scene.instances)
            scored.append(score_folder(each, folder))

    rows = {stage: seconds / len(labelled) for stage, seconds in by_stage.items()} | {
        "a photo, mean": statistics.fmean(totals_s),
        "a photo, slowest": max(totals_s),
        "search and refinement, an object": by_stage["objects"] / max(objects, 1),
        "stock": stock_s,
    }
    for name, seconds in rows.items():
        print(f"{name:34}{seconds:6.2f} s {seconds / stock_s:6.2f} x stock")
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    print(f"{len(labelled)} photos finished, {not_finite} instances not finite, peak memory {peak_gb:.1f} GB")
    print(", ".join(f"{figure.value} {mean.value:.2f}" for figure, mean in overall(scored).items()))


if __name__ == "__main__":
    main()
