"""A score in words, charts and tables: across thresholds, ROC and AUC, calibration and distribution."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from fairness_core.audit.findings import worst
from fairness_core.audit.labels import group_name, the_groups
from fairness_core.audit.metrics import GOOD_OUTCOME, JUDGED_METRICS, METRICS
from fairness_core.audit.parity import very_small
from fairness_core.audit.scores import charts
from fairness_core.audit.scores.compute import GroupScores, Interval, ScoreAudit, ScoresBy
from fairness_core.audit.scores.curves import FEWEST_FOR_AUC
from fairness_core.audit.scores.shown import in_a_table
from fairness_core.base.prose import joined
from fairness_core.render.blocks import EXACT, Block, Chart, Finding, Heading, Paragraph, Sheet, Tone
from fairness_core.render.labels import against, confidence
from fairness_core.result import Glance, glance

METHOD = Paragraph(
    "A score at or above the threshold gives a positive decision. BPS is the Bias Parity Score, and 100 is "
    "parity. The curves are exact at each threshold shown. Each confidence interval holds for one threshold "
    "at a time, so certify any threshold that you pick from the curves. AUC (area under the ROC curve) is "
    "the chance that a truly positive person scores higher than a truly negative person in the same group; "
    "a tie counts as half. Its interval uses DeLong's standard error on the logit scale."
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


def on_paper(result: ScoreAudit) -> list[Block]:
    """Returns the report's blocks: every finding, with the one chart or table that supports it."""
    blocks: list[Block] = []
    for one in result.audits:
        found, _, parity = across_thresholds(result, one)
        blocks += [Heading(f"Scores by {group_name(one.by)}", 3), found, parity]
        if result.labelled:
            blocks += [*ranking(result, one)[::2], *calibration(result, one)[:2]]
        blocks += distribution(result, one)[:2]
    return [*blocks, METHOD]


@glance.register
def _(result: ScoreAudit) -> Glance:
    views = (
        (ranking, calibration, across_thresholds) if result.labelled else (distribution, across_thresholds)
    )
    shown = [view(result, one) for one in result.audits for view in views]
    frame = pd.DataFrame(
        {"by": group_name(one.by), "group": group_name(g.key), "n": g.n, "mean_score": g.mean_score}
        | (_outcomes(g) if result.labelled else {})
        for one in result.audits
        for g in one.groups
    )
    headers = {"by": "By", "group": "Group", "n": "People", "mean_score": ("Mean score", ".4g"), "auc": "AUC"}
    headers |= {"base_rate": ("Truly positive", ".1%"), "expected_rate": ("Expected from scores", ".1%")}
    sheet = Sheet.picked("Scores by group", frame, headers)
    return Glance([found for found, *_ in shown], sheet, shown[0][1], frame)


def _outcomes(group: GroupScores) -> dict[str, Any]:
    names = ("auc", "auc_low", "auc_high", "base_rate", "base_rate_low", "base_rate_high", "expected_rate")
    return dict(zip(names, (*_parts(group.auc), *_parts(group.base_rate), group.expected_rate), strict=True))


def across_thresholds(result: ScoreAudit, one: ScoresBy) -> tuple[Finding, Chart, Chart]:
    found = _threshold_finding(result, one, result.metric)
    if GOOD_OUTCOME in one.parity:
        also = _threshold_finding(result, one, GOOD_OUTCOME)
        tones = {found.tone, also.tone}
        tone: Tone = "bad" if "bad" in tones else found.tone if len(tones) == 1 else "neutral"
        detail = f"Selection rate: {found.detail} Favourable-outcome rate: {also.detail}"
        found = Finding(f"{found.headline} {also.headline}", detail, tone)
    if found.detail:
        found = replace(found, detail=found.detail + _about_small_groups(one))
    return found, charts.metric_chart(result, one), charts.bps_chart(result, one, found.headline)


