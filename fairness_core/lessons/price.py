"""What safety costs a learner: the gain given up by harming nobody, and by having to show it."""

from dataclasses import dataclass

from fairness_core.bandit import Safety, World, run_trials
from fairness_core.bandit.trials.compute import Trials


@dataclass(frozen=True)
class Price:
    """Gains in mean reward over the baseline. `greedy_harm` is the greedy policy's change for `harmed`."""

    greedy: float
    greedy_harm: float
    harmed: str
    best_safe: float
    learner: Trials


def price_of_safety(world: World, rows: int, delta: float) -> Price:
    overall = world.shares @ world.means
    change = world.change((overall == overall.max()) / (overall == overall.max()).sum())
    harmed = world.outcomes.about.groups[change.argmin()]
    learner = run_trials(world, rows, Safety(delta))
    return Price(float(world.shares @ change), float(change.min()), harmed, world.best_gain(), learner)
