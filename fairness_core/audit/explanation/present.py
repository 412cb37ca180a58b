"""An explanation in words and a table."""

from dataclasses import asdict

import pandas as pd

from fairness_core.audit.explanation.chart import in_points, parts_chart
from fairness_core.audit.explanation.compute import POOR_AUC, Explanation, Feature, Side, named
from fairness_core.audit.findings.words import cut, people
from fairness_core.audit.labels import group_name, quoted_group, the_group
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.outcomes import rows_left_out
from fairness_core.render.blocks import Block, Finding, Paragraph, Sheet, shown
from fairness_core.render.labels import confidence
from fairness_core.result import Glance, glance

CAVEAT = "This shows association, not cause, and “explained” does not mean justified."


def present(result: Explanation) -> list[Block]:
    found = finding(result)
    return [found, parts_chart(result, found.headline), _sheet(result), *_method(result)]


@glance.register
def _(result: Explanation) -> Glance:
    numbers = dict.fromkeys(["contribution", "low", "high", "proxy_auc"], float)
    frame, found = pd.DataFrame(map(asdict, result.features)).astype(numbers), finding(result)
    return Glance([found], _sheet(result), parts_chart(result, found.headline), frame)


def finding(result: Explanation) -> Finding:
    metric, by = METRICS[result.metric], result.by

    def side(one: Side) -> str:
        return f"{one.value:.1%} for {the_group(by, one.key)} ({people(one.n, result.unit)})"

    names = f"{quoted_group(by, result.group.key)} and {quoted_group(by, result.reference.key)}"
    between = f"in the {metric.name} between {names}"
    rates = f"By {group_name(by)}, the rate is {side(result.group)} and {side(result.reference)}."
    if result.adverse and result.metric == "selection_rate":
        rates += " Being selected is the adverse outcome."
    if result.within_chance:
        picked = f" The test allows for picking the widest of {result.pairs:,} gaps." * (result.pairs > 1)
        return Finding(
            f"The gap {between} is not statistically significant, so no feature is named as explaining it.",
            f"{rates}{picked} This does not prove fairness.{_other_proxies(result, None)} {CAVEAT}",
            "unsure",
        )
    top, gap = next(iter(result.drivers), None), f"the {_size(result.gap)}-point gap {between}"
    headline = _headline(result, top, gap)
    if top and top.restates_outcome:
        advice = (
            f"If {named([top])} is the model's output or came after the decision, leave it out of the "
            "features. Until then, do not rely on the other parts."
        )
        return Finding(headline, f"{rates} {advice} {caveat(result)}", "unsure")
    return Finding(headline, f"{rates} {_unexplained(result)}{_other_proxies(result, top)} {caveat(result)}")


def caveat(result: Explanation) -> str:
    return "The model used for this explanation fits poorly. " * result.poor_fit + CAVEAT


def _size(value: float) -> str:
    return f"{abs(100 * value):.{1 if abs(value) >= 0.001 else 2}f}"


def _widens(result: Explanation, *limits: float) -> bool:
    """Returns whether this whole interval has the same sign as the gap."""
    return all(limit * result.gap > 1e-12 for limit in limits)


def _is_left(result: Explanation) -> bool:
    return _widens(result, result.unexplained_low, result.unexplained_high)


def _headline(result: Explanation, top: Feature | None, gap: str) -> str:
    is_mostly_left = _is_left(result) and result.unexplained / result.gap > 0.5
    mostly_left = f"The features leave most of {gap} unexplained."
    if top is None and is_mostly_left:
        return f"{mostly_left} No single feature has a clear part."
    if top is None and _widens(result, result.explained_low, result.explained_high):
        together = f"{_size(result.explained)} points, compared with {gap}"
        return f"Together, the features account for {together}. No single feature has a clear part."
    if top is None:
        return f"The data do not show that any single feature accounts for part of {gap}."
    name, part = named([top]), f"{_size(top.contribution)} points"
    if top.restates_outcome:
        return f"{name} predicts the outcome almost exactly, so it may only restate {gap}."
    if is_mostly_left:
        return f"{mostly_left} {name} accounts for {part}{_also(result, top)}."
    if abs(top.contribution) > abs(result.gap):
        return f"{name} accounts for {part}, more than the whole of {gap}{_also(result, top)}."
    return f"{name} accounts for {part} of {gap}{_also(result, top)}."


def _also(result: Explanation, top: Feature) -> str:
    proxy = f", and is a proxy for {group_name(result.by)}" * top.proxy
    return proxy + ". Similar features share this part" * top.collinear


