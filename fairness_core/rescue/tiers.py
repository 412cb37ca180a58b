"""The three tiers of one problem. `analyse` asks for all of them, and a page for those that it shows."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import Any, TypeVar

from fairness_core.base.progress import Progress, portion, silent
from fairness_core.rescue.analysis import Analysis, Sea
from fairness_core.rescue.consequences import Consequences, consequences
from fairness_core.rescue.duties import Judgement, compare_norms, judge, overrule, without_effect
from fairness_core.rescue.findings import Finding, findings
from fairness_core.rescue.motives import Motives, motives
from fairness_core.rescue.options import RewardSearch
from fairness_core.rescue.problem import Lottery, Problem, SolvedPolicy
from fairness_core.rescue.rulings import NO_RULINGS, NORM_SETS, Rulings
from fairness_core.rescue.sea.flights import Flying, Recorder
from fairness_core.rescue.sea.model import SeaModel, build
from fairness_core.rescue.sea.problem import dynamics, if_it_knew, sea_problem
from fairness_core.rescue.sea.scenario import PRESETS, Scenario, load_scenario

T = TypeVar("T")
Memory = Callable[[str, Hashable, Callable[[], Any], bool], Any]
"""Returns the remembered result for a kind and a key, or else computes the result.

The last argument says whether the result is private. A result is private unless it depends only on an
unchanged preset and a built-in norm set.
"""
_STAGES = {
    "model": (0.0, 0.15),
    "if_it_knew": (0.15, 0.2),
    "consequences": (0.2, 0.45),
    "motives": (0.45, 0.75),
    "findings": (0.75, 0.9),
    "ruled": (0.9, 0.93),
    "norm_sets": (0.93, 1.0),
}


def _no_memory(kind: str, key: Hashable, compute: Callable[[], Any], private: bool) -> Any:
    return compute()


@cache
def _of_presets() -> frozenset[Hashable]:
    presets = [load_scenario(name) for name in PRESETS]
    return frozenset([*map(dynamics, presets), *map(Scenario.model_dump_json, presets)])


@dataclass(frozen=True, eq=False)
class Tiers:
    """A problem with its options. Each result is computed when it is first asked for.

    `norms` and `rulings` are None if they were not given. With `one_bar`, `progress` runs from 0 to 1 over
    the whole analysis, and otherwise over each result.
    """

    source: Scenario | Problem
    norms: Rulings | None = None
    rulings: Rulings | None = None
    search: RewardSearch = field(default_factory=RewardSearch)
    progress: Progress = silent
    one_bar: bool = False
    memory: Memory = _no_memory

    def remember(self, kind: str, key: Hashable, compute: Callable[[], T], *, private: bool = False) -> T:
        """Remembers a result for this source. `key` holds whatever else the result depends on."""
        return self.memory(kind, (self._key, key), compute, private or self._key not in _of_presets())

    @cached_property
    def _key(self) -> Hashable:
        return self.source.model_dump_json() if isinstance(self.source, Scenario) else self.source

    def _stage(self, kind: str) -> Progress:
        return portion(self.progress, *_STAGES[kind]) if self.one_bar else self.progress

    def _staged(self, kind: str, key: Hashable, work: Callable[..., T], *given: Any) -> T:
        return self.remember(kind, key, partial(work, *given, self._stage(kind)))

    @property
    def scenario(self) -> Scenario:
        assert isinstance(self.source, Scenario), "only a search-and-rescue problem has a sea"
        return self.source

    @cached_property
    def model(self) -> SeaModel:
        key, compute = dynamics(self.scenario), partial(build, self.scenario, self._stage("model"))
        return self.memory("model", key, compute, key not in _of_presets())

    @cached_property
    def problem(self) -> Problem:
        if isinstance(self.source, Problem):
            return self.source
        return self.remember("problem", None, partial(sea_problem, self.source, self.model))

    @cached_property
    def sea(self) -> Sea:
        knowing = self._staged("if_it_knew", None, if_it_knew, self.scenario, self.problem)
        return Sea(self.scenario, self.model, knowing)

    @cached_property
    def consequences(self) -> Consequences:
        return self._staged("consequences", self.search.key, consequences, self.problem, self.search)

    @cached_property
    def motives(self) -> Motives:
        return self._staged("motives", None, motives, self.problem)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return self._staged("findings", None, findings, self.problem, self.motives)

    @cached_property
    def _binding(self) -> Rulings:
        return overrule(self.norms, self.rulings)

    @cached_property
    def ruled(self) -> Judgement | None:
        if self._binding.is_empty:
            return None
        compute = partial(judge, self.problem, self.findings, self._binding, self._stage("ruled"))
        return self.remember("ruled", self._binding, compute, private=_is_own(self._binding))

    @cached_property
    def norm_sets(self) -> tuple[Judgement, ...]:
        own = self.norms if self.norms and _is_own(self.norms) else NO_RULINGS
        compute = partial(compare_norms, self.problem, self.findings, own, self._stage("norm_sets"))
        return self.remember("norm_sets", own, compute, private=_is_own(own))

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        return without_effect(self.problem, self.ruled, self.norms, self.rulings)

    @property
    def effort(self) -> int:
        """The states times the solves of a whole analysis, roughly. Ten million take about a second."""
        return self.model.layers.size * (
            100 + self.search.budget + 3 * len(self._binding.rulings) + 10 * len(self._binding.rules)
        )

    def analysis(self) -> Analysis:
        sea = self.sea if isinstance(self.source, Scenario) else None
        tiers = (self.consequences, self.motives, self.findings)
        return Analysis(self.problem, sea, *tiers, self.ruled, self.norm_sets, self.warnings)

    @cached_property
    def _recorder(self) -> Recorder:
        key, seed = dynamics(self.scenario), self.search.seed
        return self.memory(
            "recorder", (key, seed), partial(Recorder, self.model, seed), key not in _of_presets()
        )

    def at_worths(self, multipliers: Mapping[str, float]) -> tuple[SolvedPolicy, Flying]:
        """Returns the optimal policy at these multipliers, with its flights."""
        compute = partial(self._recorder.optimal, self.problem, self.problem.worths(multipliers))
        return self.remember("at_worths", (*multipliers.values(), self.search.seed), compute)

    def flying(self, lottery: Lottery) -> Flying:
        compute = partial(self._recorder.flying, lottery, self.problem.worths())
        return self.remember("flying", (lottery, self.search.seed), compute, private=_is_own(self._binding))


def _is_own(rulings: Rulings) -> bool:
    return not rulings.is_empty and rulings not in NORM_SETS.values()
