"""What the studio remembers between starts."""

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
            return msgspec.json.decode(str(self.value("recent", "[]")), type=list[RecentFile])
        except msgspec.DecodeError:
            return []

    def remember(self, path: Path, annotations: Path | None = None) -> None:
        latest = RecentFile(str(path.absolute()), str(annotations.absolute()) if annotations else None)
        files = [latest, *(file for file in self.recent_files if file.path != latest.path)]
        self.setValue("recent", msgspec.json.encode(files[:_MOST_RECENT]).decode())

    @property
    def folder(self) -> Path:
        """Where file dialogs start."""
        return Path(recent[0].path).parent if (recent := self.recent_files) else Path.cwd()
