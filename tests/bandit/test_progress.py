"""Long work reports its progress often, because a page can only cancel the work at a report."""

from collections import Counter

import pytest

from fairness_core.bandit import HARD_WORLDS, Safety, against_data_size, compare_learners, safe_policy

ROLES = {"group": "g", "action": "a", "reward": "r"}


def reports(function, *arguments, **options):
    tasks = Counter()
    function(*arguments, **options, progress=lambda done, task: tasks.update([task.split(" on ")[0]]))
    return tasks


def test_every_simulated_log_is_reported(experiment):
    world = HARD_WORLDS["zero-sum"].world
    assert reports(against_data_size, world, Safety(), sizes=[50, 60], trials=7).total() == 14
    tasks = reports(compare_learners, experiment([[0.3, 0.6]], 100), **ROLES, runs=5, horizon=3000)
    assert (tasks["Running the safe learner"], tasks["Replaying UCB"]) == (200, 3)


@pytest.mark.parametrize("baseline", [None, "0"])
def test_every_group_is_reported(experiment, baseline):
    tasks = reports(
        safe_policy, experiment([[0.1, 0.9]] * 5, 2000), **ROLES, per_group=True, baseline=baseline
    )
    assert tasks["Choosing a policy for each group"] == tasks["Testing each group"] == 5


def test_every_fold_of_a_rule_is_reported(experiment):
    log = experiment([[0.3, 0.6]], 400).assign(x=range(400))
    assert reports(safe_policy, log, **ROLES, feature="x")["Learning a rule"] == 4
