"""The corrections that `Scene.edit` takes. They are the studio's own, and every later fit keeps them."""

from phosa.api.editing import Add, Edit, PinVertices, RefuseContact, SetExemplar, SetKeypoint, SetMask
from phosa.model.edits import (
    Delete,
    Place,
    PushLimb,
    Release,
    Restart,
    SetCategory,
    SetFocal,
    SetLocked,
    SetMode,
    SetSize,
    SetStretch,
    TurnAround,
    TurnJoint,
    Use,
)

__all__ = [
    "Add", "Delete", "Edit", "PinVertices", "Place", "PushLimb", "RefuseContact", "Release", "Restart", "SetCategory",
    "SetExemplar", "SetFocal", "SetKeypoint", "SetLocked", "SetMask", "SetMode", "SetSize", "SetStretch",
    "TurnAround", "TurnJoint", "Use",
]  # fmt: skip
