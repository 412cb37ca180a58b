"""The finding that says whether every required BPS is met. Scripts use it as a gate for a model."""

from collections.abc import Mapping, Sequence

from fairness_core.audit.findings import words
from fairness_core.audit.findings.compute import AuditResult
from fairness_core.audit.findings.verdicts import flagged, judged
from fairness_core.audit.labels import VERDICTS, group_name
from fairness_core.audit.metrics import JUDGED_METRICS, with_good_outcome
from fairness_core.audit.parity import Parity
from fairness_core.base.prose import joined
from fairness_core.render.blocks import Finding
from fairness_core.render.labels import against


def gate(result: AuditResult) -> Finding:
    """Says whether the data show that every required BPS is met, in every one of the audits."""
    audits = result.audits
    wanted = with_good_outcome(result.required, audits[0].good_outcome is not None)
    subject = f"The required {words.required(wanted)} {'is' if len(wanted) == 1 else 'are'}"
    if all(audit.constant for audit in audits):
        why = "A model that gives everyone the same decision cannot meet a required BPS."
        return Finding(f"{subject} not met.", why, "bad")
    if not result.requirements_met:
        failures = [
            f"{JUDGED_METRICS[metric].in_text} by {group_name(audit.by)} ({_standing(audit.judged[metric])})"
            for audit in audits
            for metric in wanted
            if audit.judged[metric].verdict != "meets"
        ]
        return not_met(wanted, failures)
    headline = f"{subject} met by {joined([group_name(audit.by) for audit in audits], 13)}."
    details = ["Groups under the minimum size are left out."] * any(
        not g.compared for a in audits for g in a.groups
    )
    if first := next(filter(flagged, audits), None):
        headline += f" But the four-fifths rule flags {words.flags(first.by, first.flags, first.stratum)}."
    rate = result.overall.metrics["selection_rate"].value or 0
    if is_lopsided := min(rate, 1 - rate) < 0.01:
        headline += f" But nearly everyone gets the same decision: {rate:.2%} are positive."
    below = [m for m in judged(audits[0]) if any(judged(audit)[m].verdict == "below" for audit in audits)]
    if below:
        names = joined([JUDGED_METRICS[metric].in_text for metric in below], 13)
        details.append(f"Parity is below the target on metrics that have no required BPS: {names}.")
    return Finding(headline, " ".join(details), "unsure" if first or below or is_lopsided else "good")


def not_met(wanted: Mapping[str, float], failures: Sequence[str]) -> Finding:
    verb = {1: "is", 2: "are both"}.get(len(wanted), "are all")
    headline = f"The data do not show that the required {words.required(wanted)} {verb} met."
    return Finding(headline, f"The check fails on {joined(failures)}.", "bad")


def _standing(parity: Parity) -> str:
    verdict = VERDICTS[parity.verdict].lower()
    return verdict if parity.bps is None else f"{against(parity.bps, parity.target)}, {verdict}"
