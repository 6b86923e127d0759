"""The pin term: points that the user has said touch."""

from collections.abc import Iterator
from typing import Final

import numpy as np

from phosa.kernels.probes import closest
from phosa.losses.interaction import gap_residuals
from phosa.losses.layout import Layout
from phosa.losses.posed import Posed
from phosa.losses.rows import Anchors, Penalty, Rows, log_scale_of
from phosa.model.corrections import Pin, Point
from phosa.model.shape import Mesh
from phosa.model.value import kept_with_value

# Far stiffer than anything that the fit guesses, so the user wins.
_GAP_M: Final = 0.003
_PENALTY: Final = Penalty(power=1.0, knee=3.0)


@kept_with_value
def _on_surface(display: Mesh, rest_m: Point) -> Mesh:
    """The nearest point of the surface, so that a pin outlives a change of exemplar."""
    hits = closest(np.array([rest_m]), display.vertices_m, display.faces)
    return display.blended(display.faces[hits.faces], hits.weights)


def _anchor(posed: Posed, rest_m: Point) -> Anchors:
    return Anchors.at_middle(posed, _on_surface(posed.instance.shape.display, rest_m))


def pinned_points(layout: Layout, pin: Pin) -> tuple[Anchors, Anchors]:
    return _anchor(layout.posed[pin.person], pin.body_point_m), _anchor(layout.posed[pin.object], pin.object_point_m)


def rows(layout: Layout) -> Iterator[Rows]:
    for link in layout.free_links():
        if link.pin:
            inputs = (*pinned_points(layout, link.pin), log_scale_of(layout.posed[link.person]))
            yield Rows(gap_residuals, inputs, (np.eye(3) / _GAP_M,), 1.0, _PENALTY)
