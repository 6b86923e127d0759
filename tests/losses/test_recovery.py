"""For each term, a planted scene that the solver recovers with it, and does not recover without it."""

from dataclasses import replace

import numpy as np
import pytest

from layouts import bent, error_m, layout_of, nudged, pin_between
from phosa.fitting.links import overlapping_boxes, with_pins
from phosa.fitting.solver import solve
from phosa.losses.layout import Freedom
from phosa.model.observation import LANDMARKS
from phosa.model.recipe import RECIPES, Recipe
from phosa.model.scene import Scene
from phosa.model.terms import TERM_NAMES
from phosa.shapes.observing import observed
from sighted import CAMERA, sighted, standing

RIDING, SITTING = [("person-1", "bicycle-1")], [("person-2", "bench-1")]


def only(*terms):
    return Recipe(dict.fromkeys(terms, 1.0))


def resized(scene, instance_id, factor):
    """The same photo, of an instance that is really larger and farther."""
    instances = tuple(each.grown(factor) if each.id == instance_id else each for each in scene.instances)
    return replace(scene, instances=instances)


def unsure_of(person, names):
    seen = person.observation.landmarks
    confidence = np.where([name.endswith(names) for name in LANDMARKS], 0.0, seen.confidence)
    return replace(person, observation=replace(person.observation, landmarks=replace(seen, confidence=confidence)))


def silhouette(library, scene):
    """The bicycle is turned and shifted, and partly hidden by its rider."""
    start = nudged(scene.instance("bicycle-1"), turn_deg=(4, 10, -5), shift_m=(0.12, -0.08, 0.2))
    return layout_of(library, scene, [start], {start.id: Freedom.PLACE}), scene.instance(start.id), 0.08


def interaction(library, scene):
    """The bicycle starts a third too large, and behind its rider. Only the contacts say how far to bring it."""
    starts = scene.instance("person-1"), scene.instance("bicycle-1").grown(1.3)
    recipe = only("interaction", "silhouette")
    return (
        layout_of(library, scene, starts, {"bicycle-1": Freedom.SIZE}, RIDING, recipe),
        scene.instance("bicycle-1"),
        0.05,
    )


def scale(library, scene):
    """Nobody is near the bench, so only its usual size tells its distance."""
    start = scene.instance("bench-1").grown(0.7)
    return layout_of(library, scene, [start], {start.id: Freedom.SIZE}), scene.instance(start.id), 0.05


def depth(library, scene):
    """The bench starts clear in front of the sitter who hides it."""
    starts = scene.instance("person-2"), scene.instance("bench-1").grown(0.75)
    recipe = only("depth", "silhouette")
    return layout_of(library, scene, starts, {"bench-1": Freedom.SIZE}, recipe=recipe), scene.instance("bench-1"), 0.4


def collision(library, scene):
    """The sitter is shorter than usual, so their size alone would put them farther off, inside the bench."""
    sitter = scene.instance("person-2")
    starts, recipe = (sitter.grown(0.99), scene.instance("bench-1")), only("collision", "scale")
    layout = layout_of(library, scene, starts, {sitter.id: Freedom.SIZE}, recipe=recipe)
    taller = library.categories["person"].resized(1.76)
    return replace(layout, categories={**library.categories, "person": taller}), sitter, 0.05


def upright(library, scene):
    """Seen from the side, a bicycle that leans towards the camera has nearly the same outline."""
    bicycle = scene.instance("bicycle-1")
    start = nudged(bicycle, turn_deg=20 * bicycle.rotation[:, 2])
    return layout_of(library, scene, [start], {start.id: Freedom.PLACE}, recipe=only("upright", "scale")), bicycle, 0.02


def ground(library, scene):
    """The sitter starts 9 cm into the ground that the bench stands on."""
    sitter = scene.instance("person-2")
    starts = sitter.grown(1.06), scene.instance("bench-1")
    layout = layout_of(library, scene, starts, {"person-2": Freedom.SIZE}, SITTING, only("ground", "silhouette"))
    return layout, sitter, 0.06


def pins(library, scene):
    """Only a pin between palm and grip says how far away the bicycle is."""
    rider, bicycle = scene.instance("person-1"), scene.instance("bicycle-1")
    layout = layout_of(
        library, scene, [rider, bicycle.grown(1.3)], {bicycle.id: Freedom.SIZE}, recipe=only("pins", "silhouette")
    )
    return with_pins(layout, [pin_between(rider, "left_palm", bicycle)]), bicycle, 0.03


