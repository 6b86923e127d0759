"""What is known of the SMPL family without its files: how each model's parameters are laid out."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final, Literal, NamedTuple, TypeAlias

import numpy as np
from jaxtyping import Float

from phosa.model.value import Value

ModelType: TypeAlias = Literal["smpl", "smplh", "smplx"]  # as `smplx` spells them
BETAS: Final = 10


class Model(NamedTuple):
    title: str
    address: str  # where it is licensed
    poses: Mapping[str, slice]  # `smplx`'s arguments, and the joints that each turns

    @property
    def joints(self) -> int:
        return max(each.stop for each in self.poses.values())


def _in_a_row(**counts: int) -> dict[str, slice]:
    ends = 1 + np.cumsum(list(counts.values()))
    return {name: slice(end - counts[name], end) for name, end in zip(counts, ends.tolist(), strict=True)}


_HANDS: Final = {"left_hand_pose": 15, "right_hand_pose": 15}
MODELS: Final[Mapping[ModelType, Model]] = {
    "smpl": Model("SMPL", "smpl.is.tue.mpg.de", _in_a_row(body_pose=23)),
    "smplh": Model("SMPL-H", "mano.is.tue.mpg.de", _in_a_row(body_pose=21, **_HANDS)),
    "smplx": Model(
        "SMPL-X", "smpl-x.is.tue.mpg.de", _in_a_row(body_pose=21, jaw_pose=1, leye_pose=1, reye_pose=1, **_HANDS)
    ),
}


class Licensed(NamedTuple):
    """The user's own file that a body was made from. Projects and exports name it, and never hold its data."""

    model_type: ModelType
    file_name: str
    sha256: str  # of its type, template and shape directions, so the same for every packing of one model
    origin_m: tuple[float, float, float]  # where our origin lies in the model's own frame

    @property
    def model(self) -> Model:
        return MODELS[self.model_type]


@dataclass(frozen=True, eq=False)
class Estimate(Value):
    """Another program's parameters for one person, in the terms of `smplx` and of that program's camera."""

    rotation: Float[np.ndarray, "3 3"]  # `global_orient`
    poses_rad: Mapping[str, Float[np.ndarray, "joints 3"]]  # some of `Model.poses`
    betas: Float[np.ndarray, "betas"]
    translation_m: Float[np.ndarray, "3"]  # `transl`
    focal_px: float | None = None  # None for the photo's camera
    centre_px: tuple[float, float] | None = None  # None for the photo's centre, or with no focal length its camera's
