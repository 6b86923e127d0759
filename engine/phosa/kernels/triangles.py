"""Small routines on one triangle, shared by the kernels."""

import numpy as np
from numba.extending import register_jitable

Triple = tuple[float, float, float]


@register_jitable
def corner(vertices: np.ndarray, index: int) -> Triple:
    return vertices[index, 0], vertices[index, 1], vertices[index, 2]


@register_jitable
def doubled_area(a: Triple, b: Triple, x: float, y: float) -> float:
    """Of the flat triangle a, b, (x, y), with its sign. Swapping a and b gives exactly the negative."""
    return (a[0] - x) * (b[1] - y) - (a[1] - y) * (b[0] - x)


@register_jitable
def shares_at(a: Triple, b: Triple, c: Triple, x: float, y: float) -> Triple:
    """The barycentric weights of (x, y) in a flat triangle that has area. None is negative inside it."""
    at_a, at_b, at_c = doubled_area(b, c, x, y), doubled_area(c, a, x, y), doubled_area(a, b, x, y)
    per_area = 1.0 / doubled_area(a, b, c[0], c[1])
    return at_a * per_area, at_b * per_area, at_c * per_area


@register_jitable
def depth_at(a: Triple, b: Triple, c: Triple, shares: Triple, perspective: bool) -> tuple[float, Triple]:
    """The depth at a point of a projected triangle, and the point's weights in the triangle in space."""
    if not perspective:
        return shares[0] * a[2] + shares[1] * b[2] + shares[2] * c[2], shares
    at_a, at_b, at_c = shares[0] / a[2], shares[1] / b[2], shares[2] / c[2]
    depth = 1.0 / (at_a + at_b + at_c)
    return depth, (at_a * depth, at_b * depth, at_c * depth)
