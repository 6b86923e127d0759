"""The commands and their options."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Final

from typer import Exit, Option, Typer

from phosa.cli import (
    ablation,
    bodies,
    compare,
    doctor,
    evaluate,
    exporting,
    keypoints,
    learning,
    library,
    models,
    options,
)
from phosa.cli.batch_options import with_batch_options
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
@with_batch_options
def reconstruct(batch: "partial[Batch]", out: Path, settings: Settings) -> None:
    """Reconstruct photos. Those that DIR already has, made the same way, are skipped."""
    _run(batch(out, settings))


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
app.command()(ablation.ablate)
app.command()(doctor.doctor)
