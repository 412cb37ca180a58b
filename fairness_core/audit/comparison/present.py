"""A comparison of models in words and tables."""

from dataclasses import replace
from math import nan
from statistics import fmean, stdev

import pandas as pd

from fairness_core.audit.comparison import against as in_use
from fairness_core.audit.comparison.charts import front_chart, grid_chart
from fairness_core.audit.comparison.choice import Choice, Standing
from fairness_core.audit.comparison.compute import Comparison, ModelResult
from fairness_core.audit.findings.words import required
from fairness_core.audit.labels import impact_ratio, quoted_group, the_group, the_groups
from fairness_core.audit.metrics import GOOD_OUTCOME, JUDGED_METRICS
from fairness_core.audit.outcomes import rows_left_out
from fairness_core.base.prose import joined
from fairness_core.render.blocks import Block, Chart, Finding, Paragraph, Sheet, Tone
from fairness_core.render.labels import against, exactly
from fairness_core.result import Glance, glance


def finding(choice: Choice) -> Finding:
    out = [f"{s.name} is ruled out: {joined(s.ruled_out)}." for s in choice.standings if s.ruled_out]
    objections = " ".join(out[:3]) + (f" {len(out) - 3} more are ruled out." if len(out) > 3 else "")
    winner = next((s for s in choice.standings if s.name == choice.selected), None)
    if winner is None or winner.worst is None or winner.worst_metric is None:
        asked = f" with the required {required(choice.required)}" if choice.required else ""
        return Finding(f"No model qualifies{asked}.", f"{objections} {_cuts(choice)}".strip(), "bad")
    worst = winner.worst
    interval = f" ({worst.low:.1f} to {worst.high:.1f})" if worst.low != worst.high else ""
    accuracy = "" if winner.accuracy is None else f" Its accuracy is {winner.accuracy:.1%}."
    between = f" between {the_groups(worst.by, worst.groups)}" if worst.groups else ""
    metric = JUDGED_METRICS[winner.worst_metric].in_text
    details = [
        f"Its worst BPS is {worst.bps:.1f}{interval}, on {metric}{between}.{accuracy}",
        *cautions(choice, winner),
    ]
    if choice.tied:
        headline = (
            f"{winner.name} looks least biased, but its lead over {joined(choice.tied)} is not "
            "statistically significant."
        )
        is_paired = set(choice.tied) <= set(choice.paired)
        details.append(
            "A row-by-row comparison shows that the difference could be due to chance."
            if is_paired
            else "The models' intervals overlap."
        )
    else:
        is_alone = len(out) == len(choice.standings) - 1
        headline = f"{winner.name} is the {'only' if is_alone else 'least biased'} model that qualifies."
    return with_standing(
        Finding(headline, " ".join(filter(None, [*details, objections, _cuts(choice)]))), choice, winner
    )


def with_standing(found: Finding, choice: Choice, winner: Standing) -> Finding:
    """Adds whether the winner meets the target or requirement. The least biased model may still be unfair."""
    sentences, worst = [], winner.worst
    if choice.required:
        has_intervals = any(score and score.low != score.high for score in winner.scores.values())
        meets = "The data show that it meets" if has_intervals else "It reaches"
        sentences.append(f"{meets} the required {required(choice.required)}.")
    failing = {
        metric: score
        for metric in choice.metrics
        if metric not in choice.required
        and (score := winner.scores.get(metric))
        and score.high < choice.target
        and not (metric == GOOD_OUTCOME and "selection_rate" in choice.required)
    }
    if failing:
        metric = min(failing, key=lambda name: failing[name].bps)
        bps = against(failing[metric].bps, choice.target)
        sentences.append(
            f"Its {JUDGED_METRICS[metric].in_text} BPS of {bps} is below the target of {choice.target:g}."
        )
    elif worst and not choice.required:
        standing = (
            "it meets" if worst.verdict(choice.target) == "meets" else "the data do not show that it meets"
        )
        sentences.append(f"On the ranked metrics, {standing} the BPS target of {choice.target:g}.")
    if winner.useless:
        sentences.append("It is no more accurate than always predicting the most common label.")
    is_doubtful = choice.tied or failing or winner.useless or winner.flag
    tone: Tone = "unsure" if is_doubtful else "good" if choice.required else "neutral"
    return Finding(" ".join([found.headline, *sentences]), found.detail, tone)


