"""Charts of several models."""

from fairness_core.audit.comparison.choice import Choice
from fairness_core.audit.findings.figures import rows_axis, whiskers
from fairness_core.audit.metrics import GOOD_OUTCOME, JUDGED_METRICS
from fairness_core.render import theme
from fairness_core.render.labels import tick
from fairness_core.render.theme import Figure, axis, figure, literal

_NARROW = {"accuracy": "Acc.", "selection_rate": "Sel.<br>rate", GOOD_OUTCOME: "Good<br>outcome"}


def bps_grid(choice: Choice) -> Figure:
    """BPS by model and metric. The metrics that the choice rests on are in bold."""
    metrics = [metric for metric in choice.standings[0].scores if metric != "base_rate"]
    scores = [[s.scores[metric] for metric in metrics] for s in choice.standings]
    names = [_NARROW.get(metric, JUDGED_METRICS[metric].short) for metric in metrics]
    labels = [f"<b>{n}</b>" if m in choice.metrics else n for m, n in zip(metrics, names, strict=True)]
    grid = {
        "type": "heatmap",
        "z": [[score.bps if score else None for score in row] for row in scores],
        "text": [[f"{score.bps:.1f}" if score else "undef." for score in row] for row in scores],
        "hovertext": [[f"{s.low:.1f} to {s.high:.1f}" if s else "undefined" for s in row] for row in scores],
        "hoverinfo": "text",
        "texttemplate": "%{text}",
        "textfont": {"color": "#1C2430"},
        "colorscale": [[0, "#E98A45"], [0.5, "#F2B880"], [0.8, "#F1F4F8"], [1, "#8CC4E8"]],
        "zmin": 0,
        "zmax": 100,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    return figure(
        [grid],
        height=70 + 34 * len(scores),
        xaxis=axis(
            tickvals=list(range(len(metrics))), ticktext=labels, side="top", showgrid=False, automargin=True
        ),
        yaxis=rows_axis(
            [tick(s.name, 22) + (" ★" if s.name == choice.selected else "") for s in choice.standings]
        ),
    )


def front(choice: Choice) -> Figure:
    """Accuracy against the worst BPS, with the Pareto front and the accuracy that is good enough."""
    points = [(s, s.accuracy, s.worst) for s in choice.standings if s.worst and s.accuracy is not None]
    on_front = sorted((accuracy, worst.bps) for s, accuracy, worst in points if s.on_front)
    traces: list[dict] = [
        {
            "type": "scatter",
            "x": [accuracy for accuracy, _ in on_front],
            "y": [bps for _, bps in on_front],
            "name": "Pareto front",
            "mode": "lines+markers",
            "marker": {"symbol": "circle-open", "size": 22},
            "line": {"color": theme.GREY, "width": 1.5},
            "hoverinfo": "skip",
        }
    ]
    looks = {
        "Chosen": (theme.GREEN, "star"),
        "Eligible": (theme.BLUE, "circle"),
        "Ruled out": (theme.RED, "x"),
    }
    for kind, (colour, symbol) in looks.items():
        own = [
            (s.name, accuracy, worst)
            for s, accuracy, worst in points
            if kind == ("Chosen" if s.name == choice.selected else "Ruled out" if s.ruled_out else "Eligible")
        ]
        bps, lows, highs = ([getattr(worst, part) for *_, worst in own] for part in ("bps", "low", "high"))
        traces.append(
            {
                "type": "scatter",
                "x": [accuracy for _, accuracy, _ in own],
                "y": bps,
                "name": kind,
                "mode": "markers+text",
                "text": [f"  {tick(name, 22)}" for name, *_ in own],
                "textposition": "top right",
                "cliponaxis": False,
                "marker": {"color": colour, "symbol": symbol, "size": 13},
                "error_y": whiskers(bps, lows, highs, colour) | {"visible": lows != highs},
                "hovertext": [
                    f"{literal(n)}<br>Accuracy {a:.1%}<br>Worst BPS {w.bps:.1f}" for n, a, w in own
                ],
                "hoverinfo": "text",
            }
        )
    accuracies = [accuracy for _, accuracy, _ in points] or [1.0]
    floor = max(accuracies) - choice.tolerance
    left, right = min(*accuracies, floor), max(accuracies)
    room = max(right - left, 0.004)
    enough = {
        "type": "rect",
        "x0": floor,
        "x1": right + room,
        "y0": 0,
        "y1": 1,
        "yref": "paper",
        "layer": "below",
    }
    fill = {"fillcolor": theme.translucent(theme.GREEN, 0.1), "line": {"width": 0}}
    return figure(
        [trace for trace in traces if trace["x"]],
        showlegend=True,
        shapes=[enough | fill | {"name": "Accurate enough", "showlegend": True}],
        xaxis=axis("Accuracy", tickformat=".1%", range=[left - 0.1 * room, right + 0.28 * room]),
        yaxis=axis("Worst BPS"),
    )
