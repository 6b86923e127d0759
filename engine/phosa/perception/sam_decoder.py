"""SAM 2's prompt encoder and mask decoder: from an embedding and marked points to masks."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Final

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn import functional

from phosa.perception.layers import Grid, Layers, Tokens
from phosa.perception.sam_encoder import Embedding, place

_HEAD: Final = ("proj_in", "layers.0", "proj_out")
_OUTPUTS: Final = ("obj_score_token", "iou_token", "mask_tokens")
_MASK_TOKENS: Final = slice(2, 6)


class Mark(IntEnum):
    """What a prompt's point says."""

    EXCLUDE = 0
    INCLUDE = 1
    TOP_LEFT = 2
    BOTTOM_RIGHT = 3


def decode(
    layers: Layers, embedding: Embedding, points: Float[Tensor, "points 2"], marks: Sequence[Mark]
) -> Float[Tensor, "masks rows columns"]:
    """Logits on the embedding's fine grid.

    The first mask is the answer to a clear prompt; the others are the readings of an ambiguous one.
    """
    prompts, decoder = layers / "prompt_encoder", layers / "mask_decoder"
    marked = place(layers, points) + prompts["point_embed.weight"][list(marks)]
    outputs = [decoder[f"{name}.weight"] for name in _OUTPUTS]
    tokens = torch.cat([*outputs, marked, prompts["not_a_point_embed.weight"]]).to(outputs[0].dtype)[None]
    cells, places = embedding.coarse.flatten(1, 2), embedding.places.flatten(1, 2)
    tokens, cells = _two_way(decoder / "transformer", tokens, cells, places)

    grid = _doubled(decoder / "upscale_conv1", cells.reshape(embedding.coarse.shape)).add_(embedding.middle)
    grid = functional.gelu(decoder.norm("upscale_layer_norm", grid, 1e-6))
    grid = functional.gelu(_doubled(decoder / "upscale_conv2", grid).add_(embedding.fine))
    masks = tokens[0, _MASK_TOKENS]
    filters = [(decoder / f"output_hypernetworks_mlps.{i}").perceptron(_HEAD, mask) for i, mask in enumerate(masks)]
    return torch.einsum("mc,yxc->myx", torch.stack(filters), grid[0]).float()


def _two_way(layers: Layers, prompts: Tokens, cells: Tokens, places: Tokens) -> tuple[Tokens, Tokens]:
    tokens = prompts
    for index in range(2):
        layer, placed = layers / f"layers.{index}", cells + places
        if index == 0:
            tokens = (layer / "self_attn").attend(tokens, tokens, tokens, "o_proj")
        else:
            tokens = tokens + (layer / "self_attn").attend(tokens + prompts, tokens + prompts, tokens, "o_proj")
        tokens = layer.norm("layer_norm1", tokens)
        seen = (layer / "cross_attn_token_to_image").attend(tokens + prompts, placed, cells, "o_proj")
        tokens = layer.norm("layer_norm2", tokens + seen)
        tokens = layer.norm("layer_norm3", tokens + (layer / "mlp").perceptron(("proj_in", "proj_out"), tokens))
        told = (layer / "cross_attn_image_to_token").attend(placed, tokens + prompts, tokens, "o_proj")
        cells = layer.norm("layer_norm4", told.add_(cells))
    seen = (layers / "final_attn_token_to_image").attend(tokens + prompts, cells + places, cells, "o_proj")
    return layers.norm("layer_norm_final_attn", tokens + seen), cells


def _doubled(layer: Layers, grid: Grid) -> Grid:
    """A transposed convolution of size and stride 2, as one product: it then needs no set-up for each new shape."""
    blocks = (grid @ layer["weight"].permute(0, 2, 3, 1).flatten(1)).unflatten(-1, (2, 2, -1)).add_(layer["bias"])
    return blocks.transpose(2, 3).flatten(3, 4).flatten(1, 2)
