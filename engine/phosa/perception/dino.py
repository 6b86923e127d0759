"""DINOv2's features of an image, which are much alike for a photo and a render of the same thing."""

from collections.abc import Mapping
from typing import Final

import torch
from torch import Tensor
from torch.nn import functional

from phosa.perception.hub import HubModel
from phosa.perception.layers import Grid, Layers, Tokens, attention

DINO: Final = HubModel("facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056", tensor_count=223)
PATCH_PX: Final = 14
CHANNELS: Final = 384
BLOCKS: Final = 10  # of its 12: the last ones say more of what a thing is than of where its parts are
_HEADS: Final = 6
_EPSILON: Final = 1e-6


class Dino:
    """For square images of `side` patches a side."""

    def __init__(self, tensors: Mapping[str, Tensor], side: int, dtype: torch.dtype) -> None:
        self._layers = Layers({name: each.to(dtype) for name, each in tensors.items()})
        places = tensors["embeddings.position_embeddings"]
        learnt = round((places.shape[1] - 1) ** 0.5)
        grid = places[:, 1:].unflatten(1, (learnt, learnt)).permute(0, 3, 1, 2)
        self._places = functional.interpolate(grid, (side, side), mode="bicubic").flatten(2).mT
        self._summary = tensors["embeddings.cls_token"] + places[:, :1]

    def __call__(self, pixels: Grid) -> Tokens:
        """A token for the whole image, then one for each patch, row by row. Each has zero mean and unit variance."""
        patches = functional.pixel_unshuffle(pixels.permute(0, 3, 1, 2), PATCH_PX).flatten(2).mT
        tokens = self._layers.linear("embeddings.patch_embeddings.projection", patches) + self._places
        tokens = torch.cat([self._summary.expand(len(tokens), -1, -1), tokens], dim=1)
        for index in range(BLOCKS):
            block = self._layers / f"encoder.layer.{index}"
            normed = block.norm("norm1", tokens, _EPSILON)
            query, key, value = (block.linear(f"attention.attention.{x}", normed) for x in ("query", "key", "value"))
            attended = block.linear("attention.output.dense", attention(query, key, value, _HEADS))
            tokens.addcmul_(attended, block["layer_scale1.lambda1"])
            hidden = functional.gelu(block.linear("mlp.fc1", block.norm("norm2", tokens, _EPSILON)))
            tokens.addcmul_(block.linear("mlp.fc2", hidden), block["layer_scale2.lambda1"])
        return functional.layer_norm(tokens, (CHANNELS,))
