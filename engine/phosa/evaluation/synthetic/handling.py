"""Ways of using a thing that is held or carried, and ways of being near any thing without touching it."""

from dataclasses import replace
from typing import Final

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from phosa.evaluation.synthetic.staging import Staged, Take
from phosa.evaluation.synthetic.stances import SIDES, UP, Stance, moved, turn
from phosa.model.scene import Instance
from phosa.model.shape import Mesh, Shape
from phosa.shapes.observing import unobserved
from phosa.shapes.reaching import Aim

_AHEAD: Final = np.array([0.0, 0.0, 1.0])


def _placed(thing: Instance, rotation: Rotation, point_m: np.ndarray, at_m: np.ndarray) -> Instance:
    """Turned, with that point of it at that place."""
    return moved(thing, rotation, at_m - rotation.apply(point_m))


def _block(centre_m: tuple[float, float, float], sizes_m: tuple[float, float, float]) -> Instance:
    box = trimesh.creation.box(sizes_m)
    mesh = Mesh.rigid(box.vertices + centre_m, box.faces)
    return unobserved("furniture", Shape("furniture", "block", mesh, mesh, {}))


def _athlete(take: Take) -> Stance:
    crouch = take.between(0.08, 0.55) if take.chance(0.65) else 0.0
    return take.stance().standing(crouch, take.about(0, 0.16), take.between(0.12, 0.22 + 0.35 * crouch))


def _on_handle_m(take: Take, from_end_m: float) -> np.ndarray:
    handle_m = take.part_m("handle")
    return np.append(handle_m[:, :2].mean(axis=0), handle_m[:, 2].min() + from_end_m)


def _through_fist(sign: int, slant_deg: float) -> Rotation:
    """A handle leaves the resting fist by the thumb, slanting towards the fingertips."""
    return turn(sign * slant_deg)


def in_one_hand(take: Take) -> Staged:
    (side, sign), person = take.side(0.2), _athlete(take).arms(lively=0.7).posed()
    wrist = person.rotation @ person.bones.rotations[person.shape.skeleton.names.index(f"{side}_wrist")]
    held = Rotation.from_matrix(wrist) * _through_fist(sign, take.between(15, 60)) * turn(0, 0, take.about(0, 35))
    palm_m = person.vertices_m()[person.shape.parts[f"{side}_palm"]].mean(axis=0) - 0.008 * wrist @ UP
    return Staged(_placed(take.thing, held, _on_handle_m(take, take.between(0.035, 0.12)), palm_m), (person,))


def in_both_hands(take: Take) -> Staged:
    """At some moment of a swing, from behind one shoulder round to the other."""
    swing_deg, lift = take.between(-75, 75), take.between(0, 1)
    stance = _athlete(take).leaning(take.between(3, 18), take.between(5, 25), 0.6 * swing_deg)
    bearing = turn(swing_deg).apply(_AHEAD)
    seat_m = np.nan_to_num(stance.points_m["seat"], nan=0.8 * take.person.scale)
    hands_m = seat_m + take.person.scale * ((0.46 - 0.17 * lift) * bearing + (0, 0.15 + 0.48 * lift, 0.14))
    held = turn(1.4 * swing_deg + take.about(0, 25), take.about(30 - 105 * lift, 15), take.between(0, 360))
    lower, _ = take.side(0.75)
    for side, sign in SIDES.items():
        stance.palm(side, hands_m + held.apply(_AHEAD) * (side != lower) * 0.095 * take.person.scale)
        stance.aims.append(Aim(f"{side}_wrist", _through_fist(sign, 30).apply(_AHEAD), held.apply(_AHEAD)))
    take.thing = _placed(take.thing, held, _on_handle_m(take, 0.045), hands_m)
    return take.staged(stance)


def under_arm(take: Take) -> Staged:
    """A board on its edge against the hip, with a hand under or over it."""
    (side, sign), stance = take.side(), take.stance().standing(stride_m=take.about(0, 0.2))
    width_m = np.ptp(take.part_m("deck")[:, 0])
    held = turn(take.about(0, 6), take.about(0, 12)) * turn(0, 0, sign * take.between(88, 100))  # deck inwards
    held *= turn(180 * take.chance(0.3))
    under_armpit = width_m > 0.3
    rim_m = stance.near(sign * take.between(0.19, 0.23), 1.16 if under_armpit else 0.82, 0.05)
    middle_m = rim_m - width_m / 2 * UP
    take.thing = _placed(take.thing, held, take.top_m("deck", 0, take.about(0, 0.06)), middle_m)
    if under_armpit:
        stance.palm(side, rim_m + np.array([0.1 * sign, -0.31 * take.person.scale, 0.04]), (-sign, 0, 0))
        stance.aims += [Aim(f"{side}_shoulder", (sign, 0, 0), (0.75 * sign, -0.66, 0))] * 4
    else:
        stance.palm(side, rim_m + np.array([0.015 * sign, 0.005, 0]))
    return take.staged(stance)


