"""The colours of a painted mesh."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Int, UInt8, UInt32

from phosa.model.appearance import Colour
from phosa_gui.painter.surface import Region

Layer = tuple[Region, Colour]
Packed = UInt32[np.ndarray, "corners"]  # RGBA in one number, which is quicker to copy and compare


def pack(colours: UInt8[np.ndarray, "n 3"]) -> Packed:
    return np.column_stack([colours, np.full(len(colours), 255)]).astype(np.uint8).view(np.uint32).ravel()


class Tints:
    """For a mesh whose nodes are split into several *corners* along creases, as it is drawn."""

    def __init__(self, node_of: Int[np.ndarray, "corners"], faces: Int[np.ndarray, "faces 3"], bare: Packed) -> None:
        self._node_of, self._bare = node_of, bare[node_of]
        self._on_crease = np.bincount(node_of)[node_of] > 1
        self._crease_faces = faces[self._on_crease[faces].any(axis=1)].T.copy()

    def of(self, layers: Sequence[Layer]) -> Packed:
        """A later layer covers an earlier one."""
        colours = self._bare.copy()
        for region, colour in layers:
            colours[self._shown(region)] = pack(np.array([colour]))[0]
        return colours

    def _shown(self, region: Region) -> Bool[np.ndarray, "corners"]:
        """Paint that ends at a crease is not smeared over the faces beyond it."""
        painted = region[self._node_of]
        whole = self._crease_faces[:, painted[self._crease_faces].all(axis=0)]
        shown_elsewhere = np.zeros(len(region), bool)
        shown_elsewhere[self._node_of[whole]] = True
        painted &= ~(self._on_crease & shown_elsewhere[self._node_of])
        painted[whole] = True
        return painted
