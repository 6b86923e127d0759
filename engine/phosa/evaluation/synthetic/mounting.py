"""Ways of using a thing that stands by itself: vehicles, benches and boards."""

import numpy as np

from phosa.evaluation.synthetic.solids import Solid
from phosa.evaluation.synthetic.staging import Staged, Take
from phosa.evaluation.synthetic.stances import FREE, SIDES, UP, Stance, moved, turn


def _grip(take: Take, stance: Stance, side: str, of_sign: int) -> None:
    grip_m = take.part_m("handlebar", of_sign)
    on_m = grip_m[grip_m[:, 1] >= np.median(grip_m[:, 1]) - 0.02].mean(axis=0)
    stance.palm(side, on_m + np.array([take.about(0, 0.012), 0.016, -0.008]), turn(0, take.between(-45, 0)).apply(-UP))


def _astride(take: Take, person_at_m: np.ndarray, rest: str) -> Stance:
    """With feet on the part named `rest`, or one on the ground."""
    stance = take.stance(person_at_m, take.about(0, 3)).knees(75, apart_deg=8 if rest == "pedal" else 30)
    reach_m = take.part_m("handlebar")[:, 2].mean() - person_at_m[2]
    lean_deg = np.clip(110 * (reach_m / take.person.scale - 0.45), 0, 55)
    stance.leaning(0.45 * lean_deg + take.about(0, 5), lean_deg + take.about(0, 5))
    stance.points_m["seat"] = person_at_m + 0.02 * UP
    for side, sign in SIDES.items():
        on_m = take.part_m(rest, sign).mean(axis=0) + np.array([0.015 * sign, 0.006, take.between(-0.05, 0.0)])
        stance.foot(side, on_m, sign * take.between(0, 12), take.between(0, 25))
        if take.chance(0.92):
            _grip(take, stance, side, sign)
    return stance


def _saddle_m(take: Take) -> np.ndarray:
    seat_m = take.part_m("seat")
    if "pedal" in take.thing.shape.parts:
        return take.top_m("seat", 0, seat_m[:, 2].mean() - take.between(0.04, 0.08))
    return take.top_m("seat", take.about(0, 0.01), seat_m[:, 2].max() - take.between(0.2, 0.36))


def pedalling(take: Take) -> Staged:
    stance = _astride(take, _saddle_m(take), "pedal")
    if take.chance(0.2):  # out of the saddle
        stance.points_m["seat"] += (0, take.between(0.06, 0.12), take.between(0.08, 0.18))
    return take.tilted(take.staged(stance), 0, take.about(0, 6))


def driving(take: Take) -> Staged:
    saddle_m = _saddle_m(take)
    staged = take.staged(_astride(take, saddle_m, "footrest"))
    if take.companion and take.chance(0.7):
        place_m = take.top_m("seat", 0, saddle_m[2] - take.between(0.28, 0.36))
        stance = Stance(take.random, take.companion, place_m).knees(95, apart_deg=40).arms(lively=0)
        stance.points_m["seat"] = place_m + 0.02 * UP
        staged = staged._replace(people=(*staged.people, stance.posed(Solid(take.thing), Solid(staged.people[0]))))
    return take.tilted(staged, 0, take.about(0, 22 if take.chance(0.3) else 4))


def waiting_astride(take: Take) -> Staged:
    """Stopped, with a foot down."""
    saddle_m, pedals = _saddle_m(take), "pedal" in take.thing.shape.parts
    stance = _astride(take, saddle_m, "pedal" if pedals else "footrest")
    if pedals:  # its saddle is too high to reach the ground from
        stance.points_m["seat"] += (0, FREE, take.between(0.2, 0.28))
    for side in [take.side()[0]] if take.chance(0.6) else SIDES:
        ahead_m = stance.points_m["seat"][2] + take.between(0.05, 0.25)
        tiptoe_deg = take.between(0, 40)
        on_m = np.array([SIDES[side] * take.between(0.28, 0.4), 0.1 * np.sin(np.radians(tiptoe_deg)), ahead_m])
        stance.foot(side, on_m, pitch_deg=tiptoe_deg)
    return take.staged(stance)


