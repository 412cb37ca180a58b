"""A whole analysis, as the terminal and the HTML report give it."""

from fairness_core.render.blocks import Block, Bullets, Chart, Finding, Heading
from fairness_core.rescue import Analysis
from fairness_core.rescue.present import duties, tiers
from fairness_core.rescue.words import aim_and_chance, conduct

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
        "World": tiers.world_answer(problem, analysis.sea.if_it_knew if analysis.sea else None),
        "Tier 1": tiers.consequences_answer(analysis.consequences),
        "Tier 2": tiers.motives_answer(problem, analysis.motives),
        "Tier 3": duties.duties_answer(problem, analysis.findings, analysis.ruled),
    }


def overall(analysis: Analysis) -> Finding:
    problem, ruled = analysis.problem, analysis.ruled
    start = f"Left to its rewards, it {aim_and_chance(problem, problem.stated)}."
    if ruled and ruled.policy is None:
        return Finding(f"{start} No policy can keep the rulings.", tone="bad")
    if ruled and ruled.policy and ruled.changed:
        start += f" Under the rulings, it {conduct(problem, ruled.policy)}."
    if still_open := len(ruled.open_findings if ruled else analysis.findings):
        waiting = "One finding awaits" if still_open == 1 else f"{still_open} findings await"
        return Finding(f"{start} {waiting} a ruling.", tone="unsure")
    if analysis.findings:
        return Finding(f"{start} Every finding has a ruling.", tone="good")
    troubled = any(answer.tone == "bad" for answer in answers(analysis).values())
    return Finding(f"{start} None of the checks calls for a ruling.", tone="unsure" if troubled else "good")


def describe(analysis: Analysis, charts: dict[str, list[Chart]] | None = None) -> list[Block]:
    problem, ruled = analysis.problem, analysis.ruled
    details: dict[str, list[Block]] = {
        "World": [tiers.world_sheet(analysis.sea.scenario)] if analysis.sea else [],
        "Tier 1": [
            tiers.prospects_sheet(analysis.consequences),
            tiers.blame_sheet(problem, analysis.consequences),
        ],
        "Tier 2": [tiers.thresholds_sheet(problem, analysis.motives)],
        "Tier 3": [
            *(Finding(f"{finding.title}.", finding.evidence) for finding in analysis.findings),
            *([duties.rulings_sheet(ruled)] if ruled else []),
            *duties.norm_blocks(problem, analysis.findings, analysis.norm_sets, wide=charts is not None),
        ],
    }
    blocks: list[Block] = [overall(analysis)]
    if analysis.warnings and charts is not None:
        blocks += [Heading("Warnings"), Bullets(analysis.warnings)]
    for step, answer in answers(analysis).items():
        question = tiers.QUESTIONS[step]
        heading = Heading(question if step == "World" else f"{step}. {question}")
        blocks += [heading, answer, *(charts or {}).get(step, ()), *details[step]]
    return blocks


def to_report(analysis: Analysis) -> str:
    from fairness_core.render.html import to_html
    from fairness_core.rescue.present.charts import report_charts

    blocks = [*describe(analysis, report_charts(analysis)), Heading("Limits"), Bullets(LIMITS)]
    if not analysis.sea:
        return to_html("A decision in three tiers", blocks)
    scenario = analysis.sea.scenario
    title = f"Search and rescue: {scenario.title}" if scenario.title else "Search and rescue"
    return to_html(title, blocks, subtitle=f"Solved exactly over {analysis.sea.model.layers.size:,} states.")
