"""A small project, and a corrected one that uses every field, built without the library so they never change."""

from base64 import b64decode
from dataclasses import fields, is_dataclass, replace

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from phosa.model.category import Category, PartPair, Reach
from phosa.model.corrections import Holds, Pin, Refusal
from phosa.model.mask import Box, Mask
from phosa.model.observation import LANDMARKS, Keypoints, Landmarks, Observation
from phosa.model.photo import Photo
from phosa.model.project import Project
from phosa.model.scene import Collision, Contact, Ground, Instance, Occluder, Omission, Redo, Scene
from phosa.model.settings import Settings, Size
from phosa.model.shape import Mesh, Shape, Skeleton, Wireframe
from phosa.model.texture import Texture

_CUBE = trimesh.creation.box()


def _box_mesh(*sides_m):
    return Mesh.rigid(_CUBE.vertices * sides_m, _CUBE.faces)


def _figure():
    """A box whose top bends at a joint, and whose one direction makes it taller."""
    box = _box_mesh(0.5, 1.75, 0.25)
    top = box.vertices_m[:, 1:2] > 0
    mesh = replace(box, directions_m=(box.vertices_m * (0, 0.125, 0))[None], weights=np.hstack([~top, top]) * 1.0)
    zero = np.zeros((2, 3))
    skeleton = Skeleton(("pelvis", "spine"), np.array([-1, 0]), zero, zero[None], zero - 1, zero + 1, zero, zero + 0.5)
    regressor = np.eye(8)[np.arange(len(LANDMARKS)) % 8]
    return Shape("person", "body", mesh, mesh, {"seat": np.array([0, 1])}, skeleton, landmark_regressor=regressor)


FIGURE = _figure()
PLANK = Shape(
    "bench",
    "plank",
    _box_mesh(2.0, 0.5, 0.5),
    _box_mesh(2.0, 0.5, 0.75),
    {"seat": np.array([2, 3, 6, 7])},
    colours=np.full((8, 3), 90, np.uint8),
)
ENDS = Wireframe(("left_end", "right_end"), PLANK.display.picked(np.array([7, 3])), np.array([[0, 1]]))
BENCH = Category(
    "bench",
    length_m=2.5,
    spread=0.125,
    upright=True,
    grounded=True,
    pairs=(PartPair("seat", "seat", 2.0, "left", 15.0, astride=True), PartPair("seat", "back", only_with="seat")),
    reach=Reach(0.25, 0.5, 4.0),
    scale=1.25,
    part_colours={"seat": (200, 40, 90)},
)
_BROWN_PNG = b64decode("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGOYlmIEAALAAS35X7yQAAAAAElFTkSuQmCC")


def _pattern(*shape):
    return np.arange(np.prod(shape)).reshape(shape) * 37 % 251


def seen(name, x=10.0, landmarks=None):
    mask = Mask(Box(x, 12.0, 20.0, 30.0), _pattern(15, 10) > 60)
    return Observation(name, name.rsplit("-", 1)[0], mask, 0.75, name.startswith("crowd"), landmarks)


def _turned(yaw_deg):
    return Rotation.from_euler("zy", [180, yaw_deg], degrees=True).as_matrix().round(12)


def small_project(photo_name="park.jpg", **changes):
    count = len(LANDMARKS)
    landmarks = Landmarks(_pattern(count, 2) / 4, _pattern(count) / 251, _pattern(count, 3) / 300)
    bend_rad = np.array([[0, 0, 0], [0.3, 0, 0.1]])
    instances = (
        Instance(
            seen("person-1", 30.0, landmarks),
            FIGURE,
            _turned(30),
            np.array([0.2, 0.1, 4.0]),
            1.1,
            np.array([0.5]),
            bend_rad,
        ),
        Instance.relaxed(seen("bench-1", 20.0), PLANK, _turned(-50), np.array([-0.3, 0.7, 4.4])),
        Instance.relaxed(seen("bench-2", 60.0), PLANK, _turned(10), np.array([1.5, 0.6, 6.0])),
    )
    photo = Photo(photo_name, _pattern(64, 96, 3).astype(np.uint8), "ab" * 32, 110.5)
    scene = Scene(
        photo.camera(),
        instances,
        occluders=(
            Occluder(seen("dog-1"), Omission.NO_MESH),
            Occluder(seen("crowd-1"), Omission.CROWD),
            Occluder(seen("laptop-1"), Omission.TOO_SMALL),
            Occluder(seen("person-2"), Omission.NO_LANDMARKS),
            Occluder(seen("bicycle-1"), Omission.NO_FIT),
        ),
        pending=(seen("surfboard-1"),),
        contacts=(Contact("person-1", "seat", "bench-1", "seat", np.float32(0.03125)),),
        ground=Ground((0.0, -0.96, -0.28), 1.5),
    )
    settings = Settings("paper", ("collision", "depth"), 7, "cpu", 110.5, (48.0, 32.0))
    project = Project(
        photo, scene, settings, {"silhouette": 0.12}, {"detect": 1.3}, {"phosa-studio": "0.1.0"}, "cd" * 32
    )
    return replace(project, **changes)


