"""Tells a fixed design from propensities that vary by row, and checks either against the arm counts."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.special import bdtr, bdtrc, ndtr

from fairness_core.bandit.log import Log
from fairness_core.base.errors import InputError, Message, listed, option, option_name

_FALSE_ALARMS = 0.001
_ROUNDING = 0.02


def with_propensities(log: Log, propensity: np.ndarray, floor: float | None) -> Log:
    """Returns `log` with these propensities. Every arm must have been tried in every group."""
    cell, design = log.cell, np.zeros(log.shape)
    design.reshape(-1)[cell] = propensity
    totals = design.sum(axis=1)
    if np.allclose(design.reshape(-1)[cell], propensity, rtol=1e-6, atol=0):
        if np.abs(totals - 1).max() <= _ROUNDING:
            about = replace(log.about, propensities="fixed")
            unused = Message(
                f"{option_name('min_propensity')} has no effect, because each group has one propensity "
                "for each arm."
            )
            warnings = () if floor is None else (unused,)
            return replace(log, about=about, design=design / totals[:, None], warnings=warnings)
        if np.ptp(propensity) == 0 and totals.max() > 1 + _ROUNDING:
            arms = len(log.about.actions)
            raise InputError(
                f"Every propensity is {propensity[0]:g}, but {arms} arms cannot each have that chance.",
                f"If the arms were equally likely, leave out {option('propensity')}: each then has 1/{arms}.",
            )
        if totals.min() < 1 - _ROUNDING and log.counts.min() > 1:
            raise InputError(
                f"In the group {listed([log.about.groups[totals.argmin()]])}, the arms' propensities add up "
                f"to {totals.min():.3g}, not 1.",
                "If an arm's rows were removed, put them back or divide the propensities by that total. "
                "If they were rounded, give more digits.",
            )
    about = replace(log.about, propensities="varying", min_propensity=floor)
    advice = Message(
        "Propensities vary from row to row. The test must allow for very small propensities, so it "
        f"needs more rows. If the experiment had a lowest propensity, give {option('min_propensity')}."
    )
    warnings = (advice,) if floor is None else ()
    return replace(log, about=about, design=None, propensity=propensity, warnings=warnings)


def with_allocation(log: Log, allocation: Mapping[str, float]) -> Log:
    """Returns `log` with each arm's planned share as its propensity."""
    chances = log.about.chances(option_name("allocation"), allocation)
    if unplanned := [arm for arm, chance in zip(log.about.actions, chances, strict=True) if chance < 1e-12]:
        problem = f"{option_name('allocation')} gives no share to {listed(unplanned)}, which is in the log."
        raise InputError(problem, "Give every arm a share above 0.")
    about = replace(log.about, propensities="fixed")
    return replace(log, about=about, design=np.tile(chances, (log.shape[0], 1)))


def check_against_counts(log: Log, independent: Log) -> Log:
    """Marks a log if the arms in its `independent` rows were not chosen as often as the propensities say."""
    if log.design is not None:
        fault = _counts_fault(independent, log.design, "rows" if independent is log else "people")
    elif not independent.counts.all():
        return log
    else:
        fault, shortfall = _weights_fault(independent, +1), _weights_fault(independent, -1)
        if shortfall and not fault and log.about.min_propensity is None:
            # With no floor, the test scores whoever an arm did not reach as zero, which errs towards safety.
            warning = (
                f"Some people had almost no chance of some arm, or the propensities are wrong: {shortfall}. "
                "The safety test assumes the worst for them, but the other estimates may be badly wrong."
            )
            return replace(log, warnings=(warning, *log.warnings))
        fault = fault or shortfall
    if not fault:
        return log
    if log.about.propensities == "assumed uniform":
        claim, cure = (
            "the assumption that arms were chosen uniformly",
            f"Give {option('allocation')}, or the propensity column.",
        )
    else:
        claim, cure = (
            "the propensities",
            "Check that the experiment used these propensities, and that no rows were removed.",
        )
    warning = f"The arm counts contradict {claim}: {fault}. So the guarantee does not hold."
    about = replace(log.about, consistent=False)
    return replace(log, about=about, warnings=(Message(f"{warning} {cure}"), *log.warnings))


def _counts_fault(log: Log, design: np.ndarray, units: str) -> str:
    counts = log.counts.astype(np.int64)
    places = [f"in the group {listed([name])}" for name in log.about.groups]
    if np.allclose(design, design[0]):
        counts, design = np.vstack([counts, counts.sum(axis=0)]), np.vstack([design, design[0]])
        places.append("overall")
    rows = counts.sum(axis=1, keepdims=True)
    tail = np.minimum(bdtr(counts, rows, design), bdtrc(counts - 1, rows, design))
    if 2 * tail.min() * tail.size > _FALSE_ALARMS:
        return ""
    g, a = np.unravel_index(tail.argmin(), tail.shape)
    return (
        f"{listed([log.about.actions[a]])} has {counts[g, a]:,} of the {rows[g, 0]:,} {units} {places[g]}, "
        f"where about {rows[g, 0] * design[g, a]:,.0f} were expected"
    )


def _weights_fault(log: Log, side: int) -> str:
    """Checks that an arm's rows, weighted by 1 / propensity, add up to the size of their group.

    The sign +1 stands for too much weight, and -1 for too little.
    """
    rows = log.counts.sum(axis=1, keepdims=True)
    weight, weight_squared = log.sums[1, 0], log.sums[2, 0]
    # An arm that falls short by chance shows too little spread as well, which the first factor restores.
    variance = np.maximum(rows / weight, 1) * np.maximum(weight_squared - weight**2 / rows, rows)
    tail = ndtr(side * (rows - weight) / np.sqrt(variance))
    if 2 * tail.min() * tail.size > _FALSE_ALARMS:
        return ""
    g, a = np.unravel_index(tail.argmin(), tail.shape)
    return (
        f"weighted by their propensities, the rows of {listed([log.about.actions[a]])} represent "
        f"{weight[g, a]:,.0f} people in the group {listed([log.about.groups[g]])}, "
        f"which has {rows[g, 0]:,.0f}"
    )
