"""Trains the keypoint network."""

from collections.abc import Callable
from typing import Final

import torch
from torch import Tensor
from torch.nn import functional

from phosa.perception.keypoint_network import Depths, KeypointNetwork, Prediction, bin_yaws_rad, patch_centres
from phosa.perception.layers import fastest_dtype
from phosa.training.examples import Examples, Truth

_BATCH: Final = 32
_RATE: Final = 3e-3
_WARM_UP_STEPS: Final = 30
_YAW_CONCENTRATION: Final = 30.0  # spreads a yaw over the bins within about 10 degrees
_VOTING_RADIUS: Final = 0.08  # of the window


def learn(
    examples: Examples, depths: Depths, steps: int, device: str, show: Callable[[float], None]
) -> KeypointNetwork:
    """`show` is told what share is done."""
    torch.manual_seed(0)
    network = KeypointNetwork(depths).to(device)
    # Muon needs far fewer steps than Adam, but suits only the matrices inside a network.
    inner = {
        name for name, each in network.named_parameters() if each.ndim == 2 and name.startswith(("blocks", "features"))
    }
    matrices = [each for name, each in network.named_parameters() if name in inner]
    others = [each for name, each in network.named_parameters() if name not in inner]
    optimisers = (
        torch.optim.Muon(matrices, _RATE, weight_decay=0.1, momentum=0.9, ns_steps=3, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, _RATE, (0.9, 0.98), weight_decay=0.05, fused=True),
    )
    count = len(examples["tokens"])
    order = torch.cat([torch.randperm(count) for _ in range(steps * _BATCH // count + 1)])
    for step, rows in enumerate(order.split(_BATCH)[:steps]):
        seen, truth = examples.batch(rows, device)
        with torch.autocast(device, enabled=fastest_dtype(device) == torch.bfloat16):
            predicted = network(seen)
        _loss(predicted, truth, seen.windows_px).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = _RATE * min((step + 1) / _WARM_UP_STEPS, 1.5 * (1 - step / steps), 1)
            optimiser.step()
            optimiser.zero_grad()
        show((step + 1) / steps)
    return network.eval()


def _loss(predicted: Prediction, truth: Truth, windows_px: Tensor) -> Tensor:
    device, (corners_px, sizes_px) = windows_px.device, windows_px[:, None].chunk(2, dim=-1)
    near_yaw = (_YAW_CONCENTRATION * (bin_yaws_rad(device) - truth.yaws_rad[:, None]).cos()).softmax(dim=1)
    viewpoint = functional.cross_entropy(predicted.yaw_logits, near_yaw)
    viewpoint = viewpoint + functional.l1_loss(predicted.elevations_rad, truth.elevations_rad)

    visible = truth.visible.float()
    visibility = functional.binary_cross_entropy_with_logits(predicted.visibility_logits, visible, reduction="none")
    skeleton = (predicted.skeletons - truth.skeletons).norm(dim=2)
    misses_px = predicted.points_px - truth.points_px
    points = misses_px.norm(dim=2) / truth.sides_px[:, None]
    # Laplace's likelihood, which teaches the errors to expect and leaves the points alone.
    errors = misses_px.detach().abs().mean(dim=2) / predicted.errors_px + (predicted.errors_px / sizes_px[..., 0]).log()
    apart = torch.cdist(patch_centres(device), (truth.points_px - corners_px) / sizes_px - 0.5)
    near_point = (-0.5 * (apart / _VOTING_RADIUS) ** 2).softmax(dim=1)
    votes = functional.cross_entropy(predicted.vote_logits, near_point, reduction="none")

    each = visibility + 6 * skeleton + 15 * points + 0.2 * errors + 0.4 * votes
    total: Tensor = 0.6 * viewpoint + ((each * truth.exists).sum(dim=1) / truth.exists.sum(dim=1)).mean()
    return total
