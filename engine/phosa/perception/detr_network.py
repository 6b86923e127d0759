"""DETR with a ResNet-50 (Carion et al., 2020): from pixels to each query's chances and box."""

import math
from collections.abc import Mapping
from typing import Final

import torch
from jaxtyping import Float
from torch import Tensor

from phosa.perception.layers import Grid, Layers, Tokens, max_pool

_BACKBONE: Final = "model.backbone.conv_encoder.model"
_BLOCKS_BY_STAGE: Final = (3, 4, 6, 3)
_DEPTH: Final = 6  # of the encoder, and of the decoder
_BATCH_NORM_EPSILON: Final = 1e-5


class DetrNetwork:
    def __init__(self, tensors: Mapping[str, Tensor], dtype: torch.dtype) -> None:
        # The heads stay in float32: bfloat16 would round a box to 1/256 of the photo.
        folded = _with_batch_norms_folded(tensors)
        self._layers = Layers(
            {name: each.to(dtype) if name.startswith("model.") else each for name, each in folded.items()}
        )

    def __call__(self, pixels: Grid) -> tuple[Float[Tensor, "batch queries labels"], Float[Tensor, "batch queries 4"]]:
        """The last label is "nothing". A box is its centre and size, as shares of the picture."""
        model = self._layers / "model"
        features = model.linear("input_projection", _resnet(self._layers / _BACKBONE, pixels))
        places = _sine_places(features)
        states = _decode(model, _encode(model, features.flatten(1, 2), places), places)
        chances = self._layers.linear("class_labels_classifier", states).softmax(dim=-1)
        return chances, (self._layers / "bbox_predictor.layers").perceptron(("0", "1", "2"), states).sigmoid()


def _with_batch_norms_folded(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Gives each convolution the scale and shift of the frozen batch norm that follows it."""
    folded = dict(tensors)
    for norm in (name.removesuffix(".running_var") for name in tensors if name.endswith(".running_var")):
        convolution = norm.replace(".bn", ".conv").replace("downsample.1", "downsample.0")
        scale = tensors[f"{norm}.weight"] * (tensors[f"{norm}.running_var"] + _BATCH_NORM_EPSILON).rsqrt()
        weight = tensors[f"{convolution}.weight"] * scale[:, None, None, None]
        folded[f"{convolution}.weight"] = weight.contiguous(memory_format=torch.channels_last)
        folded[f"{convolution}.bias"] = tensors[f"{norm}.bias"] - scale * tensors[f"{norm}.running_mean"]
    return folded


def _resnet(layers: Layers, pixels: Grid) -> Grid:
    grid = max_pool(layers.convolve("conv1", pixels, stride=2), size=3, padding=1).relu_()
    for stage, blocks in enumerate(_BLOCKS_BY_STAGE, 1):
        for index in range(blocks):
            block, stride = layers / f"layer{stage}.{index}", 2 if stage > 1 and index == 0 else 1
            shortcut = block.convolve("downsample.0", grid, stride) if index == 0 else grid
            grid = block.convolve("conv2", block.convolve("conv1", grid).relu_(), stride).relu_()
            grid = block.convolve("conv3", grid).add_(shortcut).relu_()
    return grid


def _sine_places(grid: Grid) -> Tokens:
    (_, rows, columns, channels), device = grid.shape, grid.device
    rates = 2 * math.pi / 10_000 ** (torch.arange(channels // 4, device=device) / (channels // 4))
    shares = torch.cartesian_prod(*(torch.arange(1, count + 1, device=device) / count for count in (rows, columns)))
    angles = shares[..., None] * rates
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1).to(grid.dtype)


def _encode(model: Layers, cells: Tokens, places: Tokens) -> Tokens:
    for index in range(_DEPTH):
        layer, placed = model / f"encoder.layers.{index}", cells + places
        cells = _feed_forward(layer, _attend(layer, "self_attn", cells, placed, placed, cells))
    return cells


def _decode(model: Layers, cells: Tokens, places: Tokens) -> Tokens:
    queries, placed = model["query_position_embeddings.weight"].expand(len(cells), -1, -1), cells + places
    states = torch.zeros_like(queries)
    for index in range(_DEPTH):
        layer = model / f"decoder.layers.{index}"
        states = _attend(layer, "self_attn", states, states + queries, states + queries, states)
        states = _feed_forward(layer, _attend(layer, "encoder_attn", states, states + queries, placed, cells))
    return model.norm("decoder.layernorm", states)


def _attend(layer: Layers, name: str, states: Tokens, queries: Tokens, keys: Tokens, values: Tokens) -> Tokens:
    return layer.norm(f"{name}_layer_norm", states + (layer / name).attend(queries, keys, values, "out_proj"))


def _feed_forward(layer: Layers, states: Tokens) -> Tokens:
    return layer.norm("final_layer_norm", states + layer.perceptron(("fc1", "fc2"), states))
