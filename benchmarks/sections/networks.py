"""DETR and SAM, as `transformers` ships them and as we run them. Weights that cannot be had are drawn at random."""

import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Final

import torch
from PIL import Image
from transformers import (
    DetrConfig,
    DetrForObjectDetection,
    DetrImageProcessor,
    Sam2ImageProcessor,
    Sam2Model,
    Sam2Processor,
    Sam2VideoConfig,
    Sam2VideoModel,
)
from transformers.utils import logging

from phosa.evaluation.labels import read_labels
from phosa.formats.coco import CocoFile
from phosa.formats.photo import read_photo
from phosa.library.example import example_files
from phosa.library.resources import home_folder
from phosa.model.errors import PhosaError
from phosa.model.observation import PERSON
from phosa.perception.detr import DETR
from phosa.perception.networks import Networks
from phosa.perception.sam import SAM
from sections.measuring import Options, Row, seconds

_STOCK_PHOTOS: Final = 7
_STOCK_SCORE: Final = 0.85


def _models_folder(options: Options) -> tuple[Path, str]:
    """With what to add to each label."""
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        for model in (DETR, SAM):
            model.folder(folder := home_folder() / "models", lambda _: None)
    except PhosaError:
        for model, network in (
            (DETR, DetrForObjectDetection(DetrConfig(num_labels=91))),
            (SAM, Sam2VideoModel(Sam2VideoConfig())),
        ):
            network.save_pretrained(options.scratch / model.repository.split("/")[-1])
        return options.scratch, ", RANDOM WEIGHTS"
    return folder, ""


@torch.inference_mode()
def stock(options: Options) -> Iterator[Row]:
    """DETR, then SAM on DETR's boxes: float32, on the CPU."""
    folder, label = _models_folder(options)
    detector = DetrForObjectDetection.from_pretrained(DETR.folder(folder, print))
    segmenter = Sam2Model.from_pretrained(SAM.folder(folder, print))
    for_detector, for_segmenter = DetrImageProcessor(), Sam2Processor(Sam2ImageProcessor())

    def masks(path: Path) -> None:
        image = Image.open(path).convert("RGB")
        detected = detector(**for_detector(image, return_tensors="pt"))
        [found] = for_detector.post_process_object_detection(detected, _STOCK_SCORE, [image.size[::-1]])
        prompts = for_segmenter(image, input_boxes=[found["boxes"].tolist() or [[0, 0, 9, 9]]], return_tensors="pt")
        logits = segmenter(**prompts, multimask_output=False).pred_masks
        for_segmenter.post_process_masks(logits, prompts["original_sizes"])

    paths = [each.path for each in read_labels(options.data)] if options.data else [example_files()[0]] * 3
    paths = paths[:1] if options.quick else paths[:: max(len(paths) // _STOCK_PHOTOS, 1)][:_STOCK_PHOTOS]
    if not options.quick:
        masks(paths[0])
    median_s = statistics.median(seconds(masks, path) for path in paths)
    yield Row(f"Stock: DETR-R50 and SAM 2.1 tiny, median of {len(paths)}{label}", median_s, "s")


def ours(options: Options) -> Iterator[Row]:
    """On the built-in example, with its annotated boxes and masks, so that the weights do not change the work."""
    (folder, label), (path, annotations) = _models_folder(options), example_files()
    given = CocoFile.read(annotations).annotations_for(path, photo := read_photo(path))
    networks = Networks(lambda _: None, options.device, folder)
    installed = Networks(lambda _: None, options.device, home_folder() / "models")
    person = next(each.mask for each in given if each.category == PERSON and each.mask)

    def segment() -> None:
        unseen = read_photo(path)  # or its embedding would be remembered
        for each in given:
            networks.segmenter.segment(unseen, each.box, [other.box for other in given])

    for what, work in (
        (f"Detector{label}", lambda: networks.detector.detect(photo)),
        (f"Segmenter, {len(given)} boxes{label}", segment),
        ("Landmarks, one person", lambda: installed.landmark_finder.find(photo, person)),
    ):
        first_s, *later_s = (seconds(work) for _ in range(2 if options.quick else 4))
        yield Row(what, statistics.median(later_s), "s")
        yield Row("  the first time, loading included", first_s, "s")
