"""An audit's findings in plain words."""

from collections import Counter
from collections.abc import Mapping, Sequence

from fairness_core.audit.findings.compute import AuditResult
from fairness_core.audit.four_fifths import ImpactRatio
from fairness_core.audit.labels import VERDICTS, group_name, impact_ratio, in_prose
from fairness_core.audit.metrics import CELLS, GOOD_OUTCOME, JUDGED_METRICS, with_good_outcome
from fairness_core.audit.parity import Key, Parity, Verdict
from fairness_core.audit.rates import Audit, Group
from fairness_core.base.prose import counted, joined
from fairness_core.render.blocks import Finding, Tone
from fairness_core.render.labels import against, confidence, exactly

_GRAVITY: tuple[Verdict, ...] = ("below", "inconclusive", "meets", "undefined")
TONES: dict[str, Tone] = {"below": "bad", "meets": "good", "inconclusive": "unsure", "undefined": "neutral"}
_MOST_FLAGS = 2


def group_names(by: Sequence[str], keys: Sequence[Key]) -> str:
    return joined([in_prose(by, key) for key in keys])


def judged(audit: Audit) -> dict[str, Parity]:
    """The metrics that describe the model; the base rate describes the data.

    Where being selected is bad, the selection rate stands as the graver of its two outcomes does.
    """
    return {name: _counted(audit, name) for name in audit.parity if name != "base_rate"}


def _counted(audit: Audit, name: str) -> Parity:
    if name != "selection_rate" or not audit.good_outcome:
        return audit.parity[name]
    both = (audit.parity[name], audit.good_outcome)
    return min(both, key=lambda side: (_GRAVITY.index(side.verdict), side.high or 0))


def leading(audit: Audit) -> dict[str, Parity]:
    """The metrics that the finding counts."""
    return {name: _counted(audit, name) for name in audit.leading} or judged(audit)


def flagged(audit: Audit) -> Sequence[ImpactRatio]:
    """The four-fifths rule is about selection rates, so it is left unsaid where other metrics lead."""
    return audit.flags if "selection_rate" in leading(audit) or audit.stratum else ()


def verdict(audit: Audit) -> Verdict:
    """The gravest among the leading metrics."""
    return min((parity.verdict for parity in leading(audit).values()), key=_GRAVITY.index)


def meaning(audit: Audit, name: str) -> str:
    return audit.purpose.meaning(name) if audit.purpose else JUDGED_METRICS[name].meaning


def why_they_lead(audit: Audit) -> list[str]:
    """Each leading metric in the purpose's words, with the purpose's reason or else the metric's own."""
    reasons = audit.purpose.leading if audit.purpose else {}
    return [
        f"{JUDGED_METRICS[name].title}: {meaning(audit, name)}. "
        + reasons.get(name, f"It matters when {JUDGED_METRICS[name].matters_when}.")
        for name in audit.leading
    ]


def clearest(audit: Audit) -> str:
    """Of the leading metrics with the gravest verdict, the plain rate whose interval is lowest."""
    parities = leading(audit)

    def gravity(name: str) -> tuple[int, bool, float, float]:
        parity, is_derived = parities[name], name in ("treatment_equality", "balanced_error_rate")
        return _GRAVITY.index(parity.verdict), is_derived, (parity.high or 0) - parity.target, parity.bps or 0

    return min(parities, key=gravity)


def finding(audit: Audit, alpha: float, metric: str | None = None) -> Finding:
    """The verdicts in sum, then one metric in full: by default the clearest gap."""
    by = group_name(audit.by)
    if audit.constant:
        selects = any(group.metrics["selection_rate"].value for group in audit.groups if group.compared)
        outcome = "positive" if selects else "negative"
        return Finding(
            f"By {by}, parity says nothing, because everyone gets the same decision.",
            f"Every decision in the groups compared is {outcome}, so no target counts as met. Check the "
            "threshold or the positive value.",
            "unsure",
        )
    gravest, summary = verdict(audit), _verdicts(audit)
    detail, tone = explanation(audit, metric or clearest(audit), alpha), TONES[gravest]
    if left_out := sum(not group.compared for group in audit.groups):
        summary += f", leaving out {counted(left_out, 'group')} under the minimum size"
    headline = f"By {by}, {summary}.{without_strata(audit.stratum, audit.small_strata)}"
    if gravest != "below" and (others := _others_below(audit)):
        are = "is" if len(others) == 1 else "are"
        headline += f" Of the other metrics, {joined(others)} {are} below the target."
        tone = "unsure"
    if found := flagged(audit):
        said = f"The four-fifths rule flags {flags(audit.by, found, audit.stratum)}."
        if gravest == "below":
            return Finding(headline, f"{detail} {said}", tone)
        return Finding(f"{headline} {said}", detail, "unsure")
    return Finding(headline, detail, tone)


