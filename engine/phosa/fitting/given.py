"""An exemplar or a size that an annotation gives. The fit holds them, as it would a user's."""

from collections.abc import Sequence

import numpy as np

from phosa.library.names import folded
from phosa.model.camera import Camera
from phosa.model.errors import PhosaError
from phosa.model.observation import Observation
from phosa.model.scene import Instance
from phosa.model.shape import Shape


def as_given(seen: Observation, exemplars: Sequence[Shape], camera: Camera) -> Instance | None:
    """An instance that carries those holds, and whose pose is still to be searched. None if nothing is given."""
    if not (seen.exemplar or seen.size_m):
        return None
    allowed = [each for each in exemplars if not seen.exemplar or folded(each.name) == folded(seen.exemplar)]
    if not allowed:
        names = ", ".join(each.name for each in exemplars)
        raise PhosaError(f"The library has no {seen.category} called {seen.exemplar!r}. Annotate one of {names}.")
    middle = camera.rays(seen.mask.box.centre)
    usual = Instance.relaxed(seen, allowed[0], np.diag([1.0, -1.0, -1.0]), np.zeros(3))
    depth_m = usual.size_m * max(camera.fx / seen.mask.box.longer_side, 1.0)
    placed = Instance.relaxed(seen, usual.shape, usual.rotation, depth_m * middle)
    sized = placed.grown(seen.size_m / placed.size_m) if seen.size_m else placed
    return sized.holding(exemplar=bool(seen.exemplar), size=bool(seen.size_m))
