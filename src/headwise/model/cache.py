"""A cache for what depends on a word's form. A hit costs one dictionary lookup, in C."""

from collections.abc import Callable, Hashable
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")
MOST_ENTRIES = 25_000
LONGEST_FORM = 40


class FormCache(dict[Key, Value]):
    """Keys are forms, or tuples that begin with one. When full, it starts again empty."""

    def __init__(self, compute: Callable[[Key], Value]) -> None:
        self._compute = compute

    def __missing__(self, key: Key) -> Value:
        value = self._compute(key)
        if len(key[0] if isinstance(key, tuple) else str(key)) <= LONGEST_FORM:
            if len(self) >= MOST_ENTRIES:
                self.clear()
            self[key] = value
        return value
