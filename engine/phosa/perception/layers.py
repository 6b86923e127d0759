"""The layers that DETR and SAM are made of, as functions of a checkpoint's tensors.

Running the checkpoints ourselves spares the seconds that `transformers` takes to import, and lets SAM see any size.
The tests hold both networks to `transformers`' answers.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final, TypeAlias

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn import functional

# On the CPU torch keeps two caches of 1,024 compiled layers each. Our sizes vary, so they would only fill a gigabyte.
for _capacity in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_capacity, "64")

_QUERIES_AT_ONCE: Final = 256  # their scores stay in the processor's cache

Tokens: TypeAlias = Float[Tensor, "*batch tokens channels"]
Grid: TypeAlias = Float[Tensor, "batch rows columns channels"]


@dataclass(frozen=True)
class Layers:
    """The tensors whose names begin with `prefix`. `layers / "encoder"` narrows it, as with a path."""

    tensors: Mapping[str, Tensor]
    prefix: str = ""

    def __truediv__(self, name: str) -> "Layers":
        return Layers(self.tensors, f"{self.prefix}{name}.")

    def __getitem__(self, name: str) -> Tensor:
        return self.tensors[self.prefix + name]

    def __contains__(self, layer: str) -> bool:
        return f"{self.prefix}{layer}.weight" in self.tensors

    def linear(self, name: str, values: Tensor) -> Tensor:
        """Also a convolution of one cell, since grids keep their channels last."""
        weight = self[f"{name}.weight"]
        return functional.linear(values.to(weight.dtype), weight.flatten(1), self[f"{name}.bias"])

    def perceptron(self, names: tuple[str, ...], values: Tensor) -> Tensor:
        for name in names[:-1]:
            values = self.linear(name, values).relu_()
        return self.linear(names[-1], values)

    def norm(self, name: str, values: Tensor, epsilon: float = 1e-5) -> Tensor:
        weight = self[f"{name}.weight"]
        return functional.layer_norm(values.to(weight.dtype), weight.shape, weight, self[f"{name}.bias"], epsilon)

    def convolve(self, name: str, grid: Grid, stride: int = 1) -> Grid:
        weight = self[f"{name}.weight"]
        planes = grid.to(weight.dtype).permute(0, 3, 1, 2)
        return functional.conv2d(planes, weight, self[f"{name}.bias"], stride, weight.shape[-1] // 2).permute(
            0, 2, 3, 1
        )

    def attend(self, queries: Tokens, keys: Tokens, values: Tokens, output: str) -> Tokens:
        projected = self.linear("q_proj", queries), self.linear("k_proj", keys), self.linear("v_proj", values)
        return self.linear(output, attention(*projected, heads=8))


def attention(queries: Tokens, keys: Tokens, values: Tokens, heads: int) -> Tokens:
    queries, keys, values = (each.unflatten(-1, (heads, -1)).transpose(-2, -3) for each in (queries, keys, values))
    if queries.dtype is torch.bfloat16:  # where torch's fused attention is no faster than in float32, but products are
        keys, values = (keys.mT * keys.shape[-1] ** -0.5).contiguous(), values.contiguous()
        parts = [(some @ keys).softmax(dim=-1) @ values for some in queries.split(_QUERIES_AT_ONCE, dim=-2)]
        attended = torch.cat(parts, dim=-2)
    else:
        attended = functional.scaled_dot_product_attention(queries, keys, values)
    return attended.transpose(-2, -3).flatten(-2)


def max_pool(grid: Grid, size: int, padding: int = 0) -> Grid:
    """Halves the rows and columns."""
    return functional.max_pool2d(grid.permute(0, 3, 1, 2), size, 2, padding).permute(0, 2, 3, 1)


def fastest_dtype(device: str) -> torch.dtype:
    """bfloat16 on a processor that computes in it; others emulate it, more slowly than float32."""
    native = any(torch.cpu.get_capabilities().get(feature) for feature in ("avx512_bf16", "amx_bf16"))
    allowed = torch.backends.cpu.get_cpu_capability() == "AVX512"  # ATEN_CPU_CAPABILITY may hold it to less
    return torch.bfloat16 if device == "cpu" and native and allowed else torch.float32