def _others_below(audit: Audit) -> list[str]:
    others = judged(audit).keys() - leading(audit).keys()
    return [
        JUDGED_METRICS[name].in_text
        for name, parity in judged(audit).items()
        if name in others and parity.verdict == "below"
    ]


def without_strata(stratum: str | None, small: Sequence[str]) -> str:
    if not small:
        return ""
    return f" Within {stratum} {joined(small, 3)}, a group is under the minimum size and is not checked."


def _verdicts(audit: Audit) -> str:
    """A clause that sums them up."""
    parities, gravest = leading(audit), verdict(audit)
    tally = Counter(parity.verdict for parity in parities.values())
    targets = {parity.target for parity in parities.values()}
    count, one = tally[gravest], tally[gravest] == 1
    target = f"the target of {min(targets):g}"
    if len(targets) > 1:
        own = {parity.target for parity in parities.values() if parity.verdict == gravest}
        ends = joined(
            [f"{bps:g}" for bps in sorted(targets if gravest == "inconclusive" else own)], word="or"
        )
        target = f"{'its' if one or gravest == 'inconclusive' else 'their'} target of {ends}"
    if gravest == "undefined":
        return "parity is undefined" + " for the leading metrics" * (len(parities) < len(judged(audit)))
    if len(parities) == 1:
        doubt = "the data cannot say whether " * (gravest == "inconclusive")
        standing = {"below": "is below", "meets": "meets", "inconclusive": "is above or below"}[gravest]
        if (name := next(iter(parities))) == "selection_rate":
            return f"{doubt}parity of selection rates {standing} {target}{_both_outcomes(audit)}"
        return f"{doubt}parity of the {JUDGED_METRICS[name].name} {standing} {target}"
    kind = "leading metric" if audit.leading else "metric"
    some, rest = f"{count} of {len(parities)} {kind}s", tally["undefined"]
    return {
        "below": f"{some} {'is' if one else 'are'} below {target}",
        "meets": f"{some} {'meets' if one else 'meet'} {target}"
        + f", and {rest} {'is' if rest == 1 else 'are'} undefined" * bool(rest),
        "inconclusive": f"no {kind} is shown to be below {target}, but {count} "
        f"{'is' if one else 'are'} inconclusive",
    }[gravest]


def _both_outcomes(audit: Audit) -> str:
    good, bad = audit.good_outcome, audit.parity["selection_rate"]
    if good is None or good.bps is None or bad.bps is None:
        return ""
    return (
        f": the BPS is {against(good.bps, good.target)} for the good outcome and "
        f"{against(bad.bps, bad.target)} for the adverse one"
    )


def flags(by: Sequence[str], found: Sequence[ImpactRatio], stratum: str | None) -> str:
    """The groups that are flagged, overall and then within strata, as the object of "flags"."""

    def named(flag: ImpactRatio) -> str:
        where = " without the weights" * flag.unweighted
        where += "" if flag.stratum is None else f" within {stratum} {flag.stratum}"
        ratio = f"{impact_ratio(flag.impact_ratio)} of the rate of {in_prose(by, flag.highest)}"
        return f"{in_prose(by, flag.key)}{where} ({ratio})"

    # Within strata, the flags that rest on most people come first: the others are often chance.
    ordered = sorted(
        found, key=lambda flag: (flag.stratum is not None, (flag.impact_ratio - 1) * flag.n**0.5)
    )
    if len(ordered) > _MOST_FLAGS and ordered[-1].stratum is not None:
        rest = f"{len(ordered) - _MOST_FLAGS:,} more, though a flag among few people is often chance"
        return joined([*map(named, ordered[:_MOST_FLAGS]), rest])
    return joined([*map(named, ordered[:_MOST_FLAGS]), *[""] * len(ordered[_MOST_FLAGS:])], _MOST_FLAGS)


