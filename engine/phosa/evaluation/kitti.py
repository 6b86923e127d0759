"""Cars against KITTI's 3D boxes (Geiger, Lenz and Urtasun 2012)."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Final, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from phosa.model.errors import PhosaError
from phosa.model.mask import Box
from phosa.model.scene import Instance, Scene
from phosa.model.wireframes import yaw_deg

# KITTI's "moderate" cars.
_MOST_TRUNCATION, _MOST_OCCLUSION, _LEAST_HEIGHT_PX = 0.3, 1, 25
_LEAST_IOU: Final = 0.5
_UP: Final = np.array([0.0, -1.0, 0.0])  # the labels turn about the camera's own vertical


class LabelledCar(NamedTuple):
    box: Box
    depth_m: float  # of its middle
    yaw_deg: float  # as `wireframes.yaw_deg` has it


class Frame(NamedTuple):
    photo: Path
    focal_px: float
    principal_px: tuple[float, float]
    cars: tuple[LabelledCar, ...]


class Case(NamedTuple):
    """A labelled car. The rest is None if it was not found."""

    frame: str
    box: Box
    instance: str | None = None
    back_to_front: bool | None = None
    yaw_error_deg: float | None = None  # once turned round, if it is back to front
    depth_error: float | None = None  # as a share of the true depth; above 0 is too far


def _cars(labels: str, ahead_m: float) -> Iterator[LabelledCar]:
    for kind, *numbers in map(str.split, filter(str.strip, labels.splitlines())):
        truncation, occlusion, _, left, top, right, bottom, *_, depth_m, turn_rad = map(float, numbers[:14])
        clear = truncation <= _MOST_TRUNCATION and occlusion <= _MOST_OCCLUSION
        if kind == "Car" and clear and bottom - top >= _LEAST_HEIGHT_PX:
            box = Box(left + 0.5, top + 0.5, right - left, bottom - top)
            yield LabelledCar(box, depth_m + ahead_m, -float(np.degrees(turn_rad)))


def _frame(photo: Path) -> Frame:
    calibration, labels = (photo.parents[1] / folder / f"{photo.stem}.txt" for folder in ("calib", "label_2"))
    try:
        rows = dict(line.split(":", 1) for line in calibration.read_text("ascii").splitlines() if ":" in line)
        projection = np.array(rows["P2"].split(), float).reshape(3, 4)
        # The labels are in another camera's frame, and P2's last column leads from that one to the photo's.
        offset_m = np.linalg.solve(projection[:, :3], projection[:, 3])
        cars = tuple(_cars(labels.read_text("ascii"), float(offset_m[2])))
    except OSError as error:
        raise PhosaError(f"Cannot read {error.filename}: {error.strerror}. Each photo needs both its files.") from None
    except (ValueError, KeyError):
        raise PhosaError(f"{calibration} or {labels} is not in KITTI's format. Copy them again.") from None
    # KITTI puts the first pixel's centre at 0, and we at 0.5.
    focal_px, x_px, y_px = projection[0, 0].item(), projection[0, 2].item() + 0.5, projection[1, 2].item() + 0.5
    return Frame(photo, focal_px, (x_px, y_px), cars)


def read_frames(data: Path) -> list[Frame]:
    photos = sorted(path for path in (data / "image_2").glob("*") if path.suffix.lower() in (".png", ".jpg"))
    if not photos:
        raise PhosaError(f"There are no photos in {data / 'image_2'}. Give the folder that holds image_2 and calib.")
    return [_frame(photo) for photo in photos]


def _case(frame: Frame, label: LabelledCar, car: Instance | None) -> Case:
    if not car or (found_deg := yaw_deg(car, _UP)) is None:
        return Case(frame.photo.stem, label.box)
    error_deg = abs((found_deg - label.yaw_deg + 180) % 360 - 180)
    own_m = (car.vertices_m() - car.translation_m) @ car.rotation
    middle_m = car.translation_m + car.rotation @ (own_m.min(axis=0) + own_m.max(axis=0)) / 2
    errors = error_deg > 90, min(error_deg, 180 - error_deg), float(middle_m[2] / label.depth_m - 1)
    return Case(frame.photo.stem, label.box, car.id, *errors)


def cases(frame: Frame, scene: Scene) -> list[Case]:
    """Each fitted car answers for one label at most."""
    fitted = [each for each in scene.instances if each.category == "car"]
    ious = np.array([[label.box.iou(each.observation.mask.box) for each in fitted] for label in frame.cars])
    ious = (ious * (ious >= _LEAST_IOU)).reshape(len(frame.cars), len(fitted))
    pairs = zip(*linear_sum_assignment(ious, maximize=True), strict=True)
    found = {row: fitted[column] for row, column in pairs if ious[row, column]}
    return [_case(frame, label, found.get(row)) for row, label in enumerate(frame.cars)]


def figures(scored: Sequence[Case]) -> dict[str, float]:
    """The share found, and means over those. Without the figures that have no case."""
    columns = {
        "found": [each.instance is not None for each in scored],
        **{name: [getattr(each, name) for each in scored if each.instance] for name in Case._fields[3:]},
    }
    return {name: float(np.abs(values).mean()) for name, values in columns.items() if values}
