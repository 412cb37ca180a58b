"""The core's results for the world on the screen, each computed when first needed and then remembered."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from dashboard.rescue.source import Source
from dashboard.shared.memory import remembered
from fairness_core.base.progress import Progress
from fairness_core.render.blocks import Chart
from fairness_core.rescue import NORM_SETS, Analysis, Problem, Rulings, Scenario, sea_problem
from fairness_core.rescue.analysis import Sea, compare_norms
from fairness_core.rescue.consequences import Consequences, consequences
from fairness_core.rescue.duties import Judgement, judge, overrule, without_effect
from fairness_core.rescue.findings import Finding, findings
from fairness_core.rescue.motives import Motives, motives
from fairness_core.rescue.present import charts
from fairness_core.rescue.problem import Lottery, Policy
from fairness_core.rescue.sea.flights import Flying, flying
from fairness_core.rescue.sea.model import Model, build
from fairness_core.rescue.sea.world import dynamics, if_it_knew

T = TypeVar("T")


@dataclass(frozen=True)
class Study:
    source: Source
    scenario: Scenario
    norms: Rulings
    rulings: Rulings
    budget: int
    seed: int
    progress: Progress

    def _kept(
        self, step: str, key: Hashable, compute: Callable[[], T], *, own: bool = False, most: int = 2
    ) -> T:
        private = own or self.source.controls.private or self.scenario != self.source.original
        return remembered(
            f"rescue.{step}", (self.scenario.model_dump_json(), key), compute, private=private, most=most
        )

    @property
    def model(self) -> Model:
        key = dynamics(self.scenario)
        private = self.source.controls.private or key != dynamics(self.source.original)
        return remembered("rescue.model", key, partial(build, self.scenario, self.progress), private=private)

    @property
    def problem(self) -> Problem:
        return self._kept("problem", (), partial(sea_problem, self.scenario, self.model))

    @property
    def if_it_knew(self) -> Policy | None:
        return self._kept("if_it_knew", (), partial(if_it_knew, self.scenario, self.problem, self.progress))

    @property
    def consequences(self) -> Consequences:
        search = partial(
            consequences, self.problem, budget=self.budget, seed=self.seed, progress=self.progress
        )
        return self._kept("consequences", (self.budget, self.seed), search)

    @property
    def motives(self) -> Motives:
        return self._kept("motives", (), partial(motives, self.problem, progress=self.progress))

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self._kept(
            "findings", (), partial(findings, self.problem, self.motives, progress=self.progress)
        )

    @property
    def ruled(self) -> Judgement | None:
        binding = overrule(self.norms, self.rulings)
        if not binding.rulings:
            return None
        compute = partial(judge, self.problem, self.findings, binding)
        return self._kept("ruled", binding, compute, own=self.rules_for_itself, most=4)

    @property
    def norm_sets(self) -> tuple[Judgement, ...]:
        own = self._own_norms
        compute = partial(compare_norms, self.problem, self.findings, self.norms, progress=self.progress)
        return self._kept("norm_sets", self.norms if own else (), compute, own=own)

    @property
    def warnings(self) -> tuple[str, ...]:
        norms, own = (given if given.rulings else None for given in (self.norms, self.rulings))
        return without_effect(self.problem, self.findings, norms, own)

    @property
    def _own_norms(self) -> bool:
        return bool(self.norms.rulings) and self.norms not in NORM_SETS.values()

    @property
    def rules_for_itself(self) -> bool:
        """Whether any ruling is the visitor's own, and so private."""
        return self._own_norms or bool(self.rulings.rulings)

    def solved(self, multipliers: dict[str, float]) -> Policy:
        return self._kept(
            "solved", tuple(multipliers.values()), partial(self.problem.solve, multipliers), most=8
        )

    def outcome_chart(self, multipliers: dict[str, float]) -> Chart:
        draw = partial(charts.outcome_chart, self.problem, self.motives, multipliers, height=290)
        return self._kept("outcome_chart", tuple(multipliers.values()), draw)

    def flying(
        self, lottery: Lottery, multipliers: dict[str, float] | None = None, *, own: bool = False
    ) -> Flying:
        worths = self.problem.worths(multipliers)
        compute = partial(flying, self.model, lottery, worths, seed=self.seed)
        return self._kept("flying", (lottery, tuple(worths), self.seed), compute, own=own, most=8)

    def analysis(self) -> Analysis:
        sea = Sea(self.scenario, self.model, self.if_it_knew)
        tiers = (self.consequences, self.motives, self.findings)
        return Analysis(self.problem, sea, *tiers, self.ruled, self.norm_sets, self.warnings)