def on_end(take: Take) -> Staged:
    """A board stood on its tail, and steadied with a hand."""
    (side, sign), stance = take.side(), take.stance().standing(stride_m=take.about(0, 0.06))
    deck_m = take.part_m("deck")
    tail_m, held = deck_m[deck_m[:, 2].argmin()], turn(take.about(180, 40) + 180 * take.chance(0.5))
    foot_m = stance.near(sign * (take.between(0.27, 0.4) + deck_m[:, 0].max()), 0.01, take.between(0, 0.3))
    take.thing = _placed(take.thing, held * turn(0, take.about(-90, 5)), tail_m * (0, 1, 1), foot_m)
    deck_m = take.part_m("deck")
    hand_m = deck_m[np.linalg.norm(deck_m - stance.near(0.2 * sign, take.between(0.9, 1.4), 0.2), axis=1).argmin()]
    return take.staged(stance.palm(side, hand_m + np.array([-0.012 * sign, 0.01, 0])))


def _at_keys(take: Take, stance: Stance, base_m: np.ndarray, typing: bool, tilt_deg: float = 0.0) -> None:
    keys_m = take.part_m("keyboard")
    held, middle_m = turn(take.about(0, 9), tilt_deg), keys_m.mean(axis=0)
    ground_m = middle_m * (1, 0, 1)
    take.thing = _placed(take.thing, held, ground_m, base_m)
    busy = [side for side in SIDES if take.chance(0.85)] or ["right"]
    for side in busy if typing else ():
        on_m = middle_m + np.array([SIDES[side] * take.between(0.05, 0.11), 0.034, take.between(-0.08, 0.0)])
        stance.palm(side, base_m + held.apply(on_m - ground_m), -UP)


def on_lap(take: Take) -> Staged:
    height_m = take.between(0.36, 0.46) * take.person.scale
    stance = take.stance((0, height_m, 0)).leaning(take.between(-25, -5), take.between(-15, 12)).seated()
    lap_m = stance.posed().vertices_m()
    ahead_m = take.between(0.3, 0.4) * take.person.scale
    thighs_m = lap_m[(abs(lap_m[:, 2] - ahead_m) < 0.1) & (abs(lap_m[:, 0]) < 0.17) & (lap_m[:, 1] < height_m + 0.19)]
    _at_keys(take, stance, np.array([0, thighs_m[:, 1].max(initial=height_m) - 0.008, ahead_m]), True)
    chair = _block((0, height_m / 2, 0.03), (0.5, height_m, 0.42))
    return take.staged(stance)._replace(furniture=(chair,))


def at_desk(take: Take, typing: bool = True) -> Staged:
    stance, top_m = take.stance((0, take.between(0.42, 0.48), 0)), take.between(0.71, 0.77)
    stance.leaning(take.between(-15, 8), take.between(0, 22) - 15 * (not typing)).seated()
    if not typing:
        stance.arms(lively=0.1)
    ahead_m = take.between(0.48, 0.62) * take.person.scale + (0 if typing else take.between(0.05, 0.3))
    _at_keys(take, stance, np.array([take.about(0, 0.06 if typing else 0.2), top_m, ahead_m]), typing)
    desk = _block((take.about(0, 0.2), top_m - 0.02, 0.72), (take.between(1.1, 1.8), 0.04, 0.75))
    return take.staged(stance)._replace(furniture=(desk,))


def on_palm(take: Take) -> Staged:
    """An open laptop, carried."""
    (side, sign), stance = take.side(0.7), take.stance().standing()
    base_m = stance.near(0.04 * sign, take.between(1.02, 1.17), take.between(0.34, 0.44))
    _at_keys(take, stance, base_m, take.chance(0.6), take.between(-12, 3))
    stance.aims = [aim for aim in stance.aims if not aim.joint.startswith(side)]
    return take.staged(stance.palm(side, base_m + np.array([0.05 * sign, -0.034, -0.03]), UP))


def nearby(take: Take, person: Instance, around: Instance, least_m: float, most_m: float) -> Stance:
    """Standing or walking, that far beyond the other's edge."""
    bearing = turn(take.between(0, 360)).apply(_AHEAD)
    points_m = around.vertices_m() * (1, 0, 1)
    middle_m = points_m.mean(axis=0)
    place_m = middle_m + bearing * (((points_m - middle_m) @ bearing).max() + take.between(least_m, most_m))
    return Stance(take.random, person, place_m, take.between(0, 360)).standing(stride_m=take.about(0, 0.16))


def passing(take: Take) -> Staged:
    return take.staged(nearby(take, take.person, take.thing, 0.35, 1.3))


def watching(take: Take) -> Staged:
    """The thing is in flight, or in the hand of someone who is not in the photo."""
    anyhow = Rotation.from_quat(take.random.normal(size=4))
    take.thing = replace(moved(take.thing, anyhow), translation_m=take.between(0.6, 1.6) * UP)
    return take.staged(nearby(take, take.person, take.thing, 0.3, 1.3).arms(lively=0.5))


def jumping(take: Take) -> Staged:
    """Above a board that has left the feet."""
    spin = turn(take.about(0, 30), take.about(0, 20), take.between(0, 360))
    take.thing = replace(moved(take.thing, spin), translation_m=take.between(0.25, 0.6) * UP)
    level_m = take.thing.vertices_m()[:, 1].max() + take.between(0.05, 0.3)
    stance = take.stance((take.about(0, 0.12), level_m, take.about(0, 0.12)), take.about(90, 25))
    return take.staged(stance.standing(take.between(0.3, 0.9), apart_m=take.between(0.2, 0.38)).arms(lively=0.9))


def away_from_desk(take: Take) -> Staged:
    return at_desk(take, typing=False)
