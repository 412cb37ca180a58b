"""The findings in plain words. Each gives a span and both estimates, and never one figure alone."""

from fairness_core.audit.findings import words
from fairness_core.audit.findings.gate import not_met
from fairness_core.audit.findings.methods import BPS_METHOD
from fairness_core.audit.labels import VERDICTS, the_group
from fairness_core.audit.metrics import JUDGED_METRICS, with_good_outcome
from fairness_core.audit.parity import Key
from fairness_core.audit.probable.result import ProbableResult, Score, SpanAudit, SpanParity
from fairness_core.base.prose import counted, joined
from fairness_core.render.blocks import Finding
from fairness_core.render.labels import against, confidence

WEIGHTING, REGRESSION = "Weighting", "Regression"
ASSUMED = (
    "The span assumes that the probabilities are calibrated, and that group and neighbourhood affect the "
    "rate in the same direction."
)
TWO_ESTIMATES = (
    "Weighting counts each person in every group, in proportion to their probability. It is correct if a "
    "rate depends only on the inputs of the probabilities, such as the neighbourhood. If the rate depends "
    "on the group itself, weighting understates the gap.",
    "Regression fits the outcome to the probabilities, and predicts the rate for a person who is certain to "
    "be in the group. It is correct if a rate depends only on the group. If the rate depends on the "
    "neighbourhood, regression overstates the gap.",
    "The data cannot say which estimate is correct. So the audit gives a span: the range that covers both "
    "estimates and their confidence intervals. Every verdict and four-fifths flag uses the span.",
)
CAUTIONS = (
    "Evenhand does not infer anyone's group. It uses the probabilities in the file, and cannot check the "
    "two assumptions. If you know some people's groups, use those people to check the calibration.",
    "With three or more groups, the span can also miss the true value if one group's gap comes from the "
    "group and another group's gap comes from the neighbourhood.",
)
ERROR_RATES = (
    "The span of an error rate is less reliable, because an error rate uses both the decision and the true "
    "label. The span can miss if one of these depends on the group and the other on the neighbourhood."
)
METHODS = (
    BPS_METHOD,
    "Each estimate's interval uses a sandwich covariance, and is widened if an outcome is rare. The "
    "interval of a BPS allows for all pairs of groups. Simulations support its confidence level, but there "
    "is no proof.",
    "The verdict is “Below target” if the whole span is under the target, “Meets target” if no part of it "
    "is, and otherwise “Inconclusive”. A group is flagged if the whole span of its impact ratio is under "
    "0.8.",
)


def span_of(parity: SpanParity) -> str:
    return f"{against(parity.low or 0, parity.target)} to {against(parity.high or 0, parity.target)}"


def shown_metrics(audit: SpanAudit) -> list[str]:
    """Returns the metrics that the finding counts."""
    return list(with_good_outcome(words.leading(audit), audit.good_outcome is not None))


def clearest(audit: SpanAudit) -> str:
    """Returns the clearest metric. The favourable-outcome rate replaces the selection rate if it is worse."""
    name = words.clearest(audit)
    return next(own for own, parity in audit.judged.items() if parity is words.leading(audit)[name])


def finding(result: ProbableResult) -> Finding:
    audit = result.audit
    if audit.constant:
        return Finding(
            "Parity says nothing, because everyone gets the same decision.",
            "No target counts as met. Check the threshold, and which value counts as positive.",
            "unsure",
        )
    worst, name = words.verdict(audit), clearest(audit)
    headline, tone = f"With groups known only by probability, {_verdicts(audit)}.", words.TONES[worst]
    if left_out := sum(not group.compared for group in audit.groups):
        headline += f" This leaves out {counted(left_out, 'group')}."
    if worst != "below" and (others := words.about_other_metrics(audit)):
        headline, tone = headline + others, "unsure"
    detail = explanation(audit, name, result.alpha)
    if words.flagged(audit):
        if worst == "below":
            detail += f" {four_fifths(audit)}"
        else:
            headline, tone = f"{headline} {four_fifths(audit)}", "unsure"
    return Finding(headline, f"{detail} {ASSUMED}" if worst != "undefined" else detail, tone)


def _verdicts(audit: SpanAudit) -> str:
    parities, worst = words.leading(audit), words.verdict(audit)
    if worst == "undefined":
        return "parity is undefined"
    names = [name for name, parity in parities.items() if parity.verdict == worst]
    standing = (
        f"{'is below' if worst == 'below' else 'meets'} {words.the_target(parities[name] for name in names)}"
    )
    subject = "selection rates" if names == ["selection_rate"] else f"the {JUDGED_METRICS[names[0]].name}"
    said = f"parity of {subject} {standing}"
    if len(parities) > 1:
        said = f"parity {standing} on {len(names)} of {len(parities)} {'main ' * bool(audit.leading)}metrics"
    return (
        f"the data cannot say whether {said}" if worst == "inconclusive" else f"{said}, under both estimates"
    )


def explanation(audit: SpanAudit, name: str, alpha: float) -> str:
    metric, parity = JUDGED_METRICS[name], audit.span(name)
    if parity.bps is None:
        return f"The BPS of the {metric.name} is undefined, because {parity.reason}."
    meaning = f" ({words.meaning(audit, name)})" * bool(audit.purpose)
    said = (
        f"The Bias Parity Score (BPS) of the {metric.name}{meaning} is in the span from {span_of(parity)}, "
        f"with {confidence(alpha)} confidence. The span covers two estimates: weighting by the "
        f"probabilities gives {_score(parity.weighting, parity.target)}, and regression gives "
        f"{_score(parity.regression, parity.target)}. Do not use either alone."
    )
    if parity.differs and parity.weighting.lowest == parity.regression.lowest:
        said += f" Both estimates are lowest for {_named(parity.weighting.lowest)}."
    return said + f" The result is inconclusive: {parity.reason}." * (parity.verdict == "inconclusive")


def _score(score: Score, target: float) -> str:
    return "no figure" if score.bps is None else against(score.bps, target)


def _named(key: Key | None) -> str:
    return the_group(["group"], key or [""])


def four_fifths(audit: SpanAudit) -> str:
    flagged = [
        f"{_named(one.key)} ({against(one.low or 0, 0.8, 2)} to {against(one.high or 0, 0.8, 2)} times the "
        "highest rate)"
        for one in audit.impacts
        if one.under_four_fifths
    ]
    return f"The four-fifths rule flags {joined(flagged, 3)}."


def gate(result: ProbableResult) -> list[Finding]:
    """Says whether the data show that every required BPS is met. Returns nothing if no BPS is required."""
    audit = result.audit
    if not (wanted := with_good_outcome(result.required, audit.good_outcome is not None)):
        return []
    subject, verb = f"The required {words.required(wanted)}", "is" if len(wanted) == 1 else "are"
    if result.requirements_met:
        is_clean = words.verdict(audit) != "below" and not words.flagged(audit)
        return [
            Finding(f"{subject} {verb} met under both estimates.", ASSUMED, "good" if is_clean else "unsure")
        ]
    failures = [
        f"{JUDGED_METRICS[name].in_text} ({_standing(audit.span(name))})"
        for name in wanted
        if audit.span(name).verdict != "meets"
    ]
    return [not_met(wanted, failures)]


def _standing(parity: SpanParity) -> str:
    verdict = VERDICTS[parity.verdict].lower()
    return verdict if parity.bps is None else f"{span_of(parity)}, {verdict}"


def assumptions(result: ProbableResult) -> tuple[str, ...]:
    several = len(result.audit.groups) > 2
    return (*result.assumptions, *CAUTIONS[: 1 + several], *[ERROR_RATES] * result.labelled)
