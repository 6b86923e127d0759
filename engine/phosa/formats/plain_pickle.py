"""Pickles of arrays, as model zoos publish them, read without running anything that they name."""

import codecs
import pickle
from collections import OrderedDict
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Final

import numpy as np


class _NumberType:
    """Stands in for `numpy.dtype`, with which a pickle could pass off its own bytes as Python objects."""

    def __init__(self, code: str, *_: object) -> None:
        self.dtype = np.dtype(str(code))
        if self.dtype.kind not in "biufSU":
            raise pickle.UnpicklingError(f"it holds an array of {self.dtype}")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array(np.ndarray):
    def __setstate__(self, state: Any) -> None:
        version, shape, kind, *content = state
        super().__setstate__((version, shape, _dtype(kind), *content))  # type: ignore[arg-type]


def _dtype(kind: object) -> np.dtype:
    if not isinstance(kind, _NumberType) or not isinstance(kind.dtype, np.dtype):
        raise pickle.UnpicklingError("it holds an array of no known type")
    return kind.dtype


def _from_bytes(content: bytes | str, kind: object, shape: tuple[int, ...] = (), order: Any = "C") -> np.ndarray:
    content = content.encode("latin1") if isinstance(content, str) else bytes(content)  # Python 2 wrote text
    return np.frombuffer(content, _dtype(kind)).reshape(shape, order=order)


_MAKERS: Final[Mapping[str, object]] = {
    "collections.OrderedDict": OrderedDict,
    "_codecs.encode": lambda text, _: codecs.encode(text, "latin1"),
    "numpy.dtype": _NumberType,
    "numpy.ndarray": None,
    "numpy.core.multiarray._reconstruct": lambda *_: _Array(0),
    "numpy.core.multiarray.scalar": lambda kind, content: _from_bytes(content, kind).item(),
    "numpy.core.numeric._frombuffer": _from_bytes,
}


def read_plain_pickle(path: Path, stand_ins: Mapping[str, object] | None = None) -> Any:
    """`stand_ins` take the place of other classes, by their full names. Any further name is an `UnpicklingError`."""
    makers = {**_MAKERS, **(stand_ins or {})}

    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            if (full_name := f"{module.replace('numpy._core', 'numpy.core')}.{name}") not in makers:
                raise pickle.UnpicklingError(f"it names {full_name!r}")
            return makers[full_name]

    with path.open("rb") as file:
        return Unpickler(file, encoding="latin1").load()
