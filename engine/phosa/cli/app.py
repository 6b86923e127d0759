"""The commands and their options."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Final

from typer import Argument, Exit, Option, Typer

from phosa.batches import TIME_LIMIT_S
from phosa.cli import bodies, compare, doctor, evaluate, exporting, keypoints, learning, library, models, options
from phosa.cli.console import say
from phosa.model.settings import Settings

if TYPE_CHECKING:
    from phosa.batches.batch import Batch

app: Final = Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(library.app, name="library")
app.add_typer(bodies.app, name="body")
app.add_typer(evaluate.app, name="evaluate")
app.add_typer(models.app, name="models")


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
        Argument(
            metavar="PHOTO|FOLDER|COCO.json",
            readable=False,
            help="Photos, folders to search at any depth, or one COCO file with its photos.",
        ),
    ],
    out: options.Out,
    annotations: Annotated[
        Path | None, Option(metavar="COCO.json", readable=False, help="Use these masks, boxes and keypoints.")
    ] = None,
    images: Annotated[
        Path | None, Option(metavar="FOLDER", readable=False, help="Where a COCO file's photos are, if not beside it.")
    ] = None,
    category: Annotated[
        list[str] | None, Option(metavar="NAME", help="Take only the photos that show one; repeat for more.")
    ] = None,
    focal: Annotated[
        float | None,
        Option(
            metavar="PX",
            parser=options.number,
            help="The focal length. Otherwise EXIF's, or else the photo's longer side.",
        ),
    ] = None,
    principal: Annotated[
        tuple[float, float] | None,
        Option(
            metavar="CX CY", parser=options.number, help="The principal point, in pixels. Otherwise the photo's centre."
        ),
    ] = None,
    body: bodies.Body = None,
    recipe: options.Recipe = "default",
    without: options.Without = None,
    weight: options.Weight = None,
    device: options.Device = "auto",
    seed: options.Seed = 0,
    sizes: options.Sizes = None,
    segmenter: options.Segmenter = "builtin",
    detectron2_config: options.Detectron2Config = None,
    detectron2_weights: options.Detectron2Weights = None,
    renderer: options.Renderer = "builtin",
    models: options.Models = None,
    time_limit: options.TimeLimit = TIME_LIMIT_S,
    scheduler: options.Scheduler = None,
    force: options.Force = False,
) -> None:
    """Reconstruct photos. Those that DIR already has, made the same way, are skipped."""
    from phosa.batches.batch import Batch
    from phosa.formats.sizes_file import read_sizes

    settings = Settings(
        recipe=recipe,
        without=tuple(without or ()),
        seed=seed,
        device=device,
        focal_px=focal,
        principal_px=principal,
        weights=tuple(map(options.term_and_factor, weight or ())),
        sizes=read_sizes(sizes) if sizes else (),
        segmenter=segmenter,
        detectron2_config=detectron2_config,
        detectron2_weights=detectron2_weights,
        renderer=renderer,
        body=bodies.chosen(body),
    )
    _run(
        Batch(
            paths,
            out,
            settings,
            annotations=annotations,
            images=images,
            categories=category or (),
            time_limit_s=time_limit,
            scheduler=scheduler,
            models_folder=models,
            force=force,
        )
    )


@app.command()
def demo(out: options.Out, device: options.Device = "auto", force: options.Force = False) -> None:
    """Reconstruct the built-in example. It needs no download."""
    from phosa.batches.batch import Batch
    from phosa.library.example import example_files

    photo, annotations = example_files()
    _run(Batch(photo, out, Settings(device=device), annotations=annotations, force=force))


def _run(batch: "Batch") -> None:
    from phosa.cli.batch import run

    if any(outcome.problem for outcome in run(batch)):
        raise Exit(1)


app.command()(bodies.refit)
app.command()(exporting.export)
app.command()(learning.learn_sizes)
app.command()(keypoints.train_keypoints)
app.command()(compare.compare)
app.command()(compare.ablate)
app.command()(doctor.doctor)
