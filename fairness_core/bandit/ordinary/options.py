"""How the ordinary bandits are replayed and judged."""

from typing import Annotated

from fairness_core.bandit.ordinary.deck import FEWEST_RUNS
from fairness_core.bandit.ordinary.estimates import ESTIMATORS, INTERVALS
from fairness_core.base.options import Options, choice, number, whole

MAX_RUNS, MAX_HORIZON = 10_000, 100_000


class Replaying(Options):
    """The ordinary bandits' settings. A `Learner` names the one that it depends on."""

    heading = "the ordinary bandits"

    epsilon: Annotated[
        float,
        number(
            "ε, how often ε-greedy explores",
            "ε (epsilon) is the probability that the ε-greedy bandit chooses an arm at random. Otherwise it "
            "chooses the arm with the best mean reward so far.",
            0,
            1,
        ),
    ] = 0.1
    tau: Annotated[
        float,
        number(
            "τ, Boltzmann's temperature",
            "τ (tau) sets how much the Boltzmann bandit explores. At 0 it always chooses the best arm so "
            "far. At 2, as in the thesis, it chooses almost at random.",
            0,
        ),
    ] = 0.1
    runs: Annotated[
        int | None,
        whole(
            "Runs",
            "How many times each bandit is run. The default is 500, or 100 with more than ten arms.",
            FEWEST_RUNS,
            MAX_RUNS,
        ),
    ] = None
    horizon: Annotated[
        int | None,
        whole(
            "Horizon, in steps",
            "The number of people that a bandit serves in one run. With a horizon, a row can be drawn many "
            "times. Without a horizon, each row is drawn at most once, as in the thesis.",
            2,
            MAX_HORIZON,
        ),
    ] = None
    estimator: Annotated[
        str,
        choice(
            "Estimator",
            "How a policy's mean reward is estimated. The safety test does not use this.",
            ESTIMATORS,
        ),
    ] = "self-normalised"
    interval: Annotated[
        str,
        choice(
            "Interval",
            "The kind of confidence interval for a change. The safety test does not use this.",
            INTERVALS,
        ),
    ] = "paired"
