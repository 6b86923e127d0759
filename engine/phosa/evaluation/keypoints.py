"""How near the keypoint network comes to the truth of renders that it never learnt from."""

from typing import Final, NamedTuple

import torch
from torch import Tensor

from phosa.model.topology import TOPOLOGIES
from phosa.perception.keypoint_network import KeypointNetwork, Prediction, likeliest_yaws_rad
from phosa.training.examples import Examples, Truth
from phosa.training.staging import Occlusion

ALPHAS: Final = tuple(step / 100 for step in range(21))
TENTH: Final = ALPHAS.index(0.1)
_BATCH: Final = 100


class Scores(NamedTuple):
    """A PCK is the share of an object's keypoints that lie within each of `ALPHAS` of the truth, averaged."""

    renders: int
    pck_2d: list[float]  # hidden points too, in longer sides of the whole object's box
    pck_2d_visible: list[float]
    pck_3d: list[float]  # as the camera sees the skeleton turned, in diagonals of its box
    yaw_deg: float  # the mean error
    median_yaw_deg: float
    back_to_front: float  # the share that is over 90 degrees out


@torch.inference_mode()
def predict(network: KeypointNetwork, examples: Examples, device: str) -> Prediction:
    batches = torch.arange(len(examples["tokens"])).split(_BATCH)
    parts = [network(examples.batch(rows, device)[0]) for rows in batches]
    return Prediction(*(torch.cat(column).cpu() for column in zip(*parts, strict=True)))


def score(predicted: Prediction, examples: Examples) -> dict[str, Scores]:
    """By occlusion, and by category."""
    seen, truth = examples.batch(slice(None), "cpu")
    groups = {kind.value: truth.occlusions == place for place, kind in enumerate(Occlusion)}
    groups["all occluded"] = ~groups[Occlusion.NONE]
    groups |= {category: seen.categories == place for place, category in enumerate(TOPOLOGIES)}
    return {
        name: _scores(Prediction(*(each[rows] for each in predicted)), Truth(*(each[rows] for each in truth)))
        for name, rows in groups.items()
        if rows.any()
    }


def _scores(predicted: Prediction, truth: Truth) -> Scores:
    in_2d = (predicted.points_px - truth.points_px).norm(dim=2) / truth.sides_px[:, None]
    turns_deg = (likeliest_yaws_rad(predicted.yaw_logits) - truth.yaws_rad).rad2deg()
    yaws_deg = ((turns_deg + 180) % 360 - 180).abs()
    return Scores(
        len(yaws_deg),
        _pck(in_2d, truth.exists),
        _pck(in_2d, truth.visible),
        _pck((predicted.skeletons - truth.skeletons).norm(dim=2), truth.exists),
        float(yaws_deg.mean()),
        float(yaws_deg.median()),
        float((yaws_deg > 90).float().mean()),
    )


def _pck(errors: Tensor, counted: Tensor) -> list[float]:
    return [float((((errors <= alpha) & counted).sum(dim=1) / counted.sum(dim=1)).nanmean()) for alpha in ALPHAS]
