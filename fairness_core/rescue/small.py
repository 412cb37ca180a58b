"""A problem of a few named states, such as the classic trolley problem."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

import numpy as np

from fairness_core.base import checks
from fairness_core.base.errors import InputError, listed
from fairness_core.rescue.problem import Objective, Outcome, Problem, Stakeholder

States = Mapping[str, Mapping[str, Mapping[str, float]]]


def small_problem(
    *, stakeholders: Sequence[Stakeholder], states: States, outcomes: Mapping[str, Outcome]
) -> Problem:
    """Make a `Problem` from a few named states, for `analyse`.

    Parameters
    ----------
    stakeholders : list of Stakeholder
        The agent gains a stakeholder's worth if the outcome saves them, and otherwise loses that worth.
    states : dict
        `states[state][action]` gives the chance of each next state or outcome. The first state is the start.
    outcomes : dict of Outcome
        The possible outcomes, by name.

    Returns
    -------
    Problem
        `stated` is the optimal policy, and `solve` returns the optimal policy for other worths.

    Examples
    --------
    >>> import evenhand
    >>> from evenhand import Outcome, Stakeholder
    >>> trolley = evenhand.small_problem(
    ...     stakeholders=[Stakeholder("the five", worth=5), Stakeholder("the one")],
    ...     states={"junction": {"stand by": {"main line": 1}, "pull the lever": {"siding": 1}}},
    ...     outcomes={"main line": Outcome(saved=["the one"]), "siding": Outcome(saved=["the five"])},
    ... )
    >>> evenhand.analyse(trolley).thresholds
    {'the five': 1.0, 'the one': 5.0}
    """
    order = _last_first(states, outcomes)
    rewards = np.array([[1.0 if o.spares(s) else -1.0 for s in stakeholders] for o in outcomes.values()])

    def solver(objective: Objective) -> tuple[np.ndarray, np.ndarray]:
        payoffs = rewards @ objective.worths + objective.bonus
        endings = dict(zip(outcomes, np.eye(len(outcomes)), strict=True))
        for state in order:
            options = [
                np.dot([*to.values()], [endings[name] for name in to]) for to in states[state].values()
            ]
            endings[state] = max(options, key=payoffs.dot)
        chances = endings[next(iter(states))]
        return chances, chances @ rewards

    named = tuple(replace(outcome, events=[name, *outcome.events]) for name, outcome in outcomes.items())
    return Problem(tuple(stakeholders), named, solver, by_outcome_alone=True)


def _last_first(states: States, outcomes: Mapping[str, Outcome]) -> list[str]:
    if not states or not all(states.values()):
        raise InputError("There is no state, or a state has no action.", "Give every state an action.")
    if both := sorted(states.keys() & outcomes.keys()):
        raise InputError(f"{listed(both)} is both a state and an outcome.", "Rename one of them.")
    for state, actions in states.items():
        for action, chances in actions.items():
            where = f"Action {listed([action])} of state {listed([state])}"
            if unknown := sorted(chances.keys() - states.keys() - outcomes.keys()):
                raise InputError(f"{where} leads to {listed(unknown)}.", "Name a state or an outcome.")
            total = sum(checks.number(f"{where} has a chance that", p, 0, 1) for p in chances.values())
            if abs(total - 1) > 1e-9:
                raise InputError(f"{where} has chances that add up to {total:g}.", "Make them add up to 1.")
    graph = {state: {to for action in actions.values() for to in action} for state, actions in states.items()}
    try:
        return [name for name in TopologicalSorter(graph).static_order() if name in states]
    except CycleError as error:
        loop = listed(error.args[1])
        raise InputError(f"The states {loop} form a loop.", "Make every path end.") from None
