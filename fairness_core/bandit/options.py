"""The options that both commands take: which column is what, which rows are used, and who is served."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any

from fairness_core.base import checks
from fairness_core.base.errors import InputError, listed, option_name
from fairness_core.base.options import Option, Options, number, pairs, switch, whole
from fairness_core.tables.options import Unknown, column, columns


def _ends(name: str, value: Any) -> tuple[float, ...]:
    return tuple(checks.number(f"An end of {name}", end) for end in checks.as_list(value))


def as_shares(name: str, value: Any) -> dict[str, float]:
    named = checks.as_dict(name, value)
    return {group: checks.number(f"The share of {listed([group])}", named[group], 0, 1) for group in named}


def as_named(name: str, value: Any, usual: Any = None) -> dict[str, Any]:
    """Reads a dict, or texts written as NAME=VALUE. A name without a value gets the `usual` value."""
    if hasattr(value, "items"):
        return {str(key): item for key, item in value.items()}
    found: dict[str, Any] = {}
    for text in map(str, checks.as_list(value)):
        key, equals, item = text.rpartition("=")
        if not (key if equals else usual):
            raise InputError(f"{name} is {listed([text])}.", "Write it as NAME=VALUE.")
        key, item = (key, item) if equals else (text, usual)
        if key in found:
            raise InputError(f"{name} names {listed([key])} twice.", "Give it once.")
        found[key] = item
    return found


def as_chances(name: str, value: Any) -> dict[str, float]:
    """Probabilities or percentages, which may be rounded. They are made to add up to exactly 1."""
    chances = {
        arm: checks.number(f"In {name}, the share of {listed([arm])}", str(text).removesuffix("%"), 0, 100)
        for arm, text in as_named(name, value, 1).items()
    }
    total = sum(chances.values())
    if chances and min(abs(total - 1), abs(total / 100 - 1)) > 0.0201:
        raise InputError(f"The shares in {name} add up to {total:g}.", "Make them add up to 1, or to 100.")
    return {arm: chance / total for arm, chance in chances.items()}


def typed_shares(name: str, text: str, arms: Sequence[str]) -> dict[str, str]:
    """Reads a text such as "80/10/10", which has a number for each of these arms in order."""
    shares = re.split(r"\s*[/:;]\s*|,?\s+|,", text.strip())
    if len(shares) != len(arms):
        raise InputError(
            f"{option_name(name)} is {listed([text])}, but there are {len(arms)} arms.",
            f"Give a number for each of {listed(arms)}, in that order, with / between them.",
        )
    return dict(zip(arms, shares, strict=True))


def _ranges(name: str, value: Any) -> dict[str, tuple[float, ...]]:
    named: Mapping[str, Any] = as_named(name, value, (0, 1))
    return {
        column: _ends(f"the range of {listed([column])}", ends.split(",") if isinstance(ends, str) else ends)
        for column, ends in named.items()
    }


class LogRoles(Options):
    """What each column of a log is."""

    heading = "the log (a class log from the tutor needs none of these)"

    group: Annotated[
        tuple[str, ...],
        replace(
            columns("Group", "The column of groups that must not be harmed, such as sex.", "groups"),
            gaps=("unknown group",),
        ),
    ] = ()
    action: Annotated[
        str | None,
        column(
            "Arm", "The column that says which option (arm) each person was given.", "choices", ("no arm",)
        ),
    ] = None
    reward: Annotated[
        str | None,
        column(
            "Reward",
            "The column with each person's result: a number, or yes and no.",
            "result",
            ("no reward", "reward is not a number"),
        ),
    ] = None
    reward_range: Annotated[
        tuple[float, ...],
        Option(
            "Possible rewards",
            "The lowest and the highest reward that were possible, whether or not they were seen.",
            _ends,
            "pair of float",
            ("LOW", "HIGH"),
        ),
    ] = (0, 1)
    minimise: Annotated[
        bool, switch("Less is better", "The reward is a cost, so lower values are better.")
    ] = False
    cap: Annotated[
        float | None,
        number(
            "Cap",
            "Rewards above the cap count as equal to the cap. A few very large rewards then no longer widen "
            "the bounds, but the result is about the capped reward.",
            -1e150,
            1e150,
        ),
    ] = None
    guardrail: Annotated[
        dict[str, tuple[float, ...]],
        pairs(
            "Guardrails",
            "Another outcome that must not fall for any group, with its lowest and highest possible values. "
            "The default range is 0 to 1.",
            _ranges,
            "COLUMN=LOW,HIGH",
        ),
    ] = {}
    cost_guardrail: Annotated[
        dict[str, tuple[float, ...]],
        pairs(
            "Guardrails where less is better",
            "Another outcome that must not rise for any group, such as complaints, with its range.",
            _ranges,
            "COLUMN=LOW,HIGH",
        ),
    ] = {}
    person: Annotated[
        str | None,
        column(
            "Person",
            "The column that identifies people, if a person can have several rows. Each person then counts "
            "once, with the mean of their rows.",
            "identifiers",
        ),
    ] = None
    feature: Annotated[
        tuple[str, ...],
        columns(
            "Features",
            "Columns that were known about a person before the arm was chosen. The policy may depend on "
            "them, and they narrow the bounds.",
        ),
    ] = ()
    allocation: Annotated[
        dict[str, float],
        pairs(
            "Allocation",
            "Each arm's planned share of the people. Give this if the shares were not equal and the log has "
            "no propensity column.",
            as_chances,
            "ARM=P",
        ),
    ] = {}
    propensity: Annotated[
        str | None,
        column(
            "Propensity",
            "The column with the probability that each person had of getting their arm. Without this "
            "column, all arms are assumed to have been equally likely.",
            "number",
            ("no propensity", "propensity is not a number"),
        ),
    ] = None
    min_propensity: Annotated[
        float | None,
        number(
            "Lowest possible propensity",
            "The lowest probability that the experiment could give any arm, if propensities vary by row.",
            0,
            1,
        ),
    ] = None
    unknown: Unknown = ()


class Sampling(Options):
    """The rows that the learners see, and the people whom they will serve."""

    heading = "the sample"

    share: Annotated[
        dict[str, float],
        pairs(
            "The minority's share",
            "A group's share of the people who will be served. The smaller a group is, the less its losses "
            "matter to a bandit. The other groups divide the rest as they do in the log. The log's rows do "
            "not change.",
            as_shares,
            "GROUP=P",
        ),
    ] = {}
    rows: Annotated[
        int | None, whole("Data size, in rows", "Use only this many rows of the log, chosen at random.", 1)
    ] = None
    seed: Annotated[
        int,
        whole(
            "Seed",
            "Sets the random split and the random runs. If you try seeds until one passes, the guarantee no "
            "longer holds.",
        ),
    ] = 0
