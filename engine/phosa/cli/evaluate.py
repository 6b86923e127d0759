"""`phosa evaluate`: how good the reconstructions are, against labels that the fit never sees."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Final

from rich.table import Table
from typer import Argument, Exit, Option, Typer

from phosa.cli import chamfer, keypoints, kitti, options
from phosa.cli.console import complain, counted, note, one_line, plain_table, say, stdout
from phosa.evaluation.figures import BODY_FIGURES, Figure, Mean
from phosa.model.errors import PhosaError
from phosa.model.settings import Settings

app: Final = Typer(no_args_is_help=True, help="Measure quality: on labelled photos, or against 3D truth.")

_FIGURES_FILE: Final = "figures.json"
_RESULTS_FOLDER: Final = "results"


@app.command()
def coco(
    data: Annotated[
        Path, Argument(metavar="DATA_DIR", readable=False, help="Holds images/, annotations.json and masks.json.")
    ],
    out: Annotated[Path, Option("--out", metavar="DIR", help="Where the figures, contact sheets and results go.")],
    automatic: Annotated[
        bool, Option("--automatic", help="Give the fit the photos alone, without masks.json.")
    ] = False,
    recipe: options.Recipe = "default",
    without: options.Without = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    only: Annotated[
        list[str] | None, Option(metavar="ID", help="Only this image id; repeat it, or join ids with commas, for more.")
    ] = None,
    results: Annotated[
        Path | None, Option(metavar="DIR", readable=False, help="Score these results, and fit nothing.")
    ] = None,
    models: options.Models = None,
    force: options.Force = False,
) -> None:
    """Reconstruct labelled photos, score the exported files, and draw contact sheets."""
    from phosa.evaluation.coco import by_category, encode_figures, overall, score_folder
    from phosa.evaluation.labels import given_masks, read_labels
    from phosa.evaluation.ranking import ranking
    from phosa.evaluation.sheets import write_sheets
    from phosa.formats.result_folder import photo_stem
    from phosa.library.atomic import write_atomically

    settings = Settings(recipe=recipe, without=tuple(without or ()), seed=seed, device=device)
    photos = read_labels(data, [each for ids in only or () for each in ids.split(",")])
    paths, run = [photo.path for photo in photos], None
    if not results:
        masks = None if automatic else given_masks(data)
        folders = _reconstruct(paths, out / _RESULTS_FOLDER, settings, masks, models, force)
        run = {"automatic": automatic, **asdict(settings)}
    elif automatic or models or force or settings != Settings():
        raise PhosaError(
            "--results fits nothing, so the options of a fit would do nothing. Leave out one or the other."
        )
    elif not results.is_dir():
        raise PhosaError(f"There is no folder {results}. Give --results the --out of phosa reconstruct.")
    else:
        folders = {path: results / photo_stem(path.name) for path in paths}

    scored = [score_folder(photo, folders.get(photo.path)) for photo in photos]
    for problem in filter(None, (each.problem for each in scored)):
        complain(problem)
    write_atomically(out / _FIGURES_FILE, encode_figures(scored, run))
    sheets = write_sheets(scored, out)
    stdout.print(_table({"all": overall(scored), **by_category(scored)}), soft_wrap=False)
    say(f"Scored {counted(len(scored), 'photo')}. Each figure stands above its number of cases.")
    if bodies := [f"{name} {mean.value:.2f}" for name, mean in overall(scored).items() if name in BODY_FIGURES]:
        say(
            f"Share of {counted(overall(scored)[Figure.LIMBS].count, 'body', 'bodies')} that pass: {', '.join(bodies)}."
        )
    if ranked := ranking(each.cases for each in scored):
        say(f"Confidence ranks the {ranked.failures} poor of {ranked.count} instances with AUROC {ranked.auroc:.2f}.")
    say(f"Wrote {_FIGURES_FILE} and {counted(len(sheets), 'contact sheet')} in {out}.")
    if failed := [each.photo.id for each in scored if not each.folder]:
        complain(f"{counted(len(failed), 'photo')} had no result, and failed every case: {', '.join(failed)}.")
        raise Exit(1)


app.command()(chamfer.synthetic)
app.command()(chamfer.meshes)
app.command()(kitti.kitti)
app.command()(keypoints.keypoints)


def _reconstruct(
    photos: Sequence[Path], out: Path, settings: Settings, masks: Path | None, models: Path | None, force: bool
) -> dict[Path, Path]:
    """The folder of each photo that did not fail. One that did may still have an older result, which must not count."""
    from phosa.batches.batch import Batch
    from phosa.batches.outcomes import Status
    from phosa.cli.batch import run

    outcomes = run(Batch(photos, out, settings, annotations=masks, models_folder=models, force=force))
    if reused := sum(outcome.status is Status.SKIPPED for outcome in outcomes):
        note(f"Reusing {counted(reused, 'earlier result')} from {out}. To measure changed code, use a new --out.")
    return {outcome.photo: outcome.folder for outcome in outcomes if outcome.status is not Status.FAILED}


def _table(rows: Mapping[str, Mapping[Figure, Mean]]) -> Table:
    figures = [figure for figure in Figure if figure not in BODY_FIGURES]
    table = plain_table(*figures)
    table.padding = (0, 0, 0, 1)
    for place, (name, row) in enumerate(rows.items()):
        values = (f"{row[figure].value:.2f}" if figure in row else "" for figure in figures)
        table.add_row(one_line(name), *values, style=None if place else "bold")
        table.add_row("", *(f"({row[figure].count})" if figure in row else "" for figure in figures), style="dim")
    return table
