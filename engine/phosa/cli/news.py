"""What the engine has to say while it works."""

from phosa.cli.console import note
from phosa.model.snapshot import Download, Notice, Report


def new_report() -> Report:
    """It tells of every notice, and of each download once."""
    announced: set[str] = set()

    def tell(news: Download | Notice) -> None:
        if isinstance(news, Notice):
            note(news.text)
        elif news.name not in announced:
            announced.add(news.name)
            size = f" ({news.total_bytes / 1e6:.0f} MB)" if news.total_bytes >= 1e6 else ""
            note(f"Downloading {news.name}{size}, this once.")

    return tell
