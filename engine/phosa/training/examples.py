"""Renders as the network learns from them: their frozen features and their truth, computed once."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Final, NamedTuple, Self

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor

from phosa.model.topology import CAR
from phosa.perception.dino import Dino
from phosa.perception.object_crops import Features, crop, features
from phosa.training.renders import Render, Split, renders
from phosa.training.staging import Occlusion

_BATCH: Final = 10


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


def examples(dino: Dino, split: Split, count: int, device: str, show: Callable[[float], None]) -> Examples:
    """The split's first `count`. `show` is told what share is done."""
    pictures = islice(renders(split), count)
    parts: list[dict[str, Tensor]] = []
    while batch := list(islice(pictures, _BATCH)):
        parts.append(_described(dino, batch, device))
        show(min(len(parts) * _BATCH / count, 1))
    return Examples.joined(parts)


def _described(dino: Dino, batch: Sequence[Render], device: str) -> dict[str, Tensor]:
    seen = features(dino, [crop(each.pixels, each.category, each.mask) for each in batch], device)
    columns = (torch.tensor(np.array(column)) for column in zip(*map(_truth, batch), strict=True))
    truth = Truth(*(each.float() if each.is_floating_point() else each for each in columns))
    return {name: each.cpu() for name, each in (seen._asdict() | truth._asdict()).items()}


def _truth(render: Render) -> tuple[object, ...]:
    missing = len(CAR.names) - len(render.visible)
    points = np.ones_like(render.visible), render.visible, render.skeleton, render.points_px
    padded = (np.concatenate([each, np.zeros((missing, *each.shape[1:]), each.dtype)]) for each in points)
    return list(Occlusion).index(render.occlusion), render.side_px, render.yaw_rad, render.elevation_rad, *padded