def cautions(choice: Choice, winner: Standing) -> list[str]:
    """Returns the reasons why the winner's BPS could mislead."""
    notes, worst, flag = [], winner.worst, winner.flag
    if worst and worst.without_small is not None:
        notes.append(
            "A very small group sets that BPS. Without very small groups, the BPS is "
            f"{worst.without_small:.1f}."
        )
    if gaps := [m for m in choice.metrics if not ((score := winner.scores.get(m)) and score.complete)]:
        names = joined([JUDGED_METRICS[metric].in_text for metric in gaps], 14)
        notes.append(f"Its parity on {names} cannot be measured for every group.")
    if flag:
        by, where = winner.flag_by, " without the weights" * flag.unweighted
        where += "" if flag.stratum is None else f" within the stratum {flag.stratum}"
        notes.append(
            f"The four-fifths rule flags {the_group(by, flag.key)}{where} "
            f"({impact_ratio(flag.impact_ratio)} of the rate of {quoted_group(by, flag.highest)})."
        )
    return notes


def _cuts(choice: Choice) -> str:
    cuts = {s.name: exactly(s.threshold) for s in choice.standings if s.threshold is not None}
    if len(set(cuts.values())) > 1:
        return f"The thresholds are {joined([f'{cut} for {name}' for name, cut in cuts.items()], 6)}."
    return f"Scores of {min(cuts.values())} or more are positive." if cuts else ""


def taken_alone(model: ModelResult) -> str:
    cut = "" if model.threshold is None else f" Scores of {exactly(model.threshold)} or more are positive."
    return (
        "These verdicts consider this model alone. Choosing among several models needs stronger "
        f"evidence.{cut}"
    )


def standings_sheet(choice: Choice) -> Sheet:
    rows = [
        {
            "Model": s.name,
            "Threshold": "none" if s.threshold is None else exactly(s.threshold),
            "Accuracy": (s.accuracy, ".1%"),
            "Worst BPS": (s.worst and s.worst.bps, ".1f"),
            "Low": (s.worst and s.worst.low, ".1f"),
            "High": (s.worst and s.worst.high, ".1f"),
            "Worst metric": s.worst_metric and JUDGED_METRICS[s.worst_metric].short,
            "Mean BPS": (s.mean, ".1f"),
            "Pareto front": s.on_front,
            "Standing": "Chosen" if s.name == choice.selected else _sentence(s.ruled_out),
        }
        for s in choice.standings
    ]
    metrics = joined([JUDGED_METRICS[metric].in_text for metric in choice.metrics], 14)
    note = (
        "The Bias Parity Score (BPS) is the lowest group's value as a percentage of the highest group's. "
        f"“Worst BPS” and “Mean BPS” cover {metrics}. Each metric's BPS is its lowest over the group "
        f"columns and their intersection. A model qualifies if it is within {100 * choice.tolerance:.3g} "
        "points of the best accuracy and the data show that it meets every required BPS."
    )
    idle = ["Threshold"] * all(s.threshold is None for s in choice.standings)
    if all(row["Low"] == row["High"] for row in rows):
        idle += ["Low", "High"]
    elif len(rows) > 1:
        note += (
            " “Low” and “High” give confidence intervals that hold for all the models at once, so "
            "they are wider than in an audit of one model."
        )
    if choice.paired:
        note += (
            " Models are compared row by row, so they can differ significantly even where these intervals "
            "overlap."
        )
    return Sheet.of("The models ranked", rows, note).without(*idle)


def in_brief(standings: Sheet) -> Sheet:
    return replace(standings.without("Mean BPS", "Pareto front"), note="")


def _grid_sheet(choice: Choice) -> Sheet:
    rows = [
        {"Metric": JUDGED_METRICS[metric].title}
        | {f"BPS of {s.name}": ((score := s.scores[metric]) and score.bps, ".1f") for s in choice.standings}
        for metric in choice.standings[0].scores
    ]
    return Sheet.of("BPS by model and metric", rows)


