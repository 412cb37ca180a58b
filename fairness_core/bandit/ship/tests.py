"""Tests a policy for every group and every outcome."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import ndtri

from fairness_core.bandit.arms import baseline_means
from fairness_core.bandit.outcomes import rounded_up
from fairness_core.bandit.rules.rule import Rule
from fairness_core.bandit.safe.forecast import Hurdle
from fairness_core.bandit.safe.records import OutcomeTest, outcome_test
from fairness_core.bandit.ship.evidence import Contrast
from fairness_core.bandit.ship.mixes import Goal
from fairness_core.bandit.ship.trial import Cohort, Trial
from fairness_core.base.progress import Progress, silent
from fairness_core.stats.bounds import BOUNDS, Known

UNSEEN_SHARE = 0.01
"""A group none of whose rows is changed counts as unchanged, if they rule out a changed share above this."""
_MULTIPLES = np.geomspace(1.2, 1000, 140)
_WANTED_CHANCE = 0.9


def of_rule(trial: Trial, rule: Rule) -> Contrast:
    features = {feature.name: feature for feature in trial.experiment.features}
    return Contrast(trial, rule.table, rule.tree.route(features, trial.size))


def run_tests(
    contrast: Contrast, goal: Goal, rule: Rule | None, progress: Progress = silent
) -> Iterator[OutcomeTest]:
    """Yields the tests by outcome and then by group. Without a `rule`, each group has one policy."""
    trial, hurdle = contrast.trial, goal.hurdle
    about, unchanged = trial.experiment.about, _unchanged(contrast, rule, hurdle.delta)
    for o, margin in enumerate(goal.margins.tolist()):
        evidence = contrast.evidence(o)
        attributes = range(len(about.protected))
        levels = np.concatenate([baseline_means(trial.experiment, a, o, trial.baseline) for a in attributes])
        # Features make the mean of the evidence a better estimate than the difference of the arms' means.
        estimates = np.full(levels.size, np.nan) if about.features or rule else _differences(contrast, o)
        for place, (tested, earlier) in enumerate(zip(trial.tested, trial.learned_from, strict=True)):
            progress((o + place / len(trial.tested)) / goal.margins.size, "Testing each group")
            values, known = evidence.of(tested, earlier)
            change, size = float(estimates[place]), tested.units + earlier.units
            if unchanged[place]:
                change = bound = 0.0
            else:
                change = float(values.mean()) if math.isnan(change) and values.size else change
                bound = float(np.minimum(hurdle.bound.lower(values, known, hurdle.delta, -margin), change))
            passed = unchanged[place] or bound > -margin
            times = math.nan if passed else _times_the_data(values, known, hurdle, change + margin)
            yield outcome_test(
                about,
                (tested.attribute, tested.group, o),
                (levels[place], change, bound, margin),
                passed=passed,
                unchanged=unchanged[place],
                tested=tested.units,
                size=size,
                size_needed=None if math.isnan(times) else int(rounded_up(size * times)),
            )


def _differences(contrast: Contrast, outcome: int) -> np.ndarray:
    """Returns each group's change from the arms' means, or NaN for a group that lacks an arm."""
    trial, found = contrast.trial, []
    mixes = contrast.mixes if len(contrast.mixes) > 1 else contrast.mixes[0]
    for attribute, counts in enumerate(trial.testing.counts):
        change = trial.testing.limits(attribute, outcome, mixes, trial.baseline).value
        found.append(np.where(counts.min(axis=1) > 0, change, np.nan))
    return np.concatenate(found)


def _unchanged(contrast: Contrast, rule: Rule | None, delta: float) -> list[bool]:
    """Returns, for each group, whether the policy is the same as the baseline in that group."""
    trial, differs, found = contrast.trial, contrast.differs(), []
    log = trial.experiment.log
    for tested, earlier in zip(trial.tested, trial.learned_from, strict=True):
        rows = np.concatenate([earlier.rows, tested.rows])
        if not rows.size or differs[rows].any():
            found.append(False)
        elif rule is None and (not tested.attribute or log.common_baseline(trial.baseline) is not None):
            found.append(True)
        else:
            is_shown = tested.units * UNSEEN_SHARE >= math.log(1 / delta)
            found.append(is_shown or (rule is not None and _cannot_reach(trial, rule, tested, rows)))
    return found


def _cannot_reach(trial: Trial, rule: Rule, cohort: Cohort, rows: np.ndarray) -> bool:
    """Returns whether the rule asks about this group column and leaves the whole group on the baseline."""
    column = list(trial.experiment.about.protected)[cohort.attribute]
    own = [feature.take(rows[:1]) for feature in trial.experiment.features if feature.name == column]
    return all(
        any(name == column and not branch.fits(own[0])[0] for name, branch in path)
        for path, node in rule.tree.walk()
        if node.serve not in (None, rule.otherwise)
    )


def _times_the_data(values: np.ndarray, known: Known, hurdle: Hurdle, room: float) -> float:
    """Returns how many times larger a new experiment must be to pass nine times in ten, if the estimate is
    right.
    """
    if values.size < 2 or not room > 0:
        return math.nan
    sizes, sd = values.size * _MULTIPLES, np.array(max(values.std(), 1e-12))
    low = np.array(np.median(known.floors) if hurdle.bound is BOUNDS["bet"] else known.low)
    width = hurdle.bound.width(sd, low, np.array(known.high), sizes, hurdle.delta)
    enough = room - width > ndtri(_WANTED_CHANCE) * sd / np.sqrt(sizes)
    return float(_MULTIPLES[enough.argmax()]) if enough.any() else math.nan
