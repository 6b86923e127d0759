"""A folder's results as the filmstrip lists them, and its filters. They are read off the GUI thread."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from phosa.formats.result_folder import Result, list_results, read_result
from phosa.formats.verdicts import Verdict, read_review
from phosa.model.errors import PhosaError
from phosa_gui.review.corrections import BEHIND_MARK


@dataclass(frozen=True)
class Frame:
    result: Result
    verdict: Verdict | None
    remark: str = ""  # on its verdict
    behind: bool = False  # its project has a correction that its other files lack

    @property
    def name(self) -> str:
        return self.result.folder.name


STATES: Final[Mapping[str, Callable[[Frame], bool]]] = {
    "All photos": lambda _: True,
    "To review": lambda frame: frame.verdict is None,
    "Accepted": lambda frame: frame.verdict is Verdict.ACCEPTED,
    "Rejected": lambda frame: frame.verdict is Verdict.REJECTED,
    "Corrected": lambda frame: frame.result.provenance.corrected,
}


@dataclass(frozen=True)
class Filter:
    state: str = next(iter(STATES))
    category: str | None = None
    text: str = ""  # a part of the name

    def passes(self, frame: Frame) -> bool:
        return (
            STATES[self.state](frame)
            and (self.category is None or any(each.category == self.category for each in frame.result.instances))
            and self.text.casefold() in frame.name.casefold()
        )


def read_frames(folder: Path) -> list[Frame]:
    """Least confident first. One photo's own folder is a list of one."""
    results = list_results(folder) or list(filter(None, [read_result(folder)]))
    if not results:
        raise PhosaError(f"{folder} holds no results. Open the folder that `phosa reconstruct` had as its --out.")
    return [_frame(each) for each in results]


def read_frame(folder: Path) -> Frame | None:
    return _frame(result) if (result := read_result(folder)) else None


def _frame(result: Result) -> Frame:
    behind = (result.folder / BEHIND_MARK).exists()
    try:
        verdict, outdated = read_review(result)
    except PhosaError as error:
        return Frame(result, None, str(error), behind)
    return Frame(result, verdict, f"It was {outdated}, and a run has replaced it since." if outdated else "", behind)
