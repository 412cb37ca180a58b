"""A comparison of models in words and tables."""

from statistics import fmean, stdev

import pandas as pd

from fairness_core.audit.comparison import Comparison
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.ranking import Choice
from fairness_core.figures import comparison as figures
from fairness_core.prose import joined
from fairness_core.report.audit.words import group_names
from fairness_core.report.document import Block, Chart, Finding, Sheet


def finding(choice: Choice) -> Finding:
    out = [f"{s.name} is ruled out: {joined(s.ruled_out)}." for s in choice.standings if s.ruled_out]
    objections = " ".join(out[:3]) + (f" So are {len(out) - 3} more." if len(out) > 3 else "")
    winner = next((s for s in choice.standings if s.name == choice.selected), None)
    if winner is None or winner.worst is None or winner.worst_metric is None:
        return Finding("No model qualifies.", objections, "bad")
    worst = winner.worst
    interval = f" ({worst.low:.1f} to {worst.high:.1f})" if worst.low != worst.high else ""
    accuracy = "" if winner.accuracy is None else f", at an accuracy of {winner.accuracy:.1%}"
    between = f" between {group_names(worst.by, worst.groups)}" if worst.groups else ""
    metric = METRICS[winner.worst_metric].in_text
    detail = f"Its worst BPS is {worst.bps:.1f}{interval}, on {metric}{between}{accuracy}."
    if not choice.required:
        detail += " No BPS is required, so least biased need not mean fair."
    if choice.tied:
        headline = (
            f"{winner.name} looks least biased, but the data cannot tell it from {joined(choice.tied)}."
        )
        return Finding(headline, f"{detail} Their intervals overlap. {objections}".strip(), "unsure")
    is_alone = len(out) == len(choice.standings) - 1
    headline = f"{winner.name} is the {'only' if is_alone else 'least biased'} model that qualifies."
    return Finding(headline, f"{detail} {objections}".strip(), "good" if choice.required else "neutral")


def standings_sheet(choice: Choice) -> Sheet:
    frame = pd.DataFrame(
        {
            "Model": s.name,
            "Accuracy": s.accuracy,
            "Worst BPS": s.worst and s.worst.bps,
            "Low": s.worst and s.worst.low,
            "High": s.worst and s.worst.high,
            "Set by": s.worst_metric and METRICS[s.worst_metric].short,
            "Mean BPS": s.mean,
            "Pareto front": s.on_front,
            "Standing": "Chosen" if s.name == choice.selected else _sentence(s.ruled_out),
        }
        for s in choice.standings
    )
    if frame["Low"].equals(frame["High"]):
        frame = frame.drop(columns=["Low", "High"])
    note = (
        f"Worst and mean are over {joined([METRICS[metric].in_text for metric in choice.metrics], 13)}, "
        "each at "
        "its lowest over the attributes and their intersection. A model qualifies within "
        f"{100 * choice.tolerance:.3g} points of the best accuracy, if it is shown to meet every required "
        "BPS."
    )
    formats = {"Accuracy": ".1%"} | dict.fromkeys(["Worst BPS", "Low", "High", "Mean BPS"], ".1f")
    return Sheet("The models ranked", frame, formats, note)


def grid_sheet(choice: Choice) -> Sheet:
    rows = [
        {"Metric": METRICS[metric].title}
        | {f"BPS of {s.name}": score.bps if (score := s.scores[metric]) else None for s in choice.standings}
        for metric in choice.standings[0].scores
    ]
    return Sheet("BPS by model and metric", pd.DataFrame(rows), dict.fromkeys(list(rows[0])[1:], ".1f"))


def folds_sheet(comparison: Comparison) -> Sheet:
    rows = []
    for model in comparison.models:
        series = {"Accuracy, %": [fold.accuracy and 100 * fold.accuracy for fold in model.folds]}
        series |= {
            f"{METRICS[m].short} BPS": [fold.bps[m] for fold in model.folds]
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
        "A fold has fewer rows than the whole, so its BPS runs lower. The choice rests on all folds pooled."
    )
    return Sheet(
        "Spread over folds", pd.DataFrame(rows, columns=columns), dict.fromkeys(columns[3:], ".1f"), note
    )


def charts(choice: Choice) -> list[Chart]:
    grid = Chart(
        "BPS of each model on each metric",
        figures.bps_grid(choice),
        "A grid of Bias Parity Scores, a row for each model and a column for each metric.",
        "Orange is further from parity. The choice rests on the metrics in bold; ★ marks the chosen model.",
    )
    if choice.standings[0].accuracy is None:
        return [grid]
    alt = f"Each model's accuracy against its worst BPS. {finding(choice).headline}"
    note = "Up and to the right is better. No model beats one on the Pareto front on both counts."
    return [Chart("Accuracy against parity", figures.front(choice), alt, note), grid]


def sheets(comparison: Comparison) -> list[Sheet]:
    has_folds = any(model.folds for model in comparison.models)
    choice = comparison.choice
    return [standings_sheet(choice), grid_sheet(choice), *([folds_sheet(comparison)] if has_folds else [])]


def section(comparison: Comparison) -> list[Block]:
    return [finding(comparison.choice), *charts(comparison.choice), *sheets(comparison)]


def _sentence(objections: tuple[str, ...]) -> str:
    return f"Ruled out: {joined(objections)}" if objections else "Qualifies"
