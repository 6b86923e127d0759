"""A user's Detectron2 config and weights, read without running code. Detectron2's own readers would run it."""

import json
import pickle
from itertools import islice
from pathlib import Path
from typing import Any, Final

import numpy as np
import yaml

from phosa.model.errors import PhosaError

_MAX_CONFIG_BYTES: Final = 1_000_000
_MAX_CONFIG_TOKENS: Final = 100_000  # YAML's aliases can make a small file stand for an endless one
_MAX_BASES: Final = 10


def read_config(path: Path) -> str:
    """As a JSON list of its bases' contents and then its own."""
    layers = [_layer(path)]
    while base := layers[0].pop("_BASE_", None):
        if len(layers) > _MAX_BASES:
            raise PhosaError(f"{path} is one of more than {_MAX_BASES} bases. Check that no _BASE_ leads back.")
        layers.insert(0, _layer(path := path.parent / Path(str(base)).expanduser()))
    encoder = json.JSONEncoder(default=str, skipkeys=True, check_circular=False)
    try:
        if len(tokens := list(islice(encoder.iterencode(layers), _MAX_CONFIG_TOKENS))) < _MAX_CONFIG_TOKENS:
            return "".join(tokens)
    except RecursionError:
        pass
    raise PhosaError(f"{path} holds too much to be a Detectron2 config. Give the model's config.yaml.")


def _layer(path: Path) -> dict[str, Any]:
    remedy = "Give a plain YAML config, such as the config.yaml that training writes."
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise PhosaError(f"{path} is not YAML, and a config in Python would run code. {remedy}")
    try:
        if path.stat().st_size > _MAX_CONFIG_BYTES:
            raise PhosaError(f"{path} is too large to be a Detectron2 config. {remedy}")
        layer = yaml.safe_load(path.read_bytes())
    except OSError as error:
        raise PhosaError(f"Cannot read {path}: {error.strerror}. Check the config's path, and its _BASE_.") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise PhosaError(f"{path} is not plain YAML: {getattr(error, 'problem', error)}. {remedy}") from error
    if not isinstance(layer, dict):
        raise PhosaError(f"{path} holds no Detectron2 config. {remedy}")
    return layer


def read_weights(path: Path) -> dict[str, np.ndarray]:
    """From a `.pkl` of the model zoo, or a `.pth` that training wrote."""
    import torch  # slow to load, and a run that has nothing to do only names its model

    from phosa.formats.plain_pickle import read_plain_pickle

    remedy = "Give a .pkl from Detectron2's model zoo, or a .pth from its training."
    try:
        saved = read_plain_pickle(path) if path.suffix == ".pkl" else torch.load(path, "cpu", weights_only=True)
        weights = {name: np.asarray(each) for name, each in saved.get("model", saved).items()}
    except pickle.UnpicklingError as error:
        raise PhosaError(f"{path} is damaged or holds more than arrays, which could run code. {remedy}") from error
    except Exception as error:  # a damaged file can fail in any way
        raise PhosaError(f"Cannot read weights from {path}. {remedy}") from error
    # A layer's name always has a dot in it.
    if not (layers := {name: each for name, each in weights.items() if "." in str(name) and each.dtype.kind in "fiu"}):
        raise PhosaError(f"{path} holds no weights. {remedy}")
    return layers
