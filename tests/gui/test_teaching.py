"""From a raw mesh to a fitted photo, with the real engine."""

import shutil
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from library_driver import PLANK_M, Librarian, plank_file
from phosa.formats.photo import read_photo
from phosa.library.library import Library
from phosa.model.mask import Box, Mask
from phosa.model.observation import Observation
from phosa.model.primitives import stand_in
from phosa.model.project import Project
from phosa.model.scene import Instance, Scene
from phosa.model.settings import Settings
from phosa.shapes.observing import observed
from phosa.shapes.reaching import reach
from phosa_gui.engine_client import ENGINE_COMMAND
from phosa_gui.fit import State

UNSEEN = Mask(Box(0, 0, 1, 1), np.ones((1, 1), bool))
FACING = np.diag([1.0, -1.0, -1.0])
TOP_M = PLANK_M[1] / 2


def holding_a_plank(photo, body):
    """One end is in the left hand. Both ends look alike, so only a label can say which."""
    points_m = {"left_palm": (0.42, 0.1, 0.2), "left_foot": (0.1, -0.9, 0.05), "right_foot": (-0.1, -0.9, 0.05)}
    posture = reach(body, np.zeros(len(body.display.directions_m)), points_m, {"pelvis": Rotation.identity()})
    seen = Observation("person-1", "person", UNSEEN)
    person = Instance.relaxed(seen, body, FACING @ posture.rotation, FACING @ posture.translation_m + (-0.4, 0, 3.2))
    person = replace(person, angles_rad=posture.angles_rad)
    rotation = FACING @ Rotation.from_euler("zyz", (70, 90, 35), degrees=True).as_matrix()
    centre_m = person.vertices_m()[body.parts["left_palm"]].mean(axis=0) + rotation @ (0, 0, 0.38) - (0, 0, 0.04)
    plank = Instance.relaxed(
        Observation("plank-1", "plank", UNSEEN), stand_in("box", "plank", PLANK_M), rotation, centre_m
    )
    scene = observed(Scene(photo.camera(), (person, plank)))
    return Project(photo, Scene(scene.camera, pending=scene.observations), Settings())


def until_refitted(studio):
    studio.until(lambda: studio.window.fit.state is State.IDLE and studio.document.scene.finished, 120)
    assert not studio.window.banner.texts
    return studio.document.scene


def assert_in_hand(scene, end):
    """`end` is 1 or -1, along the plank's own Z."""
    person, plank = scene.instance("person-1"), scene.instance("plank-1")
    gaps_m = cdist(plank.vertices_m(), person.vertices_m()[person.shape.parts["left_palm"]]).min(axis=1)
    along_m = end * plank.shape.display.vertices_m[:, 2]
    assert along_m[plank.shape.parts["grip"]].min() > 0.2
    assert gaps_m[plank.shape.parts["grip"]].min() < 0.03
    assert gaps_m[along_m < 0].min() > 0.2
    assert [(each.body_part, each.part) for each in scene.contacts] == [("left_palm", "grip")]


def test_a_painted_region_comes_to_the_hand_and_outlives_the_studio_and_the_library(start_studio, library, home):
    studio = start_studio(ENGINE_COMMAND)
    librarian, project = Librarian(studio), holding_a_plank(read_photo(studio.photo_file()), library.body)
    studio.open_project(project)
    studio.press("Space")
    assert [each.observation.id for each in until_refitted(studio).occluders] == ["plank-1"]

    studio.drop(plank_file(studio.folder), onto=studio.workspace.side_pane)
    librarian.finish_import(length="90 cm")
    scene = until_refitted(studio)
    # Paint the end that the unpainted fit left away from the hand, so that it must turn.
    person, plank = scene.instance("person-1"), scene.instance("plank-1")
    palm_m = person.vertices_m()[person.shape.parts["left_palm"]].mean(axis=0)
    end = np.sign((plank.translation_m - palm_m) @ plank.rotation[:, 2])
    librarian.stroke((0, TOP_M, end * 0.32), (0, TOP_M, end * 0.43))
    librarian.tick(librarian.page.pairs.boxes["left_palm"])
    assert_in_hand(until_refitted(studio), end)

    studio.press("Ctrl+S")
    studio.until(lambda: not studio.document.modified)
    saved = studio.document.path.rename(studio.folder / "taught.phosa")
    assert studio.window.close_unasked()

    studio = start_studio(ENGINE_COMMAND)
    studio.open_project(project)
    studio.press("Space")
    assert_in_hand(until_refitted(studio), end)

    shutil.rmtree(home / "library")
    assert "plank" not in Library().categories
    studio.drop(saved)
    studio.answer("Discard")
    studio.until(lambda: studio.document.path == saved)
    assert_in_hand(studio.document.scene, end)
    studio.press("Ctrl+R")
    assert_in_hand(until_refitted(studio), end)
