"""A project's `project.json`, field by field.

Files of every format must open for ever, so nothing here refers to the model's classes. Never rename, retype or
remove a field. A new one needs a default; one that an older reader must not ignore needs a new `FORMAT_VERSION`.
Format 2 adds the fields that have defaults: a reader of format 1 would mix up ways of use, and drop a held stretch.
"""

import dataclasses
from typing import Annotated, Any, Final, Literal, TypeAlias, TypeVar

from msgspec import Meta, Struct, convert, to_builtins

FORMAT_VERSION: Final = 2

Vector: TypeAlias = tuple[float, float, float]
Positive: TypeAlias = Annotated[float, Meta(gt=0)]
Byte: TypeAlias = Annotated[int, Meta(ge=0, le=255)]
Name: TypeAlias = Annotated[str, Meta(pattern=r"\A[^/\\\x00-\x1f]+\Z")]  # never a path
T = TypeVar("T")


def recast(value: Any, kind: type[T]) -> T:
    """A plain value of the model as its record, or the reverse. Fields go by name."""
    # `to_builtins` alone would leave out the defaults of a dataclass that msgspec has decoded.
    fields = value if isinstance(value, Struct) else dataclasses.asdict(value)
    return convert(to_builtins(fields, enc_hook=lambda from_numpy: from_numpy.tolist()), kind)


class Header(Struct):
    """All that a reader may assume of a later format."""

    format_version: int


class SettingsRecord(Struct):
    recipe: Literal["default", "paper", "independent"]
    without: tuple[str, ...]
    seed: int
    device: Literal["auto", "cpu", "cuda"]
    focal_px: float | None
    principal_px: tuple[float, float] | None
    weights: tuple[tuple[str, float], ...]
    sizes: tuple[tuple[str, float, float], ...] = ()
    segmenter: Literal["builtin", "detectron2"] = "builtin"
    renderer: Literal["builtin", "pytorch3d"] = "builtin"
    body: Name | None = None


class Provenance(Struct):
    """What made a scene. `scene.json` carries the same record."""

    photo_name: str
    photo_sha256: str
    annotations_sha256: str | None
    settings: SettingsRecord
    versions: dict[str, str]
    corrected: bool


class CameraRecord(Struct):
    width: int
    height: int
    fx: Positive
    fy: Positive
    cx: float
    cy: float
    focal_source: Literal["given", "exif", "assumed"]


class LandmarksRecord(Struct):
    points_px: list[tuple[float, float]]
    confidence: list[float]
    points_m: list[Vector] | None
    placed: list[str]


class KeypointRecord(Struct):
    point_px: tuple[float, float]
    visibility: Annotated[float, Meta(ge=0, le=1)]
    spread_px: Positive
    placed: bool


class ObservationRecord(Struct):
    id: Name
    category: str
    box_px: tuple[float, float, Positive, Positive]
    mask: str  # the entry that holds its cells
    score: float
    crowd: bool
    landmarks: LandmarksRecord | None
    exemplar: str | None = None
    size_m: Positive | None = None
    keypoints: dict[str, KeypointRecord] = {}


class LicensedRecord(Struct):
    model_type: Literal["smpl", "smplh", "smplx"]
    file_name: str
    sha256: str
    origin_m: Vector


class ShapeRecord(Struct):
    category: str
    name: str
    arrays: str  # the entries that hold a library's two files
    labels: str
    licensed: LicensedRecord | None = None  # a body that is only named, and has no entries


class PairRecord(Struct):
    part: str
    body_part: str
    worth: float
    aligns: Literal["left", "up", "grip"] | None
    spread_deg: Positive
    astride: bool
    only_with: str | None
    way: str = "using"


class ReachRecord(Struct):
    coarse: float
    fine: float
    depth_m: float


class CategoryRecord(Struct):
    """A category file carries the same record."""

    name: str
    length_m: Positive
    spread: Positive
    upright: bool
    grounded: bool
    pairs: list[PairRecord]
    reach: ReachRecord
    scale: Positive
    part_colours: dict[str, tuple[Byte, Byte, Byte]]


class HoldsRecord(Struct):
    locked: bool
    place: bool
    size: bool
    exemplar: bool
    heading: bool
    joints: list[str]
    depths_m: dict[str, float]
    stretch: bool = False


class InstanceRecord(Struct):
    observation: ObservationRecord
    shape: str  # a key of `Manifest.shapes`
    rotation: tuple[Vector, Vector, Vector]
    translation_m: Vector
    scale: Positive
    coefficients: list[float]
    angles_rad: list[Vector]
    holds: HoldsRecord


class OccluderRecord(Struct):
    observation: ObservationRecord
    omission: str


class PinRecord(Struct):
    person: str
    body_point_m: Vector
    object: str
    object_point_m: Vector


class RefusalRecord(Struct):
    person: str
    body_part: str
    object: str


class ContactRecord(Struct):
    person: str
    body_part: str
    object: str
    part: str
    gap_m: float
    pin: PinRecord | None
    way: str = "using"


class CollisionRecord(Struct):
    first: str
    second: str
    point_m: Vector
    depth_m: float


class GroundRecord(Struct):
    up: Vector
    camera_height_m: float


class Manifest(Header):
    provenance: Provenance
    photo: str  # the entry that holds its pixels
    exif_focal_px: float | None
    camera: CameraRecord
    shapes: dict[str, ShapeRecord]
    instances: list[InstanceRecord]
    occluders: list[OccluderRecord]
    pending: list[ObservationRecord]
    contacts: list[ContactRecord]
    ground: GroundRecord | None
    todo: dict[str, Literal["settle", "relink", "refine", "search"]]
    pins: list[PinRecord]
    refusals: list[RefusalRecord]
    hidden: list[str]
    overlaps: dict[str, Annotated[float, Meta(ge=0, le=1)]]
    collisions: list[CollisionRecord]
    losses: dict[str, float]
    seconds: dict[str, float]
    categories: list[CategoryRecord] = []
    confidences: dict[str, Annotated[float, Meta(ge=0, le=1)]] = {}
    colour_ranks: dict[str, int] = {}
    handwork: str | None = None  # as `Project` has it: None unless a script saved the file
