"""The findings on the report's opening page, most serious first."""

from collections.abc import Iterator, Sequence

import numpy as np

from fairness_core.audit.findings import words, worst
from fairness_core.audit.findings.sheets import value_of
from fairness_core.audit.findings.verdicts import others_below
from fairness_core.audit.impact.sheets import law_subject, twin
from fairness_core.audit.labels import grouping, impact_ratio, quoted_group, the_group
from fairness_core.audit.metrics import GOOD_OUTCOME, JUDGED_METRICS
from fairness_core.audit.parity import Key, Parity
from fairness_core.audit.purposes import PURPOSES, Purpose
from fairness_core.audit.rates import Audit
from fairness_core.audit.report import further
from fairness_core.audit.report.facts import Facts, gravity, groupings
from fairness_core.audit.report.room import Room
from fairness_core.base.prose import counted, joined
from fairness_core.render.blocks import Finding, Tone
from fairness_core.render.labels import against

_FEW = 30
_BEYOND_CHANCE = 2.5
"""In interval lengths. This is about five standard errors, which is rare even among 10,000 equal groups."""
_STANDINGS = {
    "below": "a gap is wider than the target allows",
    "inconclusive": "the data cannot say whether the target is met",
    "undefined": "the groups cannot be compared",
    "meets": "the target is met",
}


def framing(facts: Facts) -> Purpose:
    return facts.case.criteria.framing or PURPOSES["other"]


def in_sum(facts: Facts, room: Room) -> Finding:
    """Returns the report's first sentences, for a reader who reads nothing else."""
    verdicts = {words.verdict(audit) for audit in facts.audits}
    has_unled = any(map(others_below, facts.audits))
    others = [*further.ranking(facts, room), *_beyond_groupings(facts, room), *filter(None, [facts.gate])]
    has_more = has_unled or any(one.tone in ("bad", "unsure") for one in others)
    tone: Tone = "unsure"
    if facts.is_constant:
        said = "everyone gets the same decision, so this audit says nothing about fairness"
    elif facts.below:
        gaps = "the gaps {} are" if len(facts.below) > 1 else "the gap {} is"
        said = f"{gaps.format(groupings(facts.below, room.listed))} wider than the auditor's target allows"
        tone = "bad"
    elif verdicts == {"undefined"}:
        said = "the groups cannot be compared on these data"
    elif verdicts != {"meets"}:
        said = "the data do not show a gap wider than the auditor's target allows, but cannot rule one out"
    else:
        said = "the gaps that were measured are within the auditor's target"
        tone = "unsure" if has_more or facts.flagged or facts.reversals else "neutral"
    said = "on the main metrics, " * (has_unled and not facts.below) + said
    if len(facts.case.series) > 1:
        said = f"in the first file alone, {said}"
    elif facts.alarm and not facts.below:
        said = f"with all the periods pooled, {said}"
    sentences = [further.about_model(facts, said)]
    if facts.fails:
        sentences, tone = [*sentences, "The data do not show that every required BPS is met."], "bad"
    if facts.alarm:
        sentences, tone = [*sentences, f"Monitoring over time raised an alarm in {facts.alarm}."], "bad"
    if apart := [one.step.name for one in facts.steps if one.step.outcome and one.has_bad_finding]:
        sentences, tone = (
            [*sentences, f"Apart from the decisions, there is a gap in the {joined(apart)}."],
            "bad",
        )
    if facts.reversals:
        sentences.append(f"Within each {facts.audits[0].stratum}, the gap for {_reversed(facts)} reverses.")
    if facts.flagged and not facts.below:
        flagged = groupings(facts.flagged, room.listed)
        sentences.insert(
            0, _significant_flags(facts, room) or f"The four-fifths rule flags at least one group {flagged}."
        )
    if has_more and tone != "bad":
        sentences.append("Other findings below need attention.")
    return Finding(" ".join(sentences), tone=tone)


def _significant_flags(facts: Facts, room: Room) -> str | None:
    """Names the pooled flags that are statistically significant, with the strongest test result first.

    An intersection's groups are named only if no single column has such a flag.
    """
    flags = [
        (abs(group.z or 0), impact.by, group.key)
        for impact in (facts.selection.impacts if facts.selection else ())
        for group in impact.groups
        if group.under_four_fifths and group.significant
    ]
    if not flags:
        return None
    named = sorted([flag for flag in flags if len(flag[1]) == 1] or flags, reverse=True)
    groups = joined((the_group(by, key) for _, by, key in named), room.listed)
    gaps = "those gaps are" if len(named) > 1 else "that gap is"
    return f"The four-fifths rule flags {groups}, and {gaps} statistically significant."


