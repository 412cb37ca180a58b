"""The tables. Each has the span and both estimates."""

from collections.abc import Sequence
from typing import Any

from fairness_core.audit.findings.methods import IMPACT_RATIO
from fairness_core.audit.findings.sheets import account_sheets
from fairness_core.audit.labels import VERDICTS, group_name
from fairness_core.audit.metrics import JUDGED_METRICS
from fairness_core.audit.probable.adding_up import MOST_MISFITS_KEPT
from fairness_core.audit.probable.result import Estimate, ProbableResult, Score
from fairness_core.audit.probable.words import REGRESSION, WEIGHTING
from fairness_core.audit.rates import Group
from fairness_core.render.blocks import Sheet
from fairness_core.render.labels import confidence

_FLAGS = {True: "Flagged", False: "Not flagged", None: "Inconclusive"}
_MOST_MISFITS_SHOWN = 20


def parity_sheet(result: ProbableResult, metrics: Sequence[str], *, whole: bool = False) -> Sheet:
    """A `whole` table has each estimate's own interval too."""
    parities = {name: result.audit.span(name) for name in metrics}
    rows = [
        {"Metric": JUDGED_METRICS[name].short}
        | _cells(parity.low, parity.high, parity.weighting, parity.regression, ".1f", whole=whole)
        | {"Target": (parity.target, "g"), "Verdict": VERDICTS[parity.verdict]}
        for name, parity in parities.items()
    ]
    notes = [
        f"The span covers the {confidence(result.alpha)} confidence intervals of both estimates, allowing "
        "for all pairs of groups. The verdict uses only the span."
    ]
    notes += [
        f"{JUDGED_METRICS[name].short} BPS is undefined: {parity.reason}."
        for name, parity in parities.items()
        if parity.verdict == "undefined"
    ]
    return Sheet.of("The BPS under both estimates", rows, " ".join(notes))


def rates_sheet(result: ProbableResult, metrics: Sequence[str], *, whole: bool = False) -> Sheet:
    audit = result.audit
    rates = [(name, group, audit.rate(group, name)) for name in metrics for group in audit.groups]
    rows = [
        {"Metric": JUDGED_METRICS[name].short, "Group": label(group), f"Expected {audit.unit}": group.n}
        | _cells(rate.low, rate.high, rate.weighting, rate.regression, JUDGED_METRICS[name].spec, whole=whole)
        for name, group, rate in rates
    ]
    notes = [
        f"Each span covers the {confidence(result.alpha)} confidence intervals of both estimates for that "
        f"group. “Expected {audit.unit}” is the sum of everyone's probabilities of being in the group."
    ]
    if any(
        JUDGED_METRICS[name].is_plain_share and not 0 <= (r.regression.value or 0) <= 1
        for name, _, r in rates
    ):
        notes.append("A regression extends a straight line, so it can give a rate under 0% or over 100%.")
    notes += ["† The ratios and the BPS leave out this group."] * any(not g.compared for g in audit.groups)
    if len(metrics) > 1:
        return Sheet.of("Each group under both estimates", rows, " ".join(notes))
    title = f"{JUDGED_METRICS[metrics[0]].title} of each group under both estimates"
    return Sheet.of(title, rows, " ".join(notes)).without("Metric")


def impact_sheets(result: ProbableResult) -> list[Sheet]:
    rows = [
        {"Group": group_name(one.key), "Span from": (one.low, ".3f"), "Span to": (one.high, ".3f")}
        | {WEIGHTING: (one.weighting, ".3f"), REGRESSION: (one.regression, ".3f")}
        | {"Four-fifths rule": _FLAGS[one.under_four_fifths]}
        for one in result.audit.impacts
        if one.impact_ratio is not None
    ]
    note = (
        f"{IMPACT_RATIO} A group is flagged only if its whole span is under 0.8. Significance tests and the "
        "Local Law 144 tables are not given, because they need each person's group."
    )
    return [Sheet.of("Impact ratios under both estimates", rows, note)] if rows else []


def row_sheets(result: ProbableResult) -> list[Sheet]:
    """Returns the row summary, and a table of the rows that are left out for their probabilities."""
    rows = [
        {
            "Data row": (one.row, "d"),
            "Total": ("" if one.total is None else one.total, "g"),
            "Left out for": one.reason,
        }
        for one in result.misfits
    ]
    note = "“Data row” counts from 1, and skips the header, empty lines and other lines that are not data."
    note += f" The list stops at {MOST_MISFITS_KEPT:,} rows." * (len(rows) == MOST_MISFITS_KEPT)
    misfits = Sheet.of("Rows left out for their probabilities", rows, note).head(_MOST_MISFITS_SHOWN)
    return [*account_sheets(result), *[misfits] * bool(rows)]


def label(group: Group) -> str:
    return group_name(group.key) + ("" if group.compared else " †")


def _cells(
    low: float | None,
    high: float | None,
    weighting: Estimate | Score,
    regression: Estimate | Score,
    spec: str,
    *,
    whole: bool,
) -> dict[str, Any]:
    cells = {"Span from": low, "Span to": high}
    for name, own in {WEIGHTING: weighting, REGRESSION: regression}.items():
        cells[name] = own.bps if isinstance(own, Score) else own.value
        cells |= {f"{name}, low": own.low, f"{name}, high": own.high} if whole else {}
    return {header: (value, spec) for header, value in cells.items()}