def keypoints(library, scene):
    """The rider starts displaced, with an arm and a leg out of place."""
    rider = scene.instance("person-1")
    start = nudged(bent(rider, left_shoulder=(0, 0, 40), right_hip=(30, 0, 0)), shift_m=(0.3, 0.1, 0))
    layout = layout_of(library, scene, [start, scene.instance("bicycle-1")], {start.id: Freedom.POSE})
    return replace(layout, recipe=only("keypoints", "scale")), rider, 0.06


def object_keypoints(library, scene):
    """A car starts turned and displaced."""
    truth = sighted(standing(library.exemplar("car", "estate"), -30, 10))
    start, scene = nudged(truth, turn_deg=(0, 40, 0), shift_m=(0.5, 0, 1)), Scene(CAMERA, (truth,), ground=scene.ground)
    recipe = only("object_keypoints", "scale")
    return layout_of(library, scene, [start], {start.id: Freedom.PLACE}, recipe=recipe), truth, 0.15


def posture(library, scene):
    """The legs of someone standing at ease are not seen, and start kicked out."""
    sitter = scene.instance("person-2")
    standing = replace(sitter, angles_rad=sitter.shape.skeleton.relaxed_rad)
    scene = observed(replace(scene, instances=(standing,)))
    truth = unsure_of(scene.instances[0], ("knee", "ankle", "heel", "toe"))
    start = bent(truth, left_hip=(-30, 0, 40), right_hip=(20, 0, -40), right_knee=(70, 0, 0))
    return (
        layout_of(library, scene, [start], {start.id: Freedom.POSE}, recipe=only("posture", "keypoints", "scale")),
        truth,
        0.02,
    )


def self_collision(library, scene):
    """An arm that can only swing sideways starts pressed into the body, and nothing else says where it is."""
    sitter = scene.instance("person-2")
    skeleton = sitter.shape.skeleton
    play_rad = np.outer(np.array(skeleton.names) == "left_shoulder", (0, 0, 1))
    stiff = replace(skeleton, lower_rad=skeleton.relaxed_rad - play_rad, upper_rad=skeleton.relaxed_rad + play_rad)
    truth = replace(sitter, shape=replace(sitter.shape, skeleton=stiff), angles_rad=skeleton.relaxed_rad)
    start = bent(truth, left_shoulder=(0, 0, -22)).holding(place=True)
    layout = layout_of(library, scene, [start], {start.id: Freedom.POSE}, recipe=only("self_collision", "scale"))
    return layout, truth, 0.007


def flexing(library, scene):
    """The bicycle starts stretched and steered, and nothing else says how it should be."""
    bicycle = scene.instance("bicycle-1")
    start = replace(bent(bicycle, steering=(40, 0, 0)), coefficients=np.full(3, 2.0))
    return layout_of(library, scene, [start], {start.id: Freedom.BUILD}, recipe=only("flexing", "scale")), bicycle, 0.02


@pytest.mark.parametrize("term", TERM_NAMES)
def test_term_recovers_what_the_others_cannot(term, library, planted):
    layout, truth, tolerance_m = globals()[term](library, planted)
    with_term, without = (
        error_m(solve(replace(layout, recipe=recipe), steps=60).layout.posed[truth.id].instance, truth)
        for recipe in (layout.recipe, layout.recipe.without([term]))
    )
    assert with_term < tolerance_m < without / 2


def test_the_papers_interaction_brings_the_bicycle_to_its_rider(library, planted):
    layout, truth, _ = interaction(library, planted)
    layout = replace(layout, recipe=replace(RECIPES["paper"], weights={"interaction": 1.0}))
    links = tuple(overlapping_boxes(layout, layout.posed[truth.id]))
    assert {link.pair.body_part for link in links} == {"surface", "seat", "left_palm", "right_palm"}
    assert error_m(solve(replace(layout, links=links), steps=60).layout.posed[truth.id].instance, truth) < 0.1


def test_the_papers_rule_links_nobody_beyond_the_categorys_reach(library, planted):
    far = resized(planted, "bicycle-1", 2.2)
    layout = layout_of(library, far, [far.instance("person-1"), far.instance("bicycle-1")], {})
    assert not list(overlapping_boxes(layout, layout.posed["bicycle-1"]))
