"""`phosa export`, for one project or a folder of results."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from phosa.cli.console import counted, say
from phosa.model.errors import PhosaError


def export(
    source: Annotated[
        Path, Argument(metavar="PROJECT.phosa|DIR", readable=False, help="A saved project, or a folder of results.")
    ],
    out: Annotated[
        Path | None, Option("--out", metavar="FILE", help="Its extension picks the format. Optional for a DIR.")
    ] = None,
    only: Annotated[
        list[str] | None, Option(metavar="ID", help="Export just this instance, such as person-1; repeat for more.")
    ] = None,
    accepted: Annotated[bool, Option("--accepted", help="Take only the results of DIR that were accepted.")] = False,
) -> None:
    """Write a project, or a folder of results, in another format.

    \b
    From a project:
      .glb            scene with skinned people and camera; beside it, the photo and a Blender script
      .obj .ply       meshes
      .json           the scene's numbers
      .coco.json      masks and keypoints
      .contacts.json  the vertices that touch
      .keypoints.json objects' keypoints and yaw
      .npz            body parameters
      .png .jpg       overlay at full size
      .mp4            turntable video
      .html           3D page that works offline
      .phosa          project

    \b
    From a DIR:
      a new folder    copies, with contacts, a CSV index and a COCO file
      .csv            the index alone
      .json           the COCO file alone
    """
    from phosa.formats.result_folder import read_result

    if result := read_result(source):
        source = result.project
    if os.path.isdir(source):  # noqa: PTH112 - `Path.is_dir` raises where access is denied
        if only:
            raise PhosaError(f"--only picks instances of one project, and {source} is a folder. Leave it out.")
        _export_results(source, out, accepted)
    elif accepted:
        raise PhosaError(f"--accepted picks among a folder of results, and {source} is none. Give a run's --out.")
    elif out:
        _export_project(source, out, only or None)
    else:
        raise BadParameter("Name the file to write.", param_hint="--out")


def _export_results(folder: Path, out: Path | None, accepted: bool) -> None:
    from phosa.cli.progress import fraction_bar
    from phosa.results.dataset import export_results

    with fraction_bar(f"Exporting {folder.name}") as show:
        out, count = export_results(folder, out, accepted=accepted, progress=show)
    say(f"Wrote {out}, with {counted(count, 'accepted result' if accepted else 'result')}.")


def _export_project(path: Path, out: Path, only: list[str] | None) -> None:
    from phosa.cli.progress import fraction_bar
    from phosa.formats.project_file import PROJECT_SUFFIX, load_project
    from phosa.formats.writers.blender import blender_names
    from phosa.results.existing import refuse_if_corrected
    from phosa.results.export import export as write_export

    project = load_project(path)
    if out.suffix.lower() == PROJECT_SUFFIX:
        refuse_if_corrected(out)
    with fraction_bar(f"Writing {out.name}") as show:
        write_export(project, out, only, show)
    say(f"Wrote {out}.")
    if out.suffix.lower() == ".glb":
        say("Beside it, for Blender, are {} and the whole photo as {}.".format(*blender_names(out.name)))
