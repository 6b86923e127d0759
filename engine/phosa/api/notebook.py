"""What a notebook shows of a scene. None of it needs a network, a widget or an extension."""

import base64
import html
import io
from typing import Final

from phosa.formats.writers.excerpt import Excerpt
from phosa.formats.writers.page import encode_page
from phosa.model.project import Project

_HEIGHT_PX: Final = 520
_PICTURE_PX: Final = 960


def display_bundle(project: Project) -> dict[str, str]:
    """The 3D page, and the overlay for viewers that run no scripts."""
    from phosa.pictures.overlay import draw_overlay  # loads Numba

    page = html.escape(encode_page(Excerpt.of(project, None)).decode()).encode("ascii", "xmlcharrefreplace").decode()
    frame = f'<iframe sandbox="allow-scripts" style="width: 100%; height: {_HEIGHT_PX}px; border: 0" srcdoc="{page}">'
    draw_overlay(project.photo, project.scene, _PICTURE_PX).save(picture := io.BytesIO(), "JPEG", quality=88)
    return {"text/html": f"{frame}</iframe>", "image/jpeg": base64.b64encode(picture.getvalue()).decode()}
