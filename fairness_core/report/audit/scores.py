"""A score in words, charts and tables: across thresholds, ROC and AUC, calibration and distribution."""

import numpy as np
import pandas as pd

from fairness_core.audit.counts import Tally
from fairness_core.audit.curves import FEWEST_FOR_AUC, MOST_BANDED_GROUPS, Curves
from fairness_core.audit.metrics import GOOD_OUTCOME, JUDGED_METRICS, METRICS, available, with_good_outcome
from fairness_core.audit.model import Model
from fairness_core.audit.people import People
from fairness_core.audit.settings import Criteria
from fairness_core.audit.splitting import approximations
from fairness_core.figures import scores as figures
from fairness_core.figures.labels import against, by_name, confidence, group_name
from fairness_core.prose import joined
from fairness_core.report.document import EXACT, Block, Chart, Finding, Heading, Paragraph, Sheet
from fairness_core.stats.intervals import divide

METHOD = (
    "A score at or above a threshold is positive. Curves are exact at each threshold drawn; their intervals "
    "hold for one threshold at a time, so a threshold picked from them needs certifying. AUC is the chance "
    "that a truly positive person outscores a truly negative one of the same group, ties counting a half; "
    "its interval uses DeLong's standard error on the logit scale."
)
USUAL_RATES = (0.05, 0.95)


def section(model: Model, criteria: Criteria) -> list[Block]:
    """For each group column; the intersection's many small groups would make only noise."""
    blocks: list[Block] = []
    cut = model.cut(criteria.threshold)
    for place in range(len(model.people.attributes)):
        curves, metric = Curves(model, place), first_metric(model, criteria)
        blocks += [Heading(f"Scores by {by_name(curves.tally.by)}", 3)]
        blocks += [*across_thresholds(curves, criteria, metric, cut), bps_sheet(curves, criteria)]
        if model.people.label is not None:
            blocks += ranking(curves, criteria, model.counts(criteria.threshold).tallies[place])
            blocks += calibration(curves, criteria)
        blocks += distribution(curves, criteria, cut)
    return [*blocks, method(model)]


def method(model: Model) -> Paragraph:
    return Paragraph(" ".join([METHOD, *approximations(model.people, "each interval")]))


def first_metric(model: Model, criteria: Criteria) -> str:
    """What is required, or else the error that does harm."""
    harmful = "selection_rate" if model.people.label is None else "fpr" if criteria.adverse else "fnr"
    return next((metric for metric in criteria.require if metric in movable(model.people)), harmful)


def movable(people: People) -> list[str]:
    """The metrics that a threshold changes."""
    return [metric for metric in available(people.label is not None) if metric != "base_rate"]


def across_thresholds(
    curves: Curves, criteria: Criteria, name: str, cut: float | None
) -> tuple[Finding, Chart, Chart]:
    sweep, metric, compared = curves.sweep, METRICS[name], curves.compared(criteria)
    bps, target, by = sweep.bps(metric, compared), criteria.target_for(name), by_name(curves.tally.by)
    band = sweep.band(metric, compared, criteria.alpha)
    found = _threshold_finding(curves, name, bps, band, target)
    if GOOD_OUTCOME in with_good_outcome({name: target}, criteria.adverse):
        good = JUDGED_METRICS[GOOD_OUTCOME]
        limits = sweep.band(good, compared, criteria.alpha)
        also = _threshold_finding(curves, GOOD_OUTCOME, sweep.bps(good, compared), limits, target)
        tone = (
            "bad"
            if "bad" in (found.tone, also.tone)
            else found.tone
            if found.tone == also.tone
            else "neutral"
        )
        found = Finding(
            f"{found.headline} {also.headline}",
            f"Selection rate: {found.detail} Good outcome: {also.detail}",
            tone,
        )
    unbanded = f"No interval is drawn for more than {MOST_BANDED_GROUPS} groups."
    return (
        found,
        Chart(
            f"{metric.title} by threshold and {by}",
            figures.metric_chart(sweep, metric, cut),
            f"The {metric.name} of each group of {by}, against the threshold.",
            _left_off(curves.tally),
        ),
        Chart(
            f"{metric.short} BPS by threshold",
            figures.bps_chart(
                sweep.thresholds, bps, band, f"{confidence(criteria.alpha)} interval", target, cut
            ),
            found.headline,
            unbanded if compared.sum() > MOST_BANDED_GROUPS else "",
        ),
    )


