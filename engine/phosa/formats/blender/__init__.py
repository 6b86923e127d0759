"""The files beside a GLB that open it in Blender, lined up with its photo."""

import io
from importlib.resources import files
from pathlib import PurePath
from typing import Final

from PIL import Image

from phosa.model.photo import Photo

_MAX_SIDE_PX: Final = 8192  # the largest texture that every graphics card takes


def blender_names(glb_name: str) -> tuple[str, str]:
    """Of the script and the photo."""
    stem = PurePath(glb_name).stem
    return f"{stem}.blender.py", f"{stem}.photo.jpg"


def blender_files(glb_name: str, photo: Photo) -> dict[str, bytes]:
    """The script is the same for every scene, since it finds the others by its own name."""
    picture = Image.fromarray(photo.pixels)
    picture.thumbnail((_MAX_SIDE_PX, _MAX_SIDE_PX))
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=92)
    script = files(__name__).joinpath("script.py").read_bytes()
    return dict(zip(blender_names(glb_name), (script, jpeg.getvalue()), strict=True))
