"""A score in words, charts and tables: across thresholds, ROC and AUC, calibration and distribution."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from fairness_core.audit.labels import group_name
from fairness_core.audit.metrics import GOOD_OUTCOME, JUDGED_METRICS, METRICS
from fairness_core.audit.scores import figures
from fairness_core.audit.scores.compute import GroupScores, Interval, ScoreAudit, ScoresBy
from fairness_core.audit.scores.curves import FEWEST_FOR_AUC, MOST_BANDED_GROUPS
from fairness_core.base.prose import joined
from fairness_core.render.blocks import EXACT, Block, Chart, Finding, Heading, Paragraph, Sheet, Tone
from fairness_core.render.labels import against, confidence
from fairness_core.result import Glance, glance

METHOD = Paragraph(
    "A score at or above a threshold is positive. Curves are exact at each threshold drawn; their intervals "
    "hold for one threshold at a time, so a threshold picked from them needs certifying. AUC is the chance "
    "that a truly positive person outscores a truly negative one of the same group, ties counting a half; "
    "its interval uses DeLong's standard error on the logit scale."
)
USUAL_RATES = (0.05, 0.95)


def present(result: ScoreAudit) -> list[Block]:
    blocks: list[Block] = []
    for one in result.audits:
        blocks += [Heading(f"Scores by {group_name(one.by)}", 3), *across_thresholds(result, one)]
        blocks += [bps_sheet(one)]
        blocks += [*ranking(result, one), *calibration(result, one)] if result.labelled else []
        blocks += distribution(result, one)
    return [*blocks, METHOD]


@glance.register
def _(result: ScoreAudit) -> Glance:
    views = (ranking, calibration) if result.labelled else (distribution,)
    shown = [view(result, one) for one in result.audits for view in views]
    frame = pd.DataFrame(
        {"by": group_name(one.by), "group": group_name(g.key), "n": g.n, "mean_score": g.mean_score}
        | (_outcomes(g) if result.labelled else {})
        for one in result.audits
        for g in one.groups
    )
    headers = {"by": "By", "group": "Group", "n": "People", "mean_score": "Mean score", "auc": "AUC"}
    headers |= {"base_rate": "Truly positive", "expected_rate": "At like scores"}
    narrow = frame.filter(items=list(headers)).rename(columns=headers)
    formats = {"Mean score": ".4g", "Truly positive": ".1%", "At like scores": ".1%"}
    return Glance(
        [found for found, *_ in shown], Sheet("Scores by group", narrow, formats), shown[0][1], frame
    )


def _outcomes(group: GroupScores) -> dict[str, Any]:
    auc, rate = _with_limits(group.auc, "auc", "auc_low", "auc_high"), group.base_rate
    rates = _with_limits(rate, "base_rate", "base_rate_low", "base_rate_high")
    return auc | rates | {"expected_rate": group.expected_rate}


def across_thresholds(result: ScoreAudit, one: ScoresBy) -> tuple[Finding, Chart, Chart]:
    metric, curve, by = METRICS[result.metric], one.parity[result.metric], group_name(one.by)
    found = _threshold_finding(one, result.metric, result.target)
    if GOOD_OUTCOME in one.parity:
        also = _threshold_finding(one, GOOD_OUTCOME, result.target)
        tones = {found.tone, also.tone}
        tone: Tone = "bad" if "bad" in tones else found.tone if len(tones) == 1 else "neutral"
        detail = f"Selection rate: {found.detail} Good outcome: {also.detail}"
        found = Finding(f"{found.headline} {also.headline}", detail, tone)
    unbanded = f"No interval is drawn for more than {MOST_BANDED_GROUPS} groups."
    interval = f"{confidence(result.alpha)} interval"
    return (
        found,
        Chart(
            f"{metric.title} by threshold and {by}",
            lambda: figures.metric_chart(one.sweep, metric, result.threshold),
            f"The {metric.name} of each group of {by}, against the threshold.",
            _left_off(one),
        ),
        Chart(
            f"{metric.short} BPS by threshold",
            lambda: figures.bps_chart(one.thresholds, curve, interval, result.target, result.threshold),
            found.headline,
            unbanded * (len(_compared(one)) > MOST_BANDED_GROUPS),
        ),
    )


def _threshold_finding(one: ScoresBy, name: str, target: float) -> Finding:
    subject, curve = f"By {group_name(one.by)}, {JUDGED_METRICS[name].in_text} BPS", one.parity[name]
    selected, bps = METRICS["selection_rate"].value(one.sweep.overall), curve.bps
    usual = np.flatnonzero((selected >= USUAL_RATES[0]) & (selected <= USUAL_RATES[1]) & np.isfinite(bps))
    among = f"thresholds that make {USUAL_RATES[0]:.0%} to {USUAL_RATES[1]:.0%} of people positive"
    if not len(usual):
        return Finding(f"{subject} is undefined at all {among}, or there are none.")
    worst, best = usual[np.argmin(bps[usual])], usual[np.argmax(bps[usual])]
    detail = (
        f"Among {among}, it is lowest at {one.thresholds[worst]:.6g} and highest at "
        f"{one.thresholds[best]:.6g}."
    )
    span = f"runs from {against(bps[worst], target)} to {against(bps[best], target)}"
    headline = f"{subject} {span} as the threshold moves, against a target of {target:g}."
    if (curve.high[usual] < target).all():
        return Finding(headline, f"{detail} It is below the target of {target:g} at every one.", "bad")
    if (curve.low[usual] >= target).all():
        return Finding(headline, f"{detail} It meets the target of {target:g} at every one.", "good")
    return Finding(headline, f"{detail} To rely on one of them, certify it.")


def bps_sheet(one: ScoresBy) -> Sheet:
    headers = next(
        texts
        for digits in range(4, 18)
        if len(set(texts := [f"{cut:.{digits}g}" for cut in one.deciles])) == len(one.deciles)
    )
    frame = pd.DataFrame(list(one.at_deciles.values()), columns=headers)
    frame.insert(0, "Metric", [METRICS[name].short for name in one.at_deciles])
    return Sheet(
        f"BPS by {group_name(one.by)} at {len(headers)} thresholds",
        frame,
        dict.fromkeys(headers, ".1f"),
        "Each column is a threshold. These are estimates without intervals, and small groups pull them down.",
    )


def sweep_sheet(result: ScoreAudit, one: ScoresBy) -> Sheet:
    """The metric in full: the numbers behind its two charts."""
    sweep, metric, curve = one.sweep, METRICS[result.metric], one.parity[result.metric]
    values = {f"{metric.short} overall": metric.value(sweep.overall)} | {
        f"{metric.short}: {group_name(group.key)}": column
        for group, column in zip(one.groups, metric.value(sweep.counts).T, strict=True)
    }
    parity = {"BPS": curve.bps, "Low": curve.low, "High": curve.high}
    return Sheet(
        f"{metric.title} at each threshold",
        pd.DataFrame({"Threshold": one.thresholds} | parity | values),
        {"Threshold": EXACT} | dict.fromkeys(parity, ".1f") | dict.fromkeys(values, metric.spec),
        "" if sweep.complete else "The thresholds are spread over both the people and the range of scores.",
    )


def ranking(result: ScoreAudit, one: ScoresBy) -> tuple[Finding, Chart, Sheet]:
    by, found = group_name(one.by), _ranking_finding(result, one)
    rows = [_with_limits(group.auc, "AUC") | {"Standard error": group.auc_error} for group in one.groups]
    return (
        found,
        Chart(
            f"ROC curves by {by}",
            lambda: figures.roc_chart(one.sweep, one.in_use),
            found.headline,
            "Each marker is the threshold in use. " * bool(one.in_use) + _left_off(one),
        ),
        Sheet(
            f"AUC by {by}",
            _by_group(one, rows),
            dict.fromkeys(["AUC", "Low", "High", "Standard error"], ".3f"),
            f"0.5 is chance and 1 is perfect. Low and High are a {confidence(result.alpha)} DeLong "
            "interval, widened for small samples. It is withheld, since it would miss too often, where the "
            f"score parts the outcomes perfectly or under {FEWEST_FOR_AUC} people have one of them. People "
            "count for less where their weights or numbers of rows are uneven.",
        ),
    )


def _ranking_finding(result: ScoreAudit, one: ScoresBy) -> Finding:
    by = group_name(one.by)
    areas = [(g.auc, group_name(g.key)) for g in _compared(one) if g.auc and g.auc.value is not None]
    if len(areas) < 2:
        return Finding(f"By {by}, fewer than two groups have both outcomes, so AUCs cannot be compared.")
    lowest, *_, highest = (
        f"{area.value:.3f} ({name})" for area, name in sorted(areas, key=lambda pair: pair[0].value or 0)
    )
    span = f"By {by}, AUC runs from {lowest} to {highest}."
    if one.ranked_better:
        better, worse = map(group_name, one.ranked_better)
        sure = f"with {confidence(result.alpha)} confidence over all pairs of groups"
        return Finding(span, f"The score ranks people better within {better} than {worse}, {sure}.", "bad")
    untested = [name for area, name in areas if area.low is None]
    return Finding(
        f"{span} The data do not show that the score ranks any group better.",
        "Equal AUCs do not mean that the groups are treated equally."
        + f" There are too few people to test {joined(untested)}." * bool(untested),
    )


def calibration(result: ScoreAudit, one: ScoresBy) -> tuple[Finding, Chart, Sheet]:
    by = group_name(one.by)
    found = Finding(f"By {by}, there are not two groups to compare.")
    if group := next((group for group in one.groups if group.key == one.miscalibrated), None):
        name, expected = group_name(group.key), group.expected_rate or 0
        rate = (group.base_rate and group.base_rate.value) or 0
        found = Finding(
            f"Next to other groups, the score {'under' if rate > expected else 'over'}states the outcomes of "
            f"{name}.",
            f"Of {name}, {rate:.1%} are truly positive, against {expected:.1%} of everyone with scores like "
            "theirs.",
            "bad",
        )
    elif len(_compared(one)) >= 2:
        found = Finding(
            f"By {by}, no group's outcomes are shown to run above or below others' with like scores.",
            "That is over all scores together; the chart shows each band of score.",
        )
    rows = [
        {"Mean score": g.mean_score}
        | _with_limits(g.base_rate, "Truly positive")
        | {"At like scores": g.expected_rate}
        for g in one.groups
    ]
    note = f"Whiskers are {confidence(result.alpha)} intervals. "
    note += "These scores are not probabilities: look only for the lines to agree. " * (
        not result.probabilities
    )
    return (
        found,
        Chart(
            f"Calibration: outcome rate by score and {by}",
            lambda: figures.calibration_chart(one, result.probabilities),
            found.headline,
            note + _left_off(one),
        ),
        Sheet(
            f"Calibration by {by}",
            _by_group(one, rows),
            {"Mean score": ".4g"} | dict.fromkeys(["Truly positive", "Low", "High", "At like scores"], ".1%"),
            "At like scores is the rate that the group would have if its outcomes were those of everyone "
            "with the same scores.",
        ),
    )


def distribution(result: ScoreAudit, one: ScoresBy) -> tuple[Finding, Chart, Sheet]:
    by = group_name(one.by)
    found = Finding(f"By {by}, there are not two groups to compare.")
    if len(compared := sorted(_compared(one), key=lambda group: group.mean_score)) >= 2:
        lowest, *_, highest = (f"{group.mean_score:.4g} ({group_name(group.key)})" for group in compared)
        found = Finding(
            f"By {by}, the mean score runs from {lowest} to {highest}.",
            "Where the distributions differ, one threshold selects the groups at different rates.",
        )
    columns = ["Mean score", "If truly negative", "If truly positive"][: 3 if result.labelled else 1]
    rows = [
        dict(zip(columns, (g.mean_score, g.mean_if_negative, g.mean_if_positive), strict=False))
        for g in one.groups
    ]
    note = "The lowest and highest 0.5% of scores are counted at the ends. " * one.histogram.trimmed
    return (
        found,
        Chart(
            f"Distribution of scores by {by}",
            lambda: figures.distribution_chart(one, result.threshold),
            found.headline,
            note + _left_off(one),
        ),
        Sheet(f"Mean scores by {by}", _by_group(one, rows), dict.fromkeys(columns, ".4g")),
    )


def _compared(one: ScoresBy) -> list[GroupScores]:
    return [group for group in one.groups if group.compared]


def _with_limits(
    interval: Interval | None, name: str, low: str = "Low", high: str = "High"
) -> dict[str, Any]:
    parts = vars(interval or Interval(None, None, None)).values()
    return {key: np.nan if part is None else part for key, part in zip((name, low, high), parts, strict=True)}


def _by_group(one: ScoresBy, rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    pairs = zip(one.groups, rows, strict=True)
    return pd.DataFrame({"Group": group_name(group.key), "People": group.n} | row for group, row in pairs)


def _left_off(one: ScoresBy) -> str:
    is_cut = len(one.groups) > figures.MOST_LINES
    return f"The {figures.MOST_LINES} largest of {len(one.groups):,} groups are drawn." * is_cut