def explanation(audit: Audit, name: str, alpha: float) -> str:
    names = with_good_outcome({name: None}, audit.good_outcome is not None)
    return " ".join(_explained(audit, each, alpha) for each in reversed(names))


def _explained(audit: Audit, name: str, alpha: float) -> str:
    metric, parity = JUDGED_METRICS[name], audit.judged[name]
    if parity.bps is None or parity.low is None or parity.high is None:
        return f"The BPS of the {metric.name} is undefined, because {parity.reason}."

    def side(key: Key | None) -> str:
        group = audit.group(key)
        value = group.metrics["selection_rate" if name == GOOD_OUTCOME else name].value or 0
        value = 1 - value if name == GOOD_OUTCOME else value
        behind = people(_behind(group, name, audit), audit.unit)
        return f"{value:{metric.spec}} for {in_prose(audit.by, group.key)} ({behind})"

    subject = f"the {'weighted ' * audit.weighted}{metric.name}"
    if name == GOOD_OUTCOME or (name == "selection_rate" and audit.purpose and audit.purpose.adverse):
        subject = meaning(audit, name)
    elif audit.purpose:
        subject += f" ({meaning(audit, name)})"
    bps, low, high = (against(value, parity.target) for value in (parity.bps, parity.low, parity.high))
    return (
        f"T{subject[1:]} is {side(parity.highest)} and {side(parity.lowest)}: a Bias Parity Score (BPS) of "
        f"{bps}, between {low} and {high} with {confidence(alpha)} confidence. "
        f"{_against_target(parity, audit)}{_without_small(parity)}"
    )


def _behind(group: Group, name: str, audit: Audit) -> int:
    """The people in a plain rate's denominator. Weighted counts do not give that, so there it is everyone."""
    metric = JUDGED_METRICS[name]
    if audit.weighted or not metric.is_plain_share or "tp" not in group.counts:
        return group.n
    return round(
        sum(group.counts[cell] * among for cell, among in zip(CELLS, metric.shares[0].among, strict=True))
    )


def _without_small(parity: Parity) -> str:
    if (rest := parity.without_small) is None:
        return ""
    bps, low, high = (against(value, parity.target) for value in (rest.bps, rest.low, rest.high))
    which = "it" if rest.groups == 1 else f"the {rest.groups:,} groups that are so small"
    return f" A very small group sets this score. Without {which}, the BPS is {bps} ({low} to {high})."


def people(count: int, unit: str = "people") -> str:
    return f"1 {unit.replace('people', 'person').removesuffix('s')}" if count == 1 else f"{count:,} {unit}"


def _against_target(parity: Parity, audit: Audit) -> str:
    if parity.verdict != "inconclusive":
        met_but_differs = parity.verdict == "meets" and parity.differs
        standing = "is below" if parity.verdict == "below" else "meets"
        return f"That {standing} the target{', though the groups do differ' if met_but_differs else ''}."
    if parity.more_rows:
        more = f"{parity.more_rows:,} more {audit.unit}"
        more += ", of other individuals," * (audit.unit != "people")
        return f"That is inconclusive: about {more} at the same rates would settle it."
    missing = f" ({group_names(audit.by, parity.missing)})" if parity.missing else ""
    return f"That is inconclusive: {parity.reason}{missing}."


def required(by_metric: Mapping[str, float]) -> str:
    return joined([f"{JUDGED_METRICS[m].in_text} BPS of {bps:g}" for m, bps in by_metric.items()], 14)


