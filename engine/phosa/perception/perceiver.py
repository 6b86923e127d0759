"""From a photo, and whatever is already known of it, to observations."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import Final, Literal

from phosa.ecosystem.detectron import Detectron2
from phosa.formats.coco import MAX_INSTANCES
from phosa.library.resources import home_folder
from phosa.model.errors import PhosaError
from phosa.model.mask import Box, Mask, Pixel
from phosa.model.observation import PERSON, Annotation, Observation, new_id
from phosa.model.photo import Photo
from phosa.model.snapshot import Notice, Report, Stage
from phosa.model.topology import TOPOLOGIES
from phosa.perception.duplicates import without_parts, without_repeated_boxes
from phosa.perception.networks import Detector, Networks, Segmenter
from phosa.perception.outlines import Outlines
from phosa.perception.prompted import prompted_mask

MIN_PERSON_PX: Final = 20  # along the box's longer side; below it the landmark network only guesses
MIN_OBJECT_PX: Final = 28  # likewise, for the keypoint network
_OBJECTS_AT_ONCE: Final = 8


class Perceiver:
    def __init__(
        self, report: Report, device: Literal["cpu", "cuda"] = "cpu", models_folder: Path | None = None
    ) -> None:
        self.networks = Networks(report, device, models_folder or home_folder() / "models")
        self.models_used: dict[str, str] = {}  # for the latest photo: the model's name, by stage
        self._report = report
        self._loading = Lock()  # or a click beside a first fit would load its model a second time

    @property
    def downloaded(self) -> bool:
        """Whether `load` needs nothing that is not on this machine."""
        return self.networks.downloaded

    def load(self) -> None:
        """Loads the networks that nearly every photo needs, instead of waiting for the first."""
        _ = self._detector, self._segmenter, self.networks.landmark_finder

    def observe(
        self, photo: Photo, annotations: Sequence[Annotation] | None, detectron2: Detectron2 | None = None
    ) -> Iterator[tuple[Stage, float, tuple[Observation, ...]]]:
        """Yields each stage as it starts and as each result arrives, with its progress and all seen so far.

        The last observations are complete, largest first. With `annotations` None the detector finds the instances.
        `detectron2` takes the place of the detector and the segmenter.
        """
        self.models_used = {}
        yield Stage.DETECT, 0.0, ()
        if annotations is not None and len(annotations) > MAX_INSTANCES:
            raise PhosaError(
                f"{photo.name} has {len(annotations)} annotations, and the limit is {MAX_INSTANCES}. Remove some."
            )
        if annotations is None:
            detector = detectron2 or self._detector
            self.models_used[Stage.DETECT.value] = detector.name
            found: Sequence[Annotation] = without_parts(without_repeated_boxes(detector.detect(photo)))
        else:
            found = detectron2.outline(photo, annotations) if detectron2 else annotations
        found = sorted(found, key=lambda annotation: -annotation.box.area)

        seen: list[Observation] = []
        yield Stage.SEGMENT, 0.0, ()
        outlines = None
        if detectron2:
            self.models_used[Stage.SEGMENT.value] = detectron2.name
        elif any(annotation.mask is None for annotation in found):
            outlines = Outlines(photo, found, self._segmenter, detected=annotations is None)
            self.models_used[Stage.SEGMENT.value] = self._segmenter.name
        for done, item in enumerate(found, 1):
            if mask := item.mask or (outlines and outlines.mask_of(item)):
                name = new_id(item.category, {observation.id for observation in seen})
                known = item.score, item.crowd, item.landmarks, item.exemplar, item.size_m
                seen.append(Observation(name, item.category, mask, *known))
                yield Stage.SEGMENT, done / len(found), tuple(seen)
            elif annotations is not None:
                where = f"({item.box.x:.0f}, {item.box.y:.0f})"
                self._report(Notice(f"Nothing was found in the {item.category} box at {where} of {photo.name}."))

        yield Stage.LANDMARKS, 0.0, tuple(seen)
        for progress, observations in self.complete(photo, seen):
            yield Stage.LANDMARKS, progress, observations

    def complete(
        self, photo: Photo, observations: Sequence[Observation]
    ) -> Iterator[tuple[float, tuple[Observation, ...]]]:
        """Looks for the landmarks and keypoints that are missing, and yields the progress and all the observations."""
        seen = list(observations)
        people = [index for index, observation in enumerate(seen) if _needs_landmarks(observation)]
        objects = [index for index, observation in enumerate(seen) if _needs_keypoints(observation)]
        total = len(people) + len(objects)
        for done, index in enumerate(people, 1):
            finder = self.networks.landmark_finder
            self.models_used[Stage.LANDMARKS.value] = finder.name
            seen[index] = replace(seen[index], landmarks=finder.find(photo, seen[index].mask))
            yield done / total, tuple(seen)
        if objects and (keypoint_finder := self.networks.keypoint_finder):
            self.models_used["keypoints"] = keypoint_finder.name
            for start in range(0, len(objects), _OBJECTS_AT_ONCE):
                batch = objects[start : start + _OBJECTS_AT_ONCE]
                for index, found in zip(batch, keypoint_finder.find(photo, [seen[i] for i in batch]), strict=True):
                    seen[index] = replace(seen[index], keypoints=found)
                yield (len(people) + start + len(batch)) / total, tuple(seen)

    def prepare(self, photo: Photo) -> None:
        """Does the slow part of `outline` ahead of the first click. Either may run beside a fit, in another thread."""
        self._segmenter.prepare(photo)

    def outline(
        self, photo: Photo, box: Box | None, include_px: Sequence[Pixel] = (), exclude_px: Sequence[Pixel] = ()
    ) -> Mask | None:
        """The whole person or thing that fills the box, or lies under `include_px`; None if there is none."""
        box = box and box.intersection(Box(0, 0, photo.width, photo.height))
        if not (box.area if box else include_px):
            return None
        return prompted_mask(self._segmenter, photo, box, include_px, exclude_px)

    @property
    def _detector(self) -> Detector:
        with self._loading:
            return self.networks.detector

    @property
    def _segmenter(self) -> Segmenter:
        with self._loading:
            return self.networks.segmenter


def _needs_landmarks(seen: Observation) -> bool:
    large = seen.mask.box.longer_side >= MIN_PERSON_PX
    return seen.category == PERSON and large and not seen.crowd and seen.landmarks is None


def _needs_keypoints(seen: Observation) -> bool:
    large = seen.mask.box.longer_side >= MIN_OBJECT_PX
    return seen.category in TOPOLOGIES and large and not seen.crowd and seen.keypoints is None
