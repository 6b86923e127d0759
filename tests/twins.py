"""Slow, obvious versions of the kernels, and inputs for both."""

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from phosa.kernels.bit_rows import SIZE
from phosa.kernels.pose_search import Magnets
from phosa.model.camera import Camera
from phosa.model.mask import Box

WINDOW = Camera(SIZE, SIZE, 90.0, 90.0, 20.0, 40.0)


def ray_cast(vertices_m, faces, rays):
    """The depth at which each ray from the camera meets each face, infinite where it misses; and the weights there."""
    a, b, c = vertices_m[faces.T]
    systems = np.stack(np.broadcast_arrays(b - a, c - a, -rays[:, None]), axis=-1)
    s, t, depths_m = np.moveaxis(np.linalg.solve(systems, -a[..., None])[..., 0], -1, 0)
    weights = np.stack([1 - s - t, s, t], axis=-1)
    return np.where((weights >= 0).all(axis=-1), depths_m, np.inf), weights


def pixel_rays(camera):
    return camera.rays(Box(0, 0, camera.width, camera.height).cell_centres(camera.width, camera.height)).reshape(-1, 3)


def random_poses(count, length_m, random):
    """Some fill the window, some hang over its edge."""
    rotations = Rotation.random(count, rng=random).as_matrix().reshape(count, 9)
    return np.column_stack([rotations, random.uniform(15, 50, (count, 2)), length_m * random.uniform(1.2, 2.5, count)])


def posed_m(mesh, pose):
    return mesh.vertices_m @ pose[:9].reshape(3, 3).T + pose[11] * WINDOW.rays(pose[9:11])


def random_visibility(random):
    mask, hidden = ndimage.gaussian_filter(random.normal(size=(2, SIZE, SIZE)), (0, 5, 5)) > 0.02
    return mask, hidden & ~mask


def random_magnets(random):
    points_m, axes = random.normal((0, 0, 3), 0.3, (3, 3)), Rotation.random(3, rng=random).as_matrix()[:, :2]
    slacks = np.array([[0.2, 0.3, 0.5], [0.1, 0.5, np.inf], [0.4, 0.2, 1.0]])
    return Magnets(points_m, axes, np.sort(random.normal(0, 0.3, (3, 2, 3)), axis=1), slacks, random.random(3))


def attraction(pose, magnets):
    rotation, origin_m = pose[:9].reshape(3, 3), pose[11] * WINDOW.rays(pose[9:11])
    ratios = (magnets.boxes_m.mean(axis=1) @ rotation.T + origin_m)[:, 2] / magnets.points_m[:, 2]
    own_m = (ratios[:, None] * magnets.points_m - origin_m) @ rotation
    gaps_m = np.linalg.norm(own_m - own_m.clip(magnets.boxes_m[:, 0], magnets.boxes_m[:, 1]), axis=1)
    turns = np.linalg.norm(magnets.axes[:, 1] - magnets.axes[:, 0] @ rotation.T, axis=1)
    misses = np.column_stack([gaps_m, np.log(ratios), turns])
    return (magnets.worths / (1 + ((misses / magnets.slacks) ** 2).sum(axis=1) / 4)).sum()


def pose_cost(silhouette, vertices_px, pose, target, mask, hidden):
    """The paper's equation 3, with the offscreen and upright terms, a pixel at a time."""
    shown = silhouette & ~hidden
    edge = shown & ~ndimage.binary_erosion(silhouette, border_value=1)
    edge[:, [0, -1]] = (shown & ~ndimage.binary_erosion(silhouette, np.ones((3, 1)), border_value=1))[:, [0, -1]]
    distances = ndimage.distance_transform_edt(~(mask & ~ndimage.binary_erosion(mask))).astype(int).clip(max=15)
    past = np.concatenate([-vertices_px.min(axis=0), vertices_px.max(axis=0) - SIZE]).clip(min=0)
    return (
        target.mismatch_weight * (shown != mask).sum()
        + target.hidden_weight * (silhouette & hidden).sum()
        + target.chamfer_weight * distances[edge].sum()
        + past @ target.offscreen_weights
        + (pose[[1, 4, 7]] - target.usual_up) ** 2 @ target.lean_weights
    )
