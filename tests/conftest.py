import os
import tempfile
from pathlib import Path

import pytest

from phosa.library.library import Library
from phosa.library.resources import home_folder


def pytest_configure(config):
    """No test reads or writes the real user's library or settings. Only the downloaded models are shared."""
    (models := home_folder() / "models").mkdir(parents=True, exist_ok=True)
    config.add_cleanup((home := tempfile.TemporaryDirectory(prefix="phosa-home-")).cleanup)
    (Path(home.name) / "models").symlink_to(models.resolve(), target_is_directory=True)
    os.environ["PHOSA_HOME"] = home.name


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under `--dist loadgroup`, a file's tests share their fixtures, and only one process at a time opens windows."""
    for item in items:
        group = "window" if item.path.parent.name == "gui" or "qapp" in item.fixturenames else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def library():
    return Library()


@pytest.fixture(scope="session")
def coco_folder():
    if not (data := os.environ.get("PHOSA_TEST_DATA")):
        pytest.skip("set PHOSA_TEST_DATA to the folder that holds coco/")
    return Path(data) / "coco"


@pytest.fixture(scope="session")
def planted(library):
    """`person-1` rides `bicycle-1` and `person-2` sits on `bench-1`, with exact masks and landmarks."""
    from phosa.shapes.example_scene import example_scene

    return example_scene(library)
