"""The checks of a body on planted poses, and the ranking by confidence on cases worked out on paper."""

from dataclasses import replace

import numpy as np
import pytest

from phosa.evaluation.bodies import body_cases
from phosa.evaluation.exported import Exported
from phosa.evaluation.figures import Case, Figure
from phosa.evaluation.ranking import Ranking, ranking
from planted_scenes import scene_of, standing


@pytest.mark.parametrize(
    ("scale", "angles_deg", "failing"),
    [
        (1.0, {}, set()),
        (0.8, {}, {"stature"}),
        (1.25, {}, {"stature"}),
        (1.0, {"left_knee": (-20, 0, 0)}, {"joints"}),
        (1.0, {"left_shoulder": (0, 0, -103), "left_elbow": (0, 0, 0)}, {"limbs"}),
    ],
)
def test_each_fault_of_a_body_fails_its_own_figure(library, scale, angles_deg, failing):
    skeleton = library.body.skeleton
    angles_rad = skeleton.relaxed_rad.copy()
    for joint, angle_deg in angles_deg.items():
        angles_rad[skeleton.names.index(joint)] = np.radians(angle_deg)
    person = standing(library.body, "person-1", 0.0, 4.0, scale=scale, angles_rad=angles_rad)
    cases = list(body_cases("1", Exported.of(scene_of(person)).instances[0]))
    assert len(cases) == 3 and {case.figure for case in cases if not case.value} == failing


def judged(instance, confidence, figure, *values):
    return [Case(figure, "bench", instance, value, instance=instance, confidence=confidence) for value in values]


def test_ranking_counts_each_instance_once_and_ties_as_half():
    first = judged("a", 0.9, Figure.PCK, 1, 1, 0) + judged("b", 0.5, Figure.IOU, 0.8) + judged("b", 0.5, Figure.SIZE, 0)
    second = judged("a", 0.5, Figure.IOU, 0.7) + judged("b", 0.1, Figure.PHANTOM, 1)
    unjudged = judged("c", 0.0, Figure.PHANTOM, 0) + judged("c", 0.0, Figure.FOUND, 1)
    assert ranking([first, second + unjudged]) == Ranking(0.875, failures=2, count=4)
    assert ranking([[replace(case, confidence=None) for case in first]]) is None
