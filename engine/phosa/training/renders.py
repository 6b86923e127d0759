"""Pictures of one car, chair or couch each, with the truth about its keypoints."""

import io
from collections.abc import Iterator
from itertools import count, cycle, islice
from typing import Final, Literal, NamedTuple, TypeAlias

import numpy as np
from jaxtyping import Bool, Float, UInt8
from numpy.random import Generator
from PIL import Image, ImageFilter
from scipy import ndimage
from scipy.spatial.transform import Rotation

from phosa.kernels.raster import Fragments, rasterise
from phosa.model.mask import Box, Mask
from phosa.training.props import Prop, finish
from phosa.training.shading import CELLS_PER_M, Surroundings, patterns, shade
from phosa.training.staging import Occlusion, Staging, Stock

_TURNS: Final = ("car", "chair", "couch", "car", "chair")
_OCCLUSION_SHARES: Final = (0.24, 0.17, 0.21, 0.17, 0.21)
_DEPTH_SLACK_M: Final = {"car": 0.18, "chair": 0.08, "couch": 0.15}  # keypoints lie a little under the surface
_LEAST_SHOWN: Final = 0.3  # of the object's area
_ALL_SHOWN: Final = 0.97
_SHAPES: Final = 10  # of each category, in a stock
_RENDERS_A_STOCK: Final = 500

Split: TypeAlias = Literal["training", "held-out"]


class Render(NamedTuple):
    category: str
    occlusion: Occlusion
    pixels: UInt8[np.ndarray, "height width 3"]
    mask: Mask  # of what shows, with a segmenter's faults
    side_px: float  # the longer side of the whole object's box
    yaw_rad: float  # the camera's bearing from the object's front, towards its left
    elevation_rad: float
    visible: Bool[np.ndarray, "keypoints"]
    skeleton: Float[np.ndarray, "keypoints 3"]  # along the camera's axes, about their mean, in diagonals of their box
    points_px: Float[np.ndarray, "keypoints 2"]