def folds_sheet(comparison: Comparison) -> Sheet:
    rows = []
    for model in comparison.models:
        series = {"Accuracy, %": [fold.accuracy and 100 * fold.accuracy for fold in model.folds]}
        series |= {
            f"{JUDGED_METRICS[m].short} BPS": [fold.bps[m] for fold in model.folds]
            for m in comparison.choice.metrics
        }
        for measure, found in series.items():
            if values := [value for value in found if value is not None]:
                spread = stdev(values) if len(values) > 1 else None
                rows.append(
                    (model.name, measure, len(values), fmean(values), spread, min(values), max(values))
                )
    columns = ["Model", "Measure", "Folds", "Mean", "SD", "Least", "Most"]
    note = (
        "A fold has fewer rows than the whole data, so its BPS tends to be lower. The choice uses all folds "
        "together. “SD” is the standard deviation."
    )
    return Sheet(
        "Spread over folds", pd.DataFrame(rows, columns=columns), dict.fromkeys(columns[3:], ".1f"), note
    )


def charts(choice: Choice) -> list[Chart]:
    if choice.standings[0].accuracy is None:
        return [grid_chart(choice)]
    return [front_chart(choice, finding(choice).headline), grid_chart(choice)]


def sheets(comparison: Comparison) -> list[Sheet]:
    has_folds = any(model.folds for model in comparison.models)
    choice = comparison.choice
    return [standings_sheet(choice), _grid_sheet(choice), *([folds_sheet(comparison)] if has_folds else [])]


def present(comparison: Comparison) -> list[Block]:
    choice = comparison.choice
    return [*_against(comparison), finding(choice), *charts(choice), *sheets(comparison), *_rows(comparison)]


def _rows(comparison: Comparison) -> list[Paragraph]:
    """Models that leave out the same rows share a sentence."""
    names: dict[str, list[str]] = {}
    for model in comparison.models:
        names.setdefault(rows_left_out(model.rows), []).append(model.name)
    return [Paragraph(f"For {joined(models)}:{said}") for said, models in names.items() if said]


def _against(comparison: Comparison) -> list[Block]:
    if not comparison.rivals:
        return []
    return [in_use.finding(comparison), in_use.chart(comparison), *in_use.sheets(comparison)]


def on_paper(comparison: Comparison) -> list[Block]:
    """Returns the report's blocks. It omits the grid, which repeats a table, and a chart of one point."""
    choice, found = comparison.choice, finding(comparison.choice)
    points = sum(bool(s.worst and s.accuracy is not None) for s in choice.standings)
    front = [front_chart(choice, found.headline)] * (points > 1)
    return [*_against(comparison), found, *front, *sheets(comparison)]


@glance.register
def _(comparison: Comparison) -> Glance:
    choice = comparison.choice
    if comparison.rivals:
        findings, sheet = [in_use.finding(comparison), finding(choice)], in_use.changes_sheet(comparison)
        return Glance(findings, sheet, in_use.chart(comparison), _with_changes(comparison))
    sheet = in_brief(standings_sheet(choice))
    return Glance([finding(choice)], sheet, charts(choice)[0], standings_frame(choice))


def _with_changes(comparison: Comparison) -> pd.DataFrame:
    """Returns the standings, with each other model's changes from the current model."""
    frame, rivals = standings_frame(comparison.choice), {rival.name: rival for rival in comparison.rivals}
    frame["incumbent"] = frame["model"] == comparison.incumbent
    frame["alternative"] = frame["model"].isin(comparison.alternatives)
    for measure in ("bps", "accuracy"):
        changes = [getattr(rivals.get(name), measure, None) for name in frame["model"]]
        for part, ending in (("value", ""), ("low", "_low"), ("high", "_high")):
            frame[f"{measure}_change{ending}"] = [getattr(change, part, nan) for change in changes]
    return frame


def standings_frame(choice: Choice) -> pd.DataFrame:
    frame = pd.DataFrame(
        {"model": s.name, "selected": s.name == choice.selected, "qualifies": not s.ruled_out}
        | {"threshold": s.threshold, "accuracy": s.accuracy, "worst_metric": s.worst_metric}
        | {f"worst_{part}": s.worst and getattr(s.worst, part) for part in ("bps", "low", "high")}
        | {f"{metric}_bps": score and score.bps for metric, score in s.scores.items()}
        for s in choice.standings
    )
    words = ("model", "selected", "qualifies", "worst_metric")
    return frame.astype({name: float for name in frame if name not in words})


def _sentence(objections: tuple[str, ...]) -> str:
    return f"Ruled out: {joined(objections)}" if objections else "Qualifies"
