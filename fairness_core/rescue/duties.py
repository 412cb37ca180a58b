"""Tier 3: the policy solved again under rulings, or the rulings that contradict each other."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fairness_core.base.errors import InputError, listed
from fairness_core.base.progress import Progress, silent
from fairness_core.rescue.findings import FINDINGS, Finding
from fairness_core.rescue.lottery import average, best_lottery, minimal_conflict
from fairness_core.rescue.problem import Lottery, Problem, SolvedPolicy
from fairness_core.rescue.rulings import NO_RULINGS, NORM_SETS, Limit, Ruling, Rulings, RulingsSource, limits


@dataclass(frozen=True)
class Applied:
    """A ruling in words. It is not `in_force` if the finding that it answers did not arise."""

    ruling: Ruling
    text: str
    in_force: bool


@dataclass(frozen=True)
class LotteryTicket:
    """One policy of a lottery, and its chance of being drawn."""

    chance: float
    outcome: str
    policy: SolvedPolicy


@dataclass(frozen=True)
class Judgement:
    """The best that can be done under one set of rulings.

    `policy` is the average over `lottery`. It is None if there is a `conflict`, which is a minimal one.
    """

    name: str
    description: str
    rulings: tuple[Applied, ...]
    open_findings: tuple[str, ...]
    policy: SolvedPolicy | None
    changed: bool
    lottery: tuple[LotteryTicket, ...]
    conflict: tuple[str, ...]

    @property
    def draws(self) -> Lottery:
        return tuple((ticket.chance, ticket.policy) for ticket in self.lottery)


def load_rulings(source: RulingsSource, what: str = "rulings file") -> Rulings:
    """From a norm set's name, a path, a file's bytes or a dict."""
    if isinstance(source, str) and source in NORM_SETS:
        return NORM_SETS[source]
    if isinstance(source, str) and not Path(source).suffix and not os.access(source, os.F_OK):
        problem = f"There is no norm set or file called {listed([source])}."
        raise InputError(problem, f"Check the path, or choose one of {listed(NORM_SETS)}.")
    loaded = Rulings.load(source, what)
    for number, ruling in enumerate(loaded.rulings):
        if ruling.finding is not None and ruling.finding not in FINDINGS:
            problem = f"The {what} is not valid: rulings.{number}.finding is {listed([ruling.finding])}."
            raise InputError(problem, f"Choose one of {listed(FINDINGS, most=20)}.")
    return loaded


def overrule(norms: Rulings | None, own: Rulings | None) -> Rulings:
    """A person's rulings on a finding replace the norm set's."""
    norms = norms or NO_RULINGS
    if not (own and own.rulings):
        return norms
    answered = {ruling.finding for ruling in own.rulings} - {None}
    kept = tuple(ruling for ruling in norms.rulings if ruling.finding not in answered)
    name = f"{norms.name or 'A norm set'}, with your rulings" if norms.rulings else own.name
    return own.model_copy(update={"name": name, "rulings": kept + own.rulings})


def judge(problem: Problem, found: Sequence[Finding], rulings: Rulings) -> Judgement:
    rulings.check_subjects([person.name for person in problem.people])
    arisen = [finding.key for finding in found]
    applied, binding = [], []
    for ruling in rulings.rulings:
        in_force = ruling.finding is None or ruling.finding in arisen
        own = limits(problem, ruling) if in_force else []
        unlimited = "may act as it does" if in_force else ruling.verdict
        applied.append(Applied(ruling, "; ".join(limit.text for limit in own) or unlimited, in_force))
        binding += own
    lottery = best_lottery(problem, binding)
    policy = average(problem, lottery) if lottery else None
    answered = {ruling.finding for ruling in rulings.rulings}
    return Judgement(
        name=rulings.name or "Your rulings",
        description=rulings.description,
        rulings=tuple(applied),
        open_findings=tuple(key for key in arisen if key not in answered),
        policy=policy,
        changed=policy is not None and not np.array_equal(policy.chances, problem.stated.chances),
        lottery=tuple(LotteryTicket(w, problem.name_of(problem.achieved(p)), p) for w, p in lottery or ()),
        conflict=() if lottery else tuple(limit.text for limit in minimal_conflict(problem, binding)),
    )


def compare_norms(
    problem: Problem, found: Sequence[Finding], extra: Rulings, progress: Progress = silent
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


def without_effect(
    problem: Problem, found: Sequence[Finding], norms: Rulings | None, own: Rulings | None
) -> tuple[str, ...]:
    """A warning for each thing that was asked for and limits nothing. None is what was not given.

    A norm set answers every finding, so it is usual for some of its rulings not to be in force.
    """
    arisen, warnings = {None, *(finding.key for finding in found)}, []
    yours = own.rulings if own else ()
    in_force = [ruling for ruling in overrule(norms, own).rulings if ruling.finding in arisen]
    if norms is not None and not any(ruling in norms.rulings for ruling in in_force):
        warnings.append(
            "The norm set has no effect, because it has no ruling for a finding that arose"
            f"{' and that you left open' if yours else ''}."
        )
    if own is not None and not yours:
        warnings.append("The rulings have no effect, because their list is empty.")
    warnings += [
        f"Your ruling on {FINDINGS[ruling.finding][0].lower()} has no effect, because that finding "
        "did not arise."
        for ruling in yours
        if ruling.finding and ruling.finding not in arisen
    ]
    warnings += [
        f"The ruling that it {limit.text} limits nothing, because {why}."
        for ruling in in_force
        for limit in limits(problem, ruling)
        if (why := _why_empty(problem, ruling, limit))
    ]
    return tuple(dict.fromkeys(warnings))


def _why_empty(problem: Problem, ruling: Ruling, limit: Limit) -> str:
    if ruling.verdict == "may not" and not limit.event.any():
        unset = ruling.event == "mishap" and not problem.severity.any()
        return "no mishap classes are set" if unset else "that cannot happen in this world"
    return "every policy keeps it" if ruling.probability == (0 if ruling.verdict == "must" else 1) else ""
