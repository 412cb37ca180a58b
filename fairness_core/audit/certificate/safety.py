"""Tests the candidate once on the held-out half, and explains a failure."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from fairness_core.audit.certificate.result import Candidate, OtherGap, Requirement, key_name
from fairness_core.audit.counts import Tallies
from fairness_core.audit.halves import pair_bounds
from fairness_core.audit.metrics import JUDGED_METRICS
from fairness_core.audit.parity import bps_of
from fairness_core.audit.rates import optional
from fairness_core.base.prose import quoted

_LOW_BPS = 80


def tested(
    name: str, required: float, before: Tallies, after: Tallies, covered: np.ndarray, delta: float
) -> Requirement:
    """Tests one required BPS. Every pair of groups is tested at the full δ.

    A certificate is wrong only if a pair that truly falls short passes, and any one such pair passes with
    chance at most δ. So no correction is needed for the number of groups or requirements.
    """
    metric, tally = JUDGED_METRICS[name], after.tallies[-1]
    keys = [key for key, is_covered in zip(tally.keys, covered, strict=True) if is_covered]
    counts = tally.weights[covered]
    values = metric.value(counts)
    bps, was = optional(bps_of(np.array([values, metric.value(before.tallies[-1].weights[covered])])))
    missing = tuple(key for key, value in zip(keys, values, strict=True) if np.isnan(value))
    unmet = Requirement(name, required, False, bps, None, was, None, None, missing)
    if missing or bps is None:
        return unmet
    bounds = pair_bounds(metric, counts, tally.sizes(metric, delta / 2)[:, covered], delta)
    bounds = np.where(np.eye(len(keys), dtype=bool), np.inf, np.nan_to_num(bounds))
    top, bottom = np.unravel_index(np.argmin(bounds), bounds.shape)
    low = 100 * float(bounds[top, bottom])
    return replace(unmet, met=low >= required, low=low, lowest=keys[top], highest=keys[bottom])


def other_gaps(require: Collection[str], after: Tallies, covered: np.ndarray) -> tuple[OtherGap, ...]:
    """Returns the wide gaps in the two error rates. Parity in one metric often leaves a gap in another."""
    counts = after.tallies[-1].weights[covered]
    names = [name for name in ("fpr", "fnr") if name not in require]
    gaps = [OtherGap(name, float(bps_of(JUDGED_METRICS[name].value(counts)))) for name in names]
    return tuple(gap for gap in gaps if gap.bps < _LOW_BPS)


def refusal(candidate: Candidate) -> str | None:
    if unmet := next((requirement for requirement in candidate.requirements if not requirement.met), None):
        sizes = {group.key: group.n for group in candidate.groups if group.covered}
        few = [
            key_name(key)
            for key in (unmet.lowest, unmet.highest)
            if key and sizes[key] < 30 < max(sizes.values()) / 5
        ]
        advice = (
            f" The group {quoted(few)} has very few people. Set a minimum group size to leave it out."
            if few
            else ""
        )
        return why_not(unmet) + advice
    if {group.selection_rate.after for group in candidate.groups if group.covered} in ({0}, {1}):
        return "The best candidate gives every held-out person in these groups the same decision."
    return None


def why_not(requirement: Requirement) -> str:
    metric = JUDGED_METRICS[requirement.metric]
    if requirement.missing:
        groups = quoted(map(key_name, requirement.missing))
        return f"On held-out people, {metric.in_text} is undefined for {groups}: {metric.undefined_when}."
    if requirement.bps is None or requirement.lowest is None or requirement.highest is None:
        return f"On held-out people, {metric.in_text} is zero in every group, so its BPS is undefined."
    stands = (
        f"On held-out people, the best candidate's {metric.in_text} BPS is {requirement.bps:.1f}. The data "
        f"show only that it is at least {np.floor(10 * (requirement.low or 0)) / 10:.1f} "
        f"({quoted([key_name(requirement.lowest)])} against {quoted([key_name(requirement.highest)])}), and "
        f"{requirement.required:g} is required."
    )
    return stands + (" With more data, it might pass." if requirement.bps > requirement.required else "")
