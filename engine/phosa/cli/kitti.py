"""`phosa evaluate kitti`: cars from the photo and its camera alone, against their 3D boxes."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Final

from typer import Argument, Option

from phosa.cli import options
from phosa.cli.console import counted, say
from phosa.cli.progress import fraction_bar
from phosa.model.settings import Settings

_FIGURES_FILE: Final = "figures.json"
_LINES: Final = {
    "found": "Found: {:.0%}",
    "back_to_front": "Back to front: {:.0%}",
    "yaw_error_deg": "Mean yaw error, flips aside: {:.1f} degrees",
    "depth_error": "Mean depth error: {:.1%}",
}


def kitti(
    data: Annotated[Path, Argument(metavar="DATA_DIR", readable=False, help="Holds image_2/, calib/ and label_2/.")],
    out: Annotated[Path, Option("--out", metavar="DIR", help="Where the figures and each frame's overlay go.")],
    without: options.Without = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    models: options.Models = None,
) -> None:
    """Find and fit the cars of KITTI frames, and score their heading and distance."""
    from phosa.cli.news import new_report
    from phosa.evaluation.kitti import cases, figures, read_frames
    from phosa.fitting.pipeline import Engine
    from phosa.formats.json_text import strict_json
    from phosa.formats.photo import read_photo
    from phosa.formats.png import png_bytes
    from phosa.library.atomic import write_atomically, writing
    from phosa.pictures.overlay import draw_overlay

    settings, frames, scored = Settings(without=tuple(without or ()), seed=seed, device=device), read_frames(data), []
    with writing(out):
        out.mkdir(parents=True, exist_ok=True)
    engine = Engine(new_report(), device, models)
    with fraction_bar(f"Fitting {counted(len(frames), 'frame')}") as progress:
        for done, frame in enumerate(frames, start=1):
            photo = read_photo(frame.photo)
            *_, last = engine.reconstruct(
                photo, replace(settings, focal_px=frame.focal_px, principal_px=frame.principal_px)
            )
            scored += cases(frame, last.scene)
            write_atomically(out / f"{frame.photo.stem}.png", png_bytes(draw_overlay(photo, last.scene)))
            progress(done / len(frames))
    means = figures(scored)
    write_atomically(out / _FIGURES_FILE, strict_json({**means, "cars": [each._asdict() for each in scored]}))
    say(f"Scored {counted(len(scored), 'car')} in {counted(len(frames), 'frame')}.")
    for name, mean in means.items():
        say(_LINES[name].format(mean))
    say(f"Wrote {_FIGURES_FILE} and {counted(len(frames), 'overlay')} in {out}.")