def _unexplained(result: Explanation) -> str:
    """Returns the sentences about the unexplained part. A positive size widens the gap."""
    sign, level = 1 if result.gap > 0 else -1, confidence(result.alpha)
    low, high = sorted(100 * sign * end for end in (result.unexplained_low, result.unexplained_high))
    others = result.drivers[1:]
    more = f"{named(others, 3)} also {'widen' if others[1:] else 'widens'} the gap. " * bool(others)
    if _is_left(result):
        left = f"{_size(result.unexplained)} points ({low:.1f} to {high:.1f} with {level} confidence)"
        return (
            f"{more}The unexplained part is {left}. It may come from the group itself or from a missing "
            "feature."
        )
    if high < -1e-9:
        other_way = f"the gap reverses, to {_size(result.unexplained)} points the other way"
        return f"{more}Among people with the same features, {other_way}."
    return (
        f"{more}The unexplained part may be zero. With {level} confidence, it widens the gap by at most "
        f"{abs(high):.1f} points, or narrows it by at most {abs(low):.1f}."
    )


def _other_proxies(result: Explanation, top: Feature | None) -> str:
    found = [one for one in result.features if one.proxy and one is not top]
    found.sort(key=lambda one: -(one.proxy_auc or 0))
    are = "are proxies" if found[1:] else "is a proxy"
    too = " too" * bool(top and top.proxy)
    others = f" {named(found, 3)} {are} for {group_name(result.by)}{too}." * bool(found)
    return others + " A proxy is a feature that reveals the group." * bool(found or too)


def _reading(result: Explanation, one: Feature) -> str:
    if one.restates_group:
        return "Restates the group"
    if one.restates_outcome:
        return "Restates the outcome"
    if not one.clear:
        return "Proxy, no clear part" if one.proxy else "No clear part"
    effect = "Widens the gap" if one.contribution * result.gap > 0 else "Narrows the gap"
    return f"Proxy, {effect.lower()}" if one.proxy else effect


def _sheet(result: Explanation) -> Sheet:
    def row(name: str, *part: float | None, auc: float | None = None, reading: str = "") -> dict[str, object]:
        points = {
            header: (in_points(v), "+.1f") for header, v in zip(("Points", "Low", "High"), part, strict=True)
        }
        area = "" if auc is None else f"{auc:.2f}"
        return {"Part": name, **points, "Proxy AUC": (area, ".2f"), "Finding": reading}

    explained = (result.explained, result.explained_low, result.explained_high)
    rows = [
        *(
            row(
                one.name,
                one.contribution,
                one.low,
                one.high,
                auc=one.proxy_auc,
                reading=_reading(result, one),
            )
            for one in result.features
        ),
        row("All features together", *explained, auc=result.proxy_auc),
        row("Unexplained", result.unexplained, result.unexplained_low, result.unexplained_high),
        row("The whole gap", result.gap, result.gap_low, result.gap_high),
    ]
    note = (
        f"“Points” are percentage points: {the_group(result.by, result.group.key)} minus "
        f"{quoted_group(result.by, result.reference.key)}. “Low” and “High” give each part's own "
        f"{confidence(result.alpha)} confidence interval. A part is clear if it is statistically "
        "significant after correcting for the number of features. A proxy is a feature that reveals the "
        "group. “Proxy AUC” says how well a feature tells the two groups apart, from 0.5 (chance) to 1."
    )
    return Sheet.of("The parts of the gap", rows, note)


def _method(result: Explanation) -> list[Paragraph]:
    positive = (
        "" if result.threshold is None else f" A score is positive if it is {cut(result.threshold, None)}."
    )
    return [
        Paragraph(
            f"The additive model predicts the outcome with a held-out AUC of {shown(result.fit_auc, '.2f')} "
            f"(under {POOR_AUC} is poor), and its adjusted R² is {result.r_squared:.2f}.{positive}"
            + rows_left_out(result.rows)
        ),
        Paragraph(
            "The method is the Oaxaca-Blinder decomposition. One additive model predicts the outcome from "
            "the features and the group, for the people who count towards the two rates. A feature's part "
            "is its mean effect in the group minus its mean effect in the reference group. Correlated "
            "features share their parts. A feature that accounts for a gap may itself be unfair to use, and "
            "the unexplained part does not prove discrimination. The method assumes that every feature was "
            "known before the decision, and the data cannot confirm that."
        ),
    ]
