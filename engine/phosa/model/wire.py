"""Messages over a pipe between two of our own processes, such that each `Value` crosses once.

The reader keeps a copy of a value for as long as the original lives in the writer's process. So a shape or a
mask costs a few bytes after its first message, and an instance that has not changed is still the same object.
Where both ends share their `Identities` between the two pipes, so is a value that comes back.
"""

import itertools
import pickle
import secrets
import threading
import weakref
from collections import deque
from collections.abc import Iterator
from dataclasses import fields
from typing import IO, Any

from phosa.model.value import Value


class Identities:
    """One end's values, by tokens that stay with them however often they cross. It keeps none alive."""

    def __init__(self) -> None:
        self._tokens: weakref.WeakKeyDictionary[Value, bytes] = weakref.WeakKeyDictionary()
        self._values: weakref.WeakValueDictionary[bytes, Value] = weakref.WeakValueDictionary()

    def token(self, value: Value) -> bytes:
        token = self._tokens.setdefault(value, secrets.token_bytes(12))
        self._values[token] = value
        return token

    def original(self, token: bytes, copy: Value) -> Value:
        """The copy itself, if the value is new here or has died."""
        self._tokens[copy] = token
        return self._values.setdefault(token, copy)


class Writer:
    def __init__(self, pipe: IO[bytes], identities: Identities | None = None) -> None:
        self._pipe, self._identities = pipe, identities or Identities()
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
        arguments = {field.name: getattr(value, field.name) for field in fields(value)}
        return key, self._identities.token(value), type(value), arguments


def read_messages(pipe: IO[bytes], identities: Identities | None = None) -> Iterator[Any]:
    """Until the writer closes the pipe or dies."""
    # Only ever copies: if each end held the other's originals, neither could let go.
    copies: dict[int, tuple[bytes, Value]] = {}
    identities = identities or Identities()
    while True:
        try:
            dead_keys, message = _Unpickler(pipe, copies, identities).load()
        except (EOFError, pickle.UnpicklingError):
            return
        for key in dead_keys:
            del copies[key]
        yield message


class _Pickler(pickle.Pickler):
    def __init__(self, pipe: IO[bytes], writer: Writer) -> None:
        # Protocol 5 hands a large array straight to the pipe, with no copy made while holding the GIL.
        super().__init__(pipe, protocol=5)
        self._writer = writer

    def persistent_id(self, obj: object) -> tuple[Any, ...] | None:
        return self._writer.reference(obj) if isinstance(obj, Value) else None


class _Unpickler(pickle.Unpickler):
    def __init__(self, pipe: IO[bytes], copies: dict[int, tuple[bytes, Value]], identities: Identities) -> None:
        super().__init__(pipe)
        self._copies, self._identities = copies, identities

    def persistent_load(self, reference: tuple[Any, ...]) -> Value:
        key, *content = reference
        if content:
            token, kind, arguments = content
            self._copies[key] = token, kind(**arguments)
        return self._identities.original(*self._copies[key])
