"""Accuracy against BPS for every model that was tried, and who gains and who loses."""

from typing import Any

import numpy as np

from fairness_core.audit.labels import group_name
from fairness_core.audit.metrics import JUDGED_METRICS
from fairness_core.audit.training import words
from fairness_core.audit.training.result import Alternative, Tested, TrainedModel
from fairness_core.base.prose import joined
from fairness_core.render import theme
from fairness_core.render.blocks import Chart
from fairness_core.render.labels import short, tick
from fairness_core.render.theme import Figure, axis, figure, literal, rows_axis
from fairness_core.render.traces import Trace, bars, caption, hints, points, rule

_HEIGHT = 294
_LOOKS = {
    "dropped": ("One feature dropped", theme.GREY, 9, "x"),
    "trained": ("Trained for parity", theme.BLUE, 8, "circle"),
    "no margin": ("No margin", theme.BLUE, 15, "circle-open"),
    "ordinary": ("Ordinary", theme.ORANGE, 12, "square"),
    "in use": ("Current model", theme.RED, 13, "diamond"),
}


def trade_off(result: TrainedModel) -> Chart:
    shown = [one for one in result.alternatives if one.bps is not None]
    choice = (
        ("Certified", theme.GREEN, 19, "star")
        if result.certified
        else ("Tested, and failed", theme.VIOLET, 17, "star-open")
    )
    names = [JUDGED_METRICS[name].in_text for name in result.required]
    across = f"BPS of {names[0]}" if len(names) == 1 else f"Lowest BPS of {joined(names, 3)}"

    def draw() -> Figure:
        traces = [
            _marks(models, *look)
            for kind, look in (_LOOKS | {"chosen": choice}).items()
            if (models := [one for one in shown if one.kind == kind])
        ]
        level = min(result.required.values())
        top = {"yref": "paper", "yanchor": "bottom", "font": {"size": 12}}
        reach = [level, *(one.bps or 0 for one in shown)]
        return figure(
            traces,
            height=_HEIGHT,
            xaxis=axis(across, range=[min(reach) - 4, min(max(reach) + 4, 102)]),
            yaxis=axis("Accuracy", tickformat=".1%"),
            shapes=[rule("x", level, theme.GREY, "dash")],
            annotations=[caption(f"Required: {level:g}", level, 0, xanchor="right", **top), *_labels(shown)],
        )

    said = "; ".join(
        f"{one.name}: accuracy {one.accuracy:.1%}, BPS {one.bps:.1f}"
        for one in shown
        if one.kind in ("in use", "ordinary", "chosen")
    )
    note = (
        "Measured on the training rows. The tested model aims above the required BPS so that it can pass "
        "the test."
    )
    note += " This margin costs the accuracy between it and the “No margin” model." * bool(
        words.price(result)
    )
    return Chart("Accuracy against BPS", draw, f"{said}.", note)


def _marks(models: list[Alternative], name: str, colour: str, size: int, symbol: str) -> Trace:
    texts = [f"{literal(one.name)}<br>Accuracy {one.accuracy:.1%}, BPS {one.bps:.1f}" for one in models]
    x, y = [one.bps for one in models], [one.accuracy for one in models]
    joins: dict[str, Any] = {"mode": "lines+markers", "line": {"color": colour, "width": 1.5}}
    more = joins if models[0].kind == "trained" else {}
    return points(x, y, colour, size, symbol, name=name, cliponaxis=False, **more, **hints(texts))


def _labels(shown: list[Alternative]) -> list[Trace]:
    """Returns labels for the dropped features that are far from other points. The rest show on hover."""
    places = np.array([(one.bps, one.accuracy) for one in shown], dtype=float).reshape(-1, 2)
    reach = np.ptp(places, axis=0) / (6, 10) if shown else 0
    neighbours = (np.abs(places[:, None] - places) <= reach).all(axis=2).sum(axis=1) - 1
    named = [one for one, near in zip(shown, neighbours, strict=True) if one.kind == "dropped" and not near]
    look = {"yanchor": "bottom", "yshift": 4, "font": {"size": 12}}
    return [caption(short(one.name, 26), one.bps or 0, one.accuracy, **look) for one in named]


def gains(result: TrainedModel, candidate: Tested) -> Chart:
    groups = candidate.groups

    def draw() -> Figure:
        traces, every = [], [0.0]
        for metric, name, colour in (
            ("selection_rate", "Favourable outcomes", theme.GREY),
            ("accuracy", "Accuracy", theme.GREEN),
        ):
            x = [100 * words.change(group, metric, result.adverse) for group in groups]
            look = {"name": name, "text": [f"{one:+z.1f}" for one in x], "hoverinfo": "name+text"}
            traces.append(bars(x, list(range(len(x))), colour, hatched=metric != "accuracy", **look))
            every += x
        room = max(0.25 * (max(every) - min(every)), 0.5)
        across = axis("Change, in percentage points", range=[min(every) - room, max(every) + room])
        return figure(
            traces,
            height=max(_HEIGHT, 100 + 38 * len(groups)),
            barmode="group",
            xaxis=across | {"zeroline": True, "zerolinecolor": theme.GREY},
            yaxis=rows_axis([tick(group_name(group.key), 22) for group in groups]),
        )

    note = (
        f"Changes for held-out people, compared with {words.baseline(candidate)}. A positive decision "
        f"counts as the {'adverse' if result.adverse else 'favourable'} outcome."
    )
    return Chart("Who gains and who loses", draw, words.winners(result, candidate), note)
