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
            "At 0, ε-greedy always plays the best arm so far. At 1 it chooses at random.",
            0,
            1,
        ),
    ] = 0.1
    tau: Annotated[
        float,
        number(
            "τ, Boltzmann's temperature",
            "At 0, Boltzmann always plays the best arm so far. At 2, as in the thesis, it is nearly uniform.",
            0,
        ),
    ] = 0.1
    runs: Annotated[
        int | None,
        whole(
            "Runs", "Replays of each learner: by default 500, or 100 past ten arms.", FEWEST_RUNS, MAX_RUNS
        ),
    ] = None
    horizon: Annotated[
        int | None,
        whole(
            "Horizon, in steps",
            "The steps in a run, which then draws rows with replacement. Without it, each row is drawn at "
            "most once, as in the thesis.",
            2,
            MAX_HORIZON,
        ),
    ] = None
    estimator: Annotated[
        str, choice("Estimator", "How each return is estimated. The safety test has its own.", ESTIMATORS)
    ] = "self-normalised"
    interval: Annotated[
        str, choice("Interval", "The t interval of each change. The safety test has its own.", INTERVALS)
    ] = "paired"
