"""Finds the keypoints of cars, chairs and couches in a photo."""

from collections.abc import Sequence
from pathlib import Path
from typing import Final

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from phosa.library.resources import resources_folder
from phosa.model.errors import PhosaError
from phosa.model.observation import Keypoints, Observation
from phosa.model.photo import Photo
from phosa.model.snapshot import Report
from phosa.model.topology import TOPOLOGIES
from phosa.perception.dino import DINO, Dino
from phosa.perception.keypoint_network import KeypointNetwork
from phosa.perception.layers import fastest_dtype
from phosa.perception.object_crops import SIDE, crop, features

_PHOTO_SPREAD: Final = 2.0  # a photo's errors along an axis, over the mean errors that the network expects of a render


def load_dino(models_folder: Path, device: str, report: Report) -> Dino:
    return Dino(DINO.load(models_folder, device, report).tensors, SIDE, fastest_dtype(device))


def load_network(path: Path | None, device: str) -> KeypointNetwork:
    """With no path, the one that is built in."""
    path = path or resources_folder() / "keypoint_network.safetensors"
    network = KeypointNetwork()
    try:
        network.load_state_dict(load_file(path))
    except (OSError, SafetensorError, RuntimeError) as error:
        raise PhosaError(f"{path} holds no keypoint network. Make one with phosa train-keypoints.") from error
    return network.to(device).eval()


class ObjectKeypoints:
    name = f"DISCO on {DINO.repository}"

    def __init__(self, models_folder: Path, device: str, report: Report) -> None:
        self._device = device
        self._dino, self._network = load_dino(models_folder, device, report), load_network(None, device)

    @torch.inference_mode()
    def find(self, photo: Photo, objects: Sequence[Observation]) -> list[Keypoints]:
        crops = [crop(photo.pixels, each.category, each.mask) for each in objects]
        predicted = self._network(features(self._dino, crops, self._device))
        columns = predicted.points_px, predicted.visibility_logits.sigmoid(), _PHOTO_SPREAD * predicted.errors_px
        all_names = (TOPOLOGIES[each.category].names for each in objects)
        return [
            Keypoints(names, *(column[row, : len(names)].cpu().double().numpy() for column in columns))
            for row, names in enumerate(all_names)
        ]
