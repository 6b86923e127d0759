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


@register_jitable
def _minus(a: Triple, b: Triple) -> Triple:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@register_jitable
def _dot(a: Triple, b: Triple) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@register_jitable
def _closest_on_edge(a: Triple, b: Triple, point: Triple) -> tuple[float, float]:
    """The squared distance, and how far along from a to b."""
    edge, offset = _minus(b, a), _minus(point, a)
    along = min(max(_dot(offset, edge) / (_dot(edge, edge) + 1e-30), 0.0), 1.0)
    gap = _minus(offset, (along * edge[0], along * edge[1], along * edge[2]))
    return _dot(gap, gap), along


@register_jitable
def closest_point(a: Triple, b: Triple, c: Triple, point: Triple) -> tuple[float, Triple]:
    """The squared distance from a point to a triangle in space, and the closest point's weights."""
    u, v, offset = _minus(b, a), _minus(c, a), _minus(point, a)
    uu, uv, vv, along_u, along_v = _dot(u, u), _dot(u, v), _dot(v, v), _dot(offset, u), _dot(offset, v)
    determinant = uu * vv - uv * uv
    if determinant > 1e-10 * uu * vv:
        s, t = (vv * along_u - uv * along_v) / determinant, (uu * along_v - uv * along_u) / determinant
        if s >= 0 and t >= 0 and s + t <= 1:
            gap = _minus(offset, (s * u[0] + t * v[0], s * u[1] + t * v[1], s * u[2] + t * v[2]))
            return _dot(gap, gap), (1 - s - t, s, t)
    to_ab, s = _closest_on_edge(a, b, point)
    to_bc, t = _closest_on_edge(b, c, point)
    to_ca, w = _closest_on_edge(c, a, point)
    if to_ab <= min(to_bc, to_ca):
        return to_ab, (1 - s, s, 0.0)
    return (to_bc, (0.0, 1 - t, t)) if to_bc <= to_ca else (to_ca, (w, 0.0, 1 - w))
