"""Berkeley's admissions in 1973, pooled and within each department."""

import numpy as np

from fairness_core.audit.counts import Tallies
from fairness_core.audit.impact.compute import Impact
from fairness_core.audit.metrics import METRICS
from fairness_core.base.prose import joined
from fairness_core.lessons.scene import Scene, upright_bars
from fairness_core.render.blocks import Chart, Finding

_RATE = METRICS["selection_rate"]


def scene(women: Impact, counts: Tallies, *, within: bool) -> Scene:
    """The first group in `counts` is the women, and the second is the men."""
    tally, stratum = counts.tallies[0], counts.people.stratum
    assert stratum and tally.strata is not None
    if within:
        sizes, rates = tally.strata.sum(axis=2), _RATE.value(tally.strata)
        shares = sizes[0] / sizes.sum(axis=0)
        labels = [f"{name}<br>{share:.0%}" for name, share in zip(stratum.names, shares, strict=True)]
        finding, notice = _within(women, rates), _where_they_applied(list(stratum.names), sizes, rates)
    else:
        labels, rates = ["All departments together"], _RATE.value(tally.weights)[:, None]
        finding = _pooled(women)
        notice = (
            f"{rates[0, 0]:.0%} of the women and {rates[1, 0]:.0%} of the men were admitted. These bars add "
            f"up {len(stratum.names)} departments, so they cannot show where the gap arose. Now look within "
            "departments."
        )
    series = {name: values for (name,), values in zip(tally.keys, rates.tolist(), strict=True)}
    note = "The number under each department is the share of its applicants who were women." * within
    draw = upright_bars(labels, series, "Admitted")
    return Scene(finding, notice, Chart("Admissions at Berkeley, 1973", draw, finding.headline, note))


def _significance(is_significant: bool | None) -> str:
    return "is statistically significant" if is_significant else "is not statistically significant"


def _pooled(women: Impact) -> Finding:
    return Finding(
        f"Overall, women were admitted at {women.impact_ratio:.2f} times the rate of men.",
        f"That ratio {'fails' if women.under_four_fifths else 'passes'} the four-fifths rule, which asks for "
        f"0.8 or more. The gap {_significance(women.significant)}.",
        "bad" if women.under_four_fifths else "neutral",
    )


def _within(women: Impact, rates: np.ndarray) -> Finding:
    assert women.stratified
    ratios = rates[0] / rates[1]
    return Finding(
        f"Within departments, women were admitted at {ratios.min():.2f} to {ratios.max():.2f} times the rate "
        "of men.",
        f"Women had the higher rate in {(ratios > 1).sum()} of the {len(ratios)} departments. The average "
        f"ratio is {women.stratified.ratio:.2f}, and that gap {_significance(women.stratified.significant)}.",
        "unsure",
    )


def _where_they_applied(names: list[str], sizes: np.ndarray, rates: np.ndarray) -> str:
    easiest = np.sort(np.argsort((sizes * rates).sum(axis=0) / sizes.sum(axis=0))[-2:])
    women, men = sizes[:, easiest].sum(axis=1) / sizes.sum(axis=1)
    return (
        f"Departments {joined(names[place] for place in easiest)} were the easiest to enter. {men:.0%} of "
        f"the men applied there, and {women:.0%} of the women. So where people apply can create an overall "
        "gap. Which view is right depends on whose decision you are auditing."
    )
