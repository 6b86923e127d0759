"""JSON that a person may have edited: in an editor's encoding, and with slips that must be pointed out."""

import json
import re
from typing import Final, TypeVar

import msgspec

_SHOWN_CHARACTERS: Final = 30  # on either side of a slip
# By what stands before and after the place where the parser stopped.
_USUAL_SLIPS: Final = (
    (r":\s*-?\d+,", r"\d", "a decimal comma, where JSON needs a point"),
    (r",\s*", r"[\]}]", "a comma too many"),
    ("", r"['\u201c\u201d]", "a quotation mark other than the plain double one"),
    ("", r"//|/\*|#", "a comment, which JSON does not allow"),
    ("", r"NaN|-?Infinity", "a number that is not finite"),
)

T = TypeVar("T")


def decode_edited(content: bytes, kind: type[T], strict: bool = True) -> T:
    """Raises a ValueError that names the field, or else quotes the line."""
    if (encoding := json.detect_encoding(content)) != "utf-8":  # as Notepad and PowerShell write
        content = content.decode(encoding).encode()
    try:
        return msgspec.json.decode(content, type=kind, strict=strict)
    except msgspec.ValidationError:
        raise
    except msgspec.DecodeError as error:
        place = re.search(r"\(byte (\d+)\)", str(error))
        raise ValueError(_slip(content, int(place[1])) if place else "it is empty or cut off") from None
    except UnicodeDecodeError:
        raise ValueError("it is not saved as UTF-8") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _slip(content: bytes, place: int) -> str:
    before = content[max(place - _SHOWN_CHARACTERS, 0) : place].decode(errors="ignore")
    after = content[place : place + _SHOWN_CHARACTERS].decode(errors="ignore")
    found = (slip for left, right, slip in _USUAL_SLIPS if re.search(f"{left}$", before) and re.match(right, after))
    line, shown = content.count(b"\n", 0, place) + 1, " ".join((before + after.split("\n")[0]).split())
    return f"line {line} has {next(found, 'something that is not JSON')}, near {shown!r}"
