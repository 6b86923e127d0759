"""One web page that shows a folder of results. It lies in that folder, and needs no network."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, Final
from urllib.parse import quote

import jinja2

from phosa.formats.result_folder import OVERLAY, SCENE_GLB, SCENE_JSON, VIEWS, Result, listed
from phosa.formats.verdicts import read_review
from phosa.model.errors import PhosaError

GALLERY: Final = "gallery.html"
GALLERY_START: Final = b"<!doctype html>\n<!-- A PHOSA Studio gallery. Each run writes it anew. -->\n"


def _standing(result: Result) -> str:
    try:
        verdict, outdated = read_review(result)
    except PhosaError:
        return "verdict unreadable"
    return verdict or (f"redone since it was {outdated}" if outdated else "")


def _card(result: Result, name: str) -> dict[str, Any]:
    def link(file: str) -> str:
        return f"./{quote(os.fsencode(result.folder.name))}/{quote(os.fsencode(file))}"

    return {
        "name": name,
        "confidence": result.confidence,
        "weakest": next((each.id for each in result.instances if each.confidence == result.confidence), ""),
        "contents": listed(each.category for each in result.instances),
        "contacts": result.contact_count,
        "standing": _standing(result),
        "corrected": result.provenance.corrected,
        "picture": link(result.picture.name),
        "overlay": link(OVERLAY),
        "links": {
            "Views": link(VIEWS),
            "GLB": link(SCENE_GLB),
            "JSON": link(SCENE_JSON),
            "Project": link(result.project.name),
        },
    }


def encode_gallery(
    title: str, results: Sequence[Result], names: Mapping[Path, str] | None = None, failures: Sequence[str] = ()
) -> bytes:
    """In the order given. `names` says, by folder, what to call a photo if not by its file's name."""
    source = files(__name__).joinpath("gallery.html").read_text(encoding="utf-8")
    page = jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True).render(
        title=title,
        cards=[_card(each, (names or {}).get(each.folder, each.provenance.photo_name)) for each in results],
        categories=Counter(each.category for result in results for each in result.instances).most_common(),
        failures=failures,
    )
    return GALLERY_START + page.encode(errors="replace")