def findings(facts: Facts, room: Room) -> list[Finding]:
    own, rest = facts.findings[: room.groupings], facts.findings[room.groupings :]
    each = [
        Finding(
            _standing([audit], room) if room.terse else one.headline, _figures(audit, one, room), one.tone
        )
        for audit, one in own
    ]
    said = [a.by for (a, _), one in zip(own, each, strict=True) if "four-fifths rule flags" in one.headline]
    if rest:
        each.append(Finding(_standing([audit for audit, _ in rest], room), tone=rest[0][1].tone))
    flags = _flags([audit for audit in facts.flagged if audit.by not in said], room)
    every = [*_gate(facts, room), *each, *_reversal(facts, room), *flags, *_beyond_groupings(facts, room)]
    return [*further.ranking(facts, room), *sorted(every, key=gravity)]


def inconclusive(facts: Facts) -> list[tuple[Audit, str, Parity]]:
    """Returns the inconclusive main metrics. The metric that needs the least extra data comes first."""
    open_ = [
        (audit, name, parity)
        for audit in facts.audits
        for name, parity in words.leading(audit).items()
        if parity.verdict == "inconclusive" and not audit.constant
    ]
    return sorted(open_, key=lambda one: one[2].more_rows or np.inf)


def _gate(facts: Facts, room: Room) -> list[Finding]:
    if (gate := facts.gate) is None:
        return []
    if not room.terse:
        return [gate]
    required = facts.case.criteria.require
    subject = words.required(required) if len(required) == 1 else "BPS"
    said = "The data do not show that the" if facts.fails else "The"
    return [Finding(f"{said} required {subject} is met.", tone=gate.tone)]


def _standing(audits: Sequence[Audit], room: Room) -> str:
    """Returns a short sentence for each verdict that these audits have."""
    sentences = [
        f"B{groupings(alike, room.listed)[1:]}, {standing}."
        for verdict, standing in _STANDINGS.items()
        if (alike := [audit for audit in audits if words.verdict(audit) == verdict])
    ]
    unled = any(others_below(audit) for audit in audits if words.verdict(audit) != "below")
    return " ".join(sentences) + " Parity is below the target outside the main metrics." * unled


def _figures(audit: Audit, finding: Finding, room: Room) -> str:
    """Returns a line for the clearest gap, and for each other gap that is below the target."""
    clearest, leading = words.clearest(audit), words.leading(audit)
    parity = leading[clearest]
    if audit.constant or parity.bps is None:
        return "" if room.terse else finding.detail
    names = list(dict.fromkeys([clearest, *(name for name, p in leading.items() if p.verdict == "below")]))
    lines = [_gap(audit, name, leading[name]) for name in names[: room.metrics]]
    lines[0] += _standing_out(audit, clearest, parity)
    if parity.verdict == "below" and (others := others_below(audit)) and not room.terse:
        lines[-1] += f" The appendix has {counted(len(others), 'more metric')} below the target."
    return "\n".join(lines)


def _gap(audit: Audit, name: str, parity: Parity) -> str:
    name = GOOD_OUTCOME if parity is audit.good_outcome else name
    metric = JUDGED_METRICS[name]

    def side(key: Key | None, noun: str = "") -> str:
        group = audit.group(key)
        count = words.denominator(group, name)
        few = f" (only {words.people(count, audit.unit)})" * (group.very_small or count < _FEW)
        return f"{value_of(group, name):{metric.spec}} for {noun}{quoted_group(audit.by, group.key)}{few}"

    meaning = words.meaning(audit, name)
    subject = (
        f"The {metric.short} ({meaning})" if metric.short.isupper() else meaning[0].upper() + meaning[1:]
    )
    gap = f"{subject} is {side(parity.highest, 'the group ')} and {side(parity.lowest)}."
    rest = parity.without_small and against(parity.without_small.bps, parity.target)
    is_of_good_outcome = name == (GOOD_OUTCOME if audit.good_outcome else "selection_rate")
    if is_of_good_outcome and _is_flagged_overall(audit):
        # The flag already gives this BPS, as an impact ratio.
        return f"{gap} Without very small groups, the BPS is {rest}." if rest else gap
    without = f", or {rest} without very small groups" if rest else ""
    return f"{gap} The BPS is {against(parity.bps or 0, parity.target)}{without}."


