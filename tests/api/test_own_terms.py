import numpy as np
import pytest

import phosa


def hand_up(scene):
    """The sitter's left wrist is level with their shoulder."""
    points_m = scene["person-2"].keypoints_m
    return (points_m["left_wrist"] - points_m["left_shoulder"])[1] / 0.005


@pytest.fixture(scope="module")
def waving(scene):
    return scene.refit(terms=[hand_up], weights={"hand_up": 2})


def test_a_term_moves_what_it_looks_at_and_shows_in_the_losses(scene, waving):
    assert hand_up(scene) > 40 and abs(hand_up(waving)) < 2
    assert waving.losses["hand_up"] == pytest.approx(2 * hand_up(waving) ** 2)
    assert waving.losses.keys() == {*scene.losses, "hand_up"}
    assert np.linalg.norm(waving["bicycle-1"].translation_m - scene["bicycle-1"].translation_m) < 0.1


def test_a_term_can_be_left_out_again(waving):
    relaxed = waving.refit(without="hand_up")
    assert "hand_up" not in relaxed.losses and hand_up(relaxed) > 20


def test_a_project_opens_and_refits_without_its_terms(waving, tmp_path):
    waving.save(tmp_path / "a.phosa")
    loaded = phosa.load(tmp_path / "a.phosa")
    assert loaded.losses == waving.losses and loaded.project.versions["own_terms"] == "hand_up=2"
    refitted = loaded.refit()
    assert "hand_up" not in refitted.losses and "own_terms" not in refitted.project.versions


@pytest.mark.parametrize(
    ("term", "words"),
    [
        (lambda scene: np.nan, "NaN"),
        (lambda scene: None, "array of numbers"),
        (lambda scene: np.ones(1 + int(1e9 * scene["bench-1"].scale) % 97), "Return zeros"),
    ],
)
def test_a_faulty_term_is_named(scene, term, words):
    with pytest.raises(phosa.PhosaError, match=f"term mine .*{words}"):
        scene.refit(terms={"mine": term})