def pushing(take: Take) -> Staged:
    _, sign = take.side(0.7)
    near, far = ("right", "left") if sign > 0 else ("left", "right")
    bar_m = take.part_m("handlebar", sign).mean(axis=0)
    place_m = (sign * take.between(0.36, 0.55), 0, bar_m[2] - take.between(0.25, 0.55))
    stance = take.stance(place_m, -sign * take.between(0, 35)).standing(stride_m=take.about(0, 0.17))
    _grip(take, stance, far, sign)
    if take.chance(0.5):
        _grip(take, stance, near, -sign)
    elif take.chance(0.6):
        stance.palm(near, _saddle_m(take) + 0.02 * UP, -UP)
    return take.staged(stance)


def sitting(take: Take) -> Staged:
    seat_m, solids, people = take.part_m("seat"), [Solid(take.thing)], []
    along_m, backless = seat_m[:, 0].max() - 0.27, "backrest" not in take.thing.shape.parts
    for person in filter(None, (take.person, take.companion)):
        ahead_m = seat_m[:, 2].max() - take.between(0.17, 0.33) * person.scale
        place_m = take.top_m("seat", take.between(-along_m, along_m), ahead_m)
        stance = Stance(take.random, person, place_m, take.about(0, 14))
        slouch_deg = take.between(-22, 12)
        stance.leaning(slouch_deg, slouch_deg + take.between(5, 28), take.about(0, 14))
        people.append(stance.seated().hands_on_thighs().posed(*solids))
        solids.append(Solid(people[-1]))
    staged = Staged(take.thing, tuple(people))
    return staged._replace(thing=moved(take.thing, turn(180))) if backless and take.chance(0.5) else staged


def standing_on_bench(take: Take) -> Staged:
    seat_m = take.part_m("seat")
    place_m = take.top_m("seat", take.between(-0.5, 0.5) * seat_m[:, 0].max(), seat_m[:, 2].mean())
    return take.staged(take.stance(place_m, take.about(0, 20)).standing(stride_m=take.about(0, 0.03)).arms(0.6))


def _on_deck(take: Take, spread_m: float, ahead_m: float, crouch: float) -> Stance:
    """Sideways, with one foot towards each end."""
    _, sign = take.side()
    yaw_deg = sign * take.between(55, 95)
    stance = take.stance(take.top_m("deck", 0, ahead_m), yaw_deg).balanced(crouch).arms(lively=0.75)
    for side, foot_sign in SIDES.items():
        on_m = take.top_m("deck", take.about(0, 0.02), ahead_m - sign * foot_sign * spread_m)
        stance.foot(side, on_m, foot_sign * take.between(0, 28))
    return stance


def skating(take: Take) -> Staged:
    spread_m = take.between(0.2, 0.33) * np.ptp(take.part_m("deck")[:, 2])
    staged = take.staged(_on_deck(take, spread_m, take.about(0, 0.03), take.between(0.08, 0.9)))
    if take.chance(0.5):  # on a ramp, or in the air
        return take.tilted(staged, take.about(0, 16), take.about(0, 14), take.between(0.05, 0.8))
    return staged


def scooting(take: Take) -> Staged:
    """One foot on the board, and the other pushing off the ground."""
    (side, sign), ahead_m = take.side(), take.between(0.0, 0.18)
    stance = take.stance((-0.08 * sign, 0, ahead_m - 0.12), take.about(0, 12)).standing().arms(lively=0.4)
    stance.leaning(12, take.between(10, 30)).foot(side, take.top_m("deck", 0, ahead_m))
    pusher_m = np.array([-sign * take.between(0.2, 0.3), 0, ahead_m - take.between(0.0, 0.5)])
    return take.staged(stance.foot("right" if sign > 0 else "left", pusher_m))


def surfing(take: Take) -> Staged:
    ahead_m = take.between(-0.25, 0.02) * np.ptp(take.part_m("deck")[:, 2])
    stance = _on_deck(take, take.between(0.22, 0.36) * take.person.scale, ahead_m, take.between(0.2, 1.0))
    return take.tilted(take.staged(stance), take.about(-3, 10), take.about(0, 15))
