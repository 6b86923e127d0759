"""Whether a user has accepted or rejected a result. A verdict names the result that it was given on."""

from enum import StrEnum
from typing import Final, NamedTuple

import msgspec

from phosa.formats.result_folder import Result
from phosa.library.atomic import write_atomically
from phosa.model.errors import PhosaError

VERDICT_FILE: Final = "verdict.json"


class Verdict(StrEnum):
    ACCEPTED = "accepted"
    REJECTED = "rejected"


class Review(NamedTuple):
    verdict: Verdict | None = None
    outdated: Verdict | None = None  # given on an earlier result for the photo, which a run has since replaced


class _VerdictFile(msgspec.Struct):
    verdict: Verdict | None
    result: str  # its origin's `identity`


def read_review(result: Result) -> Review:
    path = result.folder / VERDICT_FILE
    try:
        given = msgspec.json.decode(path.read_bytes(), type=_VerdictFile)
    except FileNotFoundError:
        return Review()
    except (OSError, ValueError) as error:
        raise PhosaError(f"Cannot read {path}. Accept or reject that photo again, or delete the file.") from error
    return Review(given.verdict) if given.result == result.origin.identity else Review(outdated=given.verdict)


def write_verdict(result: Result, verdict: Verdict | None) -> None:
    """None takes a verdict back."""
    if not result.folder.is_dir():
        raise PhosaError(f"{result.folder} is gone. Open its folder of results again.")
    write_atomically(
        result.folder / VERDICT_FILE, msgspec.json.encode(_VerdictFile(verdict, result.origin.identity)) + b"\n"
    )
