"""What perception asks of each model, and the models that it uses, each loaded when first asked for."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Protocol

from phosa.model.errors import PhosaError
from phosa.model.mask import Box, Mask, Pixel
from phosa.model.observation import Annotation, Keypoints, Landmarks, Observation
from phosa.model.photo import Photo
from phosa.model.snapshot import Notice, Report
from phosa.perception.looks import JoinedLooks
from phosa.perception.soft_mask import SoftMask


class Detector(Protocol):
    name: str

    def detect(self, photo: Photo) -> Sequence[Annotation]:
        """Scored boxes, of which several may show one instance."""


class Segmenter(Protocol):
    name: str

    def segment(self, photo: Photo, box: Box, boxes: Sequence[Box]) -> SoftMask:
        """The instance that fills the box. It is one of `boxes`, which share the slow part of the work."""

    def segment_closely(self, photo: Photo, box: Box) -> SoftMask:
        """A second opinion, from a look at this box alone, which takes all that work again."""

    def readings(
        self, photo: Photo, box: Box | None, include_px: Sequence[Pixel], exclude_px: Sequence[Pixel]
    ) -> Sequence[SoftMask]:
        """What the prompts may mean: a click on a sleeve, for one, may mean the shirt or its wearer."""

    def prepare(self, photo: Photo) -> None:
        """Does the slow part of `readings`, which every prompt on a photo shares."""


class LandmarkFinder(Protocol):
    name: str

    def find(self, photo: Photo, mask: Mask) -> Landmarks | None:
        """None where the mask shows no recognisable person."""


class KeypointFinder(Protocol):
    name: str

    def find(self, photo: Photo, objects: Sequence[Observation]) -> Sequence[Keypoints]:
        """For each object, all the keypoints of its category's `Topology`."""


class Networks:
    """Assign to an attribute to use another model. The imports wait because torch takes a second."""

    def __init__(self, report: Report, device: str, models_folder: Path) -> None:
        self._report = report
        self._device = device
        self._folder = models_folder

    @property
    def downloaded(self) -> bool:
        from phosa.perception.detr import DETR
        from phosa.perception.pose_weights import FULL, HEAVY
        from phosa.perception.sam import SAM

        poses = any((self._folder / weights.file_name).exists() for weights in (HEAVY, FULL))
        return poses and DETR.is_here(self._folder) and SAM.is_here(self._folder)

    @cached_property
    def detector(self) -> Detector:
        from phosa.perception.detr import DETR, Detr

        return JoinedLooks(DETR.repository, Detr(self._folder, self._device, self._report).look)

    @cached_property
    def segmenter(self) -> Segmenter:
        from phosa.perception.sam import Sam

        return Sam(self._folder, self._device, self._report)

    @cached_property
    def landmark_finder(self) -> LandmarkFinder:
        from phosa.perception.blazepose import BlazePose
        from phosa.perception.landmarks import FusedPasses
        from phosa.perception.pose_weights import pose_weights

        weights, content = pose_weights(self._folder, self._report)
        return FusedPasses(weights.name, BlazePose(content).look)

    @cached_property
    def keypoint_finder(self) -> KeypointFinder | None:
        """None if it cannot be had: these objects can do without, and the rest of the photo does not need it."""
        from phosa.perception.object_keypoints import ObjectKeypoints

        try:
            return ObjectKeypoints(self._folder, self._device, self._report)
        except PhosaError as error:
            self._report(Notice(f"Cars, chairs and couches are fitted by their masks alone. {error}"))
            return None