def _threshold_finding(
    curves: Curves, name: str, bps: np.ndarray, band: tuple[np.ndarray, np.ndarray], target: float
) -> Finding:
    sweep, subject = curves.sweep, f"By {by_name(curves.tally.by)}, {JUDGED_METRICS[name].in_text} BPS"
    selected = METRICS["selection_rate"].value(sweep.overall)
    usual = np.flatnonzero((selected >= USUAL_RATES[0]) & (selected <= USUAL_RATES[1]) & np.isfinite(bps))
    among = f"thresholds that make {USUAL_RATES[0]:.0%} to {USUAL_RATES[1]:.0%} of people positive"
    if not len(usual):
        return Finding(f"{subject} is undefined at all {among}, or there are none.")
    worst, best = usual[np.argmin(bps[usual])], usual[np.argmax(bps[usual])]
    low, high = (limit[usual] for limit in band)
    detail = (
        f"Among {among}, it is lowest at {sweep.thresholds[worst]:.6g} and highest at "
        f"{sweep.thresholds[best]:.6g}."
    )
    span = f"runs from {against(bps[worst], target)} to {against(bps[best], target)}"
    headline = f"{subject} {span} as the threshold moves, against a target of {target:g}."
    if (high < target).all():
        return Finding(headline, f"{detail} It is below the target of {target:g} at every one.", "bad")
    if (low >= target).all():
        return Finding(headline, f"{detail} It meets the target of {target:g} at every one.", "good")
    return Finding(headline, f"{detail} To rely on one of them, certify it.")


def bps_sheet(curves: Curves, criteria: Criteria) -> Sheet:
    """Every metric's BPS at the thresholds nearest the deciles."""
    sweep, compared = curves.sweep, curves.compared(criteria)
    deciles = np.searchsorted(sweep.thresholds, curves.quantiles(np.arange(1, 10) / 10), side="right") - 1
    places = np.arange(len(sweep.thresholds)) if len(sweep.thresholds) <= 10 else np.unique(deciles)
    names = movable(curves.people)
    headers = next(
        texts
        for digits in range(4, 18)
        if len(set(texts := [f"{cut:.{digits}g}" for cut in sweep.thresholds[places]])) == len(places)
    )
    frame = pd.DataFrame([sweep.bps(METRICS[name], compared)[places] for name in names], columns=headers)
    frame.insert(0, "Metric", [METRICS[name].short for name in names])
    return Sheet(
        f"BPS by {by_name(curves.tally.by)} at {len(places)} thresholds",
        frame,
        dict.fromkeys(headers, ".1f"),
        "Each column is a threshold. These are estimates without intervals, and small groups pull them down.",
    )


def sweep_sheet(curves: Curves, criteria: Criteria, name: str) -> Sheet:
    """One metric in full: the numbers behind its two charts."""
    sweep, metric, compared = curves.sweep, METRICS[name], curves.compared(criteria)
    low, high = sweep.band(metric, compared, criteria.alpha)
    values = {
        f"{metric.short}: {group_name(key)}": column
        for key, column in zip(curves.tally.keys, metric.value(sweep.counts).T, strict=True)
    }
    parity = {"BPS": sweep.bps(metric, compared), "Low": low, "High": high}
    values = {f"{metric.short} overall": metric.value(sweep.overall)} | values
    return Sheet(
        f"{metric.title} at each threshold",
        pd.DataFrame({"Threshold": sweep.thresholds} | parity | values),
        {"Threshold": EXACT} | dict.fromkeys(parity, ".1f") | dict.fromkeys(values, metric.spec),
        "" if sweep.complete else "The thresholds are spread over both the people and the range of scores.",
    )


def ranking(curves: Curves, criteria: Criteria, now: Tally | None) -> tuple[Finding, Chart, Sheet]:
    tally, (value, error) = curves.tally, curves.areas
    names, by = [group_name(key) for key in tally.keys], by_name(tally.by)
    _, low, high = curves.area_limits(criteria.alpha)
    ranked = np.flatnonzero(curves.compared(criteria) & np.isfinite(value))
    if len(ranked) < 2:
        found = Finding(f"By {by}, fewer than two groups have both outcomes, so AUCs cannot be compared.")
    else:
        worst, best = ranked[np.argsort(value[ranked], kind="stable")[[0, -1]]]
        lowest, highest = (f"{value[end]:.3f} ({names[end]})" for end in (worst, best))
        span = f"By {by}, AUC runs from {lowest} to {highest}."
        caution = "Equal AUCs do not mean that the groups are treated equally."
        pair = curves.ranked_better(criteria)
        if pair is None:
            untested = [names[group] for group in ranked if np.isnan(low[group])]
            aside = f" There are too few people to test {joined(untested)}." if untested else ""
            found = Finding(
                f"{span} The data do not show that the score ranks any group better.", f"{caution}{aside}"
            )
        else:
            better, worse = (names[side] for side in pair)
            sure = f"with {confidence(criteria.alpha)} confidence over all pairs of groups"
            found = Finding(
                span, f"The score ranks people better within {better} than {worse}, {sure}.", "bad"
            )
    marked = "Each marker is the threshold in use. " if now else ""
    columns = {"AUC": value, "Low": low, "High": high, "Standard error": error}
    return (
        found,
        Chart(
            f"ROC curves by {by}",
            figures.roc_chart(curves.sweep, now),
            found.headline,
            marked + _left_off(tally),
        ),
        Sheet(
            f"AUC by {by}",
            pd.DataFrame(_groups(tally) | columns),
            dict.fromkeys(columns, ".3f"),
            f"0.5 is chance and 1 is perfect. Low and High are a {confidence(criteria.alpha)} DeLong "
            "interval, widened for small samples. It is withheld, since it would miss too often, where the "
            f"score parts the outcomes perfectly or under {FEWEST_FOR_AUC} people have one of them. People "
            "count for less where their weights or numbers of rows are uneven.",
        ),
    )


