"""The built-in example, which needs no download."""

from pathlib import Path

from phosa.library.resources import resources_folder


def example_files() -> tuple[Path, Path]:
    """The photo, and a COCO file with its masks and keypoints."""
    folder = resources_folder() / "example"
    return folder / "example.jpg", folder / "annotations.json"
