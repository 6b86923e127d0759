"""What the studio can do for something that was seen but not reconstructed."""

from typing import Final, NamedTuple

from phosa.model.scene import Omission


class Remedy(NamedTuple):
    title: str
    action: str  # the name of the command that does it


REMEDIES: Final = {
    Omission.NO_MESH: Remedy("Change its category", "category"),
    Omission.CROWD: Remedy("Add its members", "add"),
    Omission.NO_LANDMARKS: Remedy("Place its keypoints", "keypoint_tool"),
    Omission.NO_FIT: Remedy("Correct its mask", "fix_mask"),
}
