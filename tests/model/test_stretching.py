"""What a user sets of an object's stretch and hinges, and the colours that outlive an edit."""

from dataclasses import replace

import numpy as np
import pytest

from phosa.model.appearance import colours, with_colours_kept
from phosa.model.edits import Add, ChooseExemplar, ChoosePose, Delete, SetSize, SetStretch, TurnJoint, apply
from phosa.model.errors import PhosaError
from phosa.model.flexing import hinge_angles_deg, stretch
from phosa.model.mask import Box, Mask
from phosa.model.scene import Instance, Scene
from small_projects import seen, small_project


def _relaxed(shape):
    return Instance.relaxed(seen("thing-1"), shape, np.eye(3), np.array([0.0, 0.0, 4.0]))


def _alone(shape):
    return Scene(small_project().scene.camera, (_relaxed(shape),))


def test_a_stretch_and_a_hinge_stay_with_their_exemplar_and_a_typed_size_stays_too(library):
    first, other, *_ = library.exemplars("bicycle")
    scene = apply(_alone(first), SetSize("thing-1", 1.7))
    for edit in (SetStretch("thing-1", 2, 1.1), TurnJoint("thing-1", "steering", np.radians([25.0, 0, 0]))):
        scene = apply(scene, edit)
    (thing,) = apply(scene, ChoosePose(_relaxed(first))).instances
    np.testing.assert_allclose(stretch(thing), (1, 1, 1.1), atol=0.003)
    assert hinge_angles_deg(thing) == {"steering": pytest.approx(25)} and thing.size_m == pytest.approx(1.7)
    (thing,) = apply(scene, ChooseExemplar(_relaxed(other))).instances
    assert not (thing.holds.stretch or thing.holds.joints or thing.coefficients.any())


@pytest.mark.parametrize(("category", "factor"), [("bench", 1.3), ("bench", float("nan")), ("sports ball", 1.1)])
def test_a_stretch_that_the_shape_lacks_is_refused(library, category, factor):
    with pytest.raises(PhosaError, match="width of thing-1"):
        apply(_alone(library.exemplars(category)[0]), SetStretch("thing-1", 0, factor))


def test_deleting_or_adding_one_recolours_no_other():
    scene = replace(small_project().scene, occluders=())
    before = colours(scene)
    for edit in (Delete("bench-1"), Add("kite", Mask(Box(0, 0, 90, 60), np.ones((4, 4), bool)))):
        scene = apply(with_colours_kept(scene), edit)
    after = colours(scene)
    assert after.pop("kite-1") not in after.values()
    assert after == {name: colour for name, colour in before.items() if name != "bench-1"}
