"""A table as an experiment's log, with every row accounted for and every bad value named."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from fairness_core.bandit.log import MAX_ARMS, About, Log, require_every_arm_tried
from fairness_core.bandit.options import LogRoles
from fairness_core.bandit.propensities import check_against_counts, with_propensities
from fairness_core.base import checks
from fairness_core.base.errors import InputError, listed, option, option_name
from fairness_core.base.progress import Progress, silent
from fairness_core.base.prose import counted
from fairness_core.tables import Categories, LayoutOptions, Numbers, RowAccount, Source, open_table
from fairness_core.tables.arrays import gathered
from fairness_core.tables.dataset import read_dataset

_SMALLEST_PROPENSITY = 1e-12


def read_log(
    source: Source | None = None,
    *,
    group: Any,
    action: Any,
    reward: Any,
    reward_range: Sequence[float] = (0, 1),
    propensity: Any = None,
    min_propensity: float | None = None,
    unknown: Any = (),
    progress: Progress = silent,
    **layout: Unpack[LayoutOptions],
) -> Log:
    """An experiment's log, read once, for `split` and `learn_safely`.

    Parameters
    ----------
    source : path or table, optional
        Leave it out to give the columns as arrays.
    group, action, reward : str or array
        Each person's group, the arm that they were given, and the result, of which more is better.
    reward_range : pair of float, default (0, 1)
        The lowest and highest that a reward could be, not those that were seen.
    propensity : str or array, optional
        The probability of the logged arm. Without it, the arms are taken as equally likely.
    min_propensity : float, optional
        The lowest propensity that was possible, where they vary by row.
    unknown : str or list of str
        Values of `group` that mean that it is not known.
    progress : callable
        Called with the share that is done, from 0 to 1, and the task.
    **layout
        `sheet`, `encoding`, `delimiter`, `header_row` and `decimal`, as in `safe_policy`.

    Returns
    -------
    Log

    Examples
    --------
    >>> import evenhand
    >>> log = evenhand.read_log(group=list("aabb"), action=list("xyxy"), reward=[1, 0, 0, 1])
    >>> log.shape  # groups by arms
    (2, 2)
    """
    low, high = _checked_range(reward_range)
    if min_propensity is not None:
        name = option_name("min_propensity")
        min_propensity = checks.number(name, min_propensity, _SMALLEST_PROPENSITY, 1)
        if propensity is None:
            raise InputError(f"{name} is given without propensities.", f"Give {option('propensity')} too.")
    given = {"group": group, "action": action, "reward": reward}
    given |= {} if propensity is None else {"propensity": propensity}
    source, given = gathered(source, given, LogRoles.keywords())
    table = open_table(source, **layout)
    names = {role: table.resolve(name, role) for role, name in given.items()}
    if len(set(names.values())) < len(names):
        raise InputError(f"One column has two roles: {listed(names.values())}.", "Give each its own column.")
    data = read_dataset(table, LogRoles().replaced({**names, "unknown": unknown}), progress=progress)
    groups, arms, rewards = data.one("group"), _arms(data.one("action")), data.one("reward")
    account, keep = data.ledger.account(), data.ledger.keep
    if not account.used:
        raise InputError(f"No row can be used.{account.reasons}", "Check the choice of columns.")

    cure = f"Give the lowest and highest possible reward with {option('reward_range')}, or mend those rows."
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
    if propensity is not None:
        chances = _propensities(data.one("propensity"), keep, min_propensity)
        log = with_propensities(log, chances, min_propensity)
    log = check_against_counts(log)
    return replace(log, warnings=(*log.warnings, *data.warnings, *_loss_notes(keep, groups)))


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
        _within(column, keep, floor, 1, f"what {option_name('min_propensity')} allows, {floor:g} to 1", cure)
    return values


def _loss_notes(keep: np.ndarray, groups: Categories) -> list[str]:
    lost = int(np.count_nonzero(~keep & (groups.codes >= 0)))
    if not lost:
        return []
    return [
        f"A value is missing from {counted(lost)}, left out. If who drops out depends on the arm or the "
        "reward, the guarantee does not hold: give such rows the reward that dropping out deserves."
    ]
