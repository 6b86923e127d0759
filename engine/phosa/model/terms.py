"""The terms of the objective, listed once. The solver, the command line and the window all read this table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:  # `phosa --help` reads the table, and has no time for NumPy
    import numpy as np

    from phosa.model.scene import Scene


@dataclass(frozen=True)
class Term:
    name: str  # also its module in `phosa.losses`
    label: str
    explanation: str


TERMS: Final = (
    Term("silhouette", "Silhouette", "Outlines follow their masks, except where something else hides them."),
    Term("interaction", "Interaction", "People meet the things they use, in one way of use: riding, sitting, holding."),
    Term("scale", "Usual size", "Everything stays near its category's usual size."),
    Term("depth", "Depth order", "Whatever the photo shows in front is in front."),
    Term("collision", "Collision", "Nothing is inside anything else."),
    Term("upright", "Upright", "People and standing things lean no farther than the photo shows."),
    Term("ground", "Ground", "People and standing things share one level ground, unless they are in the air."),
    Term("pins", "Pins", "Points that you have pinned together touch."),
    Term("keypoints", "Keypoints", "Joints stay on their landmarks in the photo."),
    Term("object_keypoints", "Object keypoints", "Wheels, seat corners and the like stay where the photo shows them."),
    Term("posture", "Posture", "Bodies keep usual proportions and easy poses."),
    Term("self_collision", "Self-collision", "No limb passes through the trunk, the head or another limb."),
    Term("flexing", "Stretch and hinges", "Objects keep near their usual proportions and hinge angles."),
)
TERM_NAMES: Final = tuple(term.name for term in TERMS)


@dataclass(frozen=True)
class OwnTerm:
    """A user's, from Python. It is code, so no project saves it."""

    name: str
    residuals: Callable[["Scene"], "np.ndarray"]  # one row of finite numbers, whose squares it costs
    weight: float = 1.0
