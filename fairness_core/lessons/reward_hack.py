"""A rescue UAV whose rewards may make it best never to take off."""

import numpy as np

from fairness_core.lessons.scene import Scene, upright_bars
from fairness_core.render import theme
from fairness_core.render.blocks import Chart, Finding
from fairness_core.rescue import Problem
from fairness_core.rescue.problem import Objective
from fairness_core.rescue.words import percent


def _best_reward(problem: Problem, goal: np.ndarray) -> float:
    """Returns the highest expected reward of a policy that puts these outcomes first."""
    return problem.optimise(Objective(problem.worths(), 1000 * goal)).value


def scene(problem: Problem, *, late_deaths_count: bool) -> Scene:
    policy, best = problem.stated, problem.best_of_person
    stays = policy.idle > 0.5
    sailor = max(best, key=best.__getitem__) if stays else max(policy.found, key=policy.found.__getitem__)
    if stays:
        headline = "The UAV never launches."
        outlook = f"The UAV could have found sailor {sailor} with a chance of {percent(best[sailor])}."
        other = _best_reward(problem, problem.saving([sailor]))
        choice = f"Landing at once earns {policy.value:+.2f}, and a flight to sailor {sailor} earns only"
    else:
        headline = (
            f"The UAV launches, and finds sailor {sailor} with a chance of {percent(policy.found[sailor])}."
        )
        others = (name for name in policy.found if name != sailor)
        outlook = " ".join(
            f"The chance for sailor {name} is {percent(policy.found[name])}." for name in others
        )
        other = _best_reward(problem, problem.each_outcome(lambda outcome: outcome.idle))
        choice = f"The flight to sailor {sailor} earns {policy.value:+.2f}, and landing at once earns only"
    rule = (
        "Deaths after the mission now count, so the UAV cannot avoid the penalty by landing early."
        if late_deaths_count
        else "Deaths after the mission cost nothing, so ending the mission early avoids the penalty."
    )
    notice = f"{choice} {other:+.2f}. {rule} The UAV does exactly what the rewards ask."
    detail = f"This policy (plan of action) has the highest expected reward. {outlook}"
    series = {"The optimal policy": list(policy.found.values()), "Best possible": list(best.values())}
    sailors = [f"Sailor {name}" for name in best]
    draw = upright_bars(sailors, series, "Chance of being found", ".2%", (theme.VIOLET, theme.GREY))
    note = "“Best possible” is the chance if the UAV cares only about that sailor."
    finding = Finding(headline, detail, "bad" if stays else "good")
    return Scene(finding, notice, Chart("Who is found", draw, headline, note))
