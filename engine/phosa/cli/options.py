"""The options that several commands share."""

import re
from pathlib import Path
from typing import Annotated, TypeAlias

from typer import BadParameter, Option

from phosa.model.settings import WEIGHT_RANGE, DeviceName, RecipeName, RendererName, SegmenterName
from phosa.model.terms import TERM_NAMES


def number(typed: str | float) -> float:
    """With a decimal point or comma."""
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text := str(typed).strip()):
        raise BadParameter(f"{text} can be read in two ways. Type {text.replace(',', '')} or {text.replace(',', '.')}.")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise BadParameter(f"{text!r} is not a number.") from None


Out: TypeAlias = Annotated[
    Path, Option("--out", metavar="DIR", help="Where the results go, in one folder for each photo.")
]
Recipe: TypeAlias = Annotated[
    RecipeName,
    Option(help="default is our best; paper is the paper's objective; independent stops before the arrangement."),
]
Without: TypeAlias = Annotated[
    list[str] | None, Option(metavar="TERM", help=f"Leave out a term; repeat for more. One of {', '.join(TERM_NAMES)}.")
]
Weight: TypeAlias = Annotated[
    list[str] | None,
    Option(
        metavar="TERM=FACTOR",
        help=f"Multiply a term's weight by {WEIGHT_RANGE[0]:g} to {WEIGHT_RANGE[1]:g}; repeat for more.",
    ),
]
Device: TypeAlias = Annotated[DeviceName, Option(help="auto takes an NVIDIA GPU if one works.")]
Seed: TypeAlias = Annotated[int, Option(metavar="N", help="The same seed gives the same scene.")]
Models: TypeAlias = Annotated[
    Path | None, Option(metavar="FOLDER", help="Read the networks' weights from this folder.")
]
Force: TypeAlias = Annotated[
    bool, Option("--force", help="Replace results that were made differently. Corrected and accepted ones are kept.")
]
Segmenter: TypeAlias = Annotated[SegmenterName, Option(help="What finds the masks: DETR with SAM, or Detectron2.")]
Detectron2Config: TypeAlias = Annotated[
    Path | None, Option(metavar="FILE.yaml", readable=False, help="Your own model's config. Otherwise PointRend's.")
]
Detectron2Weights: TypeAlias = Annotated[
    Path | None, Option(metavar="FILE", readable=False, help="Your own model's weights.")
]
Renderer: TypeAlias = Annotated[RendererName, Option(help="The rasteriser of the silhouette and depth terms.")]
Sizes: TypeAlias = Annotated[
    Path | None, Option(metavar="SIZES.json", readable=False, help="Expect these sizes, as from phosa learn-sizes.")
]
TimeLimit: TypeAlias = Annotated[
    float, Option(metavar="SECONDS", parser=number, help="Give up on a photo after this long, and go on to the next.")
]
Scheduler: TypeAlias = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster. Its workers need no shared disk.")
]


def term_and_factor(weight: str) -> tuple[str, float]:
    term, _, factor = weight.partition("=")
    try:
        return term, number(factor)
    except BadParameter:
        raise BadParameter(f"{weight!r} is not TERM=FACTOR, such as collision=2.", param_hint="--weight") from None
