"""From a user's mesh to a shape."""

from collections.abc import Callable, Mapping

import numpy as np
from jaxtyping import Int

from phosa.formats.mesh_file import RawMesh
from phosa.model.labelling import carried
from phosa.model.shape import Mesh, Shape
from phosa.model.subdividing import for_touching
from phosa.shapes.proxy import make_proxy
from phosa.shapes.repair import DENSE_FACES, oriented, simplified
from phosa.shapes.rigging import skeleton, stretchable, stretches_of


def make_shape(
    raw: RawMesh,
    category: str,
    name: str,
    labels: Mapping[str, Int[np.ndarray, "_"]] | None = None,
    keep_holes: bool = False,
    progress: Callable[[float], None] | None = None,
) -> Shape:
    """Of a mesh that has been `placed`. `progress` is told a share from 0 to 1, and may raise to cancel.

    The file's vertices keep their numbers, unless the mesh is so dense that it is simplified.
    """
    report, parts = progress or (lambda share: None), dict(labels or {})
    report(0.0)
    if len(raw.faces) > DENSE_FACES:
        dense, raw = raw, simplified(raw)
        parts = carried(parts, dense.vertices, raw.vertices)
    report(0.05)
    raw = oriented(raw)
    report(0.1)
    proxy = make_proxy(raw.vertices, raw.faces, keep_holes, lambda share: report(0.1 + 0.85 * share))
    stretches = stretches_of(proxy.vertices_m)
    display, proxy = (stretchable(mesh, stretches) for mesh in (Mesh.rigid(raw.vertices, raw.faces), proxy))
    shape = Shape(category, name, display, proxy, parts, skeleton(stretches), colours=raw.colours, texture=raw.texture)
    # An unpainted mesh touches with all its vertices, of which a box has too few.
    shape = shape if parts else for_touching(shape)
    report(1.0)
    return shape
