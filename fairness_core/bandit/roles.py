"""Checks a log's roles against one another and against the table's names, before any row is read."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Any

from fairness_core.bandit.guessing import sounds_like_a_cost
from fairness_core.bandit.options import LogRoles
from fairness_core.bandit.outcomes import Outcome
from fairness_core.base import checks
from fairness_core.base.errors import InputError, Message, listed, option, option_name
from fairness_core.tables import Table
from fairness_core.tables.options import columns, declared_roles

MAX_ATTRIBUTES, MAX_GUARDRAILS, MAX_FEATURES = 10, 10, 100
SMALLEST_PROPENSITY = 1e-12


class Columns(LogRoles):
    """Adds the guardrails' columns as a separate role, so that the reader loads them."""

    guarded: Annotated[
        tuple[str, ...],
        replace(
            columns("", "", "result"), gaps=("no value in '{}'", "something other than a number in '{}'")
        ),
    ] = ()


def checked_floor(roles: LogRoles) -> float | None:
    if roles.allocation and roles.propensity is not None:
        problem = (
            f"Both {option_name('allocation')} and {option_name('propensity')} say how arms were chosen."
        )
        raise InputError(problem, "Give only one of the two.")
    if roles.min_propensity is None:
        return None
    name = option_name("min_propensity")
    if roles.propensity is None:
        raise InputError(f"{name} is given without propensities.", f"Give {option('propensity')} too.")
    return checks.number(name, roles.min_propensity, SMALLEST_PROPENSITY, 1)


def resolved(table: Table, roles: LogRoles) -> Columns:
    """Returns the roles with the table's own column names. Only a group column may also be a feature."""
    given = {role: names for role, (_, names) in declared_roles(roles).items() if names}
    given["guardrail"] = [*roles.guardrail, *roles.cost_guardrail]
    names = {role: [table.resolve(name, role) for name in each] for role, each in given.items()}
    features = [name for name in names.get("feature", ()) if name not in names["group"]]
    taken = [name for role, each in (names | {"feature": features}).items() for name in each]
    if twice := [name for name, count in Counter(taken).items() if count > 1]:
        raise InputError(f"One column has two roles: {listed(twice)}.", "Give each role its own column.")
    for role, most in (("guardrail", MAX_GUARDRAILS), ("feature", MAX_FEATURES), ("group", MAX_ATTRIBUTES)):
        if len(names.get(role, ())) > most:
            raise InputError(
                f"{option_name(role)} names {len(names[role]):,} columns.", f"Give at most {most}."
            )
    names["guarded"] = names.pop("guardrail")
    return Columns().replaced(dict(roles) | names)


def checked_reward(roles: LogRoles) -> tuple[Outcome, list[str]]:
    column, (low, high), notes = roles.reward or "", checked_range(roles.reward_range), list[str]()
    if not roles.minimise and sounds_like_a_cost(column):
        doubt = f"Column {listed([column])} sounds like a cost, but higher values are treated as better."
        notes.append(Message(f"{doubt} If less is better, give {option('minimise')}."))
    if roles.cap is not None and roles.cap <= low:
        raise InputError(
            f"The cap is {roles.cap:g}.", f"Give a cap above the lowest possible reward, {low:g}."
        )
    if roles.cap is not None and (roles.cap < high or (low, high) == (0, 1)):
        return Outcome(column, low, roles.cap, roles.minimise, capped=True), notes
    if roles.cap is not None:
        notes.append(Message(f"{option_name('cap')} has no effect, because no reward can be over {high:g}."))
    return Outcome(column, low, high, roles.minimise), notes


def guardrail_notes(guardrails: Iterable[Outcome]) -> list[str]:
    return [
        Message(
            f"Guardrail {listed([each.column])} sounds like a cost, but higher values are treated as better. "
            f"If less is better, use {option('cost_guardrail')}."
        )
        for each in guardrails
        if not each.minimise and sounds_like_a_cost(each.column)
    ]


def checked_range(given: Any, what: str = "The reward range") -> tuple[float, float]:
    ends = [checks.number(f"An end of {what[0].lower()}{what[1:]}", end, -1e150, 1e150) for end in given]
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise InputError(
            f"{what} is {listed(f'{end:g}' for end in ends) or 'empty'}.",
            "Give two different numbers: the lowest possible value, and then the highest.",
        )
    return ends[0], ends[1]
