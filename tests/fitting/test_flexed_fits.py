"""The fit finds a planted stretch and hinge, keeps them within their bounds, and leaves what the user holds."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from layouts import bent
from phosa.fitting.stages import Fit
from phosa.model import edits
from phosa.model.flexing import hinge_angles_deg, stretch
from phosa.model.scene import Scene
from phosa.model.settings import Settings
from phosa.shapes.observing import observed, unobserved


def photographed(planted, thing, yaw_deg):
    rotation = Rotation.from_euler("yx", (yaw_deg, 195), degrees=True).as_matrix()
    thing = replace(thing, rotation=rotation, translation_m=thing.size_m * np.array([0.1, 0.2, 2.2]))
    return Scene(planted.camera, pending=observed(Scene(planted.camera, (thing,))).observations)


def fitted(library, scene, recipe="default"):
    *_, last = Fit(scene, library, Settings(recipe=recipe), "cpu")
    return last.scene


@pytest.fixture(scope="module")
def steered(library, planted):
    return photographed(planted, bent(unobserved("it", library.exemplar("bicycle", "road")), steering=(-35, 0, 0)), 65)


def test_finds_a_turned_front_wheel(library, steered):
    assert hinge_angles_deg(fitted(library, steered).instance("it"))["steering"] == pytest.approx(-35, abs=8)


def test_finds_a_lid_that_no_exemplar_has(library, planted):
    scene = photographed(planted, bent(unobserved("it", library.exemplar("laptop", "lid_95")), lid=(-30, 0, 0)), 110)
    assert hinge_angles_deg(fitted(library, scene).instance("it"))["lid"] == pytest.approx(65, abs=8)


def test_stretches_towards_a_mask_but_no_farther_than_a_fifth(library, planted):
    far_too_long = replace(
        unobserved("it", library.exemplar("suitcase", "wheeled")), coefficients=np.array([8.0, -3, 0])
    )
    scene = photographed(planted, far_too_long, 0)
    scene = edits.apply(scene, edits.UseShape("it", far_too_long.shape))
    factors = stretch(fitted(library, scene).instance("it"))
    assert factors[0] / factors[1] > 1.3 and np.abs(factors - 1).max() <= 0.2 + 1e-6


def test_the_papers_meshes_are_rigid(library, steered):
    found = fitted(library, steered, "paper").instance("it")
    assert not found.coefficients.any() and hinge_angles_deg(found) == {"steering": 0}


def test_a_typed_size_a_held_hinge_and_a_held_stretch_outlast_a_new_search(library, steered):
    scene = fitted(library, steered)
    for edit in (edits.SetSize("it", 1.55), edits.TurnJoint("it", "steering", np.radians([10.0, 0, 0]))):
        scene = edits.apply(scene, edit)
    for edit in (edits.Restart(), edits.SetStretch("it", 1, 1.08), edits.Restart()):
        scene = fitted(library, edits.apply(scene, edit))
        assert scene.instance("it").size_m == pytest.approx(1.55, rel=1e-9)
        assert hinge_angles_deg(scene.instance("it")) == pytest.approx({"steering": 10})
    assert stretch(scene.instance("it"))[1] == pytest.approx(1.08, abs=0.005)
