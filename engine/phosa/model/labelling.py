"""Passing part labels between two meshes of one thing, such as a display mesh and its proxy."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from jaxtyping import Float, Int

from phosa.model.shape import Shape


def carried(
    parts: Mapping[str, Int[np.ndarray, "_"]], source_m: Float[np.ndarray, "n 3"], target_m: Float[np.ndarray, "m 3"]
) -> dict[str, Int[np.ndarray, "_"]]:
    """Each target vertex joins the parts of its nearest source vertex. A part too small for that keeps one vertex."""
    from scipy.spatial import KDTree  # slow to load, and the window starts without it

    if not parts:
        return {}
    # Vertices are repeated along seams and hard edges, and any one of them may hold the label.
    places_m, places = np.unique(source_m, axis=0, return_inverse=True)
    nearest = KDTree(places_m).query(target_m)[1]
    found = {}
    for name, vertices in parts.items():
        found[name] = np.flatnonzero(np.isin(nearest, places[vertices]))
        if len(vertices) and not len(found[name]):
            found[name] = np.array([KDTree(source_m[vertices]).query(target_m)[0].argmin()])
    return found


def labelled_proxy(shape: Shape) -> Shape:
    """The proxy as a shape of its own, with the display mesh's labels: what PHOSA itself fits."""
    parts = carried(shape.parts, shape.display.vertices_m, shape.proxy.vertices_m)
    return Shape(shape.category, shape.name, shape.proxy, shape.proxy, parts, shape.skeleton)


def with_proxy_labels(shape: Shape, parts: Mapping[str, Int[np.ndarray, "_"]]) -> Shape:
    """Labelled from parts that were painted on its proxy."""
    return replace(shape, parts=carried(parts, shape.proxy.vertices_m, shape.display.vertices_m))
