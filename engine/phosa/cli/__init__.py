"""The `phosa` command. Each command imports its heavy parts when it runs, so that `--help` is instant."""

import io
import sys

from phosa.model.errors import PhosaError


def main() -> None:
    from phosa.cli.app import app
    from phosa.cli.console import complain
    from phosa.library.atomic import explained

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a file's name may not fit the terminal's encoding
    try:
        app(prog_name="phosa")
    except (PhosaError, OSError) as error:  # the disk may also fill under a library's cache, or under `> log`
        complain(str(explained(error) if isinstance(error, OSError) else error))
        sys.exit(1)
