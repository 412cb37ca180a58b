"""The findings about an amount, in plain words."""

import math
from collections.abc import Callable, Sequence

from fairness_core.audit.amounts.compute import worst_verdict
from fairness_core.audit.amounts.result import AmountAudit, Gap, GroupAmounts, Grouping
from fairness_core.audit.averages import Estimate, parity_in_words
from fairness_core.audit.findings.words import TONES, people
from fairness_core.audit.labels import group_name, quoted_group
from fairness_core.base.prose import counted, joined
from fairness_core.render.blocks import UNDEFINED, Finding, Tone, gravity
from fairness_core.render.labels import confidence

Pick = Callable[[GroupAmounts], Gap]
CONTROLS_CAN_HIDE = "A control that itself reflects discrimination hides part of the gap."


def subject(result: AmountAudit) -> str:
    return f"log of {result.amount}" if result.log else result.amount


def figure(result: AmountAudit, value: float | None, sign: str = "") -> str:
    return UNDEFINED if value is None else f"{value:{sign * bool(value)},.{_decimals(result, value)}f}"


def span(result: AmountAudit, found: Estimate, sign: str = "") -> str:
    if found.low is None or found.high is None:
        return "not given"
    spec = f"{sign},.{_decimals(result, found.low, found.high, (found.high - found.low) / 2)}f"
    return f"{found.low:{spec}} to {found.high:{spec}}"


def with_span(result: AmountAudit, found: Estimate, sign: str = "") -> str:
    if found.value is None or found.low is None or found.high is None:
        return f"{figure(result, found.value, sign)} (interval not given)"
    decimals = _decimals(result, found.low, found.high, (found.high - found.low) / 2)
    return f"{found.value:{sign},.{decimals}f} ({span(result, found, sign)})"


def _decimals(result: AmountAudit, *values: float) -> int:
    """Returns the amount's usual number of decimals, or up to three more if a value would print as zero."""
    needed = (-math.floor(math.log10(abs(value))) for value in values if value)
    return min(max([result.decimals, *needed]), result.decimals + 3)


def findings_by_kind(result: AmountAudit, audit: Grouping) -> list[tuple[Finding, bool]]:
    """Returns the findings, worst first, each with whether it is about the errors. Errors win a tie."""
    found = [(_about_errors(result, audit), True)] if result.actual and audit.others else []
    return sorted([*found, (_about_gaps(result, audit), False)], key=lambda pair: gravity(pair[0]))


def findings(result: AmountAudit, audit: Grouping) -> list[Finding]:
    return [finding for finding, _ in findings_by_kind(result, audit)]


def worst_groupings_first(result: AmountAudit) -> list[Grouping]:
    return sorted(result.audits, key=lambda audit: gravity(findings(result, audit)[0]))


def _raw(group: GroupAmounts) -> Gap:
    return group.gap


def _leading(group: GroupAmounts) -> Gap:
    return group.adjusted or group.gap


def _of_errors(group: GroupAmounts) -> Gap:
    assert group.errors
    return group.errors.gap


def widest(groups: Sequence[GroupAmounts], pick: Pick = _leading) -> GroupAmounts:
    """Returns the group with the widest significant gap, or else the group whose gap could be widest."""

    def width(group: GroupAmounts) -> tuple[bool, bool, bool, float]:
        gap = pick(group)
        ends = [gap.value] if gap.differs or gap.low is None else [gap.low, gap.high]
        size = max(abs(end or 0) for end in ends)
        return gap.verdict == "below", gap.differs, gap.verdict != "undefined", size

    return max(groups, key=width)


