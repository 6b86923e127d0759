"""Contact sheets: each overlay beside its side and top views, since a wrong scene can have a perfect overlay."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Final

from PIL import Image, ImageDraw, ImageOps

from phosa.evaluation.coco import ScoredPhoto
from phosa.evaluation.figures import BODY_FIGURES, POOR, Figure, means
from phosa.formats.png import png_bytes
from phosa.formats.result_folder import OVERLAY, VIEWS
from phosa.library.atomic import write_atomically, writing
from phosa.pictures.lettering import FAINT_INK, INK, PAPER, font

_COLUMNS: Final = 2
_PHOTOS_PER_SHEET: Final = 8
_PANEL_PX: Final = 326
_CAPTION_PX: Final = 56
_GUTTER_PX: Final = 14
_TEXT_PX: Final = 18
_ALARM: Final = (200, 40, 40)
_PAIR_FIGURES: Final = (Figure.CONTACT, Figure.PLACED, Figure.APART, Figure.FACING)

_Phrase = tuple[str, tuple[int, int, int]]


def write_sheets(scored: Sequence[ScoredPhoto], out: Path) -> list[Path]:
    """Replaces those of an earlier run, which may have had more."""
    sheets = []
    for number, start in enumerate(range(0, len(scored), _PHOTOS_PER_SHEET), start=1):
        sheets.append(out / f"contact-sheet-{number:03}.png")
        write_atomically(sheets[-1], png_bytes(_sheet(scored[start : start + _PHOTOS_PER_SHEET])))
    with writing(out):
        for stale in set(out.glob("contact-sheet-[0-9][0-9][0-9].png")) - set(sheets):
            stale.unlink()
    return sheets


def _sheet(scored: Sequence[ScoredPhoto]) -> Image.Image:
    wide_px, high_px = 3 * _PANEL_PX + _GUTTER_PX, _PANEL_PX + _CAPTION_PX + _GUTTER_PX
    columns, rows = min(len(scored), _COLUMNS), math.ceil(len(scored) / _COLUMNS)
    sheet = Image.new("RGB", (columns * wide_px + _GUTTER_PX, rows * high_px + _GUTTER_PX), "white")
    for place, each in enumerate(scored):
        row, column = divmod(place, _COLUMNS)
        sheet.paste(_cell(each), (_GUTTER_PX + column * wide_px, _GUTTER_PX + row * high_px))
    return sheet


def _cell(scored: ScoredPhoto) -> Image.Image:
    cell = Image.new("RGB", (3 * _PANEL_PX, _PANEL_PX + _CAPTION_PX), PAPER)
    # The figures need no picture, so one that is missing only leaves its place empty.
    with suppress(OSError), Image.open(scored.folder / OVERLAY if scored.folder else scored.photo.path) as overlay:
        cell.paste(ImageOps.pad(overlay.convert("RGB"), (_PANEL_PX, _PANEL_PX), color=PAPER), (0, _CAPTION_PX))
    if scored.folder:
        with suppress(OSError), Image.open(scored.folder / VIEWS) as views:
            side_and_top = views.crop((views.width // 3, 0, views.width, views.height))
            cell.paste(side_and_top.resize((2 * _PANEL_PX, _PANEL_PX)), (_PANEL_PX, _CAPTION_PX))
    pen, lettering = ImageDraw.Draw(cell), font(_TEXT_PX)
    for line, phrases in enumerate((_photo_phrases(scored), _pair_phrases(scored))):
        x_px = 8.0
        for text, colour in phrases:
            pen.text((x_px, 5 + line * (_TEXT_PX + 6)), text, colour, lettering)
            x_px += pen.textlength(text, lettering) + _TEXT_PX
    return cell


def _photo_phrases(scored: ScoredPhoto) -> Iterator[_Phrase]:
    yield f"#{scored.photo.id}", INK
    if not scored.folder:
        yield "NO RESULT", _ALARM
    for figure, mean in means(case for case in scored.cases if case.figure not in _PAIR_FIGURES).items():
        poor = mean.value > 0 if figure is Figure.PHANTOM else mean.value < POOR
        if figure not in BODY_FIGURES or mean.value < 1:
            yield f"{figure} {mean.value:.2f} ({mean.count})", _ALARM if poor else FAINT_INK


def _pair_phrases(scored: ScoredPhoto) -> Iterator[_Phrase]:
    if pair := scored.photo.pair:
        state = {True: "touching", False: "not touching", None: "touch unknown"}[pair.touching]
        yield f"{pair.object.category}, {'riding' if pair.riding else state}", INK
    for case in scored.cases:
        if case.figure in _PAIR_FIGURES:
            amounts = (
                f"{amount:.0f} deg" if name.endswith("_deg") else f"{100 * amount:.1f} cm"
                for name, amount in case.measured.items()
            )
            verdict = "ok" if case.value else "fails"
            yield f"{case.figure} {verdict}: {next(amounts, 'missing')}", FAINT_INK if case.value else _ALARM
