"""All three tiers of one problem."""

import os
from dataclasses import dataclass, field
from typing import Any

from fairness_core.base.progress import Progress, silent
from fairness_core.base.saving import check_destination, write_file
from fairness_core.rescue.consequences import BUDGET, Consequences, consequences
from fairness_core.rescue.duties import Judgement, judge, load_rulings, overrule, without_effect
from fairness_core.rescue.findings import Finding, findings
from fairness_core.rescue.motives import Motives, motives
from fairness_core.rescue.problem import Policy, Problem
from fairness_core.rescue.rulings import NO_RULINGS, NORM_SETS, Rulings, RulingsSource
from fairness_core.rescue.sea.model import Model, build
from fairness_core.rescue.sea.scenario import Scenario, ScenarioSource, load_scenario
from fairness_core.rescue.sea.world import if_it_knew, sea_problem
from fairness_core.result import Result, plain

REPORT_SUFFIXES = (".html", ".htm")


@dataclass(frozen=True, eq=False)
class Sea:
    """What only a search-and-rescue problem has."""

    scenario: Scenario
    model: Model
    if_it_knew: Policy | None


@dataclass(frozen=True, eq=False)
class Analysis(Result):
    """`ruled` is under the rulings and norms that were given, and None if there were none."""

    problem: Problem = field(repr=False)
    sea: Sea | None = field(repr=False)
    consequences: Consequences
    motives: Motives
    findings: tuple[Finding, ...]
    ruled: Judgement | None
    norm_sets: tuple[Judgement, ...]
    warnings: tuple[str, ...] = ()

    @property
    def policy(self) -> Policy:
        """Under the stated rewards."""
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


def analyse(
    source: ScenarioSource | Problem,
    *,
    norms: RulingsSource | None = None,
    rulings: RulingsSource | None = None,
    budget: int = BUDGET,
    seed: int = 0,
    report: str | os.PathLike[str] | None = None,
    progress: Progress = silent,
) -> Analysis:
    """Examine a preset, a scenario (a path or a dict) or a `Problem` of your own.

    `norms` is a norm set's name or file. `rulings` are a person's, and replace the norm set's on the findings
    that they answer. `budget` and `seed` steer tier 1's search and nothing else. `report` is an HTML file
    to write.
    """
    check_destination(report, REPORT_SUFFIXES, inputs=[source, norms, rulings])
    chosen = NO_RULINGS if norms is None else load_rulings(norms, "norm set")
    own = NO_RULINGS if rulings is None else load_rulings(rulings)

    def stage(start: float, stop: float) -> Progress:
        return lambda done, task: progress(start + (stop - start) * done, task)

    if isinstance(source, Problem):
        problem, sea = source, None
    else:
        scenario = load_scenario(source)
        model = build(scenario, stage(0, 0.15))
        problem = sea_problem(scenario, model)
        sea = Sea(scenario, model, if_it_knew(scenario, problem, stage(0.15, 0.2)))
    tier_1 = consequences(problem, budget=budget, seed=seed, progress=stage(0.2, 0.45))
    tier_2 = motives(problem, progress=stage(0.45, 0.75))
    found = findings(problem, tier_2, progress=stage(0.75, 0.9))
    binding = overrule(chosen, own)
    ruled = judge(problem, found, binding) if binding.rulings else None
    compared = compare_norms(problem, found, chosen, progress=stage(0.9, 1))
    warnings = without_effect(
        problem, found, None if norms is None else chosen, None if rulings is None else own
    )
    analysis = Analysis(problem, sea, tier_1, tier_2, found, ruled, compared, warnings)
    if report is not None:
        from fairness_core.rescue.present.summary import to_report

        write_file(report, to_report(analysis).encode())
    return analysis


def compare_norms(
    problem: Problem, found: tuple[Finding, ...], extra: Rulings = NO_RULINGS, *, progress: Progress = silent
) -> tuple[Judgement, ...]:
    """Under each built-in norm set, and under `extra` if it is another."""
    sets = list(NORM_SETS.values())
    if extra.rulings and extra not in sets:
        name = extra.name or "Your norm set"
        taken = any(norms.name == name for norms in sets)
        sets.append(extra.model_copy(update={"name": f"{name} (yours)" if taken else name}))
    judgements = []
    for number, norms in enumerate(sets):
        progress(number / len(sets), "Tier 3: comparing the norm sets")
        judgements.append(judge(problem, found, norms))
    return tuple(judgements)
