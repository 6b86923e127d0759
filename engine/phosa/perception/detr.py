"""Finds people and things of COCO's 80 categories with DETR."""

from pathlib import Path
from typing import Final

import numpy as np
import torch

from phosa.model.mask import Box
from phosa.model.observation import Annotation
from phosa.model.photo import Photo
from phosa.model.snapshot import Report
from phosa.perception.detr_network import DetrNetwork
from phosa.perception.hub import HubModel
from phosa.perception.layers import fastest_dtype
from phosa.perception.network_input import network_input, size_in_steps

DETR: Final = HubModel("facebook/detr-resnet-50", "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b", tensor_count=530)
_CELL_PX: Final = 32
_LEAST_SCORE: Final = 0.05  # most queries find nothing


class Detr:
    def __init__(self, models_folder: Path, device: str, report: Report) -> None:
        tensors, self._labels = DETR.load(models_folder, device, report)
        self._device, self._network = device, DetrNetwork(tensors, fastest_dtype(device))

    @torch.inference_mode()
    def look(self, photo: Photo, window: Box, area_px: int, mirrored: bool) -> list[Annotation]:
        pixels = network_input(photo, window, *size_in_steps(window, area_px, _CELL_PX)).to(self._device)
        chances, shares = (each[0].cpu().numpy() for each in self._network(pixels.flip(2) if mirrored else pixels))
        if mirrored:
            shares[:, 0] = 1 - shares[:, 0]
        found, boxes_px = [], (shares * np.tile(window[2:], 2)).tolist()
        for chance, (x, y, width, height) in zip(chances[:, :-1], boxes_px, strict=True):
            box = Box(window.x + x - width / 2, window.y + y - height / 2, width, height).intersection(window)
            if chance.max() >= _LEAST_SCORE and box.area:
                found.append(Annotation(self._labels[int(chance.argmax())], box, score=float(chance.max())))
        return found
