"""One impact ratio, and a compact sequence that can hold a million of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import starmap
from typing import Any, overload

import numpy as np

from fairness_core.audit.parity import Key


@dataclass(frozen=True)
class ImpactRatio:
    """A group's rate compared with the `highest` group's rate, in one `stratum` or with all strata pooled."""

    key: Key
    stratum: str | None
    n: int
    rate: float
    impact_ratio: float
    under_four_fifths: bool
    highest: Key
    unweighted: bool = False


_NAMES = [field.name for field in fields(ImpactRatio)]
ROW = np.dtype(list(zip(_NAMES, ["i4", "i4", "i8", "f8", "f8", "?", "i4", "?"], strict=True)))
"""An `ImpactRatio` as numbers. Groups and strata are given by position, and -1 means no stratum."""


class ImpactRatios(Sequence[ImpactRatio]):
    """Behaves like a tuple, but builds each `ImpactRatio` only when it is needed.

    Many groups in many strata can give a million ratios, and a loop over them takes seconds. To pick a few,
    look at the columns of `rows` and call `take`.
    """

    def __init__(
        self, rows: np.ndarray | None = None, groups: Sequence[Key] = (), strata: Sequence[str] = ()
    ) -> None:
        self.rows = np.zeros(0, ROW) if rows is None else rows
        self._groups, self._strata = groups, strata

    def take(self, index: np.ndarray | slice) -> "ImpactRatios":
        """Returns the ratios at `index`, which may be positions, a mask or a slice."""
        return ImpactRatios(self.rows[index], self._groups, self._strata)

    def flagged(self) -> "ImpactRatios":
        return self.take(self.rows["under_four_fifths"])

    def of(self, keys: Iterable[Key]) -> "ImpactRatios":
        """Returns the ratios of these groups."""
        wanted = set(keys)
        return self.take(np.array([key in wanted for key in self._groups], dtype=bool)[self.rows["key"]])

    def stratum_names(self) -> list[str]:
        """Returns the names of the strata that have any of these ratios."""
        return [self._strata[place] for place in np.unique(self.rows["stratum"]) if place >= 0]

    def lowest_first(self) -> "ImpactRatios":
        return self.take(np.argsort(self.rows["impact_ratio"], kind="stable"))

    def clearest_first(self) -> "ImpactRatios":
        """Sorts pooled ratios before ratios within strata. Large gaps among many people come first."""
        rows = self.rows
        return self.take(np.lexsort([(rows["impact_ratio"] - 1) * np.sqrt(rows["n"]), rows["stratum"] >= 0]))

    def followed_by(self, *others: "ImpactRatios") -> "ImpactRatios":
        """Appends `others`, which must have the same groups and strata."""
        rows = np.concatenate([self.rows, *(other.rows for other in others)])
        return ImpactRatios(rows, self._groups, self._strata)

    def to_dict(self) -> list[dict[str, Any]]:
        """Returns the ratios as they appear in a result's JSON."""
        named = (dict(zip(_NAMES, values, strict=True)) for values in self._values())
        return [own | {"key": list(own["key"]), "highest": list(own["highest"])} for own in named]

    def _values(self) -> Iterator[tuple[Any, ...]]:
        names: dict[str, Sequence[Any]] = {"key": self._groups, "highest": self._groups}
        names["stratum"] = (*self._strata, None)
        columns = {name: self.rows[name].tolist() for name in _NAMES}
        columns |= {name: [options[place] for place in columns[name]] for name, options in names.items()}
        return zip(*columns.values(), strict=True)

    @cached_property
    def _every(self) -> tuple[ImpactRatio, ...]:
        return tuple(starmap(ImpactRatio, self._values()))

    @overload
    def __getitem__(self, index: int) -> ImpactRatio: ...
    @overload
    def __getitem__(self, index: slice) -> "ImpactRatios": ...
    def __getitem__(self, index: int | slice) -> "ImpactRatio | ImpactRatios":
        return self.take(index) if isinstance(index, slice) else self.take(np.array([index]))._every[0]

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[ImpactRatio]:
        return iter(self._every)

    def __add__(self, other: Iterable[ImpactRatio]) -> tuple[ImpactRatio, ...]:
        return (*self, *other)

    def __radd__(self, other: Iterable[ImpactRatio]) -> tuple[ImpactRatio, ...]:
        return (*other, *self)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, ImpactRatios | tuple) and len(self) == len(other) and self._every == (*other,)
        )

    def __hash__(self) -> int:
        return hash(self._every)

    def __repr__(self) -> str:
        return repr(self._every)
