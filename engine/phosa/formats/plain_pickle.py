"""Reads the arrays in a pickle, from Python 2 or 3, and calls nothing that the pickle names.

Not even NumPy's own functions: given a forged type and buffer, they would follow pointers from the file.
"""

import math
import pickle
import re
from collections import OrderedDict
from pathlib import Path
from typing import Any, Final

import numpy as np
from scipy import sparse

_NOTED: Final = re.compile(
    r"numpy\.(dtype|ndarray|matrix|_?core\.(multiarray\.(_reconstruct|scalar)|numeric\._frombuffer))"
    r"|(chumpy|scipy\.sparse)\..+|copy_?reg\._reconstructor|(__builtin__|builtins)\.(object|set|bytes)|_codecs\.encode"
)
_MOST_SPARSE_CELLS: Final = 10**8


class _NoNumbersError(Exception):
    pass


class _Note:
    """What the pickle asked for, in place of doing it."""

    name: str
    arguments: tuple[Any, ...]
    state: Any = None

    def __new__(cls, *arguments: Any) -> "_Note":
        note = super().__new__(cls)
        # Old protocols make an object through a helper, whose first argument is the class.
        note.name, note.arguments = arguments[0].name if cls.name == "_reconstructor" else cls.name, arguments
        return note

    def __setstate__(self, state: Any) -> None:
        self.state = state


def _read_bytearray(unpickler: Any) -> None:
    unpickler.append(unpickler.read(int.from_bytes(unpickler.read(8), "little")))


class _Unpickler(pickle._Unpickler):
    """Python's own. The one in C fills as much memory as a damaged index or length says, and here a bytearray would."""

    dispatch = pickle._Unpickler.dispatch | {pickle.BYTEARRAY8[0]: _read_bytearray}

    def find_class(self, module: str, name: str) -> type:
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        if not _NOTED.fullmatch(f"{module}.{name}"):
            raise pickle.UnpicklingError(f"it asks to run {module}.{name}, where only arrays belong")
        return type("Note", (_Note,), {"name": name})


def read_plain_pickle(path: Path) -> Any:
    """Where dictionaries hold NumPy, chumpy or SciPy sparse arrays of numbers, they come as NumPy's. Others are None.

    A pickle that names anything else raises `UnpicklingError`, and damaged bytes raise exceptions of many types.
    """
    with path.open("rb") as file:
        return _resolved(_Unpickler(file, encoding="latin1").load())


def _resolved(value: Any, depth: int = 2) -> Any:
    if isinstance(value, dict) and depth:
        return {key: _resolved(each, depth - 1) for key, each in value.items()}
    try:
        return _array(value) if isinstance(value, _Note) else value
    except _NoNumbersError:
        return None


def _array(value: Any) -> np.ndarray:
    match value:
        case _Note(name="_reconstruct", state=(_, shape, dtype, fortran, content)):
            return _numbers(content, dtype).reshape(shape, order="F" if fortran else "C")
        case _Note(name="_frombuffer", arguments=(content, dtype, shape, order)):
            return _numbers(content, dtype).reshape(shape, order=order)
        case _Note(name="scalar", arguments=(dtype, content)):
            return _numbers(content, dtype).reshape(())
        case _Note(name="Ch", state={"x": content}):
            return _array(content)
        case _Note(name="Select", state={"a": whole, "idxs": chosen} as state):
            return _array(whole).ravel()[_array(chosen)].reshape(state.get("preferred_shape", -1))
        case _Note(name="csc_matrix" | "csr_matrix" | "csc_array" | "csr_array", state=dict()):
            return _dense(sparse.csc_array if value.name.startswith("csc") else sparse.csr_array, value.state)
        case int() | float():
            return np.array(value)
    raise _NoNumbersError


def _numbers(content: Any, dtype: _Note) -> np.ndarray:
    code, byte_order = dtype.arguments[0], dtype.state[1]
    if not re.fullmatch(r"[<>|=][biuf]\d", byte_order + code):
        raise _NoNumbersError
    if isinstance(content, _Note):  # Python 3's bytes, in a protocol that has none
        content = content.arguments[0] if content.arguments else ""
    content = content.encode("latin1") if isinstance(content, str) else content  # Python 2's bytes come as text
    return np.frombuffer(content, byte_order + code).copy()


def _dense(kind: type[sparse.csc_array | sparse.csr_array], state: dict[str, Any]) -> np.ndarray:
    shape = tuple(int(_array(side)) for side in state.get("_shape") or state["shape"])
    if math.prod(shape) > _MOST_SPARSE_CELLS:
        raise ValueError("a sparse matrix is too large")
    matrix = kind(tuple(_array(state[name]) for name in ("data", "indices", "indptr")), shape)
    matrix.check_format()  # `toarray` trusts the indices
    return matrix.toarray()
