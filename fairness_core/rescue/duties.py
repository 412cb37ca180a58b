"""Tier 3: solves the problem again under rulings and rules, or names the demands that conflict."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fairness_core.base.errors import InputError, listed
from fairness_core.base.progress import Progress, silent
from fairness_core.rescue.events import why_undefined, wording
from fairness_core.rescue.findings import FINDINGS, Finding
from fairness_core.rescue.lottery import Limit, average, best_lottery, minimal_conflict
from fairness_core.rescue.problem import Lottery, Problem, SolvedPolicy
from fairness_core.rescue.resolution import FindingDecision, Resolution, RuleOutcome
from fairness_core.rescue.rulings import NO_RULINGS, NORM_SETS, Ruling, Rulings, RulingsSource, limits


@dataclass(frozen=True)
class Applied:
    """A ruling in words. If the ruling is not `in_force`, `why_not` gives the reason."""

    ruling: Ruling
    text: str
    in_force: bool
    why_not: str = ""


@dataclass(frozen=True)
class LotteryTicket:
    """One policy of a lottery, and its chance of being drawn."""

    chance: float
    outcome: str
    policy: SolvedPolicy


@dataclass(frozen=True)
class Judgement:
    """The best policy under one set of rulings and rules.

    `policy` is the average over `lottery`. It is None if there is a `conflict`, which lists the demands that
    contradict each other. `rules` says what became of each rule, and `decisions` of each finding.
    """

    name: str
    description: str
    rulings: tuple[Applied, ...]
    open_findings: tuple[str, ...]
    policy: SolvedPolicy | None
    changed: bool
    lottery: tuple[LotteryTicket, ...]
    conflict: tuple[str, ...]
    rules: tuple[RuleOutcome, ...] = ()
    decisions: tuple[FindingDecision, ...] = ()

    @property
    def basis(self) -> str:
        """What applies here: "rulings", "rules" or "rules and rulings". It is "" if nothing applies."""
        rules = any(rule.status != "does not apply" for rule in self.rules)
        rulings = any(applied.in_force for applied in self.rulings)
        return " and ".join(["rules"] * rules + ["rulings"] * rulings)

    @property
    def draws(self) -> Lottery:
        return tuple((ticket.chance, ticket.policy) for ticket in self.lottery)


def load_rulings(source: RulingsSource, what: str = "rulings file") -> Rulings:
    """Reads a built-in norm set's name, a path, a file's bytes or a dict. Only a norm set may hold rules."""
    loaded = _read(source, what)
    if loaded.rules and what != "norm set":
        raise InputError(f"The {what} holds general rules.", "Load it as a norm set instead.")
    return loaded


def _read(source: RulingsSource, what: str) -> Rulings:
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
    """Merges the two. A person's rulings on a finding replace the norm set's rulings on that finding."""
    norms = norms or NO_RULINGS
    if not (own and own.rulings):
        return norms
    answered = {ruling.finding for ruling in own.rulings} - {None}
    kept = tuple(ruling for ruling in norms.rulings if ruling.finding not in answered)
    name = own.name if norms.is_empty else f"{norms.name or 'A norm set'}, with your rulings"
    merged = {"name": name, "description": own.description, "rulings": kept + own.rulings}
    return norms.model_copy(update=merged)


def judge(
    problem: Problem, found: Sequence[Finding], rulings: Rulings, progress: Progress = silent
) -> Judgement:
    """Applies the rulings and then the rules, and solves the problem again under those that are in force."""
    rulings.check_subjects([person.name for person in problem.people])
    applied = tuple(_apply(problem, found, ruling) for ruling in rulings.rulings)
    in_force = [one.ruling for one in applied if one.in_force]
    answered = [finding for finding in found if any(ruling.finding == finding.key for ruling in in_force)]
    ruled = [limit for ruling in in_force for limit in limits(problem, ruling)]
    resolution = Resolution(problem, ruled, answered, progress)
    resolution.resolve(rulings.rules)
    decisions = resolution.decide(found)
    lottery = None if resolution.conflict else best_lottery(problem, resolution.binding)
    conflict = () if lottery else resolution.conflict or minimal_conflict(problem, resolution.binding)
    policy = average(problem, lottery) if lottery else None
    return Judgement(
        name=rulings.name or ("Your rules" if rulings.rules else "Your rulings"),
        description=rulings.description,
        rulings=applied,
        open_findings=tuple(decision.finding for decision in decisions if decision.verdict == "open"),
        policy=policy,
        changed=policy is not None and not np.array_equal(policy.chances, problem.stated.chances),
        lottery=tuple(LotteryTicket(w, problem.name_of(problem.achieved(p)), p) for w, p in lottery or ()),
        conflict=tuple(limit.text for limit in conflict),
        rules=tuple(outcome for _, outcome in sorted(resolution.outcomes.items())),
        decisions=decisions,
    )


def _apply(problem: Problem, found: Sequence[Finding], ruling: Ruling) -> Applied:
    if ruling.finding not in (None, *(finding.key for finding in found)):
        return Applied(ruling, ruling.verdict, False, "that finding did not arise")
    if ruling.event and (lacking := why_undefined(problem, ruling.event, ruling.subject)):
        return Applied(ruling, ruling.verdict, False, lacking)
    text = "; ".join(limit.text for limit in limits(problem, ruling))
    return Applied(ruling, text or "may act as it does", True)


def compare_norms(
    problem: Problem, found: Sequence[Finding], extra: Rulings, progress: Progress = silent
) -> tuple[Judgement, ...]:
    """Returns a judgement under each built-in norm set, and under `extra` if that is a different set."""
    sets = list(NORM_SETS.values())
    if not extra.is_empty and extra not in sets:
        name = extra.name or "Your norm set"
        taken = any(norms.name == name for norms in sets)
        sets.append(extra.model_copy(update={"name": f"{name} (yours)" if taken else name}))
    judgements: list[Judgement] = []

    def report(done: float, _: str) -> None:
        progress((len(judgements) + done) / len(sets), "Tier 3: comparing the norm sets")

    for norms in sets:
        report(0.0, "")
        judgements.append(judge(problem, found, norms, report))
    return tuple(judgements)


def without_effect(
    problem: Problem, ruled: Judgement | None, norms: Rulings | None, own: Rulings | None
) -> tuple[str, ...]:
    """Returns a warning for each thing that was given but limits nothing. None means "not given".

    It is usual for only a part of a norm set to apply, so a norm set gets a warning only if no part does.
    """
    applied, rules = (ruled.rulings, ruled.rules) if ruled else ((), ())
    yours, in_force = own.rulings if own else (), [one.ruling for one in applied if one.in_force]
    warnings = []
    rules_apply = any(rule.status != "does not apply" for rule in rules)
    if norms is not None and not rules_apply and not any(ruling in norms.rulings for ruling in in_force):
        why = "none of its rules applies" if rules else "none of its rulings is in force"
        warnings.append(f"The norm set has no effect, because {why} here.")
    if own is not None and not yours:
        warnings.append("The rulings have no effect, because their list is empty.")
    warnings += [
        f"{_name_of(problem, one.ruling, is_yours=one.ruling in yours)} has no effect, because {one.why_not}."
        for one in applied
        if not one.in_force and (one.ruling in yours or one.ruling.finding is None)
    ]
    warnings += [
        f"The ruling that the policy {limit.text} limits nothing, because {why}."
        for ruling in in_force
        for limit in limits(problem, ruling)
        if (why := _why_empty(ruling, limit))
    ]
    return tuple(dict.fromkeys(warnings))


def _name_of(problem: Problem, ruling: Ruling, *, is_yours: bool) -> str:
    start = "Your ruling" if is_yours else "The norm set's ruling"
    if ruling.finding:
        return f"{start} on {FINDINGS[ruling.finding][0].lower()}"
    return f"{start} that the policy {ruling.verdict} {wording(problem, ruling.event or '', ruling.subject)}"


def _why_empty(ruling: Ruling, limit: Limit) -> str:
    if ruling.verdict == "may not" and not limit.event.any():
        return "that cannot happen in this world"
    return "every policy meets it" if ruling.probability == (0 if ruling.verdict == "must" else 1) else ""