def corrected_project():
    """With every kind of correction, part of the way through the fit that follows them."""
    project = small_project(corrected=True)
    person, bench, far_bench = project.scene.instances
    landmarks = replace(person.observation.landmarks, placed=frozenset({"left_wrist", "nose"}))
    holds = Holds(size=True, joints=frozenset({"spine"}), depths_m={"left_wrist": -0.25})
    wood = Texture((_BROWN_PNG,), np.zeros(12, int), _pattern(12, 3, 2) / 256)
    far_bench = replace(far_bench, shape=replace(PLANK, name="oak", texture=wood))
    pin = Pin("person-1", (0.25, 0.5, 0.125), "bench-1", (-1.0, 0.25, 0.0))
    scene = replace(
        project.scene,
        instances=(
            replace(person, observation=replace(person.observation, landmarks=landmarks), holds=holds),
            bench.holding(place=True, exemplar=True),
            far_bench.holding(locked=True, exemplar=True, heading=True),
        ),
        contacts=(*project.scene.contacts, Contact("person-1", "pin", "bench-1", "pin", 0.002, pin)),
        todo={"person-1": Redo.REFINE, "bench-1": Redo.SETTLE},
        categories={"bench": BENCH},
        pins=(pin, Pin("person-2", (0.0, 0.5, 0.0), "surfboard-1", (0.0, 0.0, 0.5))),
        refusals=frozenset({Refusal("person-1", "back", "bench-1"), Refusal("person-1", "seat", "bench-2")}),
        hidden=frozenset({"bench-2", "dog-1"}),
        overlaps={"person-1": 0.875, "bench-1": 0.5},
        collisions=(Collision("person-1", "bench-1", (0.0, 0.5, 4.25), 0.0625),),
    )
    return replace(project, scene=scene, settings=replace(project.settings, weights=(("interaction", 2.5),)))


def format_2_project():
    """As `format_2.phosa` holds it, so it never changes."""
    project = corrected_project()
    sizes = (Size("bench", 1.5, 0.25),)
    settings = replace(project.settings, sizes=sizes, segmenter="detectron2", renderer="pytorch3d", body="smpl_male")
    bench = replace(BENCH, pairs=tuple(replace(pair, way="sitting") for pair in BENCH.pairs))
    contacts = tuple(replace(contact, way="sitting") for contact in project.scene.contacts)
    scene = replace(project.scene, categories={"bench": bench}, contacts=contacts, confidences={"person-1": 0.75})
    scene = replace(scene.with_instance(scene.instance("bench-1").holding(stretch=True)), colour_ranks={"bench-2": 3})
    scene = scene.with_instance(replace(scene.instance("bench-1"), shape=replace(PLANK, prevalence=0.5)))
    scene = replace(scene, pending=(replace(scene.pending[0], exemplar="long", size_m=2.75),))
    return replace(project, scene=scene, settings=settings)


def full_project():
    """With any field that was added after `format_2.phosa` was saved, too."""
    project = format_2_project()
    seen_ends = Keypoints(ENDS.names, _pattern(2, 2) / 4, np.array([1.0, 0.25]), np.ones(2), frozenset({"left_end"}))
    bench = project.scene.instance("bench-1")
    observation, shape = (
        replace(bench.observation, keypoints=seen_ends),
        replace(bench.shape, keypoints=ENDS, usual_modes=np.empty(0)),
    )
    return replace(project, scene=project.scene.with_instance(replace(bench, observation=observation, shape=shape)))


def posed_person(body, name="person-1"):
    """Of an unusual build and size, with every joint bent."""
    random, skeleton = np.random.default_rng(0), body.skeleton
    angles_rad = random.normal(skeleton.relaxed_rad, skeleton.spread_rad).clip(skeleton.lower_rad, skeleton.upper_rad)
    build = random.normal(size=len(body.display.directions_m))
    return Instance(seen(name), body, _turned(40), np.array([0.3, 0.2, 5.0]), 0.9, build, angles_rad)


def plain(value):
    """Nested lists and dictionaries, which compare by content where the model's values compare by identity."""
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, np.ndarray):
        return value.dtype.kind, value.shape, value.tolist()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, tuple) else value
