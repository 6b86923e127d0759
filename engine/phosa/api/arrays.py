"""Users' arrays, checked. Each fault is one line that says what was wanted."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from phosa.model.camera import Camera
from phosa.model.errors import PhosaError
from phosa.model.mask import Box, Mask


def as_array(what: str, value: Any) -> np.ndarray:
    """A copy, since ours are made read-only. It takes a tensor from any device."""
    try:
        array = np.array(value.detach().cpu().numpy() if hasattr(value, "detach") else value)
    except (TypeError, ValueError) as error:
        raise PhosaError(f"{what} must be an array of numbers ({' '.join(str(error).split())[:100]}).") from error
    if array.dtype.kind not in "biuf":
        raise PhosaError(f"{what} must be an array of numbers, not {type(value).__name__} of {array.dtype}.")
    return array


def numbers(what: str, value: ArrayLike, *shape: int) -> np.ndarray:
    """Finite, and of that shape. Axes of length 1, such as a batch of one, do not count."""
    array = as_array(what, value)
    if array.squeeze().shape != shape:
        raise PhosaError(f"{what} must have the shape {shape}, not {array.shape}.")
    if not np.isfinite(array).all():
        raise PhosaError(f"{what} must be finite, and has NaN or infinity in it.")
    return array.reshape(shape).astype(float)


def rotations(what: str, value: ArrayLike, *count: int) -> np.ndarray:
    """Rotation matrices, with the rounding of single precision taken out."""
    matrices = numbers(what, value, *count, 3, 3)
    left, lengths, right = np.linalg.svd(matrices)
    if not (np.allclose(lengths, 1, atol=0.01) and (np.linalg.det(matrices) > 0).all()):
        raise PhosaError(f"{what} is no rotation: its rows must be orthonormal, with a determinant of 1.")
    return left @ right


def as_mask(what: str, value: ArrayLike, camera: Camera) -> Mask:
    array, size = as_array(what, value), (camera.height, camera.width)
    if array.size != size[0] * size[1] or size not in (array.shape[:2], array.shape[-2:]):
        raise PhosaError(f"{what} must have the photo's height and width, {size}, not the shape {array.shape}.")
    cells = array.reshape(size) != 0
    if not (mask := Mask.cropped_from(cells, Box(0, 0, camera.width, camera.height))):
        raise PhosaError(f"{what} is empty. Leave it out.")
    if array.dtype.kind != "b" and not (array.reshape(size)[cells] == array.max()).all():
        raise PhosaError(f"{what} must be boolean, and has several values. Compare it first, as in `mask > 0.5`.")
    return Mask(mask.box, mask.on_grid(mask.box, *mask.box.grid()))
