"""An audit's findings in plain words."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from fairness_core.audit.findings.compute import AuditResult
from fairness_core.audit.findings.verdicts import (
    clearest,
    flagged,
    judged,
    leading,
    others_below,
    verdict,
    worse_than,
)
from fairness_core.audit.four_fifths import ImpactRatio
from fairness_core.audit.impact.compute import Impact
from fairness_core.audit.labels import group_name, impact_ratio, quoted_group, the_group, the_groups
from fairness_core.audit.metrics import GOOD_OUTCOME, JUDGED_METRICS, with_good_outcome
from fairness_core.audit.parity import Key, Parity
from fairness_core.audit.rates import Audit, Group
from fairness_core.base.prose import counted, joined
from fairness_core.render.blocks import Finding, Tone
from fairness_core.render.labels import against, confidence, exactly

TONES: dict[str, Tone] = {"below": "bad", "meets": "good", "inconclusive": "unsure", "undefined": "neutral"}
_MOST_FLAGS = 2


def meaning(audit: Audit, name: str) -> str:
    return audit.purpose.meaning(name) if audit.purpose else JUDGED_METRICS[name].meaning


def why_they_lead(audit: Audit) -> list[str]:
    """Returns a line for each main metric: what it means for this purpose, and why it matters."""
    reasons = audit.purpose.leading if audit.purpose else {}
    return [
        f"{JUDGED_METRICS[name].title}: {meaning(audit, name)}. "
        + reasons.get(name, f"It matters when {JUDGED_METRICS[name].matters_when}.")
        for name in audit.leading
    ]


def finding(audit: Audit, alpha: float, metric: str | None = None) -> Finding:
    """The headline sums up the verdicts. The detail explains one metric, by default the clearest gap."""
    by = group_name(audit.by)
    if audit.constant:
        selects = any(group.metrics["selection_rate"].value for group in audit.groups if group.compared)
        outcome = "positive" if selects else "negative"
        return Finding(
            f"By {by}, parity says nothing, because everyone gets the same decision.",
            f"Every decision in the groups compared is {outcome}, so no target counts as met. Check the "
            "threshold, and which value counts as positive.",
            "unsure",
        )
    worst = verdict(audit)
    detail, tone = explanation(audit, metric or clearest(audit), alpha), TONES[worst]
    headline = f"By {by}, {_verdicts(audit)}.{without_groups(sum(not g.compared for g in audit.groups))}"
    headline += without_strata(audit.stratum, audit.small_strata)
    if worst == "below":
        detail += _still_open(audit)
    if worst != "below" and (others := about_other_metrics(audit)):
        headline, tone = headline + others, "unsure"
    if found := flagged(audit):
        said = f"The four-fifths rule flags {flags(audit.by, found, audit.stratum)}."
        if worst == "below":
            return Finding(headline, f"{detail} {said}", tone)
        return Finding(f"{headline} {said}", detail, "unsure")
    return Finding(headline, detail, tone)


def _still_open(audit: Audit) -> str:
    """Keeps a count of the metrics below the target from suggesting that all the others meet it."""
    count = sum(parity.verdict == "inconclusive" for parity in leading(audit).values())
    metrics = counted(count, "main metric" if audit.leading else "metric")
    return f" The result is inconclusive on {metrics}." * bool(count)


def about_other_metrics(audit: Audit) -> str:
    """Returns a sentence about any metrics that are below the target and are not main metrics."""
    names = [JUDGED_METRICS[name].in_text for name in others_below(audit)]
    kind = "another metric" if len(names) == 1 else "other metrics"
    return f" Parity is below the target on {kind}: {joined(names)}." if names else ""


def without_groups(count: int) -> str:
    return f" This leaves out {counted(count, 'group')} under the minimum size." if count else ""


def without_strata(stratum: str | None, small: Sequence[str]) -> str:
    if not small:
        return ""
    return f" Within {stratum} {joined(small, 3)}, a group is under the minimum size and is not checked."


def _verdicts(audit: Audit) -> str:
    """Returns a clause that sums up the verdicts on the main metrics."""
    parities, worst = leading(audit), verdict(audit)
    if worst == "undefined":
        return "parity is undefined" + " for the main metrics" * (len(parities) < len(judged(audit)))
    tally = Counter(parity.verdict for parity in parities.values())
    target = the_target(parity for parity in parities.values() if parity.verdict == worst)
    doubt = "the data cannot say whether " * (worst == "inconclusive")
    standing = {"below": "is below", "meets": "meets", "inconclusive": "is above or below"}[worst]
    if len(parities) == 1:
        if (name := next(iter(parities))) == "selection_rate":
            return f"{doubt}parity of selection rates {standing} {target}{_both_outcomes(audit)}"
        return f"{doubt}parity of the {JUDGED_METRICS[name].name} {standing} {target}"
    some = f"{tally[worst]} of {len(parities)} {'main ' * bool(audit.leading)}metrics"
    undefined = f", and is undefined on {tally['undefined']}" * (worst == "meets" and "undefined" in tally)
    return f"{doubt}parity {standing} {target} on {some}{undefined}"


def the_target(parities: Iterable[Parity]) -> str:
    targets = [f"{bps:g}" for bps in sorted({parity.target for parity in parities})]
    return (
        f"the target ({joined(targets, word='or')}, by metric)"
        if targets[1:]
        else f"the target of {targets[0]}"
    )


def _both_outcomes(audit: Audit) -> str:
    good, bad = audit.good_outcome, audit.parity["selection_rate"]
    if good is None or good.bps is None or bad.bps is None:
        return ""
    return (
        f": the BPS is {against(good.bps, good.target)} for the favourable outcome and "
        f"{against(bad.bps, bad.target)} for the adverse outcome"
    )


def flags(by: Sequence[str], found: Sequence[ImpactRatio], stratum: str | None) -> str:
    """Names the flagged groups, first overall and then within strata. The text follows the word "flags"."""

    def named(flag: ImpactRatio) -> str:
        where = " without the weights" * flag.unweighted
        where += "" if flag.stratum is None else f" within {stratum} {flag.stratum}"
        ratio = f"{impact_ratio(flag.impact_ratio)} times the rate of {quoted_group(by, flag.highest)}"
        return f"{the_group(by, flag.key)}{where} ({ratio})"

    # Flags that are based on many people come first, because the others are often due to chance.
    ordered = sorted(
        found, key=lambda flag: (flag.stratum is not None, (flag.impact_ratio - 1) * flag.n**0.5)
    )
    if len(ordered) > _MOST_FLAGS and ordered[-1].stratum is not None:
        rest = f"{len(ordered) - _MOST_FLAGS:,} more, though a flag among few people is often due to chance"
        return joined([*map(named, ordered[:_MOST_FLAGS]), rest])
    return joined([*map(named, ordered[:_MOST_FLAGS]), *[""] * len(ordered[_MOST_FLAGS:])], _MOST_FLAGS)


def explanation(audit: Audit, name: str, alpha: float) -> str:
    names = with_good_outcome({name: None}, audit.good_outcome is not None)
    return " ".join(_explained(audit, each, alpha) for each in reversed(names))


def _explained(audit: Audit, name: str, alpha: float) -> str:
    metric, parity = JUDGED_METRICS[name], audit.judged[name]
    if parity.bps is None or parity.low is None or parity.high is None:
        return f"The BPS of the {metric.name} is undefined, because {parity.reason}."

    def side(key: Key | None, noun: str = "") -> str:
        group = audit.group(key)
        value = group.metrics["selection_rate" if name == GOOD_OUTCOME else name].value or 0
        value = 1 - value if name == GOOD_OUTCOME else value
        count = people(denominator(group, name), audit.unit)
        return f"{value:{metric.spec}} for {noun}{quoted_group(audit.by, group.key)} ({count})"

    subject = f"the {'weighted ' * audit.weighted}{metric.name}"
    if name == GOOD_OUTCOME or (name == "selection_rate" and audit.purpose and audit.purpose.adverse):
        subject = meaning(audit, name)
    elif audit.purpose:
        subject += f" ({meaning(audit, name)})"
    bps, low, high = (against(value, parity.target) for value in (parity.bps, parity.low, parity.high))
    return (
        f"T{subject[1:]} is {side(parity.highest, 'the group ')} and {side(parity.lowest)}. The Bias Parity "
        f"Score (BPS) is {bps} ({confidence(alpha)} confidence interval {low} to "
        f"{high}){_against_target(parity, audit)}{_without_small(parity)}"
    )


def denominator(group: Group, name: str) -> int:
    """Returns the number of people in a plain rate's denominator, without weights.

    Other metrics use everyone.
    """
    metric = JUDGED_METRICS[name]
    return round(metric.shares[0].among @ group.people) if metric.is_plain_share and group.people else group.n


def _without_small(parity: Parity) -> str:
    if (rest := parity.without_small) is None:
        return ""
    bps, low, high = (against(value, parity.target) for value in (rest.bps, rest.low, rest.high))
    which = "that group" if rest.groups == 1 else f"the {rest.groups:,} very small groups"
    return f" This BPS depends on a very small group. Without {which}, the BPS is {bps} ({low} to {high})."


def people(count: int, unit: str = "people") -> str:
    return f"1 {unit.replace('people', 'person').removesuffix('s')}" if count == 1 else f"{count:,} {unit}"


def _against_target(parity: Parity, audit: Audit) -> str:
    """Ends the sentence that gives a BPS."""
    if parity.verdict != "inconclusive":
        met_but_differs = parity.verdict == "meets" and parity.differs
        standing = "is below" if parity.verdict == "below" else "meets"
        return f", which {standing} the target{', though the groups do differ' if met_but_differs else ''}."
    if parity.more_rows:
        more = f"{parity.more_rows:,} more {audit.unit}"
        more += ", of other individuals," * (audit.unit != "people")
        return f". The result is inconclusive: about {more} at the same rates would decide it."
    missing = f" ({the_groups(audit.by, parity.missing)})" if parity.missing else ""
    return f". The result is inconclusive: {parity.reason}{missing}."


def required(by_metric: Mapping[str, float]) -> str:
    return joined([f"{JUDGED_METRICS[m].in_text} BPS of {bps:g}" for m, bps in by_metric.items()], 14)


def pooling_reverses(stratum: str | None) -> str:
    return f"A gap reverses when groups are compared within each {stratum} (Simpson's paradox)."


def by_chance(group: Impact) -> str:
    """Qualifies a gap within strata that is not statistically significant."""
    is_clear = group.stratified and group.stratified.significant
    return "" if is_clear else ", by an amount that may be due to chance"


def reversal(result: AuditResult, shown: Audit) -> Finding | None:
    """Warns that a gap in the pooled rates of the `shown` audit points the other way within strata."""
    for impact, group in result.selection.reversals if result.selection else ():
        if impact.by == shown.by:
            detail = (
                f"The rates here pool every {shown.stratum}. Within each {shown.stratum}, on average, the "
                f"gap for {the_group(shown.by, group.key)} points the other way{by_chance(group)}."
            )
            return Finding(pooling_reverses(shown.stratum), detail, "unsure")
    return None


def elsewhere(result: AuditResult, shown: Audit) -> Finding | None:
    """Points to other group columns whose finding is worse than the finding of the `shown` audit."""
    if not (worse := worse_than(shown, result)):
        return None
    first = finding(worse[0], result.alpha)
    columns = joined([group_name(audit.by) for audit in worse], word="or")
    return Finding(first.headline, f"To see this finding, compare by {columns}.", first.tone)


def cut(threshold: float, median: float | None) -> str:
    """Describes the scores that are positive. The text follows the word "is"."""
    return f"{exactly(threshold)} or more" if median is None else f"above its median of {exactly(median)}"


def reading(result: AuditResult) -> str:
    """Says what counts as positive, and how many rows and people there are."""
    meanings = [f"{column} is {' or '.join(values)}" for column, values in result.positive.items() if values]
    if result.threshold is not None:
        meanings.insert(0, f"{result.model} is {cut(result.threshold, result.median)}")
    rows = result.rows
    positive = f"What counts as positive: {'; '.join(meanings)}. " if meanings else ""
    positive += "A positive decision is the adverse outcome. " * (result.audits[0].good_outcome is not None)
    left_out = f" and leaves out {counted(rows.read - rows.used)}" * (rows.used < rows.read)
    return (
        f"{positive}The audit uses {rows.used:,} of {counted(rows.read)} "
        f"({people(result.overall.n, result.audits[0].unit)}){left_out}."
    )