def _threshold_finding(result: ScoreAudit, one: ScoresBy, name: str) -> Finding:
    target = result.target
    subject, curve = f"By {group_name(one.by)}, the {JUDGED_METRICS[name].in_text} BPS", one.parity[name]
    selected, bps = METRICS["selection_rate"].value(one.sweep.overall), curve.bps
    usual = np.flatnonzero((selected >= USUAL_RATES[0]) & (selected <= USUAL_RATES[1]) & np.isfinite(bps))
    among = f"thresholds that give {USUAL_RATES[0]:.0%} to {USUAL_RATES[1]:.0%} of people a positive decision"
    if not len(usual):
        return Finding(
            f"{subject} cannot be computed: there are no {among}, or it is undefined at all of them."
        )
    lowest, best = usual[np.argmin(bps[usual])], usual[np.argmax(bps[usual])]
    detail = (
        f"The BPS is lowest at the threshold {one.thresholds[lowest]:.6g} and highest at "
        f"{one.thresholds[best]:.6g}. This covers {among}."
    )
    span = f"ranges from {against(bps[lowest], target)} to {against(bps[best], target)}"
    headline = f"{subject} {span} as the threshold moves. The target is {target:g}."
    if (curve.high[usual] < target).all():
        return Finding(headline, f"{detail} The BPS is below the target at all of them.", "bad")
    if (curve.low[usual] >= target).all():
        return Finding(headline, f"{detail} The BPS meets the target at all of them.", "good")
    advice = "Certify a threshold" if result.labelled else "Check a threshold on new data"
    return Finding(headline, f"{detail} {advice} before you rely on it.")


def _about_small_groups(one: ScoresBy) -> str:
    groups = _compared(one)
    small = [group.key for group in compress(groups, very_small(np.array([group.n for group in groups])))]
    if not small:
        return ""
    return f" Chance may set this range, because there are very few people in {the_groups(one.by, small)}."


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
        "The Bias Parity Score (BPS) is the lowest group's value as a percentage of the highest group's. "
        "Each column is a threshold. These values are estimates without intervals, and small groups tend to "
        "lower them.",
    )


def sweep_sheet(result: ScoreAudit, one: ScoresBy) -> Sheet:
    """Returns the table of the numbers behind the metric's two charts."""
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
        ""
        if sweep.complete
        else "The table shows some of the thresholds, spread over the scores and over the people.",
    )


def ranking(result: ScoreAudit, one: ScoresBy) -> tuple[Finding, Chart, Sheet]:
    found = _ranking_finding(result, one)

    def cells(group: GroupScores) -> dict[str, Any]:
        return _with_limits("AUC", group.auc, ".3f") | {"Standard error": (group.auc_error, ".3f")}

    note = (
        "An AUC of 0.5 is no better than chance, and 1 is perfect. “Low” and “High” give a "
        f"{confidence(result.alpha)} DeLong confidence interval, widened for small samples. The interval is "
        "not given where it would be wrong too often: where the score separates the true labels perfectly, "
        f"or where fewer than {FEWEST_FOR_AUC} people have one of the labels. Uneven weights or uneven "
        "numbers of rows per person reduce that count."
    )
    return found, charts.roc_chart(one, found.headline), _sheet("AUC", one, cells, note)


def _ranking_finding(result: ScoreAudit, one: ScoresBy) -> Finding:
    by = group_name(one.by)
    areas = [(g.auc, group_name(g.key)) for g in _compared(one) if g.auc and g.auc.value is not None]
    if len(areas) < 2:
        why = (
            "contain both true labels"
            if len(_compared(one)) == len(one.groups)
            else "are large enough and have an AUC"
        )
        return Finding(f"By {by}, fewer than two groups {why}, so AUCs cannot be compared.")
    lowest, *_, highest = (
        f"{area.value:.3f} ({name})" for area, name in sorted(areas, key=lambda pair: pair[0].value or 0)
    )
    span = f"By {by}, the AUC ranges from {lowest} to {highest}."
    meaning = "The AUC says how well the score ranks people: 0.5 is chance, and 1 is perfect."
    if one.ranked_better:
        better, worse = map(group_name, one.ranked_better)
        detail = (
            f"The score ranks people better within the group “{better}” than within “{worse}”. This holds "
            f"with {confidence(result.alpha)} confidence, corrected for comparing all pairs of groups."
        )
        return Finding(span, f"{detail} {meaning}", "bad")
    untested = [f"“{name}”" for area, name in areas if area.low is None]
    return Finding(
        f"{span} The data do not show that the score ranks any group better.",
        f"{meaning} Equal AUCs do not mean that the groups are treated equally."
        + f" There are too few people to test {joined(untested)}." * bool(untested),
    )


