"""The result of training: a certified model or No Solution Found, with every model that was tried."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from fairness_core.audit.certificate.result import OtherGap, Requirement
from fairness_core.audit.four_fifths import ImpactRatio
from fairness_core.audit.parity import Key
from fairness_core.audit.training.options import Attempt
from fairness_core.learning.rule import Rule
from fairness_core.result import Result
from fairness_core.tables import RowAccount

Kind = Literal["in use", "ordinary", "dropped", "trained", "no margin", "passed over", "chosen"]


@dataclass(frozen=True)
class Alternative:
    """A model's results on the training rows. `bps` is the lowest BPS over the required metrics."""

    name: str
    kind: Kind
    accuracy: float
    bps: float | None
    by_metric: Mapping[str, float | None]


@dataclass(frozen=True)
class Rates:
    """Each metric on held-out people, for the current model, the ordinary model and the candidate."""

    in_use: Mapping[str, float | None] | None
    ordinary: Mapping[str, float | None]
    candidate: Mapping[str, float | None]

    @property
    def before(self) -> Mapping[str, float | None]:
        """The current model's rates, or else the ordinary model's."""
        return self.in_use or self.ordinary


@dataclass(frozen=True)
class GroupRates:
    """`n` counts held-out people. A group under the minimum size is not `covered` by the certificate."""

    key: Key
    n: int
    covered: bool
    rates: Rates


@dataclass(frozen=True)
class LevellingDown:
    """A gap that narrows because the `losers` do worse, while the worst-off group gains almost nothing."""

    metric: str
    against: Literal["in use", "ordinary"]
    losers: tuple[Key, ...]


@dataclass(frozen=True)
class Tested:
    """The candidate's results on held-out people. Each requirement's `before` is the ordinary model's BPS.

    It is `useless` unless it is significantly more accurate than the same decision for everyone. `flags` are
    the covered groups' impact ratios that are under four-fifths.
    """

    requirements: tuple[Requirement, ...]
    overall: Rates
    groups: tuple[GroupRates, ...]
    constant_accuracy: float
    useless: bool
    is_ordinary: bool
    levelling_down: tuple[LevellingDown, ...]
    flags: tuple[ImpactRatio, ...]
    other_gaps: tuple[OtherGap, ...]


@dataclass(frozen=True)
class TrainedModel(Result):
    """A certified `model`, or else None and the `reason` for No Solution Found.

    `accuracy` is the certified model's accuracy on held-out people. `price_of_certainty` is the accuracy that
    it loses on the training rows, compared with a model aimed exactly at the requirement. `attempts` are the
    known tests on these data, ending with this one. `leaks` names the features that reveal the true label.
    """

    certified: bool
    reason: str | None
    kind: str
    features: tuple[str, ...]
    by: tuple[str, ...]
    required: Mapping[str, float]
    delta: float
    seed: int
    adverse: bool
    approximate: bool
    unit: str
    training_people: int
    held_out_people: int
    accuracy: float | None
    price_of_certainty: float | None
    candidate: Tested | None
    alternatives: tuple[Alternative, ...]
    attempts: tuple[Attempt, ...]
    leaks: tuple[str, ...]
    rows: RowAccount | None
    warnings: tuple[str, ...]
    tested_rule: Rule = field(repr=False)

    @property
    def model(self) -> Rule | None:
        """The certified rule, whose `predict(frame)` gives 0 or 1. It is None for No Solution Found."""
        return self.tested_rule if self.certified else None

    def after(self, earlier: Iterable[Attempt]) -> Self:
        """Returns the result with the `earlier` attempts that tested other settings on the same data."""
        this = self.attempts[-1]
        others = {one.settings: one for one in (*earlier, *self.attempts) if one.data == this.data}
        del others[this.settings]
        return replace(self, attempts=(*others.values(), this))
