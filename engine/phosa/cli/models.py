"""`phosa models`."""

from pathlib import Path
from typing import Annotated, Final

from typer import Option, Typer

from phosa.cli import options
from phosa.cli.console import note, say

app: Final = Typer(no_args_is_help=True, rich_markup_mode=None, help="Get the networks' weights ahead of time.")


@app.command()
def download(
    out: Annotated[
        Path | None, Option("--out", metavar="FOLDER", help="Also copy them all here, to carry to another machine.")
    ] = None,
    models: options.Models = None,
) -> None:
    """Download and check every model, so that this machine needs no network."""
    from rich.progress import TaskID

    from phosa.cli.progress import new_progress
    from phosa.library.resources import home_folder
    from phosa.model.snapshot import Download, Notice
    from phosa.perception.downloads import copy_models, download_models

    def report(news: Download | Notice) -> None:
        if isinstance(news, Notice):
            note(news.text)
            return
        if news.name not in tasks:
            say(f"Downloading {news.name}")
            tasks[news.name] = progress.add_task(news.name)
        progress.update(tasks[news.name], total=news.total_bytes or None, completed=news.done_bytes)

    folder = models or home_folder() / "models"
    tasks: dict[str, TaskID] = {}
    with new_progress() as progress:
        download_models(folder, report)
    say("Every model is on this machine, which now needs no network.")
    if out:
        copy_models(folder, out)
        say(f"Copied them to {out}. On another machine, give it to --models, or put it where `phosa doctor` says.")
