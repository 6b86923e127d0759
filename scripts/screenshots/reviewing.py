"""Makes the pictures of docs/reviewing.md and docs/forced-choice.md, from the built-in example and crops of it."""

import random
import tempfile
from dataclasses import replace
from pathlib import Path

from shooting import fitted_example, shoot, wait_until

from phosa.fitting.pipeline import Engine
from phosa.formats.choices import CHOICES_FILE, Study, trials_of
from phosa.model.mask import Box, Mask
from phosa.model.settings import Settings
from phosa.results.folder import write_result
from phosa.results.provenance import finished_project
from phosa_gui.judging.window import JudgingWindow

# Left, top, right and bottom, as shares of the example's sides.
CROPS = {
    "park": (0, 0, 1, 1),
    "cyclist": (0.1, 0.1, 0.57, 0.95),
    "bench": (0.56, 0.25, 1, 0.85),
    "rider": (0.15, 0.15, 0.55, 0.65),
    "path": (0.3, 0.1, 0.9, 0.9),
    "lawn": (0.05, 0.1, 1, 0.7),
    "wheels": (0.1, 0.15, 0.75, 0.9),
}


def cropped(photo, annotations, name):
    left, top, right, bottom = (round(a * b) for a, b in zip(CROPS[name], (photo.width, photo.height) * 2, strict=True))
    width, height, inside = right - left, bottom - top, []
    for each in annotations:
        cells = each.mask.on_grid(Box(left, top, width, height), width, height)
        if mask := Mask.cropped_from(cells, Box(0, 0, width, height)):
            marks = each.landmarks and replace(each.landmarks, points_px=each.landmarks.points_px - (left, top))
            inside.append(replace(each, box=mask.box, mask=mask, landmarks=marks))
    return replace(photo, name=f"{name}.jpg", pixels=photo.pixels[top:bottom, left:right].copy()), inside


with tempfile.TemporaryDirectory() as scratch, fitted_example() as window:
    engine, example = Engine(print, "cpu"), (window.document.project.photo, window.document.annotations)
    runs = {recipe: Path(scratch, name) for recipe, name in (("default", "scenes"), ("independent", "alone"))}
    for recipe, name in (*(("default", each) for each in CROPS), ("independent", "park")):
        (photo, annotations), settings = cropped(*example, name), Settings(recipe)
        *_, last = engine.reconstruct(photo, settings, annotations)
        write_result(finished_project(photo, last, settings, annotations), runs[recipe] / name)

    window.files.open(runs["default"])
    for command in ("reject", "reject", "accept", "accept"):
        wait_until(lambda: window.review.on_show)
        window.commands[command].trigger()
    shoot(window, "reviewing.png")

    study = Study(trials_of(runs["default"], [runs["independent"]]), Path(scratch, CHOICES_FILE))
    judging = JudgingWindow(study, random.Random(0))
    judging.show()
    wait_until(lambda: judging.views.ready)
    shoot(judging, "forced-choice.png")
    judging.close()
