"""One file from a project, in any of `ALL_FORMATS`."""

import io
from collections.abc import Callable, Collection
from pathlib import Path

from phosa.formats.atomic import write_atomically
from phosa.formats.excerpt import Excerpt
from phosa.formats.export import ALL_FORMATS, EXPORT_FORMATS, export_scene, suffix_among
from phosa.formats.project_packing import png_bytes
from phosa.model.project import Project


def export(
    project: Project, path: Path, only: Collection[str] | None = None, progress: Callable[[float], None] | None = None
) -> None:
    """With `only`, just the instances that have those ids. If `progress` raises, nothing is written."""
    if (suffix := suffix_among(ALL_FORMATS, path)) in EXPORT_FORMATS:
        export_scene(project, path, only)
    else:
        write_atomically(path, _draw(Excerpt.of(project, only), suffix, progress or (lambda _: None)))


def _draw(excerpt: Excerpt, suffix: str, progress: Callable[[float], None]) -> bytes:
    # These load Numba, which the other formats do not need.
    from phosa.pictures.overlay import draw_overlay

    overlay = draw_overlay(excerpt.project.photo, excerpt.drawn)
    if suffix == ".png":
        return png_bytes(overlay)
    overlay.save(buffer := io.BytesIO(), "JPEG", quality=92, subsampling="4:4:4")
    return buffer.getvalue()
