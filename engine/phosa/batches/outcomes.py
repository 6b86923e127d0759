"""What became of each photo of a batch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from phosa.formats.result_folder import Result


class Status(StrEnum):
    RECONSTRUCTED = "reconstructed"
    SKIPPED = "already done"
    PASSED_OVER = "without those categories"
    FAILED = "failed"


@dataclass(frozen=True)
class Outcome:
    photo: Path  # or a folder that gave none
    folder: Path  # where its result is, or would have been
    status: Status
    result: Result | None = None
    seconds: Mapping[str, float] = field(default_factory=dict)  # that this run spent on it, by stage
    problem: str = ""  # one line that names the photo
    traceback: str = ""  # if the problem is a bug
