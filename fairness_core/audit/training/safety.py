"""Tests the candidate once on held-out people, and checks it for drawbacks."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

import numpy as np
from scipy.special import ndtri

from fairness_core.audit import four_fifths
from fairness_core.audit.certificate.safety import other_gaps, tested, why_not
from fairness_core.audit.counts import Tallies, Tally
from fairness_core.audit.labels import group_name
from fairness_core.audit.metrics import FN, FP, JUDGED_METRICS, TN, TP
from fairness_core.audit.rates import optional
from fairness_core.audit.training.parts import Part
from fairness_core.audit.training.result import GroupRates, LevellingDown, Rates, Tested
from fairness_core.base.prose import quoted

NOTICEABLE = 0.005
"""A smaller change in a rate is called neither a gain nor a loss."""
_NEXT_TO_NOTHING = 0.1
_CLEARLY = float(ndtri(0.95))
_VERY_FEW = 30


def judge(
    part: Part,
    counts: tuple[Tallies | None, Tallies, Tallies],
    require: Mapping[str, float],
    delta: float,
    *,
    adverse: bool,
    is_ordinary: bool,
) -> Tested:
    """Tests the candidate. `counts` are for the current model (or None), the ordinary one and the
    candidate.
    """
    _, ordinary, after = counts
    metrics, tally = tuple(dict.fromkeys(["accuracy", "selection_rate", *require])), after.tallies[-1]
    (overall,) = _rates([one.overall if one else None for one in counts], metrics)
    rates = _rates([one.tallies[-1] if one else None for one in counts], metrics)
    sizes = tally.people.sum(axis=1).astype(int).tolist()
    groups = tuple(map(GroupRates, tally.keys, sizes, part.is_covered.tolist(), rates))
    return Tested(
        tuple(tested(name, bps, ordinary, after, part.is_covered, delta) for name, bps in require.items()),
        overall,
        groups,
        part.constant_accuracy,
        not _beats_a_constant(after.overall, part.base_rate),
        is_ordinary,
        tuple(_levelling_down([group for group in groups if group.covered], require, adverse)),
        tuple(four_fifths.pooled(tally, part.is_covered, adverse)),
        other_gaps(require, after, part.is_covered),
    )


def refusal(candidate: Tested) -> str | None:
    """Returns why the model is not certified, or None if it is."""
    covered = [group for group in candidate.groups if group.covered]
    if unmet := next((one for one in candidate.requirements if not one.met), None):
        largest = max(group.n for group in covered)
        few = [group_name(group.key) for group in covered if group.n < _VERY_FEW < largest / 5]
        advice = f" Very few people are in {quoted(few)}. Set a minimum group size to leave them out."
        return why_not(unmet) + advice * bool(few)
    if {group.rates.candidate["selection_rate"] for group in covered} in ({0}, {1}):
        return (
            "The best candidate gives every held-out person in these groups the same decision, so it is "
            "useless."
        )
    return None


def gain(metric: str, before: float | None, after: float | None, adverse: bool) -> float:
    """The change in a group's rate, counted so that more is better for the group."""
    change = 0 if before is None or after is None else after - before
    return -change if JUDGED_METRICS[metric].higher_is_worse(adverse) else change


def _rates(tallies: Sequence[Tally | None], metrics: Sequence[str]) -> list[Rates]:
    def by_group(tally: Tally) -> list[dict[str, float | None]]:
        columns = (optional(JUDGED_METRICS[name].value(tally.weights)) for name in metrics)
        return [dict(zip(metrics, row, strict=True)) for row in zip(*columns, strict=True)]

    in_use, ordinary, candidate = (by_group(tally) if tally else [] for tally in tallies)
    return [Rates(in_use[g] if in_use else None, ordinary[g], candidate[g]) for g in range(len(candidate))]


def _beats_a_constant(overall: Tally, base_rate: float) -> bool:
    """McNemar's test, on the people for whom the model does not predict the most common label."""
    right, wrong = (TN, FN) if base_rate > 0.5 else (TP, FP)
    differing, squares = right - wrong, overall.squares[0] @ (right + wrong)
    variance = squares if overall.moments is None else differing @ overall.moments[0] @ differing
    return bool(overall.weights[0] @ differing > _CLEARLY * np.sqrt(max(variance, 0)))


def _levelling_down(
    groups: Sequence[GroupRates], require: Mapping[str, float], adverse: bool
) -> Iterator[LevellingDown]:
    """Yields each required metric that levels down from the current model, or else from the ordinary one."""
    baselines: dict[Literal["in use", "ordinary"], list] = {
        "in use": [group.rates.in_use for group in groups],
        "ordinary": [group.rates.ordinary for group in groups],
    }
    for metric in require:
        after = np.array([gain(metric, 0, group.rates.candidate[metric], adverse) for group in groups])
        for against, rates in baselines.items():
            if any(one is None or one[metric] is None for one in rates):
                continue
            before = np.array([gain(metric, 0, one[metric], adverse) for one in rates])
            fall, rise = before.max() - after.max(), after.min() - before.min()
            if fall >= NOTICEABLE and -fall < rise <= _NEXT_TO_NOTHING * fall:
                losers = [
                    g.key for g, change in zip(groups, after - before, strict=True) if change <= -NOTICEABLE
                ]
                yield LevellingDown(metric, against, tuple(losers))
                break
