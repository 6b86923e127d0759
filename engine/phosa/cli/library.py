"""`phosa library`: the categories that can be reconstructed, without a window."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Final, Literal, TypeAlias

from typer import Argument, Option, Typer

from phosa.cli.console import counted, note, say, stdout
from phosa.cli.options import number
from phosa.model.errors import PhosaError

if TYPE_CHECKING:
    from phosa.library.library import Library

app: Final = Typer(no_args_is_help=True, help="The categories that can be reconstructed.")

Axis: TypeAlias = Literal["+x", "-x", "+y", "-y", "+z", "-z"]  # as in `mesh_file`, which would slow `--help` down
CategoryName: TypeAlias = Annotated[str, Argument(metavar="CATEGORY")]
ExemplarName: TypeAlias = Annotated[str | None, Argument(metavar="EXEMPLAR", help="Just this one of its meshes.")]


def _library() -> "Library":
    from phosa.library.library import Library

    return Library()


def _exemplar_meant(library: "Library", category: str, typed: str | None) -> str | None:
    from phosa.library.names import folded

    if typed is None or library.has(category, typed):
        return typed
    return next((each.name for each in library.exemplars(category) if folded(each.name) == folded(typed)), typed)


def _origin(library: "Library", category: str, exemplar: str | None = None) -> str:
    if not library.is_built_in(category, exemplar):
        return "yours"
    return "changed" if library.is_changed(category, exemplar) else "built in"


@app.command("list")
def list_categories() -> None:
    """List the categories and exemplars: built in, changed or yours."""
    from rich import box
    from rich.table import Table

    library = _library()
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in "Category", "Origin", "Length", "Exemplars", "Parts in contact":
        table.add_column(heading, overflow="fold", no_wrap=heading in ("Origin", "Length"))
    for name, category in library.categories.items():
        usual = "built in" if library.is_built_in(name) else "yours"
        origins = {shape.name: _origin(library, name, shape.name) for shape in library.exemplars(name)}
        exemplars = ", ".join(each if origin == usual else f"{each} ({origin})" for each, origin in origins.items())
        parts = ", ".join(dict.fromkeys(pair.part for pair in category.pairs))
        table.add_row(name, _origin(library, name), f"{category.length_m:.2f} m", exemplars, parts)
    stdout.print(table, soft_wrap=False)
    say(f"Your categories and changes are kept in {library.folder}", style="dim")
    for problem in library.problems():
        note(problem)


@app.command()
def add(
    mesh: Annotated[Path, Argument(metavar="MESH", readable=False, help="An OBJ, PLY, STL, GLB, glTF or OFF file.")],
    category: Annotated[str, Option(metavar="NAME", help="New or not. One of the detector's is found in photos.")],
    length: Annotated[
        float, Option(metavar="METRES", parser=number, help="The real length of the mesh's longest side.")
    ],
    labels: Annotated[
        Path | None, Option(metavar="FILE", readable=False, help='{"labels": {"seat": [0-based vertex indices]}}')
    ] = None,
    pair: Annotated[
        list[str] | None,
        Option(metavar="PART:BODY_PART", help="What meets what, such as handle:right_palm; repeat for more."),
    ] = None,
    name: Annotated[str | None, Option("--name", metavar="NAME", help="The exemplar's. Otherwise the file's.")] = None,
    up: Annotated[Axis | None, Option(help="The file's axis that points up. Otherwise guessed.")] = None,
    forward: Annotated[Axis | None, Option(help="The way that its user faces. Otherwise guessed.")] = None,
    keep_holes: Annotated[bool, Option("--keep-holes", help="For masks that show what is behind its holes.")] = False,
    replace: Annotated[bool, Option("--replace", help="Replace the exemplar of that name.")] = False,
) -> None:
    """Add a mesh to your library, as an exemplar of a category."""
    from phosa.cli.adding import Addition

    Addition(mesh, category, length, labels, pair or [], name, up, forward, keep_holes, replace).add_to(_library())


@app.command()
def remove(category: CategoryName, exemplar: ExemplarName = None) -> None:
    """Delete a category or an exemplar of your own. Projects keep their copies."""
    library = _library()
    library.remove(category, exemplar := _exemplar_meant(library, category, exemplar))
    say(f"Removed {f'{exemplar} from ' if exemplar else ''}{category}.")


@app.command()
def reset(category: CategoryName, exemplar: ExemplarName = None) -> None:
    """Undo your changes to a built-in category or exemplar. Exemplars that you added stay."""
    library = _library()
    library.reset(category, exemplar := _exemplar_meant(library, category, exemplar))
    say(f"{f'{exemplar} of ' if exemplar else ''}{category} is as it was built in.")


@app.command()
def export(
    category: CategoryName,
    exemplar: Annotated[str | None, Argument(metavar="EXEMPLAR", help="Whose labels to write.")] = None,
    *,
    out: Annotated[Path, Option("--out", metavar="FILE", help="Its extension picks the format.")],
    proxy: Annotated[
        bool, Option("--proxy", help="Write the labels on the exemplar's proxy, as PHOSA fits it.")
    ] = False,
) -> None:
    """Write a category for another user, or an exemplar's labels.

    \b
    .phosa-category   its settings and all its exemplars
    .json             one exemplar's labels, with the matching OBJ beside it
    """
    from phosa.formats.category_file import CATEGORY_SUFFIX, export_category
    from phosa.formats.labels import write_labels
    from phosa.model.labelling import labelled_proxy

    library = _library()
    category = library.category(category).name
    shapes = {shape.name: shape for shape in library.exemplars(category)}
    for problem in library.problems():
        note(problem)
    if out.suffix.lower() == CATEGORY_SUFFIX and exemplar is None:
        export_category(library, category, out)
        say(f"Wrote {out}, with {counted(len(shapes), 'exemplar')}.")
    elif out.suffix.lower() == ".json":
        only = next(iter(shapes)) if len(shapes) == 1 else ""
        if not (shape := shapes.get(_exemplar_meant(library, category, exemplar) or only)):
            raise PhosaError(f"Name one exemplar of {category!r}, after the category: {', '.join(shapes)}.")
        write_labels(labelled_proxy(shape) if proxy else shape, out)
        say(f"Wrote {out} and {out.with_suffix('.obj')}.")
    else:
        raise PhosaError(f"End --out with {CATEGORY_SUFFIX} for a whole category, or .json for an exemplar's labels.")


@app.command("import")
def import_file(
    file: Annotated[Path, Argument(metavar="FILE.phosa-category", readable=False)],
    replace: Annotated[bool, Option("--replace", help="Even over your own settings and exemplars.")] = False,
) -> None:
    """Add a category that another user exported."""
    from phosa.formats.category_file import WouldReplaceError, import_category

    library = _library()
    try:
        name = import_category(library, file, replace).name
    except WouldReplaceError as error:
        raise PhosaError(f"{error} Add --replace to let it.") from error
    say(f"Imported {name}, which now has {counted(len(library.exemplars(name)), 'exemplar')}.")
    if library.is_changed(name):
        say("That changed a built-in category. `phosa library reset` undoes it.")
