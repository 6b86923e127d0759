"""Frames as an MP4 that browsers and QuickTime play: H.264, 4:2:0, with its index first."""

import re
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Final

from PIL import Image

from phosa.formats.ffmpeg import NO_WINDOW, ffmpeg_program
from phosa.model.errors import PhosaError

# Players guess the colours of an untagged video, and not all alike.
_COLOURS: Final = "scale=out_color_matrix=bt709,setparams=color_primaries=bt709:color_trc=iec61966-2-1:colorspace=bt709"
_OUTPUT: Final = f"-y -f mp4 -vf {_COLOURS} -pix_fmt yuv420p -c:v libx264 -preset veryfast -crf 18 -movflags +faststart"


def write_video(frames: Iterable[Image.Image], path: Path, size_px: tuple[int, int], frames_per_s: int) -> None:
    """The frames are RGB, with even sides."""
    source = f"-loglevel error -f rawvideo -pix_fmt rgb24 -s {size_px[0]}x{size_px[1]} -r {frames_per_s} -i -"
    command = [ffmpeg_program("A video"), *source.split(), *_OUTPUT.split(), f"file:{path}"]
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log, creationflags=NO_WINDOW) as encoder,
    ):
        assert encoder.stdin
        for frame in frames:
            try:
                encoder.stdin.write(frame.tobytes())
            except OSError:  # FFmpeg has stopped, and its log says why. Windows raises no `BrokenPipeError`.
                break
        encoder.communicate()
        if encoder.returncode:
            log.seek(0)
            first_line = re.sub(r"\[.*? @ \w+\]", "", log.readline().decode(errors="replace"))  # without its addresses
            cause = first_line.strip()[:160] or f"status {encoder.returncode}"
            raise PhosaError(f"FFmpeg could not make the video ({cause}). Check the free disk space, and try again.")
