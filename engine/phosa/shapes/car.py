"""Cars. The bonnet is at +Z, the ground at y = 0, and the middle of the length at z = 0."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Final

import numpy as np
from numpy.typing import ArrayLike

from phosa.model.appearance import Colour
from phosa.shapes.design import Design
from phosa.shapes.kit import BLACK, CHROME, RUBBER, Kit
from phosa.shapes.solid import LEFT, UP, Solid, both_sides, hull, lathe, plate

GLASS: Final = (44, 60, 74)
HEADLIGHT: Final = (236, 240, 244)
TAIL_LIGHT: Final = (186, 24, 28)
GRILLE: Final = (20, 21, 24)
NUMBER_PLATE: Final = (232, 230, 214)
# What each of a car's colours stands for. Any other is paint.
MATERIALS: Final = {
    GLASS: "glass", HEADLIGHT: "headlight", TAIL_LIGHT: "tail_light", GRILLE: "grille", NUMBER_PLATE: "plate",
    RUBBER: "tyre", CHROME: "rim", BLACK: "trim",
}  # fmt: skip
_ARCH_GAP_M: Final = 0.05


def _plan(kit: Kit, half_m: float, rear_m: float, front_m: float, bows_m: tuple[float, float]) -> np.ndarray:
    """The x and z of an outline seen from above, whose rear and front bow out by so much beyond its straight sides."""
    turn_rad = np.linspace(0, np.pi / 2, kit.pick(7, 3))
    across, out = np.cos(turn_rad) ** 0.62, np.sin(turn_rad) ** 0.62
    z_m = np.append(rear_m + bows_m[0] * (1 - out), front_m - bows_m[1] * (1 - out))
    left_m = np.column_stack([half_m * np.tile(across, 2), z_m])
    return np.vstack([left_m, left_m * (-1, 1)])


def _at(plan_m: np.ndarray, y_m: ArrayLike) -> np.ndarray:
    return np.insert(plan_m, 1, y_m, axis=1)


def _block(colour: Colour, x_m: ArrayLike, y_m: ArrayLike, z_m: ArrayLike) -> Solid:
    return hull(colour, np.stack(np.meshgrid(x_m, y_m, z_m), axis=-1).reshape(-1, 3))


def _inlaid(solid: Solid, cutters: list[Solid]) -> Iterator[Solid]:
    """Cut into pieces, each of the colour of the cutter that it lies in."""
    rest = solid.to_manifold()
    for cutter in cutters:
        inlay, rest = rest.split(cutter.to_manifold())
        if not inlay.is_empty():
            yield Solid.from_manifold(tuple(cutter.colours[0]), inlay)
    yield Solid.from_manifold(tuple(solid.colours[0]), rest)


@dataclass(frozen=True)
class Car(Design):
    category: ClassVar = "car"
    stretches: ClassVar = dict.fromkeys("xyz", 0.03)  # its shape model has the larger differences

    length_m: float = 4.62
    width_m: float = 1.8
    height_m: float = 1.45
    bonnet_m: float = 1.25  # from the nose to the windscreen's corners
    windscreen_m: float = 0.72  # this and the next two are lengths along the car
    rear_window_m: float = 0.62
    boot_m: float = 0.62
    nose_height_m: float = 0.74
    belt_height_m: float = 0.96  # where the windows start
    clearance_m: float = 0.19
    wheel_radius_m: float = 0.32
    overhangs_m: tuple[float, float] = (1.0, 0.88)  # beyond the rear axle, and the front one
    side_windows: int = 2
    glazed_share: float = 1.0  # of the cabin's side, from the front
    tail_light_m: tuple[float, float] = (0.42, 0.15)  # width and height
    headlight_m: tuple[float, float] = (0.42, 0.13)
    spokes: int = 5
    open_bed: bool = False
    colour: Colour = (58, 96, 158)

    @property
    def _axles_m(self) -> tuple[float, float]:
        return self.overhangs_m[0] - self.length_m / 2, self.length_m / 2 - self.overhangs_m[1]

    @property
    def _cabin_corners_m(self) -> np.ndarray:
        """The windscreen's bottom and top, then the rear window's top and bottom."""
        front_m, rear_m = self.length_m / 2 - self.bonnet_m, self.boot_m - self.length_m / 2
        belt_m, eaves_m = self.belt_height_m, self.height_m - 0.07
        low_m = self.width_m / 2 - 0.12
        high_m = low_m - 0.17
        z_m = front_m, front_m - self.windscreen_m, rear_m + self.rear_window_m, rear_m
        return np.column_stack([(low_m, high_m, high_m, low_m), (belt_m, eaves_m, eaves_m, belt_m + 0.05), z_m])

    @property
    def left_keypoints_m(self) -> np.ndarray:
        half_m, end_m, sill_m, radius_m = self.width_m / 2, self.length_m / 2, self.clearance_m, self.wheel_radius_m
        x_m, arch_m = 0.8 * half_m, radius_m + _ARCH_GAP_M
        nose = [(x_m, sill_m + 0.06, end_m - 0.17), (x_m, self.nose_height_m - 0.02, end_m - 0.22)]
        deck_m = self.belt_height_m + 0.02 - max(0.3 - self.boot_m, 0.0)
        tail = [(x_m, deck_m, 0.13 - end_m), (x_m, sill_m + 0.1, 0.12 - end_m)]
        top_m = radius_m + 0.87 * arch_m
        arch = [(sill_m, -0.95), (top_m, -0.5), (top_m, 0.5), (sill_m, 0.95)]
        arches = [(half_m - 0.02, y_m, z_m + share * arch_m) for z_m in self._axles_m for y_m, share in arch]
        wheels = [(half_m - 0.01, radius_m, z_m) for z_m in self._axles_m]
        return np.array([*nose, *self._cabin_corners_m, *tail, *arches, *wheels])

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        body, cabin = self._body(kit), self._cabin(kit)
        for z_m in self._axles_m:
            hub_m = (self.width_m / 2 - 0.01, self.wheel_radius_m, z_m)
            yield from both_sides(*(piece.moved(hub_m) for piece in self._wheel(kit)))
        if not kit.fine:
            yield from (body, cabin)
            return
        yield from _inlaid(self._hollowed(body), list(self._lamps_and_trim()))
        yield from _inlaid(cabin, list(self._windows()))
        x_m, y_m, z_m = self._cabin_corners_m[0]
        yield from both_sides(kit.box(self.colour, (x_m + 0.09, y_m + 0.06, z_m - 0.24), (0.2, 0.12, 0.1), 0.03))
        inner_m, arch_m = self.width_m / 2 - 0.25, self.wheel_radius_m + _ARCH_GAP_M
        heights_m = self.clearance_m - 0.02, self.wheel_radius_m + arch_m
        for axle_m in self._axles_m:
            yield _block(BLACK, (-inner_m, inner_m), heights_m, (axle_m - arch_m, axle_m + arch_m))

    def _body(self, kit: Kit) -> Solid:
        end_m, sill_m, belt_m, nose_m = self.length_m / 2, self.clearance_m, self.belt_height_m, self.nose_height_m
        cowl_m = self._cabin_corners_m[0, 2]
        heights_m = belt_m + 0.03, belt_m + 0.06, belt_m, 0.6 * nose_m + 0.4 * belt_m, nose_m
        tops_m = (-end_m, 0.4 - end_m, cowl_m, end_m - 0.5, end_m), heights_m

        def plan(side_in_m: float, ends_in_m: float) -> np.ndarray:
            half_m = self.width_m / 2 - side_in_m
            outline_m = _plan(kit, half_m, 0.6 * ends_in_m - end_m, end_m - ends_in_m, (0.42, 0.58))
            return np.vstack([outline_m, (half_m, cowl_m), (-half_m, cowl_m)])

        lifts_m = (-end_m, self._axles_m[0], self._axles_m[1], end_m), (0.11, 0.0, 0.0, 0.04)
        floor_m = plan(0.04, 0.05)
        rings_m = [_at(floor_m, sill_m + np.interp(floor_m[:, 1], *lifts_m))]
        rings_m += [_at(plan(0.0, 0.0), sill_m + share * (nose_m - sill_m)) for share in kit.pick((0.35, 0.6), (0.5,))]
        shoulder = (0.01, 0.04, 0.13), (0.04, 0.08, 0.05), (0.1, 0.16, 0.0), (0.4, 0.4, -0.035)
        for side_in_m, ends_in_m, down_m in kit.pick(shoulder, shoulder[::2]):
            outline_m = plan(side_in_m, ends_in_m)
            rings_m.append(_at(outline_m, np.interp(outline_m[:, 1], *tops_m) - down_m))
        return hull(self.colour, np.vstack(rings_m))

    def _cabin(self, kit: Kit) -> Solid:
        (low_m, belt_m, front_m), (high_m, eaves_m, brow_m), (_, _, nape_m), (_, _, rear_m) = self._cabin_corners_m
        rings_m = []
        for rise, bulge_m in kit.pick(((-0.16, 0.0), (0.5, 0.025), (1.0, 0.0)), ((-0.16, 0.0), (1.0, 0.01))):
            half_m = low_m + rise * (high_m - low_m) + bulge_m + 0.03
            back_m = max(rear_m + rise * (nape_m - rear_m) - bulge_m - 0.13, 0.05 - self.length_m / 2)
            outline_m = _plan(kit, half_m, back_m, front_m + rise * (brow_m - front_m) + bulge_m + 0.17, (0.22, 0.26))
            rings_m.append(_at(outline_m, belt_m + rise * (eaves_m - belt_m)))
        for in_m, down_m in kit.pick(((0.06, 0.025), (0.28, 0.0)), ((0.15, 0.0),)):
            outline_m = _plan(
                kit, high_m + 0.03 - in_m, nape_m - 0.13 + 1.5 * in_m, brow_m + 0.17 - 2 * in_m, (0.1, 0.1)
            )
            rings_m.append(_at(outline_m, self.height_m - down_m))
        return hull(self.colour, np.vstack(rings_m))

    def _hollowed(self, body: Solid) -> Solid:
        half_m, radius_m = self.width_m / 2, self.wheel_radius_m
        well = lathe(BLACK, [(x_m, radius_m + _ARCH_GAP_M) for x_m in (half_m - 0.27, half_m + 0.1)], 20)
        hollows = [*both_sides(*(well.moved((0.0, radius_m, z_m)) for z_m in self._axles_m))]
        if self.open_bed:
            z_m = 0.14 - self.length_m / 2, self._cabin_corners_m[3, 2] - 0.2
            hollows.append(_block(BLACK, (0.17 - half_m, half_m - 0.17), (2 * radius_m + 0.08, self.height_m), z_m))
        rest = body.to_manifold()
        for hollow in hollows:
            rest -= hollow.to_manifold()
        return Solid.from_manifold(self.colour, rest)

    def _lamps_and_trim(self) -> Iterator[Solid]:
        half_m, end_m, sill_m, nose_m = self.width_m / 2, self.length_m / 2, self.clearance_m, self.nose_height_m
        front_m, rear_m, tail_m = (end_m - 0.3, end_m + 1), (-end_m - 1, 0.3 - end_m), self.belt_height_m - 0.04
        (lamp_m, tall_m), (red_m, high_m) = self.headlight_m, self.tail_light_m
        inner_m, bumper_m = half_m - 0.05 - lamp_m, sill_m + 0.36 * (nose_m - sill_m)
        lamp = [(inner_m, nose_m - 0.06 - y_m, z_m) for y_m in (0.0, 0.8 * tall_m) for z_m in front_m]
        lamp += [(half_m, nose_m + 0.02 - y_m, z_m - 0.15) for y_m in (0.0, tall_m + 0.04) for z_m in front_m]
        yield from both_sides(hull(HEADLIGHT, lamp))
        yield from both_sides(_block(TAIL_LIGHT, (half_m - 0.05 - red_m, half_m), (tail_m - high_m, tail_m), rear_m))
        yield _block(NUMBER_PLATE, (-0.26, 0.26), (bumper_m - 0.02, bumper_m + 0.09), front_m)
        yield _block(NUMBER_PLATE, (-0.26, 0.26), (tail_m - 0.26, tail_m - 0.14), rear_m)
        yield _block(GRILLE, (0.04 - inner_m, inner_m - 0.04), (bumper_m + 0.15, nose_m - 0.07), front_m)
        yield _block(GRILLE, (-0.62 * half_m, 0.62 * half_m), (sill_m + 0.07, bumper_m - 0.03), front_m)
        yield _block(BLACK, (-half_m, half_m), (0.0, sill_m + 0.18), rear_m)

    def _windows(self) -> Iterator[Solid]:
        corners_m = self._cabin_corners_m
        for way in (1, -1):
            (low_m, belt_m, _), (high_m, eaves_m, z_m) = corners_m[::way][:2]
            pane = [(low_m - 0.06, belt_m + 0.045), (high_m - 0.05, eaves_m - 0.01)]
            yield hull(GLASS, [(side * x, y, z_m + way * d) for x, y in pane for side in (-1, 1) for d in (0.0, 3.0)])
        front_m = corners_m[:2] + np.array([(0.0, 0.03, -0.16), (0.0, -0.03, -0.05)])
        rear_m = corners_m[:1:-1] + np.array([(0.0, 0.02, 0.24), (0.0, -0.03, 0.14)])
        stops_m = np.linspace(front_m, front_m + self.glazed_share * (rear_m - front_m), self.side_windows + 1)
        stops_m[1:-1, :, 2] = stops_m[1:-1, :, 2].mean(axis=1, keepdims=True)  # pillars stand upright
        pillar_m = np.array([0.0, 0.0, 0.04])
        for ahead_m, behind_m in zip(stops_m[:-1] - pillar_m, stops_m[1:] + pillar_m, strict=True):
            yield plate(GLASS, [*ahead_m, *behind_m[::-1]], 2 * self.width_m)

    def _wheel(self, kit: Kit) -> Iterator[Solid]:
        """A left one, with its outer face at x = 0."""
        radius_m, rim_m = self.wheel_radius_m, 0.66 * self.wheel_radius_m
        if not kit.fine:
            yield lathe(RUBBER, [(-0.22, radius_m), (0.0, radius_m)], 12)
            return
        tyre_m = [(-0.22, radius_m - 0.02), (-0.19, radius_m), (-0.03, radius_m), (0.0, radius_m - 0.035), (0.0, rim_m)]
        yield lathe(RUBBER, [*tyre_m, (-0.03, rim_m - 0.01)], 20)
        yield lathe(CHROME, [(0.004, rim_m + 0.005), (0.004, rim_m - 0.02), (-0.03, rim_m - 0.02)], 20, loop=True)
        spoke = kit.box(CHROME, UP * rim_m / 2 - LEFT * 0.012, (0.03, rim_m - 0.02, 0.3 / self.spokes))
        yield from (spoke.turned(LEFT, 360 * index / self.spokes) for index in range(self.spokes))


EXEMPLARS = {
    "saloon": Car(),
    "hatchback": Car(
        4.05, 1.73, 1.48, 1.0, 0.72, 0.36, 0.22, 0.73, 0.95, 0.18, 0.305, (0.68, 0.82),
        tail_light_m=(0.3, 0.2), colour=(176, 48, 44),
    ),
    "estate": Car(
        4.66, 1.8, 1.48, 1.25, 0.72, 0.42, 0.22, overhangs_m=(1.04, 0.88), side_windows=3, colour=(150, 156, 164)
    ),
    "suv": Car(
        4.55, 1.86, 1.7, 1.22, 0.62, 0.3, 0.2, 0.95, 1.13, 0.28, 0.365, (0.94, 0.9), 3,
        tail_light_m=(0.34, 0.19), colour=(62, 92, 76),
    ),
    "van": Car(
        4.9, 1.92, 1.95, 0.85, 0.7, 0.1, 0.18, 0.92, 1.17, 0.24, 0.34, (0.95, 0.92), 3,
        tail_light_m=(0.17, 0.36), headlight_m=(0.38, 0.18), colour=(222, 222, 216),
    ),
    "pickup": Car(
        5.3, 1.88, 1.8, 1.35, 0.55, 0.12, 1.72, 1.05, 1.22, 0.35, 0.39, (1.22, 0.92),
        tail_light_m=(0.17, 0.34), headlight_m=(0.36, 0.18), open_bed=True, colour=(188, 122, 48),
    ),
}  # fmt: skip
