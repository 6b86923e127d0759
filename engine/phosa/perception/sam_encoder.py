"""SAM 2's image encoder (Ravi et al., 2024): a tiny Hiera and its feature pyramid."""

import math
from typing import Final, NamedTuple

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn import functional

from phosa.perception.layers import Grid, Layers, attention, max_pool

# The side of each block's attention windows, by stage. A block with None attends to the whole picture.
_WINDOWS: Final = ((8,), (8, 4), (4, 14, None, 14, None, 14, None), (14, 7))
_CELLS_AT_ONCE: Final = 3000  # windows are independent, and a strip of them stays in the processor's cache
_HEAD_CHANNELS: Final = 96
_EPSILON: Final = 1e-6


class Embedding(NamedTuple):
    """Features with cells of 4, 8 and 16 pixels, and where each coarse cell lies."""

    fine: Grid
    middle: Grid
    coarse: Grid
    places: Grid


def embed(layers: Layers, pixels: Grid) -> Embedding:
    """The picture's sides are multiples of 32."""
    neck, decoder = layers / "vision_encoder.neck.convs", layers / "mask_decoder"
    stages = _hiera(layers / "vision_encoder.backbone", pixels)
    fine, middle, coarse, coarsest = (neck.linear(name, grid) for name, grid in zip("3210", stages, strict=True))
    coarse = coarse + coarsest.repeat_interleave(2, dim=1).repeat_interleave(2, dim=2)
    unprompted = layers["no_memory_embedding"] + layers["prompt_encoder.no_mask_embed.weight"]
    y, x = ((torch.arange(count, device=pixels.device) + 0.5) / count for count in coarse.shape[1:3])
    places = place(layers, torch.stack(torch.meshgrid(x, y, indexing="xy"), dim=-1))[None].to(coarse.dtype)
    return Embedding(decoder.linear("conv_s0", fine), decoder.linear("conv_s1", middle), coarse + unprompted, places)


def place(layers: Layers, points: Float[Tensor, "*n 2"]) -> Float[Tensor, "*n channels"]:
    """Encodes x and y, given as shares of the picture."""
    angles = 2 * math.pi * (2 * points - 1) @ layers["shared_image_embedding.positional_embedding"]
    return torch.cat([angles.sin(), angles.cos()], dim=-1)


def _hiera(layers: Layers, pixels: Grid) -> list[Grid]:
    grid = layers.convolve("patch_embed.projection", pixels, stride=4)
    rows, columns = grid.shape[1:3]
    grid += _enlarged(layers["pos_embed"][0].float(), rows, columns)
    grid += layers["pos_embed_window"].permute(0, 2, 3, 1).tile(rows // _WINDOWS[0][0], columns // _WINDOWS[0][0], 1)
    stages, index = [], 0
    for windows in _WINDOWS:
        for window in windows:
            strips = grid.split(window * math.ceil(_CELLS_AT_ONCE / grid.shape[2] / window), 1) if window else [grid]
            grid = torch.cat([_block(layers / f"blocks.{index}", strip, window) for strip in strips], dim=1)
            index += 1
        stages.append(grid)
    return stages


def _enlarged(
    planes: Float[Tensor, "channels side side"], rows: int, columns: int
) -> Float[Tensor, "rows columns channels"]:
    """Bicubically, as two products: interpolating every channel takes ten times as long."""
    impulses = torch.eye(planes.shape[-1], device=planes.device)[None, :, :, None]
    down, across = (
        functional.interpolate(impulses, (count, 1), mode="bicubic")[0, ..., 0] for count in (rows, columns)
    )
    return torch.einsum("iy,ixc->yxc", down, torch.einsum("jx,cij->ixc", across, planes))


def _block(layers: Layers, grid: Grid, window: int | None) -> Grid:
    normed, halves = layers.norm("layer_norm1", grid, _EPSILON), "proj" in layers
    if halves:
        grid = max_pool(layers.linear("proj", normed), size=2)
    size = (window, window) if window else (normed.shape[1], normed.shape[2])
    attended = _window_attention(layers, normed, *size, halves)[:, : grid.shape[1], : grid.shape[2]]
    grid = layers.linear("attn.proj", attended.contiguous()).add_(grid)
    hidden = layers.linear("mlp.proj_in", layers.norm("layer_norm2", grid, _EPSILON))
    return layers.linear("mlp.proj_out", functional.gelu(hidden)).add_(grid)


def _window_attention(layers: Layers, grid: Grid, rows: int, columns: int, halves: bool) -> Grid:
    """The answer is padded to whole windows."""
    grid = functional.pad(grid, (0, 0, 0, -grid.shape[2] % columns, 0, -grid.shape[1] % rows))
    windows = grid.unflatten(2, (-1, columns)).unflatten(1, (-1, rows)).transpose(2, 3)
    queries, keys, values = layers.linear("attn.qkv", windows.flatten(0, 2)).chunk(3, dim=-1)
    if halves:
        queries = max_pool(queries, size=2)
    heads = queries.shape[-1] // _HEAD_CHANNELS
    attended = attention(queries.flatten(1, 2), keys.flatten(1, 2), values.flatten(1, 2), heads)
    return attended.reshape(*windows.shape[:3], *queries.shape[1:]).transpose(2, 3).flatten(3, 4).flatten(1, 2)
