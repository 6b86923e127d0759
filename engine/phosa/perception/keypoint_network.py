"""From an object's frozen features to its viewpoint, and then its keypoints' visibility, 3D places and 2D places.

Each is read off at its own depth, so that the later ones build on the earlier (Li et al. 2017, DISCO).
"""

from typing import Final, NamedTuple, TypeAlias

import torch
from jaxtyping import Float
from torch import Tensor, nn

from phosa.model.topology import CAR, TOPOLOGIES
from phosa.perception.dino import CHANNELS
from phosa.perception.layers import Tokens
from phosa.perception.object_crops import MASK_CELLS, SIDE, Features

Depths: TypeAlias = tuple[int, int, int, int]  # the blocks before each head

YAW_BINS: Final = 24
DEEP: Final = (1, 2, 3, 4)
AT_THE_END: Final = (4, 4, 4, 4)
_KEYPOINTS: Final = len(CAR.names)  # a seat uses the first 14
_WIDTH: Final = 128
_HEADS: Final = 2
_DROPOUT: Final = 0.15


class Prediction(NamedTuple):
    yaw_logits: Float[Tensor, "batch bins"]  # of the camera's bearing from the object's front, towards its left
    elevations_rad: Float[Tensor, "batch"]
    visibility_logits: Float[Tensor, "batch keypoints"]
    skeletons: Float[
        Tensor, "batch keypoints 3"
    ]  # along the camera's axes, about their mean, in diagonals of their box
    points_px: Float[Tensor, "batch keypoints 2"]
    errors_px: Float[Tensor, "batch keypoints"]  # the mean error to expect along either axis, on renders
    vote_logits: Float[Tensor, "batch patches keypoints"]  # how far each patch is trusted with each point


def bin_yaws_rad(device: torch.device) -> Float[Tensor, "bins"]:
    return torch.arange(YAW_BINS, device=device) * (2 * torch.pi / YAW_BINS)


def likeliest_yaws_rad(logits: Float[Tensor, "batch bins"]) -> Float[Tensor, "batch"]:
    """The mean about the highest peak, since a second may stand opposite it."""
    bins_rad = bin_yaws_rad(logits.device)
    near = (bins_rad - bins_rad[logits.argmax(dim=1), None]).cos() > 0.6
    return (logits.softmax(dim=1) * near * (1j * bins_rad).exp()).sum(dim=1).angle()


def patch_centres(device: torch.device) -> Float[Tensor, "patches 2"]:
    """In shares of the window, from its middle."""
    along = (torch.arange(SIDE, device=device) + 0.5) / SIDE - 0.5
    return torch.cartesian_prod(along, along).flip(1)


class _Block(nn.Module):
    """A transformer's. On a processor, torch's fused attention learns three times more slowly in bfloat16."""

    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 3 * _WIDTH))
        self.merge = nn.Linear(_WIDTH, _WIDTH)
        self.perceptron = _perceptron(_WIDTH, _WIDTH)

    def forward(self, tokens: Tokens) -> Tokens:
        queries, keys, values = self.project(tokens).unflatten(-1, (3, _HEADS, -1)).permute(2, 0, 3, 1, 4).contiguous()
        attended = (queries * queries.shape[-1] ** -0.5 @ keys.mT).softmax(-1) @ values
        tokens = tokens + self.merge(attended.transpose(1, 2).flatten(2))
        return tokens.add(self.perceptron(tokens))


def _perceptron(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.LayerNorm(inputs), nn.Linear(inputs, 2 * _WIDTH), nn.ReLU(), nn.Linear(2 * _WIDTH, outputs))


class KeypointNetwork(nn.Module):
    def __init__(self, depths: Depths = DEEP) -> None:
        super().__init__()
        self.depths, kinds = nn.Buffer(torch.tensor(depths)), len(TOPOLOGIES)  # saved with the weights
        self.features = nn.Linear(CHANNELS, _WIDTH)
        self.places = nn.Linear(MASK_CELLS**2 + 10, _WIDTH)
        self.context = nn.Linear(kinds + 1, _WIDTH)
        self.blocks = nn.ModuleList(_Block() for _ in range(max(depths)))
        # Each category has its own outputs.
        self.viewpoint = _perceptron(2 * _WIDTH, kinds * (YAW_BINS + 1))
        self.visibility = _perceptron(2 * _WIDTH, kinds * _KEYPOINTS)
        self.skeleton = _perceptron(2 * _WIDTH, kinds * _KEYPOINTS * 3)
        self.layout = _perceptron(2 * _WIDTH, kinds * _KEYPOINTS * 3)
        self.norm = nn.LayerNorm(_WIDTH)
        self.votes = nn.Parameter(0.02 * torch.randn(kinds, _WIDTH, _KEYPOINTS * 3))

    def forward(self, seen: Features) -> Prediction:
        centres = patch_centres(seen.tokens.device)
        corners_px, sizes_px = seen.windows_px[:, None].chunk(2, dim=-1)
        levels = [self._embedded(seen, centres)]
        for block in self.blocks:
            levels.append(block(levels[-1]))

        def read(head: nn.Module, depth: int) -> Tensor:
            outputs: Tensor = head(torch.cat([levels[depth][:, 0], levels[depth].mean(dim=1)], dim=1)).float()
            return outputs.unflatten(1, (len(TOPOLOGIES), -1))[torch.arange(len(outputs)), seen.categories]

        heads = self.viewpoint, self.visibility, self.skeleton, self.layout
        viewpoint, visibility, skeletons, layout = map(read, heads, self.depths.tolist())
        # Patches vote for each point, and the layout of the whole carries on to those that no patch shows.
        votes = (self.norm(levels[-1][:, 1:]) @ self.votes[seen.categories]).float().unflatten(2, (3, -1))
        trust, layout = votes[:, :, 0].softmax(dim=1), layout.unflatten(1, (-1, 3))
        voted = (trust[:, :, None] * (centres[..., None] + 0.1 * votes[:, :, 1:])).sum(dim=1).mT
        return Prediction(
            viewpoint[:, :-1],
            viewpoint[:, -1],
            visibility,
            0.3 * skeletons.unflatten(1, (-1, 3)),
            corners_px + sizes_px * (0.5 + voted + 0.2 * layout[..., :2]),
            0.1 * sizes_px.amax(dim=2) * layout[..., 2].exp(),
            votes[:, :, 0],
        )

    def _embedded(self, seen: Features, centres: Tensor) -> Tokens:
        tokens = seen.tokens
        if self.training:  # whole channels, since a photo's features differ from a render's all over it
            tokens = tokens * nn.functional.dropout(torch.ones_like(tokens[:, :1]), _DROPOUT)
        turns = torch.cat([torch.pi * centres, 3 * torch.pi * centres], dim=1)
        waves = torch.cat([4 * centres, turns.sin(), turns.cos()], dim=1).expand(len(tokens), -1, -1)
        places = nn.functional.pad(self.places(torch.cat([2 * seen.masks - 1, waves], dim=2)), (0, 0, 1, 0))
        stretch = (seen.windows_px[:, 2:3] / seen.windows_px[:, 3:]).log()
        context = torch.cat([nn.functional.one_hot(seen.categories, len(TOPOLOGIES)), 2 * stretch], dim=1)
        embedded: Tensor = self.features(tokens.float()) + places + self.context(context)[:, None]
        return embedded.float()
