"""Finds the keypoints of cars, chairs and couches in a photo."""

from collections.abc import Sequence
from pathlib import Path
from typing import Final

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from phosa.library.resources import resources_folder
from phosa.model.errors import PhosaError
from phosa.model.mask import Box
from phosa.model.observation import Keypoints, Observation
from phosa.model.photo import Photo
from phosa.model.snapshot import Report
from phosa.model.topology import TOPOLOGIES, mirror_pairs
from phosa.perception.dino import DINO, Dino
from phosa.perception.keypoint_network import KeypointNetwork
from phosa.perception.layers import fastest_dtype
from phosa.perception.object_crops import SIDE, Crop, crop, features, mirrored

_PHOTO_SPREAD: Final = 2.0  # a photo's errors along an axis, over the mean errors that the network expects of a render
_AGREEING_SPREADS: Final = 1.5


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
        found = self._read([*crops, *map(mirrored, crops)])
        return [
            _joined(plain, _mirrored_back(other, each.window))
            for each, plain, other in zip(crops, found, found[len(crops) :], strict=False)
        ]

    def _read(self, crops: Sequence[Crop]) -> list[Keypoints]:
        predicted = self._network(features(self._dino, crops, self._device))
        columns = predicted.points_px, predicted.visibility_logits.sigmoid(), _PHOTO_SPREAD * predicted.errors_px
        all_names = (TOPOLOGIES[each.category].names for each in crops)
        return [
            Keypoints(names, *(column[row, : len(names)].cpu().double().numpy() for column in columns))
            for row, names in enumerate(all_names)
        ]


def _mirrored_back(seen: Keypoints, window: Box) -> Keypoints:
    order, pairs = np.arange(len(seen.names)), mirror_pairs(seen.names)
    order[pairs] = pairs[:, ::-1]
    points_px = seen.points_px[order] * (-1, 1) + (2 * window.centre[0], 0)
    return Keypoints(seen.names, points_px, seen.visibility[order], seen.spread_px[order])


def _joined(first: Keypoints, second: Keypoints) -> Keypoints:
    """Their mean, where the two have the object facing the same way; or else the surer."""
    apart = np.linalg.norm(first.points_px - second.points_px, axis=1) / np.hypot(first.spread_px, second.spread_px)
    if np.median(apart) > _AGREEING_SPREADS:
        return min(first, second, key=lambda each: each.spread_px.mean())
    share = second.spread_px**2 / (first.spread_px**2 + second.spread_px**2)
    return Keypoints(
        first.names,
        second.points_px + share[:, None] * (first.points_px - second.points_px),
        second.visibility + share * (first.visibility - second.visibility),
        second.spread_px + share * (first.spread_px - second.spread_px),
    )