def _about_gaps(result: AmountAudit, audit: Grouping) -> Finding:
    by, others = f"By {group_name(audit.by)}", audit.others
    if not others:
        return Finding(
            f"{by}, there are fewer than two groups to compare.", "Check the groups and any minimum size."
        )
    group, raw_verdict = widest(others), worst_verdict(map(_raw, others))
    if not _leading(group).differs and widest(others, _raw).gap.differs:
        group = widest(others, _raw)
    headline = f"{by}, {_standing(result, audit, group)}{_against_the_limit(result, audit)}"
    if held := sum(_leading(one).verdict == "undefined" for one in others) * (audit.verdict != "undefined"):
        headline += f" No verdict is given for {counted(held, 'group')}."
    tone: Tone = "unsure" if audit.verdict == "undefined" else TONES[audit.verdict]
    if tone != "bad" and (held or raw_verdict == "below"):
        tone = "unsure"
    elif audit.verdict == "inconclusive" and not result.max_gap:
        tone = "neutral"
    return Finding(headline, " ".join(filter(None, _evidence(result, audit, group))), tone)


def _standing(result: AmountAudit, audit: Grouping, group: GroupAmounts) -> str:
    """Returns the headline's main clause."""
    raw, adjusted, controls = group.gap, group.adjusted, joined(result.controls, 4)
    name, reference = quoted_group(audit.by, group.key), quoted_group(audit.by, audit.reference)
    said = f"the mean {subject(result)} is {_amount(result, raw)} for the group {name} than for {reference}"
    if adjusted and adjusted.differs:
        return f"{said}. It is {_amount(result, adjusted)} after allowing for {controls}."
    if adjusted and raw.differs:
        if audit.verdict == "undefined" or adjusted.verdict == "undefined":
            return f"{said}. The data cannot say how much of that remains after allowing for {controls}."
        return f"{said}. The gap is not statistically significant after allowing for {controls}."
    if raw.differs:
        return f"{said}."
    if audit.verdict == "undefined":
        return f"no verdict is given on {subject(result)}, because {_leading(group).reason}."
    after = f", before or after allowing for {controls}" * bool(adjusted)
    return (
        f"the data do not show that any group's mean {subject(result)} differs from that of "
        f"{reference}{after}."
    )


def _amount(result: AmountAudit, gap: Gap) -> str:
    """Returns text such as "0.25 higher"."""
    if not (value := gap.value):
        return "no higher"
    share = f" (about {abs(math.expm1(value)):.1%})" if result.log else ""
    return f"{figure(result, abs(value))}{share} {'higher' if value > 0 else 'lower'}"


def _limit(result: AmountAudit) -> str:
    share = f" (about {math.expm1(result.max_gap):.1%})" if result.log else ""
    return f"{result.max_gap:,.12g}{share}"


def _against_the_limit(result: AmountAudit, audit: Grouping) -> str:
    if not result.max_gap or audit.verdict == "undefined":
        return ""
    gap, limit = f"{'adjusted ' * bool(result.controls)}gap", f"the limit of {_limit(result)}"
    return {
        "below": f" The {gap} is wider than {limit}.",
        "meets": f" Every {gap} is within {limit}.",
        "inconclusive": f" The data cannot say whether every {gap} is within {limit}.",
    }[audit.verdict]


def _evidence(result: AmountAudit, audit: Grouping, group: GroupAmounts) -> list[str]:
    def side(one: GroupAmounts) -> str:
        size = people(one.n, result.unit)
        return f"{figure(result, one.mean.value)} for {quoted_group(audit.by, one.key)} ({size})"

    gaps = {"raw gap" if group.adjusted else "gap": group.gap, "adjusted gap": group.adjusted}
    spans = [
        f"the {name} is {span(result, gap, '+')}" for name, gap in gaps.items() if gap and gap.low is not None
    ]
    more = [
        f"{quoted_group(audit.by, one.key)} ({figure(result, _leading(one).value, '+')})"
        for one in sorted(audit.others, key=lambda one: -abs(_leading(one).value or 0))
        if _leading(one).differs and one is not group
    ]
    by_chance = [
        quoted_group(audit.by, one.key)
        for one in audit.others
        for gap in [_leading(one)]
        if not gap.differs and gap.low is not None and gap.high is not None and gap.low * gap.high > 0
    ]
    return [
        f"The mean is {side(group)} and {side(audit.group(audit.reference))}.",
        f"With {confidence(result.alpha)} confidence, {joined(spans)}." * bool(spans),
        f"There is also a significant {'adjusted ' * bool(group.adjusted)}gap for {joined(more, 4)}."
        * bool(more),
        f"The interval for {joined(by_chance, 3)} does not include zero, but among {len(audit.others):,} "
        "comparisons that could be due to chance." * bool(by_chance),
        CONTROLS_CAN_HIDE * bool(result.controls),
    ]


