"""Every arm against the baseline, for every group and outcome."""

from dataclasses import dataclass

import numpy as np

from fairness_core.bandit.experiment import Experiment
from fairness_core.base.progress import Progress, silent, watched
from fairness_core.stats.intervals import divide


@dataclass(frozen=True)
class ArmEffect:
    """What always playing `arm` would do to a group's mean outcome, in the outcome's own units.

    The intervals of one outcome hold for all arms and groups together. They are NaN where none can be given.
    `rows` counts the group's rows on the arm, or its people where a column identifies them.
    """

    arm: str
    attribute: str
    group: str
    outcome: str
    rows: int
    baseline: float
    change: float
    low: float
    high: float


def baseline_means(experiment: Experiment, attribute: int, outcome: int, baseline: int | None) -> np.ndarray:
    """Returns each group's scaled mean under the baseline."""
    sums = experiment.sums[attribute][outcome]
    if baseline is None:
        return divide(sums[0, 1].sum(axis=1), sums[0, 0].sum(axis=1))
    return divide(sums[1, 1, :, baseline], sums[1, 0, :, baseline])


def arm_effects(
    experiment: Experiment, baseline: int | None, risk: float, progress: Progress = silent
) -> tuple[ArmEffect, ...]:
    about, found = experiment.about, []
    arms = [arm for arm in range(len(about.actions)) if arm != baseline]
    groups, always = sum(map(len, about.protected.values())), np.eye(len(about.actions))
    for a, (attribute, names) in enumerate(about.protected.items()):
        counts, share = experiment.units[a], len(names) / groups / len(arms)
        for o, outcome in enumerate(about.results):
            levels = baseline_means(experiment, a, o, baseline)
            for arm in watched(arms, progress, "Comparing each arm with the baseline"):
                limits = np.array(experiment.limits(a, o, always[arm], baseline, risk * share)).T.tolist()
                found += [
                    ArmEffect(
                        *(about.actions[arm], attribute, name, outcome.column, int(counts[g, arm])),
                        *(outcome.level(levels[g]), *outcome.interval(*limits[g])),
                    )
                    for g, name in enumerate(names)
                ]
    return tuple(found)
