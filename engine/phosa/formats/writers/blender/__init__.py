"""The files beside a GLB that open it in Blender, lined up with its photo."""

from importlib.resources import files
from pathlib import PurePath
from typing import Final

from phosa.formats.jpeg import jpeg_bytes
from phosa.model.photo import Photo

_MAX_SIDE_PX: Final = 16_384  # the largest texture that graphics cards take


def blender_names(glb_name: str) -> tuple[str, str]:
    """Of the script and the photo."""
    stem = PurePath(glb_name).stem
    return f"{stem}.blender.py", f"{stem}.photo.jpg"


def blender_files(glb_name: str, photo: Photo) -> dict[str, bytes]:
    """The script is the same for every scene, since it finds the others by its own name."""
    script = files(__name__).joinpath("script.py").read_bytes()
    return dict(zip(blender_names(glb_name), (script, jpeg_bytes(photo.pixels, _MAX_SIDE_PX, quality=92)), strict=True))
