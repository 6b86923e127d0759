"""Kills a studio at a random moment, while it only edits, saves and autosaves. Run as a program, it is that studio."""

import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import psutil

from phosa.formats.project_file import load_project
from phosa.library.resources import home_folder


def faults_after_a_kill(project, chance, engine_command):
    """The project's seed counts its edits."""
    faults, command = [], [sys.executable, __file__, project, *engine_command]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as studio:
        saved = [studio.stdout.readline() for _ in range(2)]
        family = psutil.Process(studio.pid).children(recursive=True)
        time.sleep(chance.uniform(0, 0.3))
        studio.kill()
        saved += studio.stdout.readlines()
    if load_project(project).settings.seed < int(saved[-1]):
        faults.append("A save that was reported is lost.")
    for copy in home_folder().glob("autosave/*/*.phosa"):
        load_project(copy)
    deadline_s = time.monotonic() + 60
    while (alive := any(map(_is_running, family))) and time.monotonic() < deadline_s:
        time.sleep(0.05)
    return faults + ["The engine is left behind."] * alive + ["There was no engine."] * (not family)


def _is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def main(project, *engine_command):
    from PySide6.QtCore import QTimer

    from phosa.model.edits import Refit
    from phosa_gui import autosave, files, loading
    from phosa_gui.display import start_application
    from phosa_gui.main_window import MainWindow

    def save_and_report(saved, path):
        save_project(saved, path)
        print(saved.settings.seed, flush=True)

    def edit_and_save():
        if document.editable:
            document.edit(Refit(), label="edit", settings=replace(document.settings, seed=document.settings.seed + 1))
            if not window.files.writing:
                window.files.save()

    application, save_project = start_application(), files.save_project
    autosave._DELAY_MS, files.save_project = 0, save_and_report
    loading.import_slow_modules = lambda: time.sleep(600)  # drawing meshes would only take time
    window = MainWindow(engine_command)
    document = window.document
    window.show()
    window.files.open(Path(project))
    (timer := QTimer(interval=20)).timeout.connect(edit_and_save)
    timer.start()
    application.exec()


if __name__ == "__main__":
    main(*sys.argv[1:])
