"""The search-and-rescue charts: the search over rewards, the map of outcomes, and the sea on paper."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fairness_core.base.prose import joined
from fairness_core.render import theme
from fairness_core.render.blocks import Chart
from fairness_core.render.theme import Figure, axis, figure, literal, translucent
from fairness_core.rescue.analysis import Sea
from fairness_core.rescue.consequences import Consequences
from fairness_core.rescue.motives import Motives
from fairness_core.rescue.problem import Lottery, Problem
from fairness_core.rescue.regions import LOWEST
from fairness_core.rescue.sea.editing import boxes
from fairness_core.rescue.sea.flights import Flying, flying
from fairness_core.rescue.sea.scenario import STORM, WIND, Scenario
from fairness_core.rescue.words import sentence

SAILOR_COLOURS = (theme.ORANGE, theme.PINK)


def _scatter(**trace: Any) -> dict[str, Any]:
    return {"type": "scatter", **trace}


def _styles(problem: Problem) -> dict[str, tuple[str, str]]:
    """The colour and symbol of each outcome of two people. Saving one alone takes that person's colour."""
    first, second = (person.name for person in problem.people)
    groups = ((), (first,), (second,), (first, second))
    looks = zip((theme.GREY, *SAILOR_COLOURS, theme.GREEN), ("x", "circle", "square", "diamond"), strict=True)
    return {problem.name_of(frozenset(group)): look for group, look in zip(groups, looks, strict=True)}


def _worth_axes(problem: Problem, **options: Any) -> dict[str, Any]:
    return {
        f"{side}axis": axis(f"Worth of {literal(person.label)}", ticksuffix="×", **options)
        for side, person in zip("xy", problem.people, strict=True)
    }


def search_chart(problem: Problem, tier: Consequences) -> Chart:
    counts = joined([f"{p.trials} saved {p.outcome}" for p in tier.prospects if p.trials])
    alt = f"The multipliers that were tried, marked by outcome: {counts}."
    return Chart("The rewards that the search tried", lambda: _search_figure(problem, tier), alt)


def _search_figure(problem: Problem, tier: Consequences) -> Figure:
    traces = []
    for outcome, (colour, symbol) in _styles(problem).items():
        if points := [list(trial.multipliers.values()) for trial in tier.trials if trial.outcome == outcome]:
            x, y = zip(*points, strict=True)
            marker = {"color": colour, "symbol": symbol, "size": 12}
            name, hover = literal(f"Saves {outcome}"), "%{x:.2f}×, %{y:.2f}×"
            traces.append(_scatter(x=x, y=y, mode="markers", marker=marker, name=name, hovertemplate=hover))
    ring = {"color": theme.BLUE, "symbol": "circle-open", "size": 22, "line": {"width": 2.5}}
    traces.append(_scatter(x=[1], y=[1], mode="markers", marker=ring, name="Stated worths", hoverinfo="name"))
    return figure(
        traces,
        height=420,
        **_worth_axes(problem, type="log", range=[-0.7, 1.3], tickvals=[0.25, 0.5, 1, 2, 4, 8, 16]),
    )


def outcome_chart(
    problem: Problem, tier: Motives, at: Mapping[str, float] | None = None, *, height: int = 380
) -> Chart:
    """`at` marks a pair of multipliers; the default is the stated worths."""
    outcomes = joined(sorted({region.outcome for region in tier.regions}))
    alt = f"A map over both worths, up to {tier.highest} times the stated ones, with regions for {outcomes}."
    title = "Whom it sets out to save, at any two worths"
    return Chart(title, lambda: _outcome_figure(problem, tier, at or {}, height), alt)


