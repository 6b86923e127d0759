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
