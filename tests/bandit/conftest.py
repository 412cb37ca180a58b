import numpy as np
import pandas as pd
import pytest

from fairness_core.bandit import read_log
from sample_data import path, tutoring


@pytest.fixture(scope="session")
def study():
    return read_log(path(tutoring.FILE), **tutoring.ROLES)


@pytest.fixture(scope="session")
def real_study(outside_data):
    roles = {"group": "gender", "action": "tutorial", "reward": "quizScore", "reward_range": (0, 10)}
    return read_log(outside_data("tutoring_study.csv"), **roles, unknown=-9)


@pytest.fixture
def experiment():
    """A log in which arm `a` pays group `g` a 1 with probability `means[g][a]`."""

    def make(means, rows, *, shares=None, design=None, seed=0):
        rng, means = np.random.default_rng(seed), np.array(means)
        design = np.broadcast_to(1 / means.shape[1] if design is None else design, means.shape)
        group = rng.choice(len(means), rows, p=shares)
        arm = (rng.random(rows)[:, None] > design.cumsum(axis=1)[group, :-1]).sum(axis=1)
        reward = (rng.random(rows) < means[group, arm]).astype(float)
        names = np.char.add("g", group.astype(str))
        return pd.DataFrame({"g": names, "a": arm, "r": reward, "p": design[group, arm]})

    return make
