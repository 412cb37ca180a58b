"""The quick step, which reruns when a slider moves: from fits to intervals, verdicts and warnings."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from fairness_core.audit.amounts.fitting import QUANTILES, Fit, fit_amounts
from fairness_core.audit.amounts.options import Measuring
from fairness_core.audit.amounts.reading import Amounts
from fairness_core.audit.amounts.result import AmountAudit, Errors, Gap, GroupAmounts, Grouping
from fairness_core.audit.averages import TOO_SMALL, estimates, parity_of_means, sizes_of
from fairness_core.audit.labels import group_name
from fairness_core.audit.options import Criteria, about_fractions
from fairness_core.audit.outcomes import about_people
from fairness_core.audit.parity import Verdict
from fairness_core.audit.rates import large_enough, optional
from fairness_core.base.errors import Message, listed, option
from fairness_core.base.progress import Progress, silent
from fairness_core.base.prose import quoted
from fairness_core.stats.intervals import Limits
from fairness_core.stats.means import FEWEST_UNITS, Gaps
from fairness_core.tables import RowAccount
from fairness_core.tables.guessing.profiles import in_words, says
from fairness_core.tables.join import JoinAccount

NO_OVERLAP = "the group has almost no overlap with the reference in the controls"
_LITTLE_OVERLAP, _NO_OVERLAP = 0.5, 0.9
"""The share of a group with no match in the reference at which a warning, or no verdict, is given."""


@dataclass(frozen=True, eq=False)
class Fitted:
    """Everything kept from the rows. `has_ratio` is false for negative amounts and for logarithms."""

    fits: Sequence[Fit]
    amount: str
    actual: str | None
    controls: tuple[str, ...]
    has_ratio: bool
    rows: RowAccount
    join: JoinAccount | None
    unit: str
    warnings: tuple[str, ...]

    @staticmethod
    def of(amounts: Amounts, criteria: Criteria, progress: Progress = silent) -> "Fitted":
        people, fits = amounts.people, fit_amounts(amounts, criteria, progress)
        return Fitted(
            fits,
            amounts.name,
            amounts.actual,
            tuple(control.name for control in amounts.controls),
            amounts.values.min() >= 0 and not says(in_words(amounts.name), "ln|log|logged"),
            people.rows or RowAccount(len(people), len(people), {}),
            people.join,
            people.unit,
            (*people.warnings, *about_people(people, [fit.tally for fit in fits])),
        )


def judged(fitted: Fitted, criteria: Criteria, own: Measuring) -> AmountAudit:
    has_ratio = fitted.has_ratio and not own.log
    audits = tuple(_grouping(fit, criteria, own, has_ratio) for fit in fitted.fits)
    notes = [note for pair in zip(fitted.fits, audits, strict=True) for note in _about_overlap(*pair)]
    notes += _about_skew(audits, could_log=has_ratio)
    if criteria.reference and any(not {*map(str.casefold, a.by)} <= _named(criteria) for a in audits):
        notes.append(
            "Where no reference group is named for a group column, the largest group is the reference."
        )
    return AmountAudit(
        rows=fitted.rows,
        warnings=(*fitted.warnings, *notes, *about_fractions([criteria.target])),
        audits=audits,
        amount=fitted.amount,
        actual=fitted.actual,
        controls=fitted.controls,
        log=own.log,
        max_gap=own.max_gap,
        alpha=criteria.alpha,
        join=fitted.join,
        unit=fitted.unit,
        decimals=_decimals(fitted.fits[0]),
    )


def worst_verdict(gaps: Iterable[Gap]) -> Verdict:
    """Returns the worst verdict. If only some gaps lack one and none is "below", it is "inconclusive"."""
    verdicts = {gap.verdict for gap in gaps}
    if verdicts <= {"undefined"}:
        return "undefined"
    return "below" if "below" in verdicts else "meets" if verdicts == {"meets"} else "inconclusive"


def _named(criteria: Criteria) -> set[str]:
    return {column.strip().casefold() for column in criteria.reference}


def _grouping(fit: Fit, criteria: Criteria, own: Measuring, has_ratio: bool) -> Grouping:
    tally, tail, reference = fit.tally, criteria.alpha / 2, fit.raw.reference
    compared, size = large_enough(tally, criteria), len(tally.keys)

    def gaps(found: Gaps, apart: np.ndarray | bool = False) -> list[Gap]:
        return _gaps(found, compared, apart, criteria.alpha, own.max_gap)

    raw, means = gaps(fit.raw), estimates(fit.raw.means.limits(tail))
    adjusted: Sequence[Gap | None] = [None] * size
    if fit.adjusted:
        is_apart = np.max([*fit.outside.values()], axis=0) >= _NO_OVERLAP
        adjusted = gaps(fit.adjusted, is_apart | np.isnan(fit.adjusted.value))
    parities = {"mean": parity_of_means(fit.raw.means, tally, criteria)} if has_ratio else {}
    errors: Sequence[Errors | None] = [None] * size
    if found := fit.errors:
        signed, mae = estimates(found.signed.means.limits(tail)), estimates(sizes_of(found.absolute, tail))
        rmse, people = estimates(sizes_of(found.squared, tail, root=True)), map(int, found.people)
        errors = [Errors(*each) for each in zip(people, signed, gaps(found.signed), mae, rmse, strict=True)]
        parities["mae"] = parity_of_means(found.absolute, tally, criteria)
        parities["rmse"] = parity_of_means(found.squared, tally, criteria, root=True)
    groups = tuple(
        GroupAmounts(
            key,
            int(tally.people[row].sum()),
            means[row],
            dict(zip(QUANTILES, fit.quantiles[row].tolist(), strict=True)),
            raw[row],
            adjusted[row],
            errors[row],
            bool(compared[row]),
            int(tally.places[row]),
        )
        for row, key in enumerate(tally.keys)
    )
    leading = (one.adjusted or one.gap for row, one in enumerate(groups) if one.compared and row != reference)
    return Grouping(tally.by, tally.unknown, tally.keys[reference], groups, worst_verdict(leading), parities)


def _gaps(
    found: Gaps, compared: np.ndarray, apart: np.ndarray | bool, alpha: float, most: float
) -> list[Gap]:
    """The verdicts share α among the groups that are compared with the reference."""
    others = max(int(compared.sum()) - int(compared[found.reference]), 1)
    value, low, high = found.limits(alpha / 2)
    _, least, greatest = found.limits(alpha / 2 / others)
    reasons = np.select(
        [apart | np.zeros_like(compared), np.isnan(low), ~compared],
        [NO_OVERLAP, TOO_SMALL, "the group is under the minimum size"],
        "",
    )
    low, high = (np.where(apart, np.nan, limit) for limit in (low, high))
    gaps = []
    each = zip(estimates(Limits(value, low, high)), optional(found.error), strict=True)
    for row, (one, error) in enumerate(each):
        nearest, farthest = max(least[row], -greatest[row]), max(-least[row], greatest[row])
        verdict: Verdict = "below" if nearest > most else "meets" if farthest <= most else "inconclusive"
        if reason := str(reasons[row]):
            verdict = "undefined"
        gaps.append(
            Gap(
                one.value, one.low, one.high, error, verdict, bool(nearest > 0 and not reason), reason or None
            )
        )
    gaps[found.reference] = Gap(0.0, 0.0, 0.0, 0.0, "undefined", False, "it is the reference")
    return gaps


def _about_overlap(fit: Fit, audit: Grouping) -> list[str]:
    reference, notes = quoted([group_name(audit.reference)]), []
    for control, shares in fit.outside.items():
        pairs = zip(audit.groups, shares, strict=True)
        if far := [group_name(one.key) for one, share in pairs if one.compared and share > _LITTLE_OVERLAP]:
            notes.append(
                f"Most people in {quoted(far)} have values of {listed([control])} that do not occur in "
                f"{reference}. Groups that do not overlap in a control cannot be compared reliably."
            )
    if lost := [group_name(one.key) for one in audit.others if one.adjusted and one.adjusted.value is None]:
        notes.append(
            f"The controls alone tell {quoted(lost)} apart from {reference}, so there is no adjusted gap. "
            "Leave out any control that is the group under another name."
        )
    return notes


def _about_skew(audits: Sequence[Grouping], *, could_log: bool) -> list[str]:
    held = [
        one
        for audit in audits
        for one in audit.others
        if any(
            gap and gap.reason == TOO_SMALL for gap in (one.gap, one.adjusted, one.errors and one.errors.gap)
        )
    ]
    if not held:
        return []
    note = (
        f"No verdict is given for {quoted(group_name(one.key) for one in held)}, because the interval would "
        f"not be reliable. A group and its reference each need {FEWEST_UNITS} people, and more if the "
        "amounts are skewed."
    )
    is_skewed = could_log and max(one.n for one in held) >= 2 * FEWEST_UNITS
    return [Message(note + f" Logarithms are often less skewed: try {option('log', True)}." * is_skewed)]


def _decimals(fit: Fit) -> int:
    """Returns enough decimals to show the typical spread to three digits."""
    spread = float(np.ptp(fit.quantiles)) or float(np.abs(fit.raw.means.value).max()) or 1.0
    return min(max(2 - math.floor(math.log10(spread)), 0), 12)