def _about_errors(result: AmountAudit, audit: Grouping) -> Finding:
    by, group, parity = group_name(audit.by), widest(audit.others, _of_errors), audit.parity["mae"]
    gap, verdict = _of_errors(group), worst_verdict(map(_of_errors, audit.others))
    name, reference = quoted_group(audit.by, group.key), quoted_group(audit.by, audit.reference)
    lean = f"the data do not show that any group's mean error differs from that of {reference}"
    if gap.differs:
        lean = f"the mean error is {_amount(result, gap)} for the group {name} than for {reference}"
    elif verdict == "undefined":
        lean = "the data cannot say whether the mean error differs between groups"
    size = {
        "below": f"The typical size of the errors has a BPS below the target of {parity.target:g}.",
        "meets": f"The typical size of the errors meets the BPS target of {parity.target:g}.",
    }.get(parity.verdict, "There is no verdict on the size of the errors.")

    def value(key: Sequence[str] | None, measure: str, sign: str = "") -> str:
        errors = getattr(audit.group(tuple(key or ())).errors, measure)
        return f"{figure(result, errors.value, sign)} for {quoted_group(audit.by, key or ())}"

    detail = (
        f"The mean error ({result.amount} minus {result.actual}) is {value(group.key, 'mean', '+')} and "
        f"{value(audit.reference, 'mean', '+')}. "
    )
    if parity.bps is not None:
        detail += (
            f"The mean absolute error is {value(parity.highest, 'mae')} and {value(parity.lowest, 'mae')}. "
        )
    is_open = verdict == "undefined" or (verdict == "inconclusive" and result.max_gap)
    tone: Tone = "good" if verdict == "meets" else "neutral"
    if "below" in (verdict, parity.verdict):
        tone = "bad"
    elif is_open or parity.verdict != "meets":
        tone = "unsure"
    headline = f"By {by}, when {subject(result)} is compared with {result.actual}, {lean}. {size}"
    return Finding(headline, detail + parity_in_words(parity, result.alpha), tone)


def measure(result: AmountAudit) -> str:
    """How the gaps are judged, for the report's opening."""
    limit = (
        f"The largest acceptable gap, {_limit(result)}, is the auditor's own choice and is not a legal test."
        if result.max_gap
        else "No acceptable gap is set, so any statistically significant gap is reported, however small."
    )
    adjusted = f" The adjusted gap compares people with the same {joined(result.controls, 6)}."
    return (
        f"A gap is a group's mean {subject(result)} minus the reference group's, in the same units."
        f"{adjusted * bool(result.controls)} {limit}"
    )


def actions(result: AmountAudit) -> list[str]:
    tones = {found.tone for audit in result.audits for found in findings(result, audit)}
    has_raw = any(group.gap.verdict == "below" for audit in result.audits for group in audit.others)
    steps = []
    if "bad" in tones:
        steps.append(f"Ask whoever sets {result.amount} to explain the gap, and review some of the cases.")
    if has_raw and result.controls:
        steps.append("Check that each control is a legitimate reason for a different amount.")
    elif has_raw and not result.actual:
        steps.append(
            f"Add legitimate reasons for a different {result.amount} as controls, and audit it again."
        )
    if any(audit.verdict == "undefined" for audit in result.audits) or (tones <= {"unsure", "neutral"}):
        steps.append(
            f"If no gap in {result.amount} was found, do not treat that as proof that there is none."
        )
    return steps
