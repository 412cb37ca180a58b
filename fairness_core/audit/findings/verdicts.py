"""Ranks an audit's verdicts, to choose the metric and the group column that a finding is about."""

from collections.abc import Sequence

from fairness_core.audit.findings.compute import AuditResult
from fairness_core.audit.four_fifths import ImpactRatio
from fairness_core.audit.parity import Parity, Verdict
from fairness_core.audit.rates import Audit

_WORST_FIRST: tuple[Verdict, ...] = ("below", "inconclusive", "meets", "undefined")
_rank = _WORST_FIRST.index


def judged(audit: Audit) -> dict[str, Parity]:
    """Returns the parity of each metric of the model. The base rate describes the data, so it is left out."""
    return {name: _counted(audit, name) for name in audit.parity if name != "base_rate"}


def _counted(audit: Audit, name: str) -> Parity:
    """If a positive decision is adverse, the selection rate takes the worse parity of its two outcomes."""
    if name != "selection_rate" or not audit.good_outcome:
        return audit.parity[name]
    both = (audit.parity[name], audit.good_outcome)
    return min(both, key=lambda side: (_rank(side.verdict), side.high or 0))


def leading(audit: Audit) -> dict[str, Parity]:
    """Returns the parity of each main metric. The finding counts only these."""
    return {name: _counted(audit, name) for name in audit.leading} or judged(audit)


def others_below(audit: Audit) -> list[str]:
    """Returns the metrics that are below the target and are not main metrics."""
    main = leading(audit)
    return [name for name, parity in judged(audit).items() if name not in main and parity.verdict == "below"]


def flagged(audit: Audit) -> Sequence[ImpactRatio]:
    """Returns the four-fifths flags, if the selection rate is a main metric or strata are compared."""
    return audit.flags if "selection_rate" in leading(audit) or audit.stratum else ()


def verdict(audit: Audit) -> Verdict:
    """Returns the worst verdict among the main metrics."""
    return min((parity.verdict for parity in leading(audit).values()), key=_rank)


def clearest(audit: Audit) -> str:
    """Returns the main metric with the worst verdict.

    Ties go to a plain rate, then to the lowest interval.
    """
    parities = leading(audit)

    def order(name: str) -> tuple[int, bool, float, float]:
        parity, is_derived = parities[name], name in ("treatment_equality", "balanced_error_rate")
        return _rank(parity.verdict), is_derived, (parity.high or 0) - parity.target, parity.bps or 0

    return min(parities, key=order)


def worst_first(result: AuditResult) -> list[Audit]:
    """Sorts the audits by verdict, and then puts those with a four-fifths flag first.

    Among flagged audits that are not below the target, the audit with the lowest interval comes first.
    """

    def order(audit: Audit) -> tuple[int, bool, int, float]:
        rank, is_flagged = _rank(verdict(audit)), bool(flagged(audit))
        highest = (leading(audit)[clearest(audit)].high or 0) if is_flagged and rank else 0
        return rank, not is_flagged, len(audit.by), highest

    return sorted(result.audits, key=order)


def worse_than(shown: Audit, result: AuditResult) -> list[Audit]:
    """Returns the audits that are below the target or flagged, when the audit that is `shown` is not."""
    if verdict(shown) == "below":
        return []
    return [one for one in result.audits if verdict(one) == "below" or (flagged(one) and not flagged(shown))]
