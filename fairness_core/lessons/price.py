"""The two prices of safety: the gain lost by harming nobody, and the gain lost by having to be sure."""

from dataclasses import dataclass

from fairness_core.bandit import Safety, World, run_trials
from fairness_core.bandit.trials.compute import Trials
from fairness_core.lessons.scene import Scene, upright_bars
from fairness_core.render.blocks import Chart, Finding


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


def scene(found: Price) -> Scene:
    learner = found.learner
    finding = Finding(
        f"With {learner.rows:,} rows, the safe learner gets {learner.gain / found.greedy:.0%} of the gain of "
        "the greedy policy.",
        "The greedy policy gives everyone the tutorial with the best mean score. That changes the mean "
        f"score of {found.harmed} by {found.greedy_harm:+.3f}. The safe learner harms a group in "
        f"{learner.harm:.1%} of {learner.trials} simulated logs.",
    )
    # The prices are differences between the rounded numbers on the bars.
    greedy, best_safe, gain = (round(each, 3) for each in (found.greedy, found.best_safe, learner.gain))
    reason = (
        f"It says No Solution Found on {1 - learner.solution:.1%} of the logs."
        if learner.solution < 1
        else "It finds a solution on every log, but leaves room for error."
    )
    notice = (
        f"Harming nobody costs {greedy - best_safe:.3f} (from the first bar to the second), and more data "
        f"cannot remove that cost. The safe learner loses another {best_safe - gain:.3f} because it must be "
        f"sure. {reason}"
    )
    labels = ["Greedy<br>policy", "Best policy<br>with no harm", "Safe learner,<br>on average"]
    gains = {"Gain": [found.greedy, found.best_safe, learner.gain]}
    draw = upright_bars(labels, gains, "Gain in mean score", ".3f")
    note = "Scores run from 0 to 1. No Solution Found counts as no gain. The data are synthetic."
    return Scene(
        finding, notice, Chart("Gain over choosing a tutorial at random", draw, finding.headline, note)
    )
