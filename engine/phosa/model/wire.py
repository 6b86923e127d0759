"""Messages over a pipe between two of our own processes, such that each `Value` crosses once.

The reader keeps a copy of a value for as long as the original lives in the writer's process. So a shape or a
mask costs a few bytes after its first message, and an instance that has not changed is still the same object.
"""

import itertools
import pickle
import threading
import weakref
from collections import deque
from collections.abc import Iterator
from dataclasses import fields
from typing import IO, Any

from phosa.model.value import Value


class Writer:
    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe
        self._lock = threading.Lock()
        self._keys: weakref.WeakKeyDictionary[Value, int] = weakref.WeakKeyDictionary()
        self._next_key = itertools.count()
        self._dead_keys: deque[int] = deque()

    def send(self, message: object) -> None:
        """Safe to call from any thread."""
        with self._lock:
            dead_keys = [self._dead_keys.popleft() for _ in range(len(self._dead_keys))]
            _Pickler(self._pipe, self).dump((dead_keys, message))
            self._pipe.flush()

    def reference(self, value: Value) -> tuple[Any, ...]:
        """The value's key, followed the first time by what it is made of."""
        if value in self._keys:
            return (self._keys[value],)
        key = self._keys[value] = next(self._next_key)
        weakref.finalize(value, self._dead_keys.append, key)
        return key, type(value), {field.name: getattr(value, field.name) for field in fields(value)}


def read_messages(pipe: IO[bytes]) -> Iterator[Any]:
    """Until the writer closes the pipe or dies."""
    values: dict[int, Value] = {}
    while True:
        try:
            dead_keys, message = _Unpickler(pipe, values).load()
        except (EOFError, pickle.UnpicklingError):
            return
        for key in dead_keys:
            del values[key]
        yield message


class _Pickler(pickle.Pickler):
    def __init__(self, pipe: IO[bytes], writer: Writer) -> None:
        # Protocol 5 hands a large array straight to the pipe, with no copy made while holding the GIL.
        super().__init__(pipe, protocol=5)
        self._writer = writer

    def persistent_id(self, obj: object) -> tuple[Any, ...] | None:
        return self._writer.reference(obj) if isinstance(obj, Value) else None


class _Unpickler(pickle.Unpickler):
    def __init__(self, pipe: IO[bytes], values: dict[int, Value]) -> None:
        super().__init__(pipe)
        self._values = values

    def persistent_load(self, reference: tuple[Any, ...]) -> Value:
        key, *content = reference
        if content:
            kind, arguments = content
            self._values[key] = kind(**arguments)
        return self._values[key]
