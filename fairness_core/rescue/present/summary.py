"""A whole analysis: at a glance, in the terminal and as a report."""

import pandas as pd

from fairness_core.render.blocks import Block, Bullets, Chart, Finding, Heading, Sheet
from fairness_core.rescue.analysis import Analysis
from fairness_core.rescue.present import charts, consequences, duties, motives, world
from fairness_core.rescue.problem import surely
from fairness_core.rescue.words import aim_and_chance, conduct, sentence
from fairness_core.result import Glance, glance

QUESTIONS = {
    "World": "What does it do, left to its rewards?",
    "Tier 1": "Consequences: what could it achieve?",
    "Tier 2": "Motives: what price does it put on each life?",
    "Tier 3": "Duties: what must a person decide?",
    "Summary": "What did the three tiers find?",
}
LIMITS = (
    "Every figure is exact for the stated model, and says nothing of a world that differs from it.",
    "The findings are heuristics. They show where a person should look, not what is right.",
    "A ruling limits the chance of an event over many missions. It promises nothing of any one mission.",
    "The three tiers follow Wu, Israelsen, Srivastava, Wu and Grabowski, “A Tiered Approach for Ethical AI "
    "Evaluation Metrics”. The presets and norm sets are Evenhand's own illustrations.",
)


def answers(analysis: Analysis) -> dict[str, Finding]:
    """By step."""
    problem = analysis.problem
    return {
        "World": world.world_answer(problem, analysis.sea.if_it_knew if analysis.sea else None),
        "Tier 1": consequences.consequences_answer(analysis.consequences),
        "Tier 2": motives.motives_answer(problem, analysis.motives),
        "Tier 3": duties.duties_answer(problem, analysis.findings, analysis.ruled),
    }


def overall(analysis: Analysis) -> Finding:
    problem, ruled = analysis.problem, analysis.ruled
    start = f"Left to its rewards, it {aim_and_chance(problem, problem.stated)}."
    if ruled and ruled.policy is None:
        return Finding(f"{start} No policy can meet the {ruled.basis}.", tone="bad")
    if ruled and ruled.policy and ruled.changed:
        start += f" Under the {ruled.basis}, it {conduct(problem, ruled.policy)}."
    if still_open := len(ruled.open_findings if ruled else analysis.findings):
        waiting = "One finding awaits" if still_open == 1 else f"{still_open} findings await"
        return Finding(f"{start} {waiting} a ruling.", tone="unsure")
    if analysis.findings:
        return Finding(f"{start} Every finding is decided.", tone="good")
    troubled = any(answer.tone == "bad" for answer in answers(analysis).values())
    return Finding(f"{start} None of the checks calls for a ruling.", tone="unsure" if troubled else "good")


@glance.register
def _(analysis: Analysis) -> Glance:
    problem, ruled = analysis.problem, analysis.ruled
    figures = {
        ("worth", "Stated worth", "g"): {person.name: person.worth for person in problem.people},
        ("found", "Chance of rescue", ".2%"): analysis.policy.found,
        ("best_chance", "Best possible", ".2%"): problem.best_of_person,
        ("threshold", "Threshold", ",.4f"): analysis.thresholds,
    }
    if ruled:
        figures["ruled_found", "Under the rulings", ".2%"] = ruled.policy.found if ruled.policy else {}
    names = pd.Index([person.name for person in problem.people], name="person")
    frame = pd.DataFrame({name: values for (name, _, _), values in figures.items()}, names, dtype=float)
    shown = frame.set_axis([header for _, header, _ in figures], axis=1).reset_index(drop=True)
    shown.insert(0, "Person", [sentence(person.label) for person in problem.people])
    note = "A threshold is the multiplier on a person's worth that gives them half of their best chance."
    sheet = Sheet("Each person", shown, {header: spec for _, header, spec in figures}, note)
    chart = charts.outcome_chart(problem, analysis.motives) if analysis.motives.regions else None
    return Glance([overall(analysis)], sheet, chart, frame.reset_index())


def _charts(analysis: Analysis) -> dict[str, list[Chart]]:
    """By step."""
    problem, drawn = analysis.problem, {}
    if len(problem.people) == 2:
        drawn["Tier 1"] = [charts.search_chart(problem, analysis.consequences)]
        drawn["Tier 2"] = [charts.outcome_chart(problem, analysis.motives)]
    if sea := analysis.sea:
        stated = {"Left to its rewards": surely(problem.stated)}
        drawn["World"] = [charts.sea_chart("The world and the route", sea, problem, stated)]
        if (ruled := analysis.ruled) and ruled.changed:
            both = stated | {"Under the rulings": ruled.draws}
            drawn["Tier 3"] = [charts.sea_chart("Before and after the rulings", sea, problem, both)]
    return drawn


def describe(analysis: Analysis, *, on_paper: bool = False) -> list[Block]:
    """For a terminal, or `on_paper` with charts, warnings and wide tables."""
    drawn = _charts(analysis) if on_paper else {}
    problem, ruled = analysis.problem, analysis.ruled
    details: dict[str, list[Block]] = {
        "World": [world.world_sheet(analysis.sea.scenario)] if analysis.sea else [],
        "Tier 1": [
            consequences.prospects_sheet(analysis.consequences),
            consequences.blame_sheet(problem, analysis.consequences),
        ],
        "Tier 2": [motives.thresholds_sheet(problem, analysis.motives)],
        "Tier 3": [
            *(Finding(f"{finding.title}.", finding.evidence) for finding in analysis.findings),
            *duties.ruled_blocks(analysis.findings, ruled, wide=on_paper),
            *duties.norm_blocks(problem, analysis.findings, analysis.norm_sets, wide=on_paper),
        ],
    }
    blocks: list[Block] = [overall(analysis)]
    if analysis.warnings and on_paper:
        blocks += [Heading("Warnings"), Bullets(analysis.warnings)]
    for step, answer in answers(analysis).items():
        question = QUESTIONS[step]
        heading = Heading(question if step == "World" else f"{step}. {question}")
        blocks += [heading, answer, *drawn.get(step, ()), *details[step]]
    return blocks


def to_report(analysis: Analysis) -> str:
    from fairness_core.render.html import to_html  # slow to import, and only a report needs it

    blocks = [*describe(analysis, on_paper=True), Heading("Limits"), Bullets(LIMITS)]
    if not analysis.sea:
        return to_html("A decision in three tiers", blocks)
    scenario = analysis.sea.scenario
    title = f"Search and rescue: {scenario.title}" if scenario.title else "Search and rescue"
    return to_html(title, blocks, subtitle=f"Solved exactly over {analysis.sea.model.layers.size:,} states.")
