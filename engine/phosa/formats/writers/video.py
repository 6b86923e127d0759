"""Frames as an MP4 that browsers and QuickTime play: H.264, 4:2:0, with its index first."""

import subprocess
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Final

from PIL import Image

from phosa.formats.ffmpeg import NO_WINDOW, ffmpeg_program
from phosa.model.errors import PhosaError

# Players guess the colours of an untagged video, and not all alike.
_COLOURS: Final = "scale=out_color_matrix=bt709,setparams=color_primaries=bt709:color_trc=iec61966-2-1:colorspace=bt709"
_OUTPUT: Final = f"-vf {_COLOURS} -pix_fmt yuv420p -c:v libx264 -preset veryfast -crf 18 -movflags +faststart"


def encode_video(frames: Iterable[Image.Image], size_px: tuple[int, int], frames_per_s: int) -> bytes:
    """The frames are RGB, with even sides."""
    program = ffmpeg_program("A video")
    source = f"-loglevel error -f rawvideo -pix_fmt rgb24 -s {size_px[0]}x{size_px[1]} -r {frames_per_s} -i -"
    with tempfile.TemporaryDirectory(prefix="phosa-") as folder:
        video, log = Path(folder, "video.mp4"), Path(folder, "log")
        with (
            log.open("wb") as errors,
            suppress(BrokenPipeError),  # FFmpeg has stopped, and its log says why
            subprocess.Popen(
                [program, *source.split(), *_OUTPUT.split(), video],
                stdin=subprocess.PIPE,
                stdout=errors,
                stderr=errors,
                creationflags=NO_WINDOW,
            ) as encoder,
        ):
            assert encoder.stdin
            for frame in frames:
                encoder.stdin.write(frame.tobytes())
        if encoder.wait():
            cause = " ".join(log.read_text(errors="replace").split())[:160] or f"status {encoder.returncode}"
            raise PhosaError(f"FFmpeg could not make the video ({cause}). Check the free disk space, and try again.")
        return video.read_bytes()
