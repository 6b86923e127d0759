"""Renders as the network learns from them: their frozen features and their truth, computed once and kept."""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Final, Literal, NamedTuple, Self

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from safetensors.torch import load_file, save
from torch import Tensor

from phosa.library.atomic import write_atomically
from phosa.model.topology import CAR
from phosa.perception.dino import Dino
from phosa.perception.object_crops import Features, crop, features
from phosa.training.renders import Render, renders
from phosa.training.staging import Occlusion

SHARD: Final = 500  # renders
_BATCH: Final = 10
Split = Literal["training", "held-out"]


class Truth(NamedTuple):
    """As in a `Render`. A seat's keypoints are padded to a car's number."""

    occlusions: Int[Tensor, "batch"]
    sides_px: Float[Tensor, "batch"]
    yaws_rad: Float[Tensor, "batch"]
    elevations_rad: Float[Tensor, "batch"]
    exists: Bool[Tensor, "batch keypoints"]
    visible: Bool[Tensor, "batch keypoints"]
    skeletons: Float[Tensor, "batch keypoints 3"]
    points_px: Float[Tensor, "batch keypoints 2"]


class Examples(dict[str, Tensor]):
    """The fields of `Features` and of `Truth`."""

    @classmethod
    def joined(cls, parts: Sequence[dict[str, Tensor]]) -> Self:
        return cls({name: torch.cat([part[name] for part in parts]) for name in parts[0]})

    def batch(self, rows: Tensor | slice, device: str) -> tuple[Features, Truth]:
        picked = {name: each[rows].to(device) for name, each in self.items()}
        return Features(*map(picked.__getitem__, Features._fields)), Truth(*map(picked.__getitem__, Truth._fields))


def examples(dino: Dino, pictures: Iterable[Render], device: str) -> Examples:
    parts, remaining = [], iter(pictures)
    while batch := list(islice(remaining, _BATCH)):
        seen = features(dino, [crop(each.pixels, each.category, each.mask) for each in batch], device)
        columns = (torch.tensor(np.array(column)) for column in zip(*map(_truth, batch), strict=True))
        truth = Truth(*(each.float() if each.is_floating_point() else each for each in columns))
        parts.append({name: each.cpu() for name, each in (seen._asdict() | truth._asdict()).items()})
    return Examples.joined(parts)


def shard(dino: Dino, split: Split, number: int, folder: Path, device: str) -> Examples:
    """From the folder, where it is put if need be."""
    if not (path := folder / f"{split}-{number}.safetensors").exists():
        write_atomically(path, save(examples(dino, islice(renders(split == "held-out", number), SHARD), device)))
    return Examples(load_file(path))


def _truth(render: Render) -> tuple[object, ...]:
    missing = len(CAR.names) - len(render.visible)
    points = np.ones_like(render.visible), render.visible, render.skeleton, render.points_px
    padded = (np.concatenate([each, np.zeros((missing, *each.shape[1:]), each.dtype)]) for each in points)
    return list(Occlusion).index(render.occlusion), render.side_px, render.yaw_rad, render.elevation_rad, *padded