def gate(result: AuditResult) -> Finding:
    """Whether every required BPS is shown to be met, for every attribute and the intersection."""
    audits = result.audits
    wanted = with_good_outcome(result.required, audits[0].good_outcome is not None)
    subject, verb = f"The required {required(wanted)}", "is" if len(wanted) == 1 else "are"
    if all(audit.constant for audit in audits):
        why = "Everyone gets the same decision, and such a model passes no gate."
        return Finding(f"{subject} {verb} not met.", why, "bad")
    if not result.requirements_met:
        failures = [
            f"{JUDGED_METRICS[metric].in_text} by {group_name(audit.by)} ({_standing(audit.judged[metric])})"
            for audit in audits
            for metric in wanted
            if audit.judged[metric].verdict != "meets"
        ]
        negated = {1: "is not", 2: "are not both"}.get(len(wanted), "are not all")
        return Finding(f"{subject} {negated} shown to be met.", f"It fails on {joined(failures)}.", "bad")
    headline = f"{subject} {verb} met by {joined([group_name(audit.by) for audit in audits], 13)}."
    details = ["Groups under the minimum size are left out."] * any(
        not g.compared for a in audits for g in a.groups
    )
    if first := next(filter(flagged, audits), None):
        headline += f" But the four-fifths rule flags {flags(first.by, first.flags, first.stratum)}."
    rate = result.overall.metrics["selection_rate"].value or 0
    if is_lopsided := min(rate, 1 - rate) < 0.01:
        headline += f" But nearly everyone gets the same decision: {rate:.2%} are positive."
    below = [m for m in judged(audits[0]) if any(judged(audit)[m].verdict == "below" for audit in audits)]
    if below:
        names = joined([JUDGED_METRICS[metric].in_text for metric in below], 13)
        details.append(f"Not required, and below the target: {names}.")
    return Finding(headline, " ".join(details), "unsure" if first or below or is_lopsided else "good")


def _standing(parity: Parity) -> str:
    verdict = VERDICTS[parity.verdict].lower()
    return verdict if parity.bps is None else f"{against(parity.bps, parity.target)}, {verdict}"


def gravest_first(result: AuditResult) -> list[Audit]:
    """By verdict, then by any flag. Of flagged columns that are not below the target, the surest is first."""

    def gravity(audit: Audit) -> tuple[int, bool, int, float]:
        place, is_flagged = _GRAVITY.index(verdict(audit)), bool(flagged(audit))
        highest = (leading(audit)[clearest(audit)].high or 0) if is_flagged and place else 0
        return place, not is_flagged, len(audit.by), highest

    return sorted(result.audits, key=gravity)


def pooling_reverses(stratum: str | None) -> str:
    return f"Pooling over {stratum} reverses a gap (Simpson's paradox)."


def reversal(result: AuditResult, shown: Audit) -> Finding | None:
    """For a page that shows one grouping's pooled rates: a gap that points the other way within strata."""
    impacts = [one for one in (result.selection.impacts if result.selection else ()) if one.by == shown.by]
    for group in sorted((group for one in impacts for group in one.groups), key=lambda group: -group.n):
        if group.reference_ratio is not None and group.stratified and group.stratified.reversed:
            return Finding(
                pooling_reverses(shown.stratum),
                f"Within {shown.stratum}, on average, the gap for {in_prose(shown.by, group.key)} points the "
                "other way.",
                "unsure",
            )
    return None


def elsewhere(result: AuditResult, shown: Audit) -> Finding | None:
    """For a page that shows one grouping: the others in which there is something worse."""
    if verdict(shown) == _GRAVITY[0]:
        return None
    worse = [
        audit
        for audit in result.audits
        if verdict(audit) == _GRAVITY[0] or (flagged(audit) and not flagged(shown))
    ]
    if not worse:
        return None
    first = finding(worse[0], result.alpha)
    groupings = joined([group_name(audit.by) for audit in worse], word="or")
    return Finding(first.headline, f"To see it, compare by {groupings}.", first.tone)


def cut(threshold: float, median: float | None) -> str:
    """The scores that are positive, to follow "is"."""
    return f"{exactly(threshold)} or more" if median is None else f"above its median of {exactly(median)}"


def reading(result: AuditResult) -> str:
    """What counts as positive, and how many rows and people there are."""
    meanings = [f"{column} is {' or '.join(values)}" for column, values in result.positive.items() if values]
    if result.threshold is not None:
        meanings.insert(0, f"{result.model} is {cut(result.threshold, result.median)}")
    rows = result.rows
    positive = f"Positive: {'; '.join(meanings)}. " if meanings else ""
    positive += "A positive decision is the bad outcome. " * (result.audits[0].good_outcome is not None)
    return (
        f"{positive}Of {rows.read:,} rows read, {rows.used:,} are used "
        f"({people(result.overall.n, result.audits[0].unit)}) and "
        f"{rows.read - rows.used:,} left out."
    )
