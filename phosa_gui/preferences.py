"""What the studio remembers between starts."""

import json
from pathlib import Path
from typing import Final

import msgspec
from PySide6.QtCore import QObject, QSettings

from phosa.library.resources import home_folder

_MOST_RECENT: Final = 6


class RecentFile(msgspec.Struct, frozen=True):
    path: str
    annotations: str | None = None


class Preferences(QSettings):
    def __init__(self, parent: QObject) -> None:
        super().__init__(str(home_folder() / "studio.ini"), QSettings.Format.IniFormat, parent)

    @property
    def recent_files(self) -> list[RecentFile]:
        try:
            return msgspec.convert(json.loads(str(self.value("recent", "[]"))), list[RecentFile])
        except (json.JSONDecodeError, msgspec.ValidationError):
            return []

    def remember(self, path: Path, annotations: Path | None = None) -> None:
        latest = RecentFile(str(path.absolute()), str(annotations.absolute()) if annotations else None)
        files = [latest, *(file for file in self.recent_files if file.path != latest.path)]
        # The standard library's JSON also takes a file name that is not valid Unicode.
        self.setValue("recent", json.dumps([msgspec.structs.asdict(file) for file in files[:_MOST_RECENT]]))

    @property
    def folder(self) -> Path:
        """Where file dialogs start."""
        return Path(recent[0].path).parent if (recent := self.recent_files) else Path.cwd()
