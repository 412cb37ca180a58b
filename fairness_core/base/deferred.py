"""A mapping whose values are computed when they are first read."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

T = TypeVar("T")


class Deferred(Mapping[str, T]):
    """It prints, compares and pickles as the dict of all its values."""

    def __init__(self, keys: Iterable[str], compute: Callable[[str], T]) -> None:
        self._keys, self._compute, self._values = tuple(keys), compute, dict[str, T]()

    def __getitem__(self, key: str) -> T:
        if key not in self._keys:
            raise KeyError(key)
        if key not in self._values:
            self._values[key] = self._compute(key)
        return self._values[key]

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)

    def __repr__(self) -> str:
        return repr(dict(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)
