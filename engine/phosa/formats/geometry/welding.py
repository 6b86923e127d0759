"""Joining vertices that lie in one place, as those on either side of a seam do."""

import numpy as np
from jaxtyping import Float, Int


def welded(vertices: Float[np.ndarray, "n axes"]) -> tuple[Int[np.ndarray, "places"], Int[np.ndarray, "n"]]:
    """The first vertex at each place, in order, and each vertex's place."""
    rows = np.ascontiguousarray(vertices + 0.0)  # which makes -0.0 the same bytes as 0.0
    _, firsts, numbers = np.unique(
        rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel(), return_index=True, return_inverse=True
    )
    order = firsts.argsort()
    return firsts[order], order.argsort()[numbers]