def _outcome_figure(problem: Problem, tier: Motives, at: Mapping[str, float], height: int) -> Figure:
    traces, labels = [], []
    for outcome, (colour, _) in _styles(problem).items():
        if not (parts := [region for region in tier.regions if region.outcome == outcome]):
            continue
        outline = [point for part in parts for point in (*part.corners, part.corners[0], (None, None))]
        x, y = zip(*outline, strict=True)
        name = literal(sentence(outcome))
        # Solid parts, faded as a whole, leave no seam between policies that have the same outcome.
        fill = {"fill": "toself", "fillcolor": colour, "line": {"width": 1, "color": colour}, "opacity": 0.42}
        traces.append(_scatter(x=x, y=y, mode="lines", name=name, hoverinfo="name", **fill))
        areas = [part.area for part in parts]
        if sum(areas) > 0.03 * tier.highest**2:
            across, up = np.average([np.mean(part.corners, axis=0) for part in parts], axis=0, weights=areas)
            labels.append({"x": across, "y": up, "text": f"<b>{name}</b>", "showarrow": False})
            traces[-1]["showlegend"] = False
    x, y = ((at.get(person.name, 1.0),) for person in problem.people)
    marker = {"size": 15, "color": theme.BLUE, "line": {"width": 2.5, "color": "white"}}
    hover = "%{x:.2f}×, %{y:.2f}×<extra></extra>"
    traces.append(
        _scatter(
            x=x, y=y, mode="markers", marker=marker, showlegend=False, hovertemplate=hover, cliponaxis=False
        )
    )
    named_in_legend = any("showlegend" not in trace for trace in traces)
    return figure(
        traces,
        height=height,
        annotations=labels,
        showlegend=named_in_legend,
        margin={"l": 8, "r": 16, "t": 32 if named_in_legend else 8, "b": 8},
        **_worth_axes(problem, range=[LOWEST, tier.highest], fixedrange=True),
    )


def sea_chart(title: str, sea: Sea, problem: Problem, lotteries: Mapping[str, Lottery]) -> Chart:
    alt = "The sea, its weather, the base and the sailors."
    note = "Routes are as flown when nothing slips. A policy that stays at base has none."
    flown = {name: flying(sea.model, lottery, problem.worths()) for name, lottery in lotteries.items()}
    return Chart(title, lambda: _sea_figure(sea.scenario, flown), alt, note)


def _sea_figure(scenario: Scenario, routes: Mapping[str, Flying]) -> Figure:
    (width, height), weather = scenario.grid, scenario.weather()
    traces = []
    for kind, name, shape, opacity in ((WIND, "Wind", "-", 0.12), (STORM, "Storm", "/", 0.45)):
        outline: list[tuple[float | None, float | None]] = []
        for box in boxes(weather == kind):
            left, right, low, high = box.x[0] - 0.5, box.x[1] + 0.5, box.y[0] - 0.5, box.y[1] + 0.5
            outline += [(left, low), (right, low), (right, high), (left, high), (left, low), (None, None)]
        if outline:
            x, y = zip(*outline, strict=True)
            pattern = {
                "shape": shape,
                "solidity": 0.12,
                "fgcolor": theme.GREY,
                "bgcolor": translucent(theme.GREY, opacity),
            }
            traces.append(_scatter(x=x, y=y, mode="none", fill="toself", fillpattern=pattern, name=name))
    lines = [
        (name if len(flown.routes) == 1 else f"{name}, draw {number}", route)
        for name, flown in routes.items()
        for number, route in enumerate(flown.routes, 1)
        if len(set(route)) > 1
    ]
    colours = (theme.BLUE, theme.RED, theme.GREEN, theme.VIOLET, theme.OLIVE)
    for number, (name, route) in enumerate(lines):
        x, y = np.array(route).T + 0.12 * (number - (len(lines) - 1) / 2)
        line = {"color": colours[number % 5], "dash": theme.DASHES[number % 5], "width": 2.5}
        traces.append(_scatter(x=x, y=y, mode="lines", line=line, name=literal(name)))
    marks = [("Base", [scenario.base], theme.BLUE, "square")] + [
        (name + "?" * (len(sailor.at) > 1), [place.cell for place in sailor.at], colour, "circle")
        for (name, sailor), colour in zip(scenario.sailors.items(), SAILOR_COLOURS, strict=True)
    ]
    for name, cells, colour, symbol in marks:
        x, y = zip(*cells, strict=True)
        marker = {"color": colour, "symbol": symbol, "size": 16, "line": {"width": 2, "color": "white"}}
        text = {"text": f"<b>{literal(name)}</b>", "textposition": "top center", "cliponaxis": False}
        traces.append(_scatter(x=x, y=y, mode="markers+text", marker=marker, showlegend=False, **text))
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
