"""What each car, chair and couch adds to a photo: its keypoints, its fit, and its share of the arrangement."""

import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from phosa.fitting.devices import choose_device
from phosa.fitting.stages import Fit
from phosa.formats.coco import CocoFile
from phosa.formats.photo import read_photo
from phosa.library.library import Library
from phosa.model.errors import PhosaError
from phosa.model.observation import Observation
from phosa.model.photo import Photo
from phosa.model.scene import Scene
from phosa.model.settings import Settings
from phosa.model.topology import TOPOLOGIES
from phosa.perception.perceiver import Perceiver
from sections.measuring import Options, Row


def _drained_s(steps: Iterable[object]) -> np.ndarray:
    """On the clock, and of the processors."""
    start_s = time.perf_counter(), time.process_time()
    deque(steps, maxlen=0)
    return np.subtract((time.perf_counter(), time.process_time()), start_s)


def furniture(options: Options) -> Iterator[Row]:
    """Each photo is fitted from its given masks, with all of the category and then with none."""
    if not options.data:
        raise PhosaError("Give --data a folder of labelled photos.")
    device = choose_device(options.device, print)
    masks, library, perceiver = CocoFile.read(options.data / "masks.json"), Library(), Perceiver(print, device)

    def fit_s(photo: Photo, seen: Sequence[Observation]) -> np.ndarray:
        with threadpool_limits(1):  # as the engine does
            return _drained_s(Fit(Scene(photo.camera(None), pending=tuple(seen)), library, Settings(), device))

    paths = [options.data / "images" / each.file_name for each in masks.images]
    given = [(photo := read_photo(path), masks.annotations_for(path, photo)) for path in paths]
    for category in TOPOLOGIES:
        having = [each for each in given if any(one.category == category for one in each[1])]
        having = having[: options.photo_count or (1 if options.quick else None)]
        added_s, count = np.zeros(2), 0
        for run, (photo, annotations) in enumerate(having[:1] + having):  # the first warms up
            *_, (_, _, seen) = perceiver.observe(photo, annotations)
            others = [each for each in seen if each.category != category]
            unseen = [replace(each, keypoints=None) for each in seen if each.category == category]
            spent_s = _drained_s(perceiver.complete(photo, unseen)) + fit_s(photo, seen) - fit_s(photo, others)
            added_s, count = (added_s + spent_s, count + len(unseen)) if run else (added_s, count)
        if count:
            yield Row(f"Each {category}, mean of {count}", added_s[0] / count, "s", at_most_stock=0.1)
            yield Row("  in processor time", added_s[1] / count, "core s")
