"""An object's mask as the pose search sees it: a small square window, and what each mismatch in it costs."""

from typing import Final

import numpy as np
from jaxtyping import Float

from phosa.kernels.bit_rows import SIZE, pack
from phosa.kernels.pose_search import Target
from phosa.losses.evidence import Evidence, Visibility, edge_of
from phosa.losses.layout import USUAL_UP
from phosa.losses.upright import UP_SPREADS
from phosa.model.camera import Camera
from phosa.model.mask import Box
from phosa.model.observation import Observation

# Costs are in units of the mask's area, so that 0.2 is an IoU of about 0.8.

# Without a slight cost for what is hidden, a thing could grow behind its occluders without end.
_HIDDEN_WEIGHT, _OFFSCREEN_WEIGHT, _HIDDEN_OFFSCREEN_WEIGHT = 0.06, 0.02, 0.0005
_LEAN_WEIGHT, _LEAN_KNEE = 0.015, 0.2
_TOPSIDE_WEIGHT: Final = 0.008  # even a board, which may be any way up, is more often the right way up
_FLEX_WEIGHT: Final = 0.012  # for each squared standard deviation
_HIDDEN_ROOM: Final = 0.9  # how much wider the window is, as a share of the mask, where all around it is hidden
_CUT_CHANCE, _CUT = 0.08, 0.15  # for each side; and the largest share of the mask
_PUSH_CHANCE, _PUSH = 0.6, 0.25  # at most; and the usual length, as a share of the mask


def window_on(evidence: Evidence, observation: Observation) -> tuple[Camera, Visibility]:
    """A square around the mask, wider the more of its surroundings are hidden."""
    box, camera = observation.mask.box, evidence.camera

    def square(factor: float) -> Box:
        return Box.around(box.centre[None]).grown(factor * box.longer_side / 2)

    mask, hidden = evidence.visibility(observation, square(1.2), SIZE, SIZE)
    around = edge_of(~mask)
    window = square(1.15 + _HIDDEN_ROOM * float(hidden[around].mean() if around.any() else 0.0))
    fine = (each.view(np.uint8) for each in evidence.visibility(observation, window, 2 * SIZE, 2 * SIZE))
    mask, hidden = (each[::2, ::2] + each[::2, 1::2] + each[1::2, ::2] + each[1::2, 1::2] >= 2 for each in fine)
    zoom = SIZE / window.width
    fx, fy, cx, cy = zoom * np.array([camera.fx, camera.fy, camera.cx - window.x, camera.cy - window.y])
    return Camera(SIZE, SIZE, float(fx), float(fy), float(cx), float(cy)), Visibility(mask, hidden & ~mask)


def search_target(camera: Camera, visibility: Visibility, up: Float[np.ndarray, "3"] | None) -> Target:
    """`up` is against gravity, for a thing that is expected upright."""
    mask, hidden = visibility
    # Going off the window costs little on a side where the object would be hidden anyway.
    hidden_sides = np.mean([hidden[:, 0], hidden[0], hidden[:, -1], hidden[-1]], axis=1)
    offscreen_weights = _OFFSCREEN_WEIGHT * (1 - hidden_sides) + _HIDDEN_OFFSCREEN_WEIGHT * hidden_sides
    return Target(
        (camera.fx, camera.fy, camera.cx, camera.cy),
        pack(mask),
        pack(hidden),
        float(max(mask.sum(), 1)),
        _HIDDEN_WEIGHT,
        tuple(offscreen_weights.tolist()),
        up=tuple((USUAL_UP if up is None else up).tolist()),
        lean_weights=(0.0, _TOPSIDE_WEIGHT, 0.0) if up is None else tuple((_LEAN_WEIGHT / UP_SPREADS**2).tolist()),
        lean_knee=_LEAN_KNEE,
        flex_weight=_FLEX_WEIGHT,
    )


def start_boxes(count: int, visibility: Visibility, random: np.random.Generator) -> Float[np.ndarray, "count 4"]:
    """The mask's box, pushed out at random on each side where the mask ends against something that may hide it.

    Some leave out the mask's outermost pixels, which may be a piece of something else.
    """
    mask, hidden = visibility
    pixels = np.sort(np.argwhere(mask)[:, ::-1], axis=0)
    x, y, width, height = Box.around(pixels + 0.5).grown(0.5)
    rows, columns = slice(int(y), int(y + height)), slice(int(x), int(x + width))
    beyond = (
        hidden[rows, : columns.start],
        hidden[: rows.start, columns],
        hidden[rows, columns.stop :],
        hidden[rows.stop :, columns],
    )
    chances = np.array([min(side.mean(), _PUSH_CHANCE) if side.size else 0.0 for side in beyond])
    pushes = (random.random((count, 4)) < chances) * random.exponential(_PUSH * max(width, height), (count, 4))
    cuts = ((random.random((count, 4)) < _CUT_CHANCE) * random.uniform(0, _CUT * len(pixels), (count, 4))).astype(int)
    boxes = np.hstack([pixels[cuts[:, :2], (0, 1)], pixels[::-1][cuts[:, 2:], (0, 1)] + 1])
    return boxes + pushes * (-1, -1, 1, 1)