def calibration(result: ScoreAudit, one: ScoresBy) -> tuple[Finding, Chart, Sheet]:
    by = group_name(one.by)
    found = Finding(f"By {by}, there are fewer than two groups to compare.")
    if group := next((group for group in one.groups if group.key == one.miscalibrated), None):
        name, expected = group_name(group.key), group.expected_rate or 0
        rate = (group.base_rate and group.base_rate.value) or 0
        found = Finding(
            f"Compared with other groups, the score {'under' if rate > expected else 'over'}estimates how "
            f"often the group “{name}” is truly positive.",
            f"In this group, {rate:.1%} are truly positive. Among all people with similar scores, "
            f"{expected:.1%} are.",
            "bad",
        )
    elif len(_compared(one)) >= 2:
        found = Finding(
            f"By {by}, the data do not show that the score is too high or too low for any group, compared "
            "with the others.",
            "This test takes all scores together. The calibration chart shows each band of scores.",
        )

    def cells(group: GroupScores) -> dict[str, Any]:
        return (
            {"Mean score": (group.mean_score, ".4g")}
            | _with_limits("Truly positive", group.base_rate, ".1%")
            | {"Expected from scores": (group.expected_rate, ".1%")}
        )

    note = (
        "“Expected from scores” is the share that would be truly positive if the group were like all people "
        "with similar scores."
    )
    sheet = _sheet("Calibration", one, cells, note)
    return found, charts.calibration_chart(result, one, found.headline), sheet


def distribution(result: ScoreAudit, one: ScoresBy) -> tuple[Finding, Chart, Sheet]:
    by = group_name(one.by)
    found = Finding(f"By {by}, there are fewer than two groups to compare.")
    if len(compared := sorted(_compared(one), key=lambda group: group.mean_score)) >= 2:
        lowest, *_, highest = (f"{group.mean_score:.4g} ({group_name(group.key)})" for group in compared)
        found = Finding(
            f"By {by}, the mean score ranges from {lowest} to {highest}.",
            "Where the distributions differ, the same threshold selects the groups at different rates.",
        )
    means = {"Mean score": "mean_score"}
    if result.labelled:
        means |= {"If truly negative": "mean_if_negative", "If truly positive": "mean_if_positive"}
    sheet = _sheet(
        "Mean scores", one, lambda g: {name: (getattr(g, mean), ".4g") for name, mean in means.items()}
    )
    chart = charts.distribution_chart(result, one, found.headline)
    return found, chart, sheet


def _compared(one: ScoresBy) -> list[GroupScores]:
    return [group for group in one.groups if group.compared]


def _sheet(
    subject: str, one: ScoresBy, cells: Callable[[GroupScores], dict[str, Any]], note: str = ""
) -> Sheet:
    def build(groups: Sequence[GroupScores]) -> Sheet:
        rows = ({"Group": group_name(group.key), "People": group.n} | cells(group) for group in groups)
        return Sheet.of(f"{subject} by {group_name(one.by)}", rows, note)

    return worst.table(build, one.groups, in_a_table(one))


def _parts(interval: Interval | None) -> list[float]:
    return [
        np.nan if part is None else part for part in vars(interval or Interval(None, None, None)).values()
    ]


def _with_limits(name: str, interval: Interval | None, spec: str) -> dict[str, Any]:
    value, low, high = _parts(interval)
    return {name: (value, spec), "Low": (low, spec), "High": (high, spec)}
