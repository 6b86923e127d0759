"""How well a proxy's silhouette stands for its display mesh's."""

import numpy as np
from scipy.ndimage import binary_fill_holes
from scipy.spatial.transform import Rotation

from phosa.kernels.raster import rasterise

SIZE_PX = 256


def filled_silhouette(mesh, rotation, span_m):
    turned_m = rotation.apply(mesh.vertices_m.copy())
    points_px = (turned_m[:, :2] / span_m + 0.5) * SIZE_PX
    fragments = rasterise(points_px, turned_m[:, 2], mesh.faces, SIZE_PX, SIZE_PX, perspective=False)
    return binary_fill_holes(fragments.faces >= 0)


def mean_proxy_iou(shape, views=24):
    """Over seeded directions from all round, with holes filled in both."""
    span_m = 2 * np.linalg.norm(shape.display.vertices_m, axis=1).max()
    ious = []
    for rotation in Rotation.random(views, rng=0):
        display, proxy = (filled_silhouette(mesh, rotation, span_m) for mesh in (shape.display, shape.proxy))
        ious.append((display & proxy).sum() / (display | proxy).sum())
    return np.mean(ious)