def calibration(curves: Curves, criteria: Criteria) -> tuple[Finding, Chart, Sheet]:
    tally, bands, by = curves.tally, curves.calibration, by_name(curves.tally.by)
    base_rate, compared = METRICS["base_rate"], np.flatnonzero(curves.compared(criteria))
    rate, low, high = base_rate.limits(
        tally.weights, criteria.alpha / 2, tally.sizes(base_rate, criteria.alpha / 2)
    )
    expected = curves.expected
    found = Finding(f"By {by}, there are not two groups to compare.")
    if (group := curves.miscalibrated(criteria)) is not None:
        name = group_name(tally.keys[group])
        leaning = "understates" if rate[group] > expected[group] else "overstates"
        found = Finding(
            f"Next to other groups, the score {leaning} the outcomes of {name}.",
            f"Of {name}, {rate[group]:.1%} are truly positive, against {expected[group]:.1%} of everyone "
            "with scores like theirs.",
            "bad",
        )
    elif len(compared) >= 2:
        found = Finding(
            f"By {by}, no group's outcomes are shown to run above or below others' with like scores.",
            "That is over all scores together; the chart shows each band of score.",
        )
    rates = {"Truly positive": rate, "Low": low, "High": high, "At like scores": expected}
    note = f"Whiskers are {confidence(criteria.alpha)} intervals. "
    if not curves.are_probabilities:
        note += "These scores are not probabilities: look only for the lines to agree. "
    return (
        found,
        Chart(
            f"Calibration: outcome rate by score and {by}",
            figures.calibration_chart(curves, criteria.alpha),
            found.headline,
            note + _left_off(tally),
        ),
        Sheet(
            f"Calibration by {by}",
            pd.DataFrame(_groups(tally) | {"Mean score": bands.mean_score} | rates),
            {"Mean score": ".4g"} | dict.fromkeys(rates, ".1%"),
            "At like scores is the rate that the group would have if its outcomes were those of everyone "
            "with the same scores.",
        ),
    )


def distribution(curves: Curves, criteria: Criteria, cut: float | None) -> tuple[Finding, Chart, Sheet]:
    tally, means, by = curves.tally, curves.calibration.mean_score, by_name(curves.tally.by)
    compared = np.flatnonzero(curves.compared(criteria))
    found = Finding(f"By {by}, there are not two groups to compare.")
    if len(compared) >= 2:
        ends = compared[np.argsort(means[compared], kind="stable")[[0, -1]]]
        lowest, highest = (f"{means[end]:.4g} ({group_name(tally.keys[end])})" for end in ends)
        found = Finding(
            f"By {by}, the mean score runs from {lowest} to {highest}.",
            "Where the distributions differ, one threshold selects the groups at different rates.",
        )
    note = "The lowest and highest 0.5% of scores are counted at the ends. " * curves.histogram.trimmed
    columns: dict[str, object] = {"Mean score": means}
    if curves.people.label is not None:
        weights, totals = curves.calibration.weights.sum(axis=0), curves.calibration.totals.sum(axis=0)
        columns |= dict(
            zip(["If truly negative", "If truly positive"], divide(totals, weights).T, strict=True)
        )
    return (
        found,
        Chart(
            f"Distribution of scores by {by}",
            figures.distribution_chart(curves, cut),
            found.headline,
            note + _left_off(tally),
        ),
        Sheet(f"Mean scores by {by}", pd.DataFrame(_groups(tally) | columns), dict.fromkeys(columns, ".4g")),
    )


def _groups(tally: Tally) -> dict[str, object]:
    return {
        "Group": [group_name(key) for key in tally.keys],
        "People": tally.people.sum(axis=1).astype(np.int64),
    }


def _left_off(tally: Tally) -> str:
    is_cut = len(tally.keys) > figures.MOST_LINES
    return f"The {figures.MOST_LINES} largest of {len(tally.keys):,} groups are drawn." * is_cut
