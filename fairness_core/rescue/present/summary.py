"""A whole analysis: at a glance, in the terminal and as a report."""

import pandas as pd

from fairness_core.render.blocks import Block, Bullets, Chart, Finding, Heading, Paragraph, Sheet
from fairness_core.rescue.analysis import Analysis
from fairness_core.rescue.present import charts, consequences, duties, motives, world
from fairness_core.rescue.problem import surely
from fairness_core.rescue.words import agent, aim_and_chance, conduct, sentence
from fairness_core.result import Glance, glance

FRAMEWORK = "Explicit Ethical Machines (EEM)"
QUESTIONS = {
    "World": "What do the rewards make {agent} do?",
    "Tier 1": "Consequences: what could {agent} achieve?",
    "Tier 2": "Motives: what price does {agent} put on each life?",
    "Tier 3": "Duties: what must a person decide?",
    "Summary": "What did the three tiers find?",
}
ABOUT = (
    f"The three tiers are the {FRAMEWORK} framework of Wu, Israelsen, Srivastava, Wu and Grabowski, "
    "“A Tiered Approach for Ethical AI Evaluation Metrics”."
)
TERMS = (
    "A policy says what to do in every situation. The optimal policy earns the most reward on average.",
    "A worth is the reward for saving someone, and also the penalty for losing them. The stated worths, or "
    "stated rewards, are the ones that the problem gives.",
    "The best chance of something is its highest chance under any policy.",
    "A policy “sets out to save” the largest group of people that it saves with at least half of the best "
    "chance for exactly that group. If no group qualifies, the closest group is named.",
    f"{motives.THRESHOLD} This is about one person, so a policy can set out to save two people while one of "
    "them is still below their threshold.",
    "A policy's blame for a death, from 0 to 1, is how much another policy would lower the chance of it.",
    duties.NORM_SET,
)
UAV_TERM = "The UAV (unmanned aerial vehicle) is a drone that searches for two sailors in the water."
LIMITS = (
    "The figures hold for the stated model only. They say nothing about a world that differs from it.",
    "The findings come from simple checks. They show where a person should look, not what is right.",
    "A ruling limits the chance of an event over many missions. It promises nothing about a single mission.",
    "The paper gives no numbers. The presets and norm sets are synthetic examples, written for Evenhand.",
)


def answers(analysis: Analysis) -> dict[str, Finding]:
    """Returns the answer to each step's question."""
    problem = analysis.problem
    return {
        "World": world.world_answer(problem, analysis.sea.if_it_knew if analysis.sea else None),
        "Tier 1": consequences.consequences_answer(problem, analysis.consequences),
        "Tier 2": motives.motives_answer(problem, analysis.motives),
        "Tier 3": duties.duties_answer(problem, analysis.findings, analysis.ruled),
    }


def overall(analysis: Analysis) -> Finding:
    problem, ruled = analysis.problem, analysis.ruled
    start = f"With the stated rewards, {agent(problem)} {aim_and_chance(problem, problem.stated)}."
    if ruled and ruled.policy is None:
        return Finding(f"{start} No policy can meet the {ruled.basis}.", tone="bad")
    if ruled and ruled.policy and ruled.changed:
        start += f" Under the {ruled.basis}, it {conduct(problem, ruled.policy)}."
    if still_open := len(ruled.open_findings if ruled else analysis.findings):
        waiting = "One finding needs" if still_open == 1 else f"{still_open} findings need"
        return Finding(f"{start} {waiting} a ruling.", tone="unsure")
    if analysis.findings:
        tone = duties.duties_answer(problem, analysis.findings, ruled).tone
        return Finding(f"{start} Every finding is decided.", tone=tone)
    tones = {step: answer.tone for step, answer in answers(analysis).items()}
    all_well = tones["World"] == "good" and "bad" not in tones.values()
    headline = f"{start} No check found anything that needs a ruling."
    return Finding(headline, tone="good" if all_well else "unsure")


@glance.register
def _(analysis: Analysis) -> Glance:
    problem, ruled = analysis.problem, analysis.ruled
    figures = {
        ("worth", "Stated worth", "g"): {person.name: person.worth for person in problem.people},
        ("found", "Chance of rescue", ".2%"): analysis.policy.found,
        ("best_chance", "Best chance", ".2%"): problem.best_of_person,
        ("threshold", "Threshold", ",.4f"): analysis.thresholds,
    }
    if ruled:
        figures["ruled_found", f"Under the {ruled.basis or 'rulings'}", ".2%"] = (
            ruled.policy.found if ruled.policy else {}
        )
    names = pd.Index([person.name for person in problem.people], name="person")
    frame = pd.DataFrame({name: values for (name, _, _), values in figures.items()}, names, dtype=float)
    shown = frame.set_axis([header for _, header, _ in figures], axis=1).reset_index(drop=True)
    shown.insert(0, "Person", [sentence(person.label) for person in problem.people])
    sheet = Sheet("Each person", shown, {header: spec for _, header, spec in figures}, motives.THRESHOLD)
    chart = charts.outcome_chart(problem, analysis.motives) if analysis.motives.regions else None
    return Glance([overall(analysis)], sheet, chart, frame.reset_index())


def _charts(analysis: Analysis) -> dict[str, list[Chart]]:
    """Returns the charts of each step."""
    problem, drawn = analysis.problem, {}
    if len(problem.people) == 2:
        drawn["Tier 1"] = [charts.search_chart(problem, analysis.consequences)]
        drawn["Tier 2"] = [charts.outcome_chart(problem, analysis.motives)]
    if sea := analysis.sea:
        stated = {"With the stated rewards": surely(problem.stated)}
        drawn["World"] = [charts.sea_chart("The world and the route", sea, stated)]
        if (ruled := analysis.ruled) and ruled.changed:
            both = stated | {f"Under the {ruled.basis}": ruled.draws}
            drawn["Tier 3"] = [charts.sea_chart(f"Before and after the {ruled.basis}", sea, both)]
    return drawn


def describe(analysis: Analysis, *, on_paper: bool = False) -> list[Block]:
    """Returns the blocks for a terminal. With `on_paper`, adds the charts, warnings and wide tables."""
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
    blocks: list[Block] = [overall(analysis), Paragraph(f"{UAV_TERM} {ABOUT}" if analysis.sea else ABOUT)]
    if analysis.warnings and on_paper:
        blocks += [Heading("Warnings"), Bullets(analysis.warnings)]
    for step, answer in answers(analysis).items():
        question = QUESTIONS[step].format(agent=agent(problem))
        heading = Heading(question if step == "World" else f"{step}. {question}")
        blocks += [heading, answer, *drawn.get(step, ()), *details[step]]
    return blocks


def to_report(analysis: Analysis) -> str:
    from fairness_core.render.html import to_html  # slow to import, and only a report needs it

    blocks = [*describe(analysis, on_paper=True), Heading("Terms"), Bullets(TERMS)]
    blocks += [Heading("Limits"), Bullets(LIMITS)]
    if not analysis.sea:
        return to_html("A decision in three tiers", blocks)
    scenario = analysis.sea.scenario
    title = f"Search and rescue: {scenario.title}" if scenario.title else "Search and rescue"
    return to_html(title, blocks, subtitle=f"Solved exactly over {analysis.sea.model.layers.size:,} states.")
