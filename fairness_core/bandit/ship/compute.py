"""Learns a policy, or takes the one that is named, and tests it against the baseline."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fairness_core.bandit.arms import arm_effects
from fairness_core.bandit.experiment import Experiment
from fairness_core.bandit.outcomes import rounded_up
from fairness_core.bandit.rules.rule import Node, Rule
from fairness_core.bandit.safe.algorithm import CANDIDATE_SHARE
from fairness_core.bandit.safe.compute import SafeResult, answer
from fairness_core.bandit.safe.options import Safety
from fairness_core.bandit.safe.records import GroupTest, OutcomeTest, Rival, RivalEffect
from fairness_core.bandit.ship.asking import Asked
from fairness_core.bandit.ship.evidence import Contrast
from fairness_core.bandit.ship.learning import RuleLearner, as_mix
from fairness_core.bandit.ship.mixes import Goal, Prospects, best_mix, prospects
from fairness_core.bandit.ship.tests import of_rule, run_tests
from fairness_core.bandit.ship.trial import Trial, shuffled
from fairness_core.base.progress import Progress, silent, watched

RULE_SHARE = 0.35


@dataclass(frozen=True, eq=False)
class Prepared:
    """The work that does not depend on δ, the margins or the named policy's probabilities."""

    trial: Trial

    @cached_property
    def prospects(self) -> Prospects:
        return prospects(self.trial)

    @cached_property
    def learner(self) -> RuleLearner:
        return RuleLearner(self.trial)


def prepare(experiment: Experiment, asked: Asked, seed: int) -> Prepared:
    share = 0.0 if asked.policy is not None else RULE_SHARE if experiment.features else CANDIDATE_SHARE
    return Prepared(shuffled(experiment, asked.baseline, share, seed))


def decide(
    prepared: Prepared, asked: Asked, safety: Safety, share: Any = None, progress: Progress = silent
) -> SafeResult:
    trial = prepared.trial
    experiment, log, about = trial.experiment, trial.experiment.log, trial.experiment.about
    groups, units = log.shape[0], np.array([cohort.units for cohort in trial.tested])
    goal = Goal(safety.hurdle(groups), asked.margins, log.shares(share), units)
    mixes, rule, expected = _candidate(prepared, asked, goal, progress, per_group=safety.per_group)
    contrast = of_rule(trial, rule) if rule else Contrast(trial, mixes, log.group if len(mixes) > 1 else 0)
    tests = tuple(run_tests(contrast, goal, rule, progress))

    passed = np.array([test.passed for test in tests]).reshape(len(about.results), -1).all(axis=0)
    # Within a margin, a policy that was learned can be safe and yet be no improvement.
    is_better = ((expected > 0) | (goal.margins[0] == 0)) & (not all(test.unchanged for test in tests))
    worthwhile = np.broadcast_to(is_better | (asked.policy is not None), groups)
    served = worthwhile & (passed if safety.per_group else passed.all())
    played = contrast.mixes[contrast.leaf].mean(axis=0) if rule else mixes
    compares_rules = bool(experiment.features) and asked.policy is None
    return answer(
        log,
        safety,
        groups=_by_group(trial, tests, goal.shares),
        candidates=np.broadcast_to(played, log.shape).copy(),
        served=served,
        baseline=trial.baseline,
        rule=rule,
        seed=trial.seed,
        safety_sums=trial.testing.log.sums,
        tests=tests,
        arms=arm_effects(experiment, trial.baseline, safety.delta, progress),
        named=asked.policy is not None,
        rivals=_rivals(prepared, goal, rule, mixes[0], progress) if compares_rules else (),
    )


def _candidate(
    prepared: Prepared, asked: Asked, goal: Goal, progress: Progress, *, per_group: bool
) -> tuple[np.ndarray, Rule | None, np.ndarray]:
    """Returns the mix (or a mix for each group), the rule that replaces it if any, and the expected gain."""
    if asked.policy is not None:
        return asked.policy[None], None, np.zeros(1)
    guess, groups = prepared.prospects, goal.shares.size
    if per_group:
        mixes = np.array(
            [
                best_mix(guess, goal, group)
                for group in watched(range(groups), progress, "Choosing a policy for each group")
            ]
        )
        return mixes, None, guess.change(mixes.T).diagonal()
    mix = best_mix(guess, goal)
    if not prepared.trial.experiment.features:
        return mix[None], None, goal.weights @ guess.change(mix[:, None])
    rule, gain = prepared.learner.choose(goal, mix, progress)
    if rule and not rule.features and rule.tree.serve == rule.otherwise:
        rule = None
    return mix[None], rule, np.array([gain])


def _by_group(trial: Trial, tests: Sequence[OutcomeTest], shares: np.ndarray) -> dict[str, GroupTest]:
    about, found = trial.experiment.about, {}
    reward = about.reward
    for place, (tested, earlier) in enumerate(zip(trial.tested, trial.learned_from, strict=True)):
        own, rows = tests[place :: len(trial.tested)], tested.rows.size + earlier.rows.size
        needs = [test.size_needed for test in own if not test.passed]
        needed = max(filter(None, needs)) * rows / own[0].size if needs and all(needs) else None
        found[about.key(own[0].attribute, own[0].group)] = GroupTest(
            share=rows / trial.size if tested.attribute else float(shares[tested.group]),
            candidate_rows=earlier.rows.size,
            safety_rows=tested.rows.size,
            baseline=float(reward.scaled(np.array(own[0].baseline))),
            change=own[0].change / reward.scale,
            bound=own[0].bound / reward.scale,
            passed=not needs,
            rows_needed=None if needed is None else int(rounded_up(needed)),
        )
    return found


def _rivals(
    prepared: Prepared, goal: Goal, rule: Rule | None, mix: np.ndarray, progress: Progress
) -> tuple[Rival, ...]:
    trial, ordinary = prepared.trial, prepared.learner.ordinary
    about = trial.experiment.about
    plain = Rule(
        arms=about.actions, tree=Node(serve=as_mix(about.actions, mix)), otherwise=ordinary.otherwise
    )
    rules = {"candidate": rule or plain, "without_features": plain, "ordinary": ordinary}
    return tuple(
        _rival(trial, goal, key, each)
        for key, each in watched(list(rules.items()), progress, "Comparing the policies")
    )


def _rival(trial: Trial, goal: Goal, key: str, rule: Rule) -> Rival:
    about, evidence, effects = trial.experiment.about, of_rule(trial, rule).evidence(0), []
    for tested, earlier in zip(trial.tested, trial.learned_from, strict=True):
        attribute, names = list(about.protected.items())[tested.attribute]
        found = evidence.interval(tested, earlier, goal.hurdle.delta / goal.tested.size)
        effects.append(RivalEffect(attribute, names[tested.group], *about.reward.interval(*found)))
    gain = goal.shares @ [effect.change for effect in effects[: goal.shares.size]]
    return Rival(key, rule, float(gain), tuple(effects))
