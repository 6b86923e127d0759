"""Whether a category or a shape can be used. Each fault is a `ValueError` that names the field."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Final

import numpy as np

from phosa.library.names import name_fault
from phosa.model.category import WHOLE_SURFACE, Category
from phosa.model.flexing import MOST_MODE
from phosa.model.observation import LANDMARKS, PERSON
from phosa.model.shape import Mesh, Shape, Skeleton, Wireframe

LENGTH_RANGE_M: Final = (0.005, 200.0)
SPREAD_RANGE: Final = (0.001, 2.0)


def require(holds: bool, what: str) -> None:
    if not holds:
        raise ValueError(what)


def check_category(category: Category) -> None:
    names = {"name": category.name}
    numbers = {
        "length_m": (category.length_m, *LENGTH_RANGE_M),
        "spread": (category.spread, *SPREAD_RANGE),
        "scale": (category.scale, 1e-5, 1e5),
        "reach.coarse": (category.reach.coarse, 0, 100),
        "reach.fine": (category.reach.fine, 0, 100),
        "reach.depth_m": (category.reach.depth_m, 0, 1000),
    }
    for index, pair in enumerate(category.pairs):
        names |= {f"pairs[{index}].part": pair.part, f"pairs[{index}].body_part": pair.body_part}
        names[f"pairs[{index}].way"] = pair.way
        numbers[f"pairs[{index}].worth"] = (pair.worth, 0, 100)
        numbers[f"pairs[{index}].spread_deg"] = (pair.spread_deg, 0.1, 360)
    for field, name in names.items():
        _check_name(field, name)
    for field, (value, low, high) in numbers.items():
        require(low <= value <= high, f"{field} is {value:g}, and must be from {low:g} to {high:g}")
    for part, colour in category.part_colours.items():
        require(all(0 <= each <= 255 for each in colour), f"part_colours of {part!r} must be from 0 to 255")


def checked_labels(labels: Mapping[str, Sequence[int] | np.ndarray], vertex_count: int) -> dict[str, np.ndarray]:
    parts = {}
    for part, indices in labels.items():
        _check_name("a part's name in labels", part)
        require(part != WHOLE_SURFACE, f"labels has a part {part!r}, a name that is kept for the whole mesh")
        vertices = np.asarray(indices)
        for index in (vertices.min(), vertices.max()) if vertices.size else ():
            require(
                0 <= index < vertex_count,
                f"labels of {part!r} has vertex {index}, and the mesh's run from 0 to {vertex_count - 1}",
            )
        parts[part] = vertices.astype(int)
    return parts


def check_arrays(shape: Shape) -> None:
    """All of a shape but its labels."""
    _check_name("name", shape.name)
    joints, directions, vertices = len(shape.skeleton.names), len(shape.display.directions_m), shape.display.vertices_m
    _check_skeleton(shape.skeleton, joints, directions)
    _check_mesh("display", shape.display, joints, directions)
    _check_mesh("proxy", shape.proxy, joints, directions)
    require(shape.colours is None or shape.colours.shape == vertices.shape, "colours is not one for each vertex")
    if (modes := shape.usual_modes) is not None:
        sound = modes.ndim == 1 and len(modes) <= directions and modes.dtype.kind == "f"
        require(sound and bool((abs(modes) <= MOST_MODE).all()), "usual_modes does not suit the directions")
    if shape.keypoints:
        _check_keypoints(shape.keypoints, joints, directions)
    if texture := shape.texture:
        _check_numbers("texture", texture, [("uvs", (len(shape.display.faces), 3, 2))])
        pictures = all(image.startswith((b"\x89PNG", b"\xff\xd8")) for image in texture.images)
        require(pictures and texture.face_images.dtype.kind == "i", "texture holds neither PNG nor JPEG")
    if shape.category == PERSON:
        regressor = shape.landmark_regressor
        require(regressor is not None and regressor.shape == (len(LANDMARKS), len(vertices)), "it is no body")


def _check_name(field: str, name: str) -> None:
    require(not (fault := name_fault(name)), f"{field} {fault}")


def _check_numbers(group: str, value: object, sizes: Iterable[tuple[str, tuple[int, ...]]]) -> None:
    for field, size in sizes:
        array = getattr(value, field)
        require(array.shape == size and array.dtype.kind in "fi", f"{group}.{field} has the wrong size or type")
        require(np.isfinite(array).all(), f"{group}.{field} is not finite")


def _check_mesh(group: str, mesh: Mesh, joints: int, directions: int) -> None:
    count, faces = len(mesh.vertices_m), mesh.faces
    sizes = {"vertices_m": (count, 3), "faces": (len(faces), 3), "directions_m": (directions, count, 3)}
    _check_numbers(group, mesh, (sizes | {"weights": (count, joints)}).items())
    require(faces.size > 0 and faces.dtype.kind == "i", f"{group}.faces holds no faces")
    require(faces.min() >= 0 and faces.max() < count, f"{group}.faces names a vertex that is not there")
    require(np.ptp(mesh.vertices_m, axis=0).max() > 0, f"{group}.vertices_m is a single point")


def _check_keypoints(keypoints: Wireframe, joints: int, directions: int) -> None:
    count, edges = len(keypoints.names), keypoints.edges
    for name in keypoints.names:
        _check_name("a name in keypoints", name)
    require(len(set(keypoints.names)) == count, "keypoints.names holds a name twice")
    sizes = {"vertices_m": (count, 3), "directions_m": (directions, count, 3), "weights": (count, joints)}
    _check_numbers("keypoints", keypoints.points, sizes.items())
    joined = edges.shape[1:] == (2,) and edges.dtype.kind == "i" and bool(np.isin(edges, range(count)).all())
    require(joined, "keypoints.edges names a keypoint that is not there")


def _check_skeleton(skeleton: Skeleton, joints: int, directions: int) -> None:
    each_joint = dict.fromkeys(("joints_m", "lower_rad", "upper_rad", "relaxed_rad", "spread_rad"), (joints, 3))
    others = {"parents": (joints,), "directions_m": (directions, joints, 3)}
    _check_numbers("skeleton", skeleton, [*each_joint.items(), *others.items()])
    parents = skeleton.parents
    ordered = joints > 0 and parents[0] == -1 and all(0 <= parents[joint] < joint for joint in range(1, joints))
    require(ordered, "skeleton.parents is out of order")
