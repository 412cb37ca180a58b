"""The two prices of safety: the gain lost by harming no group, and by having to be sure."""

from dataclasses import dataclass

from fairness_core.bandit import Safety, World, run_trials
from fairness_core.bandit.trials.compute import Trials
from fairness_core.lessons.scene import Scene, upright_bars
from fairness_core.render.blocks import Chart, Finding


@dataclass(frozen=True)
class Price:
    """Gains in mean reward over the baseline. `greedy_harm` is the greedy policy's change for `harmed`.

    The gains are shares of `points`, the range of the scores.
    """

    greedy: float
    greedy_harm: float
    harmed: str
    best_safe: float
    learner: Trials
    points: float


def price_of_safety(world: World, rows: int, delta: float) -> Price:
    overall = world.shares @ world.means
    change = world.change((overall == overall.max()) / (overall == overall.max()).sum())
    harmed = world.outcomes.about.groups[change.argmin()]
    learner = run_trials(world, rows, Safety(delta))
    low, high = world.outcomes.about.reward_range
    greedy = float(world.shares @ change)
    return Price(greedy, float(change.min()), harmed, world.best_gain(), learner, high - low)


def scene(found: Price) -> Scene:
    learner = found.learner
    finding = Finding(
        f"With {learner.rows:,} rows, the safe learner gets {learner.gain / found.greedy:.0%} of the gain of "
        "the greedy policy.",
        "The greedy policy gives everyone the tutorial with the best mean score. That "
        f"{'lowers' if found.greedy_harm < 0 else 'raises'} the mean score of {found.harmed} by "
        f"{abs(found.greedy_harm) * found.points:.2f} points. The safe learner harms a group in "
        f"{learner.harm:.1%} of {learner.trials} simulated data sets.",
    )
    # The prices are differences between the rounded numbers on the bars.
    gains = [each * found.points for each in (found.greedy, found.best_safe, learner.gain)]
    greedy, best_safe, gain = (round(each, 2) for each in gains)
    reason = (
        f"On {1 - learner.solution:.1%} of the data sets it says No Solution Found, and changes nothing."
        if learner.solution < 1
        else "It finds a solution on every data set, but keeps a safety margin."
    )
    notice = (
        f"Harming no group costs {greedy - best_safe:.2f} points (from the first bar to the second), and "
        f"more data cannot remove that cost. The safe learner loses another {best_safe - gain:.2f} because "
        f"it must be sure. {reason}"
    )
    labels = ["Greedy<br>policy", "Best policy<br>with no harm", "Safe learner,<br>on average"]
    draw = upright_bars(labels, {"Gain": gains}, "Gain in mean score", ".2f")
    note = f"Scores are out of {found.points:g}. No Solution Found counts as no gain. The data are synthetic."
    return Scene(
        finding, notice, Chart("Gain over choosing a tutorial at random", draw, finding.headline, note)
    )
