"""Charts of several models."""

from fairness_core.audit.comparison.choice import Choice, Score, Standing
from fairness_core.audit.metrics import GOOD_OUTCOME, JUDGED_METRICS, short_names
from fairness_core.render import theme
from fairness_core.render.blocks import Chart
from fairness_core.render.labels import tick
from fairness_core.render.theme import (
    Figure,
    axis,
    figure,
    labelled_axis,
    literal,
    rows_axis,
)
from fairness_core.render.traces import (
    Trace,
    heatmap,
    hints,
    line,
    points,
    shade,
    whiskers,
)

_NARROW = {"accuracy": "Acc.", "selection_rate": "Sel.<br>rate", GOOD_OUTCOME: "Fav.<br>outcome"}
_LOOKS = {"Chosen": (theme.GREEN, "star"), "Qualifies": (theme.BLUE, "circle"), "Ruled out": (theme.RED, "x")}


def grid_chart(choice: Choice) -> Chart:
    metrics = [metric for metric in choice.standings[0].scores if metric != "base_rate"]
    key = short_names(metrics)

    def draw() -> Figure:
        scores = [[s.scores[metric] for metric in metrics] for s in choice.standings]
        names = {metric: _NARROW.get(metric, JUDGED_METRICS[metric].short) for metric in metrics}
        labels = [f"<b>{name}</b>" if metric in choice.metrics else name for metric, name in names.items()]
        models = [tick(s.name, 22) + (" ★" if s.name == choice.selected else "") for s in choice.standings]
        grid = heatmap(
            [[score.bps if score else None for score in row] for row in scores],
            [[0, "#E98A45"], [0.5, "#F2B880"], [0.8, "#F1F4F8"], [1, "#8CC4E8"]],
            gap=2,
            zmax=100,
            text=[[f"{score.bps:.1f}" if score else "undef." for score in row] for row in scores],
            textfont={"color": "#1C2430"},
            **hints([[f"{s.low:.1f} to {s.high:.1f}" if s else "undefined" for s in row] for row in scores]),
        )
        across = labelled_axis(labels, side="top", automargin=True)
        return figure([grid], height=70 + 34 * len(scores), xaxis=across, yaxis=rows_axis(models))

    return Chart(
        "BPS of each model on each metric",
        draw,
        "A grid of Bias Parity Scores, a row for each model and a column for each metric.",
        "Orange cells are further from parity. The choice uses the metrics in bold. ★ marks the chosen "
        "model." + f" The short names are {key}." * bool(key),
    )


def front_chart(choice: Choice, headline: str) -> Chart:
    """Accuracy against the worst BPS, with the Pareto front and the accuracy that is good enough."""

    def kind(model: Standing) -> str:
        return "Chosen" if model.name == choice.selected else "Ruled out" if model.ruled_out else "Qualifies"

    def draw() -> Figure:
        placed = [(s, s.accuracy, s.worst) for s in choice.standings if s.worst and s.accuracy is not None]
        traces = []
        if front := sorted((accuracy, worst.bps) for s, accuracy, worst in placed if s.on_front):
            x, y = zip(*front, strict=True)
            rings = {"mode": "lines+markers", "marker": {"symbol": "circle-open", "size": 22}}
            traces.append(line(x, y, theme.GREY, width=1.5, name="Pareto front", hoverinfo="skip") | rings)
        for name in _LOOKS:
            if own := [(s.name, accuracy, worst) for s, accuracy, worst in placed if kind(s) == name]:
                traces.append(_models(own, name))
        accuracies = [accuracy for _, accuracy, _ in placed] or [1.0]
        floor = max(accuracies) - choice.tolerance
        left, right = min(*accuracies, floor), max(accuracies)
        room = max(right - left, 0.004)
        enough = shade("x", floor, right + room, theme.GREEN, 0.1, name="Accurate enough", showlegend=True)
        across = axis("Accuracy", tickformat=".1%", range=[left - 0.1 * room, right + 0.28 * room])
        return figure(traces, showlegend=True, shapes=[enough], xaxis=across, yaxis=axis("Worst BPS"))

    alt = f"Each model's accuracy against its worst BPS. {headline}"
    note = (
        "Up and to the right is better. A model is on the Pareto front if no other model beats it on both "
        "accuracy and BPS."
    )
    return Chart("Accuracy against parity", draw, alt, note)


def _models(models: list[tuple[str, float, Score]], kind: str) -> Trace:
    """Returns the points for these models, each given as its name, accuracy and worst BPS."""
    (names, accuracies, scores), (colour, symbol) = zip(*models, strict=True), _LOOKS[kind]
    reach = whiskers([(score.bps, score.low, score.high) for score in scores], colour)
    return points(accuracies, [score.bps for score in scores], colour, 13, symbol, name=kind) | {
        "mode": "markers+text",
        "text": [f"  {tick(name, 22)}" for name in names],
        "textposition": "top right",
        "cliponaxis": False,
        "error_y": reach | {"visible": any(score.low != score.high for score in scores)},
        **hints([f"{literal(n)}<br>Accuracy {a:.1%}<br>Worst BPS {w.bps:.1f}" for n, a, w in models]),
    }
