"""The figures with their titles and alternative text."""

from collections.abc import Mapping

from fairness_core.base.prose import joined
from fairness_core.render.blocks import Chart
from fairness_core.rescue import Analysis, Problem
from fairness_core.rescue.analysis import Sea
from fairness_core.rescue.consequences import Consequences
from fairness_core.rescue.motives import Motives
from fairness_core.rescue.present.figures import outcome_figure, sea_figure, search_figure
from fairness_core.rescue.problem import Lottery
from fairness_core.rescue.sea.flights import flying


def search_chart(problem: Problem, tier: Consequences) -> Chart:
    counts = joined([f"{p.trials} saved {p.outcome}" for p in tier.prospects if p.trials])
    alt = f"The multipliers that were tried, marked by outcome: {counts}."
    return Chart("The rewards that the search tried", lambda: search_figure(problem, tier), alt)


def outcome_chart(
    problem: Problem, tier: Motives, at: Mapping[str, float] | None = None, *, height: int = 380
) -> Chart:
    outcomes = joined(sorted({region.outcome for region in tier.regions}))
    alt = f"A map over both worths, up to {tier.highest} times the stated ones, with regions for {outcomes}."
    return Chart(
        "Whom it sets out to save, at any two worths",
        lambda: outcome_figure(problem, tier, at, height=height),
        alt,
    )


def _sea_chart(title: str, sea: Sea, problem: Problem, lotteries: Mapping[str, Lottery]) -> Chart:
    routes = [(name, flying(sea.model, lottery, problem.worths())) for name, lottery in lotteries.items()]
    note = "Routes are as flown when nothing slips. A policy that stays at base has none."
    return Chart(
        title,
        lambda: sea_figure(sea.scenario, routes),
        "The sea, its weather, the base and the sailors.",
        note,
    )


def report_charts(analysis: Analysis) -> dict[str, list[Chart]]:
    """By step."""
    problem, charts = analysis.problem, {}
    if len(problem.people) == 2:
        charts["Tier 1"] = [search_chart(problem, analysis.consequences)]
        charts["Tier 2"] = [outcome_chart(problem, analysis.motives)]
    if sea := analysis.sea:
        stated = {"Left to its rewards": ((1.0, problem.stated),)}
        charts["World"] = [_sea_chart("The world and the route", sea, problem, stated)]
        if (ruled := analysis.ruled) and ruled.changed:
            both = stated | {"Under the rulings": ruled.draws}
            charts["Tier 3"] = [_sea_chart("Before and after the rulings", sea, problem, both)]
    return charts
