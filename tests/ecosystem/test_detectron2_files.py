"""Reading a user's config and weights runs no code. None of this needs Detectron2."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import torch

from phosa.ecosystem.detectron import POINTREND_FILE, Detectron2, model_name
from phosa.ecosystem.detectron_files import read_config, read_weights
from phosa.model.errors import PhosaError

ARRAYS = {
    "a.weight": np.arange(6, dtype=np.float32).reshape(2, 3),
    "b.weight": np.asfortranarray(np.arange(6.0).reshape(2, 3)),
    "c.count": np.int64(3),
}


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_a_zoo_pickle_gives_its_arrays(tmp_path, protocol):
    (path := tmp_path / "model.pkl").write_bytes(pickle.dumps({"model": ARRAYS, "__author__": "a"}, protocol))
    np.testing.assert_equal(read_weights(path), ARRAYS)


@pytest.mark.parametrize("name", ["model.pkl", "model.pth"])
def test_weights_that_would_run_code_are_refused(tmp_path, name):
    with (path := tmp_path / name).open("wb") as file:
        (pickle.dump if name.endswith("pkl") else torch.save)({"model": {"a.b": Touch(tmp_path / "ran")}}, file)
    with pytest.raises(PhosaError, match=f"{name} is damaged or holds more than arrays"):
        read_weights(path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["model.pkl", "model.pth"])
@pytest.mark.parametrize("content", [b"", b"<html>", pickle.dumps([1], 2), pickle.dumps({"a.b": np.array([None])}, 2)])
def test_what_is_not_weights_is_refused_by_name(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(PhosaError, match=name):
        read_weights(tmp_path / name)


def test_bases_come_first_and_count_in_the_models_name(tmp_path):
    (tmp_path / "sub").mkdir()
    (config := tmp_path / "sub/a.yaml").write_text("_BASE_: ../b.yaml\nA: 1")
    (tmp_path / "b.yaml").write_text("B: (2, 3)")
    assert json.loads(read_config(config)) == [{"B": "(2, 3)"}, {"A": 1}]
    before = model_name(config, config)
    (tmp_path / "b.yaml").write_text("B: 4")
    assert model_name(config, config) != before and tmp_path.name not in before


ALIASES = "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yaml", "A: !!python/object/apply:os.mkdir [ran]", "not plain YAML"),
        ("a.py", "import os; os.mkdir('ran')", "would run code"),
        ("a.yaml", "_BASE_: absent.yaml", "Cannot read .*absent.yaml"),
        ("a.yaml", "_BASE_: a.yaml", "leads back"),
        ("a.yaml", "just words", "holds no Detectron2 config"),
        ("a.yaml", "A: &a [*a]", "holds too much"),
        pytest.param("a.yaml", ALIASES, "holds too much", id="aliases"),
    ],
)
def test_a_config_that_is_not_plain_data_is_refused(tmp_path, monkeypatch, name, text, message):
    monkeypatch.chdir(tmp_path)
    Path(name).write_text(text)
    with pytest.raises(PhosaError, match=message):
        read_config(Path(name))
    assert not Path("ran").exists()


def test_missing_weights_come_with_the_way_to_get_them(tmp_path):
    with pytest.raises(PhosaError, match=f"Download https://.*/{POINTREND_FILE} into .*{tmp_path.name}"):
        Detectron2(None, None, "cpu", tmp_path)
    with pytest.raises(PhosaError, match="needs its weights"):
        Detectron2(tmp_path / "a.yaml", None, "cpu", tmp_path)
    with pytest.raises(PhosaError, match=r"Cannot read .*absent\.pth"):
        Detectron2(None, tmp_path / "absent.pth", "cpu", tmp_path)
