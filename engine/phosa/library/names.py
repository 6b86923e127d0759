"""The names that users type, and the file names that stand for them."""

import hashlib
import re
import unicodedata
from typing import Final

from phosa.model.errors import PhosaError

MAX_NAME_LENGTH: Final = 60
# Windows' devices, and the one file in a category's folder that is no exemplar's.
_RESERVED_STEMS: Final = re.compile(r"con|prn|aux|nul|com\d|lpt\d|category")


def folded(text: str) -> str:
    """As the detector and COCO files spell their classes: `Teddy_Bear` is `teddy bear`."""
    return " ".join(re.sub("[-_]", " ", unicodedata.normalize("NFC", text.lower())).split())


def check_name(text: str) -> str:
    """A typed name as the library keeps it."""
    if fault := name_fault(name := folded(text)):
        raise PhosaError(f"That name {fault}. Choose another.")
    return name


def name_fault(name: str) -> str | None:
    if not name.strip():
        return "is empty"
    if len(name) > MAX_NAME_LENGTH:
        return f"is longer than {MAX_NAME_LENGTH} characters"
    if any(unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in name):
        return "holds a character that cannot be shown"
    return None


def file_stem(name: str) -> str:
    """Safe on every file system, and different for every name. A plain name stands for itself."""
    if re.fullmatch(r"[a-z0-9_]+", name) and not _RESERVED_STEMS.fullmatch(name):
        return name
    legible = "_".join(re.findall(r"[a-z0-9]+", name.lower()))[:24] or "name"
    return f"{legible}-{hashlib.sha256(name.encode(errors='surrogatepass')).hexdigest()[:12]}"


def category_stem(category: str) -> str:
    return file_stem(folded(category).replace(" ", "_"))
