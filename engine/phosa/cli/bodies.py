"""`phosa body` and `phosa refit`: a user's own SMPL, SMPL-H and SMPL-X files as the body."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Final, TypeAlias

from typer import Argument, Exit, Option, Typer

from phosa.cli import options
from phosa.cli.console import complain, say
from phosa.model.errors import PhosaError

app: Final = Typer(no_args_is_help=True, help="Your own SMPL, SMPL-H and SMPL-X models.")

_REFITTED_FROM: Final = "refitted_from"  # among the versions, so that a later correction of the source is noticed
_HELP: Final = "An SMPL, SMPL-H or SMPL-X file, a name from `phosa body list`, or builtin."
Body: TypeAlias = Annotated[str | None, Option("--body", metavar="FILE|NAME", help=_HELP)]


def chosen(typed: str | None) -> str | None:
    """`Settings.body`."""
    if typed is None:
        return None
    from phosa.library.library import Library
    from phosa.shapes.smpl_body import chosen_body

    return chosen_body(typed, Library())


@app.command()
def add(file: Annotated[Path, Argument(metavar="FILE", readable=False, help="The model's .pkl or .npz.")]) -> None:
    """Make a body of a licensed file, and keep it in your library."""
    from phosa.api.options import add_body

    name = add_body(file)
    say(f"Added {name}. Fit with it by --body {name}, or choose it in the studio.")


@app.command("list")
def list_bodies() -> None:
    """List the bodies, each with a copy of its model that smplx opens without chumpy."""
    from phosa.library.bodies import BUILT_IN, Bodies

    say(f"{BUILT_IN}: the default")
    for name, licensed in (bodies := Bodies()).listed.items():
        say(f"{name}: {licensed.model.title}, from {licensed.file_name}")
        say(f"  {bodies.model_file(name)}", style="dim")


@app.command()
def remove(name: Annotated[str, Argument(metavar="NAME")]) -> None:
    """Delete a body from your library. Projects that use it open again once it is added again."""
    from phosa.library.bodies import Bodies

    Bodies().remove(name)
    say(f"Removed {name}.")


def refit(
    source: Annotated[
        Path, Argument(metavar="PROJECT.phosa|DIR", readable=False, help="A saved project, or a folder of results.")
    ],
    body: Annotated[str, Option("--body", metavar="FILE|NAME", help=_HELP)],
    out: options.Out,
    device: options.Device = "auto",
) -> None:
    """Fit finished results again with another body, keeping their corrections. Those already done are skipped."""
    from phosa.formats.placing import prepare_out
    from phosa.formats.result_folder import list_results, photo_stem, read_result

    name, failed = chosen(body), False
    if result := read_result(source):
        sources = {result.project: out / source.resolve().name}
    elif source.is_dir():
        sources = {each.project: out / each.folder.name for each in list_results(source)}
    else:
        sources = {source: out / photo_stem(source.name)}
    if not sources:
        raise PhosaError(f"{source} holds no results. Give the folder that a run's --out named.")
    prepare_out(out)
    for project, folder in sources.items():
        try:
            say(f"{project}: {_refit_one(project, folder, name, device)}")
        except PhosaError as error:
            failed = True
            complain(str(error) if str(project) in str(error) else f"{project}: {error}")
    if failed:
        raise Exit(1)


def _refit_one(path: Path, folder: Path, body: str | None, device: options.Device) -> str:
    import msgspec

    from phosa.api.scene import Scene
    from phosa.formats.project_file import load_project, read_manifest
    from phosa.formats.result_folder import read_result
    from phosa.results.existing import has_another_body

    source = hashlib.sha256(msgspec.json.encode(read_manifest(path))).hexdigest()[:16]
    if there := read_result(folder):
        made = there.origin.provenance
        if (made.versions.get(_REFITTED_FROM), made.settings.body) != (source, body) or has_another_body(there, body):
            raise PhosaError(
                f"{folder} was made with another body, or not from {path} as it is now. Move it, or use another --out."
            )
        return f"skipped, already done in {folder}"
    project = load_project(path)
    scene = Scene(replace(project, versions={**project.versions, _REFITTED_FROM: source}))
    scene.refit(body=body, device=device).write_result(folder)
    return f"wrote {folder}"
