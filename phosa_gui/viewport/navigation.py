"""What a drag or the wheel does to a viewpoint. `rect` is the part of a view that it fills."""

import math
from typing import Final

from PySide6.QtCore import QPointF, QRectF

from phosa_gui.viewport.viewpoint import Viewpoint

_ORBIT_RAD_PER_PX: Final = math.radians(0.4)


def orbited(viewpoint: Viewpoint, shift: QPointF) -> Viewpoint:
    return viewpoint.orbited(-shift.x() * _ORBIT_RAD_PER_PX, shift.y() * _ORBIT_RAD_PER_PX)


def panned(viewpoint: Viewpoint, shift: QPointF, rect: QRectF) -> Viewpoint:
    return viewpoint.panned(_in_half_heights(shift, rect))


def zoomed(viewpoint: Viewpoint, factor: float, about: QPointF, rect: QRectF) -> Viewpoint:
    return viewpoint.zoomed(factor, _in_half_heights(about - rect.center(), rect))


def _in_half_heights(shift: QPointF, rect: QRectF) -> tuple[float, float]:
    return 2 * shift.x() / rect.height(), -2 * shift.y() / rect.height()
