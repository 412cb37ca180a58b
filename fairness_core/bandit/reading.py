"""A table as an experiment's log, with every row accounted for and every bad value named."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from fairness_core.bandit.balance import about_other_columns
from fairness_core.bandit.experiment import Experiment
from fairness_core.bandit.log import MAX_ARMS, About, Log, require_every_arm_tried
from fairness_core.bandit.options import LogRoles
from fairness_core.bandit.outcomes import Outcome
from fairness_core.bandit.propensities import check_against_counts, with_allocation, with_propensities
from fairness_core.bandit.roles import (
    SMALLEST_PROPENSITY,
    checked_floor,
    checked_range,
    checked_reward,
    guardrail_notes,
    resolved,
)
from fairness_core.bandit.rules.features import as_feature
from fairness_core.base import checks
from fairness_core.base.errors import InputError, listed, option, option_name
from fairness_core.base.options import one_text
from fairness_core.base.progress import Progress, silent
from fairness_core.base.prose import counted
from fairness_core.tables import Categories, LayoutOptions, Numbers, RowAccount, Source, Table, open_table
from fairness_core.tables.arrays import gathered
from fairness_core.tables.dataset import read_dataset
from fairness_core.tables.options import columns_named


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
        Each person's group, the arm that they were given, and the result. Higher is better.
    reward_range : pair of float, default (0, 1)
        The lowest and highest that a reward could be, not those that were seen.
    propensity : str or array, optional
        The probability of the logged arm. Without it, the arms are assumed equally likely.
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
    given = {"group": group, "action": action, "reward": reward}
    given |= {} if propensity is None else {"propensity": propensity}
    source, given = gathered(source, given, LogRoles.keywords())
    one_text(option_name("group"), given["group"])
    given |= {"reward_range": reward_range, "min_propensity": min_propensity, "unknown": unknown}
    roles = LogRoles().replaced(given)
    return read_experiment(open_table(source, **layout), roles, progress).log


def read_experiment(table: Table, roles: LogRoles, progress: Progress = silent) -> Experiment:
    floor, named = checked_floor(roles), resolved(table, roles)
    reward, notes = checked_reward(named)
    guardrails = [
        Outcome(column, *checked_range(ends, f"The range of {listed([column])}"), minimise=minimise)
        for minimise, ranges in ((False, roles.guardrail), (True, roles.cost_guardrail))
        for name, ends in ranges.items()
        for column in [table.resolve(name, "guardrail")]
    ]
    data = read_dataset(table, named, progress=progress)
    attributes, arms = list(data.columns["group"].values()), _arms(data.one("action"))
    account, keep, groups = data.ledger.account(), data.ledger.keep, attributes[0]
    if not account.used:
        raise InputError(f"No row can be used.{account.reasons}", "Check the choice of columns.")

    about = About(
        *(groups.names, arms.names, groups.name, arms.name, (reward.low, reward.high), "assumed uniform"),
        attributes={each.name: each.names for each in attributes},
        outcomes=(reward, *guardrails),
        person=named.person,
        features=named.feature,
    )
    first, *more = (each.codes[keep].astype(np.int16) for each in attributes)
    design = np.full((len(groups.names), len(arms.names)), 1 / len(arms.names))
    rewards = _scaled(data.one("reward"), keep, reward, "reward_range")
    log = Log(about, first, arms.codes[keep].astype(np.int16), rewards, design, rows=account)
    require_every_arm_tried(log)
    if named.propensity is not None:
        log = with_propensities(log, _propensities(data.one("propensity"), keep, floor), floor)
    elif roles.allocation:
        log = with_allocation(log, roles.allocation)
    person = data.one("person")[keep] if named.person else None
    one_each = _one_row_each(person)
    experiment = Experiment(
        check_against_counts(log, log if person is None else log.take(one_each)),
        tuple(more),
        tuple(_scaled(data.columns["guarded"][each.column], keep, each, "guardrail") for each in guardrails),
        person,
        tuple(as_feature(column).take(keep) for column in data.columns["feature"].values()),
    )
    _require_every_arm_everywhere(experiment)
    notes += [*guardrail_notes(guardrails), *data.warnings, *_loss_notes(keep, attributes)]
    doubts = about_other_columns(table, columns_named(named), keep, experiment, one_each)
    about = replace(experiment.about, doubts=tuple(doubt.clause for doubt in doubts))
    warnings = (*experiment.log.warnings, *(doubt.warning for doubt in doubts), *notes)
    return replace(experiment, log=replace(experiment.log, about=about, warnings=warnings))


def subsample(log: Log, rows: int, seed: int = 0) -> Log:
    """Returns a random subset of the rows, as if the experiment had been smaller."""
    rows, seed = checks.whole("rows", rows, 1, log.size), checks.whole("seed", seed)
    if rows == log.size:
        return log
    smaller = log.take(_chosen(log.size, rows, seed))
    require_every_arm_tried(smaller)
    account = log.rows or RowAccount(log.size, log.size, {})
    left_out = account.left_out | {"beyond the data size": log.size - rows}
    return replace(smaller, rows=RowAccount(account.read, rows, left_out))


def smaller_experiment(whole: Experiment, rows: int, seed: int) -> Experiment:
    """Does the same as `subsample`, and keeps the other columns of those rows."""
    if (log := subsample(whole.log, rows, seed)) is whole.log:
        return whole
    smaller = replace(whole.take(_chosen(whole.log.size, rows, seed)), log=log)
    _require_every_arm_everywhere(smaller)
    return smaller


def _chosen(size: int, rows: int, seed: int) -> np.ndarray:
    # A separate random stream keeps the choice of rows independent of the later split.
    return np.random.default_rng([seed, 1]).choice(size, rows, replace=False)


def _require_every_arm_everywhere(experiment: Experiment) -> None:
    for attribute in range(1, len(experiment.groups)):
        require_every_arm_tried(experiment.view(attribute))


def _one_row_each(person: np.ndarray | None) -> np.ndarray | slice:
    """Returns one row for each person, drawn at random because the file may be sorted by arm."""
    if person is None:
        return slice(None)
    order = np.random.default_rng(0).permutation(person.size)
    return order[np.unique(person[order], return_index=True)[1]]


def _scaled(column: Numbers, keep: np.ndarray, outcome: Outcome, named_by: str) -> np.ndarray:
    low, high, noun = outcome.low, outcome.high, "reward" if named_by == "reward_range" else "value"
    if outcome.capped:
        column = replace(column, values=np.minimum(column.values, high))
    cure = f"Give the lowest and highest possible {noun} with {option(named_by)}, or correct those rows."
    whose = "the reward range" if noun == "reward" else "its range"
    return outcome.scaled(_within(column, keep, low, high, f"{whose}, {low:g} to {high:g}", cure))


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
    cure = "A propensity is the probability with which the row's arm was chosen. Write 25% as 0.25."
    values = _within(column, keep, SMALLEST_PROPENSITY, 1, "the range of a propensity, (0, 1]", cure)
    if floor is not None:
        cure = "Give the lowest probability that the experiment could give any arm."
        _within(column, keep, floor, 1, f"what {option_name('min_propensity')} allows, {floor:g} to 1", cure)
    return values


def _loss_notes(keep: np.ndarray, attributes: Sequence[Categories]) -> Iterator[str]:
    known = np.array([each.codes >= 0 for each in attributes])
    if partly := int(np.count_nonzero(known.any(axis=0) & ~known.all(axis=0))):
        yield (
            f"One of the group columns is unknown in {counted(partly)}. Those rows are left out of every "
            "test, so the guarantee covers only people whose groups are all known."
        )
    if lost := int(np.count_nonzero(~keep & known.all(axis=0))):
        yield (
            f"A value is missing from {counted(lost)}. Those rows are left out. If the arm or the reward "
            "affects who drops out, the guarantee does not hold. In that case, fill in a reward that "
            "reflects dropping out."
        )
