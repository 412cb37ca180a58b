"""Accuracy and BPS against the length of history."""

from collections.abc import Mapping, Sequence
from typing import Any

from fairness_core.audit.comparison.choice import Choice, Score
from fairness_core.audit.comparison.compute import Comparison
from fairness_core.audit.metrics import METRICS
from fairness_core.render import theme
from fairness_core.render.theme import (
    Figure,
    axis,
    figure,
    labelled_axis,
    translucent,
)
from fairness_core.render.traces import (
    Trace,
    area,
    line,
    points,
    rule,
    shade,
)

TERMS = (
    "FPR and FNR are the false positive and false negative rates. TPR and TNR are the true positive and true "
    "negative rates."
)
_ORDER = ("fpr", "fnr", "accuracy", "tnr", "tpr", "selection_rate", "ppv", "npv")
_PLACES = {metric: place for place, metric in enumerate(dict.fromkeys([*_ORDER, *METRICS]))}


def deciding(choice: Choice) -> list[str]:
    """Returns the required metrics, and the metric on which the chosen window has its worst BPS."""
    sets = [s.worst_metric for s in choice.standings if s.name == choice.selected and s.worst_metric]
    return list(dict.fromkeys([*choice.required, *sets]))


def bps_by_window(choice: Choice, unit: str, *, height: int = 340) -> Figure:
    """Draws the ranked and required metrics, with intervals for the metrics that are `deciding`."""
    names = [standing.name for standing in choice.standings]
    traces = []
    for metric in sorted({*choice.metrics, *choice.required}, key=_PLACES.__getitem__):
        scores = [standing.scores.get(metric) for standing in choice.standings]
        traces += _curve(names, scores, metric, band=metric in deciding(choice))
    targets = [_target(metric, bps) for metric, bps in choice.required.items()]
    shown = [y for trace in traces for y in trace["y"] if y is not None] + list(choice.required.values())
    least = min(shown, default=0)
    room = max(0.05 * (100 - least), 0.2)
    return figure(
        traces,
        height=height,
        showlegend=True,
        shapes=[*_chosen(choice), *targets],
        xaxis=_windows_axis(names, unit, choice.selected),
        yaxis=axis("BPS (100 means equal rates)", range=[least - 3 * room, 100 + room]),
    )


def accuracy_by_window(comparison: Comparison, unit: str, *, height: int = 340) -> Figure:
    """Draws the pooled accuracy as a line, and each repeat's accuracy as a dot."""
    names = [model.name for model in comparison.models]
    x = [place for place, model in enumerate(comparison.models) for _ in model.folds]
    y = [fold.accuracy for model in comparison.models for fold in model.folds]
    faint, hint = translucent(theme.GREY, 0.7), "%{y:.1%}<extra></extra>"
    dots = points(x, y, faint, 5, name="One repeat", hovertemplate=hint)
    pooled = _line(names, [model.accuracy for model in comparison.models], "accuracy")
    pooled |= {"name": "All repeats", "hovertemplate": f"Window %{{customdata}}: {hint}"}
    return figure(
        [dots, pooled],
        height=height,
        shapes=_chosen(comparison.choice),
        xaxis=_windows_axis(names, unit, comparison.selected),
        yaxis=axis("Accuracy", tickformat=".1%"),
    )


def published_curves(windows: Sequence[int], curves: Mapping[str, Sequence[Score]], unit: str) -> Figure:
    """A BPS that we derived from the paper's tables is dashed, and has a band for the tables' rounding."""
    names, traces = list(map(str, windows)), []
    for metric, scores in curves.items():
        *band, curve = _curve(names, scores, metric, band=True)
        if band:
            curve |= {"name": f"{curve['name']}, derived", "line": curve["line"] | {"dash": "dash"}}
        traces += [*band, curve]
    across = _windows_axis(names, unit, None)
    return figure(traces, height=380, xaxis=across, yaxis=axis("BPS (100 means equal rates)"))


def _colour(metric: str) -> str:
    # There are more metrics than colours. No colour repeats within one of the paper's figures.
    spare = {"for": theme.VIOLET, "npv": theme.PINK, "fdr": theme.RED, "treatment_equality": theme.OLIVE}
    return spare.get(metric) or theme.colour(_PLACES[metric])


def _line(names: Sequence[str], values: list[float | None], metric: str) -> Trace:
    marker = {"symbol": theme.SYMBOLS[_PLACES[metric] % len(theme.SYMBOLS)], "size": 8}
    x, name = list(range(len(names))), METRICS[metric].short
    curve = line(x, values, _colour(metric), width=2, mode="lines+markers", marker=marker)
    return curve | {"customdata": list(names), "name": name, "legendgroup": metric}


def _curve(names: Sequence[str], scores: Sequence[Score | None], metric: str, *, band: bool) -> list[Trace]:
    curve = _line(names, [score.bps if score else None for score in scores], metric) | {
        "text": [f" ({s.low:.1f} to {s.high:.1f})" if s and s.low < s.high else "" for s in scores],
        "hovertemplate": "Window %{customdata}<br>%{fullData.name} BPS %{y:.1f}%{text}<extra></extra>",
    }
    known = {place: score for place, score in enumerate(scores) if score}
    if not band or all(score.low == score.high for score in known.values()):
        return [curve]
    x = [*known, *reversed(known)]
    y = [*(s.high for s in known.values()), *(s.low for s in reversed(known.values()))]
    edge = {"color": translucent(_colour(metric), 0.3), "width": 0 if len(known) > 1 else 8}
    fill = translucent(_colour(metric), 0.16)
    return [area(x, y, fill, line=edge, legendgroup=metric, showlegend=False), curve]


def _windows_axis(names: Sequence[str], unit: str, selected: str | None) -> dict[str, Any]:
    labels = [f"<b>{name}</b>" if name == selected else name for name in names]
    return labelled_axis(labels, f"{unit} (not to scale)", tickangle=0, range=[-0.5, len(names) - 0.5])


def _chosen(choice: Choice) -> list[Trace]:
    star = {"text": "★", "textposition": "bottom center", "font": {"size": 16}}
    places = [place for place, standing in enumerate(choice.standings) if standing.name == choice.selected]
    return [shade("x", place - 0.35, place + 0.35, theme.GREY, 0.2, label=star) for place in places]


def _target(metric: str, bps: float) -> Trace:
    text = f"{METRICS[metric].short} required: {bps:g}"
    label = {"text": text, "textposition": "end", "yanchor": "top", "font": {"size": 13}}
    return rule("y", bps, _colour(metric), "dot", label=label)
