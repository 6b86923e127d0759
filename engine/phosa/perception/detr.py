"""Finds people and things of COCO's 80 categories with DETR."""

from pathlib import Path
from typing import Final

import numpy as np
import torch
from jaxtyping import Float
from transformers import DetrForObjectDetection

from phosa.model.mask import Box
from phosa.model.observation import PERSON, Annotation
from phosa.model.photo import Photo
from phosa.model.snapshot import Report
from phosa.perception.hub import HubModel, fastest_dtype, network_input

DETR: Final = HubModel("facebook/detr-resnet-50", "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b")
_MIN_SCORE: Final = 0.8
_MIN_PERSON_SCORE: Final = 0.7  # it is wrong about people less often
_SHORT_SIDE_PX: Final = 800  # as it was trained
_LONG_SIDE_PX: Final = 1333


class Detr:
    name = DETR.repository

    def __init__(self, models_folder: Path, device: str, report: Report) -> None:
        self._device, self._dtype = device, fastest_dtype(device)
        self._network = DETR.load(DetrForObjectDetection, models_folder, report).to(device)
        # The heads stay in float32: bfloat16 would round a box to 1/256 of the photo.
        self._network.model.to(self._dtype)

    def detect(self, photo: Photo) -> list[Annotation]:
        chances, boxes = self._query(photo)
        whole = Box(0, 0, photo.width, photo.height)
        found = []
        for chance, (x, y, width, height) in zip(chances, (boxes * np.tile(whole[2:], 2)).tolist(), strict=True):
            box = Box(x - width / 2, y - height / 2, width, height).intersection(whole)
            category, score = self._network.config.id2label[int(chance.argmax())], float(chance.max())
            if score >= (_MIN_PERSON_SCORE if category == PERSON else _MIN_SCORE) and box.area:
                found.append(Annotation(category, box, score=score))
        return found

    @torch.inference_mode()
    def _query(self, photo: Photo) -> tuple[Float[np.ndarray, "queries labels"], Float[np.ndarray, "queries 4"]]:
        """Each query's chance of each label, and its box's centre and size as shares of the photo."""
        size = photo.width, photo.height
        scale = min(_SHORT_SIDE_PX / min(size), _LONG_SIDE_PX / max(size))
        pixels = network_input(photo, *(max(round(side * scale), 32) for side in size))
        states = self._network.model(pixels.to(self._device, self._dtype)).last_hidden_state[0].float()
        chances = self._network.class_labels_classifier(states).softmax(dim=-1)[:, :-1]  # the last is "nothing"
        return chances.cpu().numpy(), self._network.bbox_predictor(states).sigmoid().cpu().numpy()
