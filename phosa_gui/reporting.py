"""Where the parts' news goes: failures and notices to the banner, and progress to the status bar."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from phosa_gui.main_window import MainWindow


def route_news(window: "MainWindow") -> None:
    banner, status, document, shelf = window.banner, window.status, window.document, window.shelf
    for worker in (window.engine, window.fit, window.files, window.review, window.exports):
        worker.failed.connect(banner.error)
    for noticed in (window.fit.noticed, window.sharing.noticed):
        noticed.connect(banner.notice)
    for refused in (document.refused, shelf.failed):
        refused.connect(banner.refusal)
    for overtaken in (document.version_changed, shelf.history.indexChanged):
        overtaken.connect(banner.drop_refusal)
    for writer in (window.files, window.review, window.exports, shelf):
        writer.reported.connect(status.report)
        writer.failed.connect(lambda: status.report(""))
    document.hinted.connect(status.show_hint)
    window.exports.progressed.connect(status.show_progress)
    status.cancel.clicked.connect(window.exports.cancel)
