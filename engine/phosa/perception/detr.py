"""Finds people and things of COCO's 80 categories with DETR."""

from pathlib import Path
from typing import Final

import numpy as np
import torch
from jaxtyping import Float

from phosa.model.mask import Box
from phosa.model.observation import PERSON, Annotation
from phosa.model.photo import Photo
from phosa.model.snapshot import Report
from phosa.perception.detr_network import DetrNetwork
from phosa.perception.hub import HubModel
from phosa.perception.layers import fastest_dtype
from phosa.perception.network_input import network_input

DETR: Final = HubModel("facebook/detr-resnet-50", "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b", 530)
_MIN_SCORE: Final = 0.8
_MIN_PERSON_SCORE: Final = 0.7  # it is wrong about people less often
_SHORT_SIDE_PX: Final = 800  # as it was trained
_LONG_SIDE_PX: Final = 1333


class Detr:
    name = DETR.repository

    def __init__(self, models_folder: Path, device: str, report: Report) -> None:
        tensors, self._labels = DETR.load(models_folder, device, report)
        self._device, self._network = device, DetrNetwork(tensors, fastest_dtype(device))

    def detect(self, photo: Photo) -> list[Annotation]:
        chances, boxes = self._query(photo)
        whole = Box(0, 0, photo.width, photo.height)
        found = []
        for chance, (x, y, width, height) in zip(chances, (boxes * np.tile(whole[2:], 2)).tolist(), strict=True):
            box = Box(x - width / 2, y - height / 2, width, height).intersection(whole)
            category, score = self._labels[int(chance.argmax())], float(chance.max())
            if score >= (_MIN_PERSON_SCORE if category == PERSON else _MIN_SCORE) and box.area:
                found.append(Annotation(category, box, score=score))
        return found

    @torch.inference_mode()
    def _query(self, photo: Photo) -> tuple[Float[np.ndarray, "queries labels"], Float[np.ndarray, "queries 4"]]:
        """Each query's chance of each label, and its box's centre and size as shares of the photo."""
        size = photo.width, photo.height
        scale = min(_SHORT_SIDE_PX / min(size), _LONG_SIDE_PX / max(size))
        pixels = network_input(photo, Box(0, 0, *size), *(max(round(side * scale), 32) for side in size))
        chances, boxes = self._network(pixels.to(self._device))
        return chances[0, :, :-1].cpu().numpy(), boxes[0].cpu().numpy()
