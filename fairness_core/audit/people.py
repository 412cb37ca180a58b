"""The people that an audit is about, as arrays. The kernel starts from these."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from fairness_core.tables import Categories, Column, RowAccount
from fairness_core.tables.join import JoinAccount

REPEATED_PEOPLE = (
    "The counts are of records, and a person can have several records. The intervals allow for this, and "
    "are approximate."
)


@dataclass(frozen=True, eq=False)
class People:
    """The rows that are used. A row stands for `count` people, each of the survey weight `weight`.

    A group's code is -1 where it is unknown. `person` marks rows that are about the same individual.
    Weights are held in units of `weight_unit`, so that their squares do not underflow or overflow.
    If groups are known only by probability, `chances` has a column for each group.
    """

    attributes: tuple[Categories, ...]
    decisions: Mapping[str, np.ndarray] = field(default_factory=dict)
    scores: Mapping[str, np.ndarray] = field(default_factory=dict)
    features: Mapping[str, Column] = field(default_factory=dict)
    label: np.ndarray | None = None
    count: np.ndarray | None = None
    weight: np.ndarray | None = None
    person: np.ndarray | None = None
    tier: Categories | None = None
    stratum: Categories | None = None
    fold: Categories | None = None
    rows: RowAccount | None = None
    join: JoinAccount | None = None
    positives: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    weight_unit: float = 1.0
    chances: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.attributes[0].codes)

    @property
    def unit(self) -> str:
        """The noun for what is counted."""
        return "people" if self.person is None else "records"

    @property
    def is_approximate(self) -> bool:
        """Whether the intervals use effective sample sizes."""
        return self.weight is not None or self.person is not None

    @property
    def mass(self) -> np.ndarray | None:
        """Each row's total weight, or None if every row has weight 1."""
        if self.count is None or self.weight is None:
            return self.weight if self.count is None else self.count
        return self.count * self.weight

    def take(self, index: np.ndarray) -> Self:
        def part(value: Any) -> Any:
            if isinstance(value, Categories):
                return replace(value, codes=value.codes[index])
            return None if value is None else value[index]

        by_row = ("label", "count", "weight", "person", "tier", "stratum", "fold", "chances")
        return replace(
            self,
            attributes=tuple(map(part, self.attributes)),
            decisions={name: part(values) for name, values in self.decisions.items()},
            scores={name: part(values) for name, values in self.scores.items()},
            features={name: column.take(index) for name, column in self.features.items()},
            **{name: part(getattr(self, name)) for name in by_row},
        )
