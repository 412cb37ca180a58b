"""A table as an experiment's log, with every row accounted for and every bad value named."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from fairness_core.bandit.log import MAX_ARMS, About, Log, require_every_arm_tried
from fairness_core.bandit.propensities import check_against_counts, with_propensities
from fairness_core.base import checks
from fairness_core.base.errors import InputError, listed
from fairness_core.base.progress import Progress, silent
from fairness_core.base.prose import counted
from fairness_core.tables import (
    Categories,
    LayoutOptions,
    Ledger,
    Numbers,
    RowAccount,
    Source,
    categories,
    numbers,
    open_table,
)
from fairness_core.tables.values.groups import unmatched
from fairness_core.tables.values.spelling import ANSWERS

_SMALLEST_PROPENSITY = 1e-12


def read_log(
    source: Source,
    *,
    group: str,
    action: str,
    reward: str,
    reward_range: Sequence[float] = (0, 1),
    propensity: str | None = None,
    min_propensity: float | None = None,
    unknown: Any = (),
    progress: Progress = silent,
    **layout: Unpack[LayoutOptions],
) -> Log:
    """`reward_range` is what a reward could be, not what was seen. `unknown` lists values of `group`."""
    low, high = _checked_range(reward_range)
    if min_propensity is not None:
        min_propensity = checks.number("min_propensity", min_propensity, _SMALLEST_PROPENSITY, 1)
        if propensity is None:
            raise InputError("min_propensity is given without propensities.", "Name their column too.")
    table = open_table(source, **layout)
    roles = {"group": group, "action": action, "reward": reward}
    roles |= {} if propensity is None else {"propensity": propensity}
    names = {role: table.resolve(name, role) for role, name in roles.items()}
    if len(set(names.values())) < len(names):
        raise InputError(f"One column has two roles: {listed(names.values())}.", "Give each its own column.")
    rows = table.read(names.values(), numeric=list(names.values())[2:], progress=progress)

    groups = categories(rows[names["group"]], unknown=unknown)
    arms = _arms(categories(rows[names["action"]], known=ANSWERS, describes_people=False))
    rewards, *chances = (numbers(rows[name]) for name in list(names.values())[2:])
    ledger = Ledger(rows)
    ledger.leave_out(groups.codes < 0, "unknown group")
    ledger.leave_out(arms.codes < 0, "no arm")
    for role, column in zip(("reward", "propensity"), (rewards, *chances), strict=False):
        ledger.leave_out(column.blank, f"no {role}")
        ledger.leave_out(np.isnan(column.values), f"{role} is not a number")
    account, keep = ledger.account(), ledger.keep
    if not account.used:
        raise InputError(f"No row can be used: {_reasons(account)}.", "Check the choice of columns.")

    cure = "Give the lowest and highest possible reward (--reward-range), or mend those rows."
    values = _within(rewards, keep, low, high, f"the reward range, {low:g} to {high:g}", cure)
    about = About(groups.names, arms.names, groups.name, arms.name, (low, high), "assumed uniform")
    log = Log(
        about,
        groups.codes[keep].astype(np.int16),
        arms.codes[keep].astype(np.int16),
        (values - low) / (high - low),
        np.full((len(groups.names), len(arms.names)), 1 / len(arms.names)),
        rows=account,
    )
    require_every_arm_tried(log)
    if chances:
        log = with_propensities(log, _propensities(chances[0], keep, min_propensity), min_propensity)
    log = check_against_counts(log)
    notes = [*rows.notes, *groups.notes, *arms.notes, *(n for c in (rewards, *chances) for n in c.notes)]
    notes += unmatched("unknown", unknown, groups.unknown)
    notes += _code_notes(groups, notes) + _loss_notes(ledger, groups)
    return replace(log, warnings=(*log.warnings, *notes))


def likely_unknown(names: Sequence[str]) -> list[str]:
    """Among groups that are coded as small numbers, those such as -9 or 999, which surveys use for none."""
    codes = [name for name in names if re.fullmatch(r"-[1-9]\d*|99+", name)]
    others = [name for name in names if name not in codes]
    return codes if len(others) >= 2 and all(re.fullmatch(r"\d|[1-8]\d|\D+", name) for name in others) else []


def subsample(log: Log, rows: int, seed: int = 0) -> Log:
    """What the log would be had the experiment been smaller."""
    rows, seed = checks.whole("rows", rows, 1, log.size), checks.whole("seed", seed)
    if rows == log.size:
        return log
    # Its own stream: the rows that are chosen must have no bearing on how they are then split.
    smaller = log.take(np.random.default_rng([seed, 1]).choice(log.size, rows, replace=False))
    require_every_arm_tried(smaller)
    account = log.rows or RowAccount(log.size, log.size, {})
    left_out = account.left_out | {"beyond the data size": log.size - rows}
    return replace(smaller, rows=RowAccount(account.read, rows, left_out))


def _checked_range(reward_range: Any) -> tuple[float, float]:
    ends = [
        checks.number("An end of reward_range", end, -1e150, 1e150) for end in checks.as_list(reward_range)
    ]
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise InputError(
            f"The reward range is {listed(f'{end:g}' for end in ends) or 'empty'}.",
            "Give the lowest possible reward and then a higher one, the highest possible.",
        )
    return ends[0], ends[1]


def _arms(arms: Categories) -> Categories:
    if not 2 <= len(arms.names) <= MAX_ARMS:
        raise InputError(
            f"Column {listed([arms.name])} has {counted(len(arms.names), 'arm')}: {listed(arms.names, 4)}.",
            f"Choose the column that says which of 2 to {MAX_ARMS} options each person was given.",
        )
    return arms


def _within(column: Numbers, keep: np.ndarray, low: float, high: float, what: str, cure: str) -> np.ndarray:
    values = column.values[keep]
    outside = values[(values < low) | (values > high)]
    if outside.size:
        extremes = listed(f"{value:.12g}" for value in sorted({outside.min(), outside.max()}))
        problem = f"Column {listed([column.name])} is outside {what}, in {counted(outside.size)}"
        raise InputError(f"{problem}, such as {extremes}.", cure)
    return values


def _propensities(column: Numbers, keep: np.ndarray, floor: float | None) -> np.ndarray:
    cure = "Each is the probability with which that row's arm was chosen: write 25% as 0.25."
    values = _within(column, keep, _SMALLEST_PROPENSITY, 1, "the range of a propensity, (0, 1]", cure)
    if floor is not None:
        cure = "Give the lowest probability that the experiment could give any arm."
        _within(column, keep, floor, 1, f"what min_propensity allows, {floor:g} to 1", cure)
    return values


def _reasons(account: RowAccount) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in account.left_out.items())


def _code_notes(groups: Categories, said: Sequence[str]) -> list[str]:
    return [
        f"In column {listed([groups.name])}, {listed([code])} looks like a code for 'not given', but it is "
        f"protected as a group. If it is such a code, mark it as unknown (--unknown {code})."
        for code in likely_unknown(groups.names)
        if not any(f"{listed([code])} may mean missing" in note for note in said)
    ]


def _loss_notes(ledger: Ledger, groups: Categories) -> list[str]:
    lost = int(np.count_nonzero(~ledger.keep & (groups.codes >= 0)))
    if not lost:
        return []
    return [
        f"A value is missing from {counted(lost)}, left out. If who drops out depends on the arm or the "
        "reward, the guarantee does not hold: give such rows the reward that dropping out deserves."
    ]
