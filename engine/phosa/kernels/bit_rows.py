"""Silhouettes of closed meshes as 64 rows of 64 bits.

Only the edges between a face that the camera sees and one that it does not are drawn. Where such an edge crosses
a row, every pixel to its right gains or loses a layer of surface. The layers are counted in bit planes, a whole
row in each word operation, and the silhouette is wherever the count is not zero.
"""

import math
from typing import Final

import numpy as np
from jaxtyping import Bool, UInt64
from numba.extending import register_jitable

SIZE: Final = 64
PLANES: Final = 4  # counts layers modulo 16, more than any proxy stacks up
FULL: Final = np.uint64(0xFFFF_FFFF_FFFF_FFFF)
EMPTY: Final = np.uint64(0)
_ONE, _TWO, _FOUR, _TOP_BYTE = np.uint64(1), np.uint64(2), np.uint64(4), np.uint64(56)
_ODD_BITS, _ODD_PAIRS = np.uint64(0x5555_5555_5555_5555), np.uint64(0x3333_3333_3333_3333)
_ODD_NIBBLES, _BYTE_ONES = np.uint64(0x0F0F_0F0F_0F0F_0F0F), np.uint64(0x0101_0101_0101_0101)


def pack(pixels: Bool[np.ndarray, "*n 64 64"]) -> UInt64[np.ndarray, "*n 64"]:
    """Column x becomes bit x."""
    return np.packbits(np.ascontiguousarray(pixels), axis=-1, bitorder="little").view("<u8")[..., 0].copy()


def unpack(rows: UInt64[np.ndarray, "*n 64"]) -> Bool[np.ndarray, "*n 64 64"]:
    return np.unpackbits(rows[..., None].view(np.uint8), axis=-1, bitorder="little").astype(bool)


@register_jitable
def count_bits(word: np.uint64) -> np.int64:
    """The compiler knows this idiom, and emits one instruction for it."""
    word = word - ((word >> _ONE) & _ODD_BITS)
    word = (word & _ODD_PAIRS) + ((word >> _TWO) & _ODD_PAIRS)
    return np.int64((((word + (word >> _FOUR)) & _ODD_NIBBLES) * _BYTE_ONES) >> _TOP_BYTE)


@register_jitable
def add_edge(counts: np.ndarray, x0: float, y0: float, x1: float, y1: float) -> None:
    borrow = EMPTY
    if y0 > y1:
        x0, y0, x1, y1, borrow = x1, y1, x0, y0, FULL
    first = np.int64(math.ceil(min(max(y0 - 0.5, 0.0), SIZE)))
    last = np.int64(math.ceil(min(max(y1 - 0.5, 0.0), SIZE)))
    if first >= last:
        return
    slope = (x1 - x0) / (y1 - y0)
    for row in range(first, last):
        x = x0 + (row + 0.5 - y0) * slope + 0.5
        if x < SIZE:
            carry = FULL << np.uint64(max(x, 0.0))
            for plane in range(PLANES):
                before = counts[row, plane]
                counts[row, plane] = before ^ carry
                carry &= before ^ borrow


@register_jitable
def flatten(counts: np.ndarray, rows: np.ndarray) -> None:
    """Moves the silhouette out of `counts`, leaving them clear for the next."""
    for row in range(SIZE):
        covered = EMPTY
        for plane in range(PLANES):
            covered |= counts[row, plane]
            counts[row, plane] = EMPTY
        rows[row] = covered
