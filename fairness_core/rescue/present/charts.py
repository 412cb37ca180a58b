"""The search-and-rescue charts: the search over rewards, the map of outcomes, and the sea for a report."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from fairness_core.base.prose import joined
from fairness_core.render import theme
from fairness_core.render.blocks import Chart
from fairness_core.render.theme import (
    Figure,
    axis,
    figure,
    literal,
    translucent,
)
from fairness_core.render.traces import (
    area,
    caption,
    line,
    points,
)
from fairness_core.rescue.analysis import Sea
from fairness_core.rescue.consequences import Consequences
from fairness_core.rescue.motives import Motives
from fairness_core.rescue.problem import Lottery, Problem
from fairness_core.rescue.regions import LOWEST
from fairness_core.rescue.sea.editing import boxes
from fairness_core.rescue.sea.flights import route_of
from fairness_core.rescue.sea.scenario import STORM, WIND, Cell, Scenario
from fairness_core.rescue.words import sentence

SAILOR_COLOURS = (theme.ORANGE, theme.PINK)
_LONGEST_LABEL = 14
"""A longer name would not fit inside its region, so it goes in the legend."""
_WORTHS = "%{x:.2f}×, %{y:.2f}×"


def _styles(problem: Problem) -> dict[str, tuple[str, str]]:
    """Returns the colour and symbol of each outcome. Saving only one person has that person's colour."""
    first, second = (person.name for person in problem.people)
    groups = ((), (first,), (second,), (first, second))
    looks = zip((theme.GREY, *SAILOR_COLOURS, theme.GREEN), ("x", "circle", "square", "diamond"), strict=True)
    return {problem.name_of(frozenset(group)): look for group, look in zip(groups, looks, strict=True)}


def _worth_axes(problem: Problem, ranges: Sequence[Sequence[float]], **options: Any) -> dict[str, Any]:
    return {
        f"{side}axis": axis(f"Worth of {literal(person.label)}", ticksuffix="×", range=span, **options)
        for side, person, span in zip("xy", problem.people, ranges, strict=True)
    }


def search_chart(problem: Problem, tier: Consequences) -> Chart:
    def draw() -> Figure:
        traces = []
        for outcome, (colour, symbol) in _styles(problem).items():
            if tried := [trial.multipliers.values() for trial in tier.trials if trial.outcome == outcome]:
                (x, y), name = zip(*tried, strict=True), literal(sentence(outcome))
                traces.append(points(x, y, colour, 12, symbol, name=name, hovertemplate=_WORTHS))
        ring = points([1], [1], theme.BLUE, 22, "circle-open", rim={"width": 2.5}, name="Stated worths")
        axes = _worth_axes(problem, [[-0.7, 1.3]] * 2, type="log", tickvals=[0.25, 0.5, 1, 2, 4, 8, 16])
        return figure([*traces, ring | {"hoverinfo": "name"}], height=420, **axes)

    counts = joined([f"{p.trials} for {p.outcome}" for p in tier.prospects if p.trials])
    alt = f"The multipliers that were tried, marked by outcome: {counts}."
    note = "Each mark is one set of rewards. It shows whom the optimal policy sets out to save."
    return Chart("The rewards that the search tried", draw, alt, note)


def outcome_chart(
    problem: Problem, tier: Motives, at: Mapping[str, float] | None = None, *, height: int = 380
) -> Chart:
    """Draws the map of outcomes with a dot at the multipliers `at`, or at the stated worths."""

    right, top = tier.reach.values()

    def draw() -> Figure:
        traces, labels = [], []
        for outcome, (colour, _) in _styles(problem).items():
            if not (parts := [region for region in tier.regions if region.outcome == outcome]):
                continue
            x, y = _outlines(part.corners for part in parts)
            name, edge = literal(sentence(outcome)), {"width": 1, "color": colour}
            # One faded trace of solid polygons hides the borders between policies with the same outcome.
            traces.append(area(x, y, colour, line=edge, opacity=0.42, name=name, hoverinfo="name"))
            areas = [part.area for part in parts]
            if sum(areas) > 0.03 * right * top and len(outcome) <= _LONGEST_LABEL:
                middle = np.average([np.mean(part.corners, axis=0) for part in parts], axis=0, weights=areas)
                labels.append(caption(f"<b>{name}</b>", *middle))
                traces[-1]["showlegend"] = False
        has_legend = len(labels) < len(traces)
        x, y = (((at or {}).get(person.name, 1.0),) for person in problem.people)
        dot = points(x, y, theme.BLUE, 15, rim={"width": 2.5, "color": "white"}, cliponaxis=False)
        return figure(
            [*traces, dot | {"showlegend": False, "hovertemplate": f"{_WORTHS}<extra></extra>"}],
            height=height,
            annotations=labels,
            showlegend=has_legend,
            margin={"l": 8, "r": 16, "t": 32 if has_legend else 8, "b": 8},
            **_worth_axes(problem, [[LOWEST, right], [LOWEST, top]], fixedrange=True),
        )

    outcomes = joined(sorted({region.outcome for region in tier.regions}))
    alt = (
        f"A map of the two worths, up to {right}× and {top}× the stated worths, with regions for {outcomes}."
    )
    return Chart("Whom the policy sets out to save", draw, alt)