class _View(NamedTuple):
    eye_m: np.ndarray
    axes: np.ndarray  # rows: right, down and ahead
    focal_px: np.ndarray
    centre_px: np.ndarray

    def project(self, points_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        seen_m = (points_m - self.eye_m) @ self.axes.T
        return seen_m[:, :2] / seen_m[:, 2:] * self.focal_px + self.centre_px, seen_m[:, 2]


def renders(split: Split) -> Iterator[Render]:
    """Endless, and always the same. The splits share no shape."""
    for number in count():
        yield from _of_one_stock(np.random.default_rng((split == "held-out", number)))


def _of_one_stock(random: Generator) -> Iterator[Render]:
    stock = Stock(random, _SHAPES)
    for category in islice(cycle(_TURNS), _RENDERS_A_STOCK):
        occlusion = list(Occlusion)[random.choice(len(Occlusion), p=_OCCLUSION_SHARES)]
        while not (render := _render(random, stock, category, occlusion)):
            pass
        yield render


def _render(random: Generator, stock: Stock, category: str, occlusion: Occlusion) -> Render | None:
    """None if too little of the object shows."""
    # Couches mostly stand against a wall, and cars are mostly seen along a street.
    yaw_rad = random.uniform(-np.pi, np.pi)
    if category != "chair" and random.random() < 0.45:
        yaw_rad = random.normal(0, 0.8) if category == "couch" else random.normal(np.pi * random.integers(2), 0.4)
    elevation_rad = min(abs(random.normal(0.05, 0.15) if category == "car" else random.normal(0.3, 0.22)), 1.1)
    staging = Staging(random, stock, category, yaw_rad)
    view, size_px = _view(random, staging, yaw_rad, elevation_rad)
    own = [staging.object, *staging.cushions()]
    props = [*own, *staging.occluders(occlusion), *staging.background()]
    faces, fragments = _rasterised(props, view, size_px)
    whole = _rasterised(own, view, size_px)[1].faces >= 0
    shown = (fragments.faces >= 0) & (fragments.faces < sum(len(prop.faces) for prop in own))
    cut = occlusion is Occlusion.TRUNCATED or (occlusion is not Occlusion.NONE and random.random() < 0.2)
    frame = _frame(random, size_px) if cut else np.s_[0 : size_px[1], 0 : size_px[0]]
    share = shown[frame].sum() / whole.sum()
    if share < _LEAST_SHOWN or (occlusion is Occlusion.NONE and share < _ALL_SHOWN):
        return None

    points_px, depths_m = view.project(keypoints_m := staging.object.keypoints_m)
    points_px -= (frame[1].start, frame[0].start)
    surface_m = ndimage.map_coordinates(fragments.depths_m[frame].clip(0, 1e3), points_px.T[::-1] - 0.5, order=0)
    normals = np.vstack([prop.normals for prop in props])
    finishes = np.vstack([prop.finishes(random) for prop in props])
    image = shade(fragments, faces, normals, finishes, _surroundings(random, staging, view, category), patterns())
    return Render(
        category,
        Occlusion.NONE if share >= _ALL_SHOWN else occlusion,
        _developed(random, image[frame], least_px=18 if category == "car" else 32),
        _segmented(random, (whole if random.random() < 0.08 else shown)[frame]),
        float(np.ptp(view.project(staging.object.vertices_m)[0], axis=0).max()),
        yaw_rad,
        elevation_rad,
        depths_m < surface_m + _DEPTH_SLACK_M[category],
        (keypoints_m - keypoints_m.mean(axis=0)) @ view.axes.T / np.linalg.norm(np.ptp(keypoints_m, axis=0)),
        points_px,
    )


def _view(random: Generator, staging: Staging, yaw_rad: float, elevation_rad: float) -> tuple[_View, tuple[int, int]]:
    """It looks at the object, and frames it with a margin."""
    turn = Rotation.from_euler("YXZ", (yaw_rad, -elevation_rad, random.normal(0, 0.04)))
    axes = turn.as_matrix().T * [[1], [-1], [-1]]
    distance_m = np.linalg.norm(staging.size_m) * np.exp(random.uniform(0.05, 2))
    eye_m = staging.size_m * (0, 0.5, 0) - distance_m * axes[2]
    widening = np.array([1 + abs(random.normal(0, 0.1)), 1])  # as towards the side of a wide photo
    slopes = _View(eye_m, axes, widening, np.zeros(2)).project(staging.object.vertices_m)[0]
    low, high = slopes.min(axis=0), slopes.max(axis=0)
    extent = 1.3 * np.maximum(high - low, 0.65 * (high - low).max())
    focal_px = 150 / np.sqrt(extent.prod())
    width, height = (extent * focal_px).astype(int).tolist()
    return _View(eye_m, axes, focal_px * widening, focal_px * (extent - low - high) / 2), (width, height)


def _rasterised(props: list[Prop], view: _View, size_px: tuple[int, int]) -> tuple[np.ndarray, Fragments]:
    firsts = np.cumsum([0, *(len(prop.vertices_m) for prop in props[:-1])])
    faces = np.vstack([prop.faces + first for prop, first in zip(props, firsts, strict=True)])
    return faces, rasterise(*view.project(np.vstack([prop.vertices_m for prop in props])), faces, *size_px)


def _frame(random: Generator, size_px: tuple[int, int]) -> tuple[slice, slice]:
    """The rows and columns that are left when the photo's edge cuts off a side, the bottom or both."""
    width, height = size_px
    side, bottom = random.uniform(0.22, 0.55, 2) * [(1, 0), (0, 1), (1, 1)][random.choice(3, p=(0.5, 0.3, 0.2))]
    left = int(side * width) * random.integers(2)
    return np.s_[0 : height - int(bottom * height), left : left + width - int(side * width)]


def _surroundings(random: Generator, staging: Staging, view: _View, category: str) -> Surroundings:
    rays = np.diag([*(1 / view.focal_px), 1.0])
    rays[2, :2] = -view.centre_px / view.focal_px
    light = random.normal(size=3) * (1, 0.3, 1) + (0, 1, 0) - 0.4 * view.axes[2]
    ground, backdrop = finish(random, "plain"), finish(random, "busy")
    backdrop[CELLS_PER_M] /= staging.size_m.max()
    return Surroundings(
        view.eye_m,
        rays @ view.axes,
        light / np.linalg.norm(light),
        random.uniform(0.35, 0.9),
        random.uniform(0.7, 1.1) * (1 - random.uniform(0, 0.3) * np.array([1, 0.5, 0])),
        ground,
        backdrop,
        float(np.linalg.norm(view.eye_m) + staging.size_m.max() * random.uniform(0.7, 3)),
        np.append(staging.size_m[::2] / 2, random.uniform(0.5, 0.97) * (0.5 if category == "chair" else 1)),
    )


def _developed(random: Generator, image: np.ndarray, least_px: int) -> np.ndarray:
    """With a camera's faults. The object may be as coarse as one that is about `least_px` across."""
    metered = (0.42 / image[::8, ::8].mean()) ** 0.6
    exposure = metered * np.exp(random.normal(0, 0.22) + random.normal(0, 0.04, 3)).astype(np.float32)
    levels = (image * exposure).clip(0, 1) ** np.float32(random.uniform(0.7, 1.3))
    sharp = Image.fromarray((255 * levels).astype(np.uint8))
    shrink = min(np.exp(random.uniform(np.log(least_px / 105), 0.45)), 0.85)
    small = sharp.resize((round(sharp.width * shrink), round(sharp.height * shrink)), Image.Resampling.BILINEAR)
    small = small.filter(ImageFilter.GaussianBlur(random.uniform(0, 0.9) ** 3))
    grain = random.standard_normal((small.height, small.width, 1), np.float32) * random.uniform(0, 5)
    Image.fromarray((np.asarray(small) + grain).clip(0, 255).astype(np.uint8)).save(
        file := io.BytesIO(), "JPEG", quality=int(random.integers(55, 99)), subsampling=0
    )
    return np.asarray(Image.open(file).resize(sharp.size, Image.Resampling.BILINEAR))


def _segmented(random: Generator, shown: np.ndarray) -> Mask:
    """Gaps close, and the edge wanders in and out."""
    height, width = shown.shape
    wander = Image.fromarray(random.normal(random.uniform(0.25, 0.55), 0.12, (6, 6)).clip(0.1, 0.9).astype(np.float32))
    soft = ndimage.uniform_filter(shown.astype(np.float32), int(random.choice([3, 5, 9, 15])))
    cells = soft > np.asarray(wander.resize((width, height), Image.Resampling.BILINEAR))
    mask = Mask.cropped_from(cells if cells.sum() > 0.5 * shown.sum() else shown, Box(0, 0, width, height))
    assert mask
    return mask
