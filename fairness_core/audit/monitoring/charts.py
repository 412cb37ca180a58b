"""One watch's BPS in each period, and its evidence."""

import math
from collections.abc import Sequence
from typing import Any

from fairness_core.audit.monitoring import words
from fairness_core.audit.monitoring.result import Monitoring, Point, Watch
from fairness_core.render.blocks import Chart
from fairness_core.render.labels import confidence, short
from fairness_core.render.theme import BLUE, GREY, RED, Figure, axis, figure, literal, translucent
from fairness_core.render.traces import Trace, guide, hints, line, points, whiskers

_MOST_TICKS = 9


def _places(result: Monitoring) -> list[int]:
    """Returns each period's position on the axis. A gap takes one position, however long it is."""
    places: list[int] = []
    for period in result.periods:
        places.append((places[-1] + 1 if places else 0) + bool(period.gap_before))
    return places


def _figure(result: Monitoring, traces: Sequence[Trace], up: dict[str, Any]) -> Figure:
    places, step = _places(result), math.ceil(len(result.periods) / _MOST_TICKS)
    ticks: dict[str, Any] = {
        "tickvals": places[::step],
        "ticktext": [short(one.name) for one in result.periods[::step]],
    }
    across = axis(range=[-0.7, places[-1] + 0.7], showgrid=False, **ticks)
    return figure(traces, height=215, xaxis=across, yaxis=up, showlegend=True)


def _level(result: Monitoring, at: float, name: str) -> Trace:
    return guide([-0.7, _places(result)[-1] + 0.7], [at, at], name)


def parity_chart(result: Monitoring, watch: Watch) -> Chart:
    def marks(name: str, colour: str, symbol: str, own: Sequence[tuple[int, Point]]) -> Trace:
        places, found = zip(*own, strict=True)
        texts = [f"{literal(p.period)}: {p.bps:.1f} ({p.low:.1f} to {p.high:.1f})" for p in found]
        bars = whiskers([(p.bps, p.low, p.high) for p in found], translucent(colour, 0.55), cap=0)
        return points(
            places, [p.bps for p in found], colour, 8, symbol, name=name, error_y=bars, **hints(texts)
        )

    def draw() -> Figure:
        kinds: dict[tuple[str, str, str], list[tuple[int, Point]]] = {}
        for place, period, point in zip(_places(result), result.periods, watch.points, strict=True):
            look = (
                ("Below target in that period", RED, "diamond")
                if point.verdict == "below"
                else ("BPS", BLUE, "circle")
            )
            if point.bps is not None:
                look = look if period.complete else ("Not complete", GREY, "circle-open")
                kinds.setdefault(look, []).append((place, point))
        traces = [marks(*look, own) for look, own in kinds.items()]
        return _figure(result, [*traces, _level(result, watch.target, "Target")], axis("BPS", range=[0, 104]))

    note = (
        f"Each bar is the {confidence(result.alpha)} confidence interval for that {result.unit} alone. The "
        "BPS is the lowest group's rate as a percentage of the highest group's, so it tends to be low by "
        "chance when groups are small."
    )
    title = f"BPS in each {result.unit}: {words.subject(watch)}"
    return Chart(title, draw, f"{title}, against a target of {watch.target:g}.", note)


def evidence_chart(result: Monitoring, watch: Watch) -> Chart:
    level = result.alarm_level
    top = 100 * level

    def draw() -> Figure:
        placed = zip(_places(result), watch.points, strict=True)
        own = [(place, point.period, point.evidence) for place, point in placed if point.evidence is not None]
        texts = [f"{literal(name)}: {words.amount(evidence, level)}" for _, name, evidence in own]
        x, y = [place for place, *_ in own], [min(evidence, top) for *_, evidence in own]
        traces = [line(x, y, BLUE, name="Evidence", mode="lines+markers", **hints(texts))]
        traces.append(_level(result, level, f"Alarm level, {level:,.4g}"))
        for place, height, (_, name, _) in zip(x, y, own, strict=True):
            if watch.alarm and name == watch.alarm.period:
                traces.append(points([place], [height], RED, 14, "star", name=f"Alarm in {short(name)}"))
        span = [math.log10(min([1.0, *y]) / 2), math.log10(2 * top)]
        return _figure(result, traces, axis("Evidence", type="log", range=span, dtick=1, tickformat=",~r"))

    note = (
        f"The evidence starts at 1 and builds up while the BPS is below its target. A later {result.unit} "
        "never changes an earlier point."
    )
    if any((point.evidence or 0) > top for point in watch.points):
        note += f" Values over {top:,.0f} are drawn at that height."
    said = f"An alarm was raised in {watch.alarm.period}." if watch.alarm else "No alarm has been raised."
    title = f"Evidence that the BPS has been below {watch.target:g}: {words.subject(watch)}"
    return Chart(title, draw, f"{title}. {said}", note)
