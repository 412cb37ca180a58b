"""A run of the safe learner, with the evidence for its answer."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from fairness_core.bandit.arms import ArmEffect, arm_effects
from fairness_core.bandit.experiment import Experiment
from fairness_core.bandit.log import About, Log
from fairness_core.bandit.rules.rule import Mix, Node, Rule
from fairness_core.bandit.safe.algorithm import Split, run_default
from fairness_core.bandit.safe.control_arm import Shortfall, below_control, control_warning, unused_control
from fairness_core.bandit.safe.options import Safety
from fairness_core.bandit.safe.outlook import rows_needed
from fairness_core.bandit.safe.records import GroupTest, OutcomeTest, Rival, outcome_test
from fairness_core.bandit.safe.thesis import run_thesis
from fairness_core.base.errors import InputError
from fairness_core.base.progress import Progress, silent
from fairness_core.result import Result
from fairness_core.tables import RowAccount, Source


@dataclass(frozen=True, eq=False)
class SafeResult(Result):
    """The safe learner's answer. `policy` is None for No Solution Found.

    It is `certified` if there is a policy and δ is `guaranteed` to limit the chance of harm. `baseline` is
    the arm that it was compared with, or None for the logged mix. `baseline_mix` has each group's
    probabilities of the arms under it, or None where they vary by row.

    `tests`, `arms` and `rivals` are in each outcome's own units. `groups`, `below_control` and `gain` are of
    the reward scaled from 0, the worst, to 1. `gain` is the estimated change overall; the guarantee does not
    cover it. `below_control` has the groups that do worse under the policy than on an arm that looks like a
    control.

    A policy that uses features is a `Rule`. With a policy for each group, a group that is `kept` has its
    baseline's probabilities. `rule` is any policy in the form that is saved. It is `named` if the
    user gave it.
    """

    policy: Mix | dict[str, Mix | None] | Rule | None
    groups: dict[str, GroupTest]
    blocked_by: tuple[str, ...]
    kept: tuple[str, ...]
    candidate: Mix | dict[str, Mix] | Rule
    gain: float | None
    safety: Safety
    seed: int
    log: About
    rows: RowAccount
    warnings: tuple[str, ...]
    candidates: np.ndarray = field(repr=False)  # [group, arm]; for a rule, how often it plays each arm
    safety_sums: np.ndarray = field(repr=False)
    baseline_mix: dict[str, Mix] | None = None
    below_control: tuple[Shortfall, ...] = ()
    guaranteed: bool = False
    certified: bool = False
    baseline: str | None = None
    named: bool = False
    tests: tuple[OutcomeTest, ...] = ()
    arms: tuple[ArmEffect, ...] = ()
    rivals: tuple[Rival, ...] = ()

    @property
    def shares(self) -> np.ndarray:
        """The population share of each group in the first group column."""
        return np.array([self.groups[name].share for name in self.log.groups])

    @property
    def served(self) -> np.ndarray:
        """A mask of the groups that are to be served their candidate."""
        return np.array([self.policy is not None and name not in self.kept for name in self.log.groups])

    @property
    def margin(self) -> float:
        """The margin for the reward, as a share of its range."""
        return self.tests[0].margin / self.log.reward.span

    @property
    def rule(self) -> Rule | None:
        return None if self.policy is None else self._in_force

    def probabilities(self, frame: Source) -> pd.DataFrame:
        """Returns each arm's probability for each person.

        After No Solution Found, it returns the baseline.
        """
        if self.policy is None and self.baseline_mix is None:
            problem = "No solution was found, and the policy that made the log is not known."
            raise InputError(problem, "Go on serving people as before.")
        return self._in_force.probabilities(frame)

    @property
    def _in_force(self) -> Rule:
        if isinstance(self.policy, Rule):
            return self.policy
        own, usual = _mixes(self.log, self.candidates), self.baseline_mix or {}
        served = zip(self.log.groups, self.served, strict=True)
        mixes = {name: own[name] if is_served else usual.get(name) for name, is_served in served}
        first, otherwise = _common(mixes.values()), _common(usual.values())
        branches = tuple(Node(one_of=(name,), serve=mix) for name, mix in mixes.items() if mix)
        is_for_all = first and not (self.safety.per_group and self.policy)
        tree = Node(serve=first) if is_for_all else Node(feature=self.log.group_column, branches=branches)
        return Rule(arms=self.log.actions, tree=tree, otherwise=otherwise)


def _common(mixes: Iterable[Mix | None]) -> Mix | None:
    first, *rest = [*mixes] or [None]
    return first if all(mix == first for mix in rest) else None


def learn_safely(
    parts: Split, safety: Safety, share: Any = None, *, progress: Progress = silent
) -> SafeResult:
    """Chooses a candidate on one part of a log, and tests it on the other.

    Parameters
    ----------
    parts : Split
        From `split`.
    safety : Safety
        The risk that is accepted, and the test.
    share : dict, optional
        Groups' shares of the population, to weight the gain. The shares do not affect any test.
    progress : callable
        Called with the share that is done, from 0 to 1, and the task.

    Returns
    -------
    SafeResult
        As from `safe_policy`.

    Examples
    --------
    >>> import evenhand
    >>> columns = {"group": "gender", "action": "tutorial", "reward": "score", "reward_range": (0, 10)}
    >>> log = evenhand.read_log(evenhand.sample("tutoring_synthetic.csv"), **columns)
    >>> result = evenhand.learn_safely(evenhand.split(log), evenhand.Safety(delta=0.1))
    >>> max(result.policy, key=result.policy.get)
    'code'
    """
    log, about = parts.log, parts.log.about
    shares, protected = log.shares(share), safety.protected(log, share)
    if safety.is_thesis:
        run = run_thesis(log, protected, safety.delta, parts.seed)
    else:
        run = run_default(parts, safety.hurdle(shares.size), shares, safety.per_group, progress)
    failed = protected & ~run.passed
    needed = (
        rows_needed(log, safety, shares, protected, progress)
        if failed.any()
        else np.full(failed.size, np.nan)
    )
    rows, total, _ = log.sums[0].sum(axis=2)
    tested = run.safety_sums[0, 0].sum(axis=1)
    groups = {
        name: GroupTest(
            share=float(shares[g]),
            candidate_rows=int(rows[g] - tested[g]),
            safety_rows=int(tested[g]),
            baseline=float(total[g] / rows[g]),
            change=float(run.change[g]),
            bound=float(run.bound[g]),
            passed=bool(run.passed[g]) if protected[g] else None,
            rows_needed=_two_figures(needed[g]) if failed[g] else None,
        )
        for g, name in enumerate(about.groups)
    }
    tests = tuple(
        outcome_test(
            about,
            (0, g, 0),
            (test.baseline, test.change, test.bound, safety.margin),
            passed=test.passed,
            unchanged=False,
            tested=test.safety_rows,
            size=test.rows,
            size_needed=test.rows_needed,
        )
        for g, test in enumerate(groups.values())
    )
    if safety.is_thesis:  # it takes no margin
        tests = tuple(replace(test, margin_needed=None) for test in tests)
    arms = arm_effects(Experiment(log), None, safety.delta, progress)
    rest = {"seed": parts.seed, "safety_sums": run.safety_sums, "tests": tests, "arms": arms}
    return answer(
        log,
        safety,
        groups=groups,
        candidates=run.candidates,
        served=run.served,
        baseline=None,
        rule=None,
        **rest,
    )


def answer(
    log: Log,
    safety: Safety,
    *,
    groups: dict[str, GroupTest],
    candidates: np.ndarray,
    served: np.ndarray,
    baseline: int | None,
    rule: Rule | None,
    **rest: Any,
) -> SafeResult:
    """Builds the result in which the `served` groups get the `candidates` or the `rule`."""
    about, solved, against = log.about, bool(served.any()), log.against(baseline)
    shortfalls, cautions = tuple[Shortfall, ...](), [safety.caveat]
    if solved and baseline is None:
        shortfalls = () if rule else below_control(log, candidates, served)
        cautions.insert(0, unused_control(about) if rule else control_warning(about, shortfalls))
    kept = tuple(
        name for name, is_served in zip(about.groups, served, strict=True) if solved and not is_served
    )
    mixes, usual = _mixes(about, candidates), None if against is None else _mixes(about, against)
    candidate: Any = mixes if safety.per_group else mixes[about.groups[0]]
    policy = candidate | {name: usual[name] if usual else None for name in kept}
    shares, changes = np.array([(groups[name].share, groups[name].change) for name in about.groups]).T.copy()
    guaranteed = about.consistent and not safety.caveat
    return SafeResult(
        policy=(rule or policy) if solved else None,
        groups=groups,
        blocked_by=tuple(name for name, test in groups.items() if test.passed is False),
        kept=kept,
        candidate=rule or candidate,
        gain=float(shares @ np.where(served, changes, 0)) if solved else None,
        safety=safety,
        log=about,
        rows=log.rows or RowAccount(log.size, log.size, {}),
        warnings=(*filter(None, cautions), *log.warnings),
        candidates=candidates,
        baseline_mix=usual,
        below_control=shortfalls,
        guaranteed=guaranteed,
        certified=solved and guaranteed,
        baseline=None if baseline is None else about.actions[baseline],
        **rest,
    )


def _mixes(about: About, policies: np.ndarray) -> dict[str, Mix]:
    mixes = (dict(zip(about.actions, policy, strict=True)) for policy in policies.tolist())
    return dict(zip(about.groups, mixes, strict=True))


def _two_figures(rows: float) -> int | None:
    if math.isnan(rows):
        return None
    unit = 10 ** max(int(math.log10(rows)) - 1, 0)
    return math.ceil(rows / unit) * unit
