import pytest

import phosa
import smpl_files

FILE_NAMES = {"smpl": "SMPL_NEUTRAL.pkl", "smplh": "SMPLH_MALE.pkl", "smplx": "SMPLX_NEUTRAL.npz"}


@pytest.fixture(scope="session")
def scene():
    return phosa.reconstruct(*phosa.example_files())


class Models(dict):
    """By type: a generated model, its file, and its name in the library. Each is made when it is first asked for."""

    def __init__(self, body, folder):
        self._body, self._folder = body, folder

    def __missing__(self, model_type):
        generated = smpl_files.generate(self._body, model_type)
        file = smpl_files.write(generated.arrays, self._folder / FILE_NAMES[model_type])
        self[model_type] = generated, file, phosa.add_body(file)
        return self[model_type]


@pytest.fixture(scope="session")
def models(library, tmp_path_factory):
    pytest.importorskip("smplx")
    return Models(library.body, tmp_path_factory.mktemp("models"))


@pytest.fixture
def another_machine(tmp_path, monkeypatch):
    """Call it to go on with an empty library."""
    return lambda: monkeypatch.setenv("PHOSA_HOME", str(tmp_path / "other-home"))
