"""Where the built-in data and the user's own files live."""

import os
from pathlib import Path

from platformdirs import user_data_path


def resources_folder() -> Path:
    """Inside the package in a wheel, beside `engine` in a checkout."""
    package = Path(__file__).resolve().parents[1]
    return installed if (installed := package / "_resources").is_dir() else package.parents[1] / "resources"


def home_folder() -> Path:
    """The user's library, models and settings. `PHOSA_HOME` moves it."""
    return Path(os.environ.get("PHOSA_HOME") or user_data_path("phosa-studio", appauthor=False)).expanduser()