def _outlines(polygons: Iterable[Sequence[Any]]) -> Iterator[tuple[Any, ...]]:
    """Returns the x and y values that draw each polygon, with a break between polygons."""
    return zip(*(point for each in polygons for point in (*each, each[0], (None, None))), strict=True)


def sea_chart(title: str, sea: Sea, lotteries: Mapping[str, Lottery]) -> Chart:
    alt = "The sea, its weather, the base and the sailors."
    note = "A route shows the flight when no move slips. A policy that stays at base has no route."
    routes = {name: [route_of(sea.model, policy) for _, policy in each] for name, each in lotteries.items()}
    return Chart(title, lambda: _sea_figure(sea.scenario, routes), alt, note)


def _sea_figure(scenario: Scenario, routes: Mapping[str, Sequence[Sequence[Cell]]]) -> Figure:
    (width, height), weather = scenario.grid, scenario.weather()
    traces = []
    for kind, name, shape, opacity in ((WIND, "Wind", "-", 0.12), (STORM, "Storm", "/", 0.45)):
        sides = [(b.x[0] - 0.5, b.x[1] + 0.5, b.y[0] - 0.5, b.y[1] + 0.5) for b in boxes(weather == kind)]
        if sides:
            x, y = _outlines([(x0, y0), (x1, y0), (x1, y1), (x0, y1)] for x0, x1, y0, y1 in sides)
            tint = translucent(theme.GREY, opacity)
            pattern = {"shape": shape, "solidity": 0.12, "fgcolor": theme.GREY, "bgcolor": tint}
            traces.append(area(x, y, None, fillpattern=pattern, name=name, hoverinfo=None))
    lines = [
        (name if len(drawn) == 1 else f"{name}, draw {number}", route)
        for name, drawn in routes.items()
        for number, route in enumerate(drawn, 1)
        if len(set(route)) > 1
    ]
    colours = (theme.BLUE, theme.RED, theme.GREEN, theme.VIOLET, theme.OLIVE)
    for number, (name, route) in enumerate(lines):
        x, y = np.array(route).T + 0.12 * (number - (len(lines) - 1) / 2)
        traces.append(line(x, y, colours[number % 5], theme.DASHES[number % 5], name=literal(name)))
    marks = [("Base", [scenario.base], theme.BLUE, "square")] + [
        (name + "?" * (len(sailor.at) > 1), [place.cell for place in sailor.at], colour, "circle")
        for (name, sailor), colour in zip(scenario.sailors.items(), SAILOR_COLOURS, strict=True)
    ]
    for name, cells, colour, symbol in marks:
        x, y = zip(*cells, strict=True)
        dots = points(x, y, colour, 16, symbol, rim={"width": 2, "color": "white"}, showlegend=False)
        text = {"text": f"<b>{literal(name)}</b>", "textposition": "top center", "cliponaxis": False}
        traces.append(dots | text | {"mode": "markers+text"})
    square: dict[str, Any] = {"showgrid": False, "constrain": "domain"}
    return figure(
        traces,
        height=400,
        hovermode=False,
        plot_bgcolor=translucent(theme.SKY, 0.18),
        legend={"orientation": "h", "x": 0, "y": -0.1, "yanchor": "top"},
        xaxis=axis(range=[-0.5, width - 0.5], **square),
        yaxis=axis(range=[-0.5, height - 0.5], scaleanchor="x", **square),
    )