def _is_flagged_overall(audit: Audit) -> bool:
    rows = audit.flags.rows
    return bool(words.flagged(audit)) and bool(((rows["stratum"] < 0) & ~rows["unweighted"]).any())


def _standing_out(audit: Audit, name: str, parity: Parity) -> str:
    """Names the group with the clearest gap, if the lowest and highest groups may be due to chance."""
    if not parity.without_small and len(audit.groups) <= worst.MOST_IN_A_TABLE:
        return ""
    harm = worst.harm(audit, name)
    group = audit.groups[int(harm.argmax())]
    least = 1 if parity.verdict == "below" else _BEYOND_CHANCE
    if harm.max() <= least or group.key in (parity.lowest, parity.highest):
        return ""
    name = GOOD_OUTCOME if parity is audit.good_outcome else name
    whose = f"{the_group(audit.by, group.key)} ({words.people(words.denominator(group, name), audit.unit)})"
    rate = f"{value_of(group, name):{JUDGED_METRICS[name].spec}}"
    return f" Allowing for group size, {whose} stands out most, at {rate}."


def _flags(audits: Sequence[Audit], room: Room) -> list[Finding]:
    if not audits:
        return []
    named, rest = ([], audits) if room.is_bare else (audits[:1], audits[1:])
    sentences = [
        f"By {grouping(a.by)}, the four-fifths rule flags {words.flags(a.by, a.flags, a.stratum)}."
        for a in named
    ]
    if rest:
        subject = "The rule also" if named else "The four-fifths rule"
        sentences.append(f"{subject} flags groups {groupings(rest, room.listed)}.")
    return [Finding(" ".join(sentences), tone="unsure")]


def _reversed(facts: Facts) -> str:
    (impact, group), *others = facts.reversals
    return the_group(impact.by, group.key) + f" and {counted(len(others), 'more group')}" * bool(others)


def _reversal(facts: Facts, room: Room) -> list[Finding]:
    if not facts.reversals:
        return []
    (impact, group), stratum = facts.reversals[0], facts.audits[0].stratum
    average = group.stratified
    assert average is not None and average.ratio is not None
    name, reference = (quoted_group(impact.by, key or ()) for key in (group.key, impact.reference))
    overall, within = ("less", "more") if average.ratio > 1 else ("more", "less")
    detail = (
        f"Overall, the group {name} gets the favourable outcome {overall} often than {reference}. Within "
        f"each {stratum}, on average, {name} gets it {within} often (a ratio of "
        f"{average.ratio:.3f}{'' if average.significant else ', which may be due to chance'})."
    )
    if average.homogeneity_p is not None and average.homogeneity_p < facts.alpha:
        detail += f" That ratio differs by {stratum}, so do not rely on the average."
    return [Finding(words.pooling_reverses(stratum), "" if room.terse else detail, "unsure")]


def _beyond_groupings(facts: Facts, room: Room) -> Iterator[Finding]:
    yield from _of_selection(facts, room)
    yield from further.findings(facts, room)


def _of_selection(facts: Facts, room: Room) -> Iterator[Finding]:
    """Yields findings from the tests and the Local Law 144 tables that no verdict or flag has given."""
    if (selection := facts.selection) is None:
        return
    quiet = [
        audit
        for audit, impact in zip(facts.audits, selection.impacts, strict=True)
        if any(group.significant for group in impact.groups)
        and not (audit.flags or words.judged(audit)["selection_rate"].verdict == "below")
    ]
    if quiet:
        by = groupings(quiet, room.listed)
        yield Finding(
            f"A gap in selection rates {by} is statistically significant, though the four-fifths rule does "
            "not flag it.",
            tone="unsure",
        )
    twins = [twin(impact, selection) for impact in selection.impacts]
    ratios = [
        (category.ratio, table, category)
        for table in selection.local_law_144
        if not any(table is one for one in twins)
        for category in table.categories
        if category.ratio is not None and category.ratio < 0.8 - 1e-12
    ]
    if ratios:
        ratio, table, category = min(ratios, key=lambda one: one[0])
        where = f", for {the_group(table.by, category.key)} ({law_subject(table).lower()})" * (
            not room.is_bare
        )
        yield Finding(
            f"The Local Law 144 tables have impact ratios as low as {impact_ratio(ratio)}{where}.",
            tone="unsure",
        )
