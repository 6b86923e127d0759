import os
from pathlib import Path

import pytest

from phosa.library.library import Library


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
