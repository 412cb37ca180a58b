"""A run of the safe learner, with the evidence for its answer."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fairness_core.bandit.log import About
from fairness_core.bandit.safe.algorithm import Split, run_default
from fairness_core.bandit.safe.control_arm import Shortfall, below_control, control_warning
from fairness_core.bandit.safe.options import Safety
from fairness_core.bandit.safe.outlook import rows_needed
from fairness_core.bandit.safe.thesis import run_thesis
from fairness_core.result import Result
from fairness_core.tables import RowAccount

Mix = dict[str, float]
"""The probability of each arm."""


@dataclass(frozen=True)
class GroupTest:
    """The candidate's `change` from `baseline` and its lower `bound`, on the group's safety rows.

    `passed` is None where the group was not tested. `rows_needed` is set for a group that failed, unless
    no number of rows looks enough.
    """

    share: float
    candidate_rows: int
    safety_rows: int
    baseline: float
    change: float
    bound: float
    passed: bool | None
    rows_needed: int | None

    @property
    def rows(self) -> int:
        return self.candidate_rows + self.safety_rows


@dataclass(frozen=True, eq=False)
class SafeResult(Result):
    """The safe learner's answer. `policy` is None for No Solution Found. Rewards run from 0 to 1.

    With a policy for each group, a group that is `kept` has its logging probabilities, or None where they
    vary by row. `gain` is the estimated change overall; the guarantee does not cover it.

    `baseline_mix` is each group's logged probabilities of the arms, or None where they vary by row.
    `below_control` has the groups that do worse under the policy than on an arm that looks like a control.
    δ limits the chance of harm only if the result is `guaranteed`.
    """

    policy: Mix | dict[str, Mix | None] | None
    groups: dict[str, GroupTest]
    blocked_by: tuple[str, ...]
    kept: tuple[str, ...]
    candidate: Mix | dict[str, Mix]
    gain: float | None
    safety: Safety
    seed: int
    log: About
    rows: RowAccount
    warnings: tuple[str, ...]
    candidates: np.ndarray = field(repr=False)  # [group, arm]
    safety_sums: np.ndarray = field(repr=False)
    baseline_mix: dict[str, Mix] | None = None
    below_control: tuple[Shortfall, ...] = ()
    guaranteed: bool = False

    @property
    def shares(self) -> np.ndarray:
        return np.array([test.share for test in self.groups.values()])

    @property
    def served(self) -> np.ndarray:
        """A mask of the groups that are to be served their candidate."""
        return np.array([self.policy is not None and name not in self.kept for name in self.groups])


def learn_safely(parts: Split, safety: Safety, share: Any = None) -> SafeResult:
    """Chooses a candidate on one part of a log, and tests it on the other.

    Parameters
    ----------
    parts : Split
        From `split`.
    safety : Safety
        The risk that is accepted, and the test.
    share : dict, optional
        Groups' shares of those to be served, which weigh the gain. They move no test.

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
        run = run_default(parts, safety.hurdle(shares.size), shares, safety.per_group)
    failed = protected & ~run.passed
    needed = rows_needed(log, safety, shares, protected) if failed.any() else np.full(failed.size, np.nan)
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
    solved = run.served.any()
    shortfalls = below_control(log, run.candidates, run.served) if solved else ()
    cautions = filter(None, (control_warning(about, shortfalls), safety.caveat))
    kept = tuple(name for name, served in zip(groups, run.served, strict=True) if solved and not served)
    mixes, baseline = _mixes(about, run.candidates), None if log.design is None else _mixes(about, log.design)
    candidate: Any = mixes if safety.per_group else mixes[about.groups[0]]
    policy = candidate | {name: baseline[name] if baseline else None for name in kept}
    return SafeResult(
        policy=policy if solved else None,
        groups=groups,
        blocked_by=tuple(name for name, test in groups.items() if test.passed is False),
        kept=kept,
        candidate=candidate,
        gain=float(shares @ np.where(run.served, run.change, 0)) if solved else None,
        safety=safety,
        seed=parts.seed,
        log=about,
        rows=log.rows or RowAccount(log.size, log.size, {}),
        warnings=(*cautions, *log.warnings),
        candidates=run.candidates,
        safety_sums=run.safety_sums,
        baseline_mix=baseline,
        below_control=shortfalls,
        guaranteed=about.consistent and not safety.caveat,
    )


def _mixes(about: About, policies: np.ndarray) -> dict[str, Mix]:
    mixes = (dict(zip(about.actions, policy, strict=True)) for policy in policies.tolist())
    return dict(zip(about.groups, mixes, strict=True))


def _two_figures(rows: float) -> int | None:
    if math.isnan(rows):
        return None
    unit = 10 ** max(int(math.log10(rows)) - 1, 0)
    return math.ceil(rows / unit) * unit
