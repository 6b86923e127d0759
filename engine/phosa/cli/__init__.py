"""The `phosa` command. Each command imports its heavy parts when it runs, so that `--help` is instant."""

import io
import sys

from phosa.model.errors import PhosaError


def main() -> None:
    from phosa.cli.app import app
    from phosa.cli.console import complain

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a file's name may not fit the terminal's encoding
    try:
        app(prog_name="phosa")
    except PhosaError as error:
        complain(str(error))
        sys.exit(1)
