"""The commands and their options."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Final

from typer import Argument, Exit, Option, Typer

from phosa.cli import evaluate, library, options
from phosa.cli.console import complain, say
from phosa.model.settings import Settings

app: Final = Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(library.app, name="library")
app.add_typer(evaluate.app, name="evaluate")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"PHOSA Studio {version('phosa-studio')}")
        raise Exit


@app.callback()
def _phosa(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Turn a photo into a metric 3D scene of its people and the things they use. For the window, run phosa-studio."""


@app.command()
def reconstruct(
    paths: Annotated[
        list[Path],
        Argument(metavar="PHOTO|FOLDER", readable=False, help="Photos, or folders to search at any depth."),
    ],
    out: options.Out,
    annotations: Annotated[
        Path | None, Option(metavar="COCO.json", readable=False, help="Use these masks, boxes and keypoints.")
    ] = None,
    focal: Annotated[
        float | None, Option(metavar="PX", help="The focal length. Otherwise EXIF's, or else the photo's longer side.")
    ] = None,
    principal: Annotated[
        tuple[float, float] | None,
        Option(metavar="CX CY", help="The principal point, in pixels. Otherwise the photo's centre."),
    ] = None,
    recipe: options.Recipe = "default",
    without: options.Without = None,
    weight: options.Weight = None,
    device: options.Device = "auto",
    seed: options.Seed = 0,
    models: options.Models = None,
    force: options.Force = False,
) -> None:
    """Reconstruct photos. Those that DIR already has, made the same way, are skipped."""
    settings = Settings(
        recipe=recipe,
        without=tuple(without or ()),
        seed=seed,
        device=device,
        focal_px=focal,
        principal_px=principal,
        weights=tuple(map(options.term_and_factor, weight or ())),
    )
    _run(paths, out, settings, annotations, models, force)


@app.command()
def demo(out: options.Out, device: options.Device = "auto", force: options.Force = False) -> None:
    """Reconstruct the built-in example. It needs no download."""
    from phosa.library.example import example_files

    photo, annotations = example_files()
    _run([photo], out, Settings(device=device), annotations, None, force)


def _run(
    paths: list[Path], out: Path, settings: Settings, annotations: Path | None, models: Path | None, force: bool
) -> None:
    from phosa.cli.batch import Status, reconstruct_photos
    from phosa.cli.inputs import find_photos

    photos, problems = find_photos(paths, out)
    for problem in problems:
        complain(problem)
    outcomes = reconstruct_photos(
        photos, out, settings, annotations_file=annotations, models_folder=models, force=force
    )
    tally = Counter(outcome.status for outcome in outcomes)
    if len(outcomes) > 1:
        say(f"{len(outcomes)} photos: {', '.join(f'{tally[status]} {status}' for status in Status if tally[status])}.")
    if problems or tally[Status.FAILED]:
        raise Exit(1)


@app.command()
def export(
    project: Annotated[Path, Argument(metavar="PROJECT.phosa", readable=False, help="A saved project.")],
    out: Annotated[Path, Option("--out", metavar="FILE", help="Its extension picks the format.")],
    only: Annotated[
        list[str] | None, Option(metavar="ID", help="Export just this instance, such as person-1; repeat for more.")
    ] = None,
) -> None:
    """Write a project, or some of its instances, in another format.

    \b
    .glb          scene with skinned people and the photo's camera
    .obj .ply     meshes
    .json         the scene's numbers
    .npz          body parameters
    .png .jpg     overlay at full size
    .mp4          turntable video
    .html         3D page that works offline
    .phosa        project
    """
    from phosa.cli.progress import fraction_bar
    from phosa.formats.project_file import PROJECT_SUFFIX, load_project
    from phosa.results.existing import refuse_if_corrected
    from phosa.results.export import export as write_export

    loaded = load_project(project)
    if out.suffix.lower() == PROJECT_SUFFIX:
        refuse_if_corrected(out)
    with fraction_bar(f"Writing {out.name}") as show:
        write_export(loaded, out, only or None, show)
    say(f"Wrote {out}.")
