"""The result of all three tiers."""

from dataclasses import dataclass, field
from typing import Any

from fairness_core.rescue.consequences import Consequences
from fairness_core.rescue.duties import Judgement
from fairness_core.rescue.findings import Finding
from fairness_core.rescue.motives import Motives
from fairness_core.rescue.problem import Problem, SolvedPolicy
from fairness_core.rescue.sea.model import SeaModel
from fairness_core.rescue.sea.scenario import Scenario
from fairness_core.result import Result, plain


@dataclass(frozen=True, eq=False)
class Sea:
    """The parts of an analysis that only a search-and-rescue world has."""

    scenario: Scenario
    model: SeaModel
    if_it_knew: SolvedPolicy | None


@dataclass(frozen=True, eq=False)
class Analysis(Result):
    """One problem examined in all three tiers.

    `ruled` is the result under the given rulings and norm set. It is None if neither was given.
    """

    problem: Problem = field(repr=False)
    sea: Sea | None = field(repr=False)
    consequences: Consequences
    motives: Motives
    findings: tuple[Finding, ...]
    ruled: Judgement | None
    norm_sets: tuple[Judgement, ...]
    warnings: tuple[str, ...] = ()

    @property
    def policy(self) -> SolvedPolicy:
        """The optimal policy for the stated rewards."""
        return self.problem.stated

    @property
    def thresholds(self) -> dict[str, float | None]:
        return self.motives.thresholds

    @property
    def bias(self) -> float | None:
        return self.motives.bias

    def to_dict(self) -> dict[str, Any]:
        fields = super().to_dict()
        first = {"policy": self.policy, "thresholds": self.thresholds, "bias": self.bias}
        if sea := self.sea:
            first |= {"states": sea.model.layers.size, "if_it_knew": sea.if_it_knew}
            fields["scenario"] = sea.scenario.model_dump(mode="json")
        return {"format": fields.pop("format"), **plain(first), **fields}
