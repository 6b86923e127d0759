"""FFmpeg is under the GPL, so it must stay a program of its own, and never be loaded as a library."""

import subprocess
from typing import Final

import imageio_ffmpeg

from phosa.model.errors import PhosaError

NO_WINDOW: Final[int] = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def ffmpeg_program(needed_by: str) -> str:
    try:
        return imageio_ffmpeg.get_ffmpeg_exe()
    except RuntimeError as error:  # a system for which the package has no build
        raise PhosaError(f"{needed_by} needs FFmpeg. Install it, so that the command ffmpeg runs.") from error
