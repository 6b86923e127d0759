"""Slow, obvious versions of the kernels, and inputs for both."""

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from phosa.kernels.bit_rows import SIZE
from phosa.kernels.pose_search import Magnets, climb
from phosa.kernels.silhouettes import proxies_of
from phosa.model.camera import Camera
from phosa.model.flexing import hinges
from phosa.model.mask import Box
from phosa.model.posing import pose_bones, pose_vertices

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


def random_poses(shape, count, random):
    """Some fill the window, some hang over its edge. All are stretched, and turned at the hinge if there is one."""
    rotations = Rotation.random(count, rng=random).as_matrix().reshape(count, 9)
    depths_m = np.ptp(shape.proxy.vertices_m, axis=0).max() * random.uniform(1.2, 2.5, (count, 1))
    origins_m = depths_m * WINDOW.rays(random.uniform(15, 50, (count, 2)))
    hinge = random.uniform(-2, 2, count) * len(hinges(shape))
    return np.column_stack([rotations, origins_m, hinge, random.uniform(-2, 2, (count, len(shape.proxy.directions_m)))])


def posed_m(shape, pose):
    """The proxy's vertices, by the model's own skinning."""
    skeleton = shape.skeleton
    angles_rad = skeleton.relaxed_rad + pose[12] * skeleton.spread_rad * (skeleton.upper_rad > skeleton.lower_rad)
    own_m = pose_vertices(shape.proxy, pose[13:], pose_bones(skeleton, pose[13:], angles_rad))
    return own_m @ pose[:9].reshape(3, 3).T + pose[9:12]


def climbed(shape, target, poses, **options):
    return climb(proxies_of((shape,)), target, np.zeros(len(poses), int), poses, **options)


def random_moves(steps, poses, random):
    return random.normal(size=(steps, poses.shape[1] - 6)) * [0.1, 0.1, 0.1, 2, 2, 0.05, *np.ones(poses.shape[1] - 12)]


def random_visibility(random):
    mask, hidden = ndimage.gaussian_filter(random.normal(size=(2, SIZE, SIZE)), (0, 5, 5)) > 0.02
    return mask, hidden & ~mask


def random_magnets(random):
    points_m, axes = random.normal((0, 0, 3), 0.3, (3, 3)), Rotation.random(3, rng=random).as_matrix()[:, :2]
    slacks = np.array([[0.2, 0.3, 0.5], [0.1, 0.5, np.inf], [0.4, 0.2, 1.0]])
    return Magnets(points_m, axes, np.sort(random.normal(0, 0.3, (3, 2, 3)), axis=1), slacks, random.random(3))


def attraction(pose, magnets):
    rotation, origin_m = pose[:9].reshape(3, 3), pose[9:12]
    ratios = (magnets.boxes_m.mean(axis=1) @ rotation.T + origin_m)[:, 2] / magnets.points_m[:, 2]
    own_m = (ratios[:, None] * magnets.points_m - origin_m) @ rotation
    gaps_m = np.linalg.norm(own_m - own_m.clip(magnets.boxes_m[:, 0], magnets.boxes_m[:, 1]), axis=1)
    turns = np.linalg.norm(magnets.axes[:, 1] - magnets.axes[:, 0] @ rotation.T, axis=1)
    misses = np.column_stack([gaps_m, np.log(ratios), turns])
    return (magnets.worths / (1 + ((misses / magnets.slacks) ** 2).sum(axis=1) / 4)).sum()


def pose_cost(silhouette, vertices_px, pose, target, mask, hidden):
    """The paper's equation 3, with the offscreen term and the priors, a pixel at a time."""
    shown = silhouette & ~hidden
    past = np.concatenate([-vertices_px.min(axis=0), vertices_px.max(axis=0) - SIZE]).clip(min=0)
    lean = (pose[[1, 4, 7]] - target.up) ** 2 @ target.lean_weights
    return (
        (shown != mask).sum() / mask.sum()
        + target.hidden_weight * np.log1p((silhouette & hidden).sum() / mask.sum())
        + past @ target.offscreen_weights
        + target.lean_knee * np.log1p(lean / target.lean_knee)
        + target.flex_weight * (2 * np.hypot(1, pose[12]) - 2 + (pose[13:] ** 2).sum())
    )
