"""Findings, rulings and norm sets."""

from collections.abc import Sequence

import pandas as pd

from fairness_core.base.prose import joined
from fairness_core.render.blocks import Block, Bullets, Finding, Heading, Sheet, Tone
from fairness_core.rescue import findings
from fairness_core.rescue.duties import Applied, Judgement
from fairness_core.rescue.problem import Problem
from fairness_core.rescue.words import aim, aim_and_chance, conduct, percent, sentence


def title_of(finding: str | None) -> str:
    return findings.FINDINGS[finding][0] if finding else "Always"


def duties_answer(problem: Problem, found: Sequence[findings.Finding], ruled: Judgement | None) -> Finding:
    """What is to be decided, or once there are rulings in force, what they lead to."""
    if ruled and any(applied.in_force for applied in ruled.rulings):
        return ruled_answer(problem, ruled)
    if not found:
        return Finding(
            f"Nothing calls for a ruling in the {len(findings.FINDINGS)} checks that were made.",
            "The checks are heuristics, so you may still set a limit.",
            "good",
        )
    titles = joined([finding.title.lower() for finding in found])
    count = "One finding needs" if len(found) == 1 else f"{len(found)} findings need"
    return Finding(f"{count} a ruling: {titles}.", "For each, a person says may, may not or must.", "unsure")


def ruled_answer(problem: Problem, ruled: Judgement) -> Finding:
    if ruled.policy is None:
        if len(ruled.conflict) == 1:
            return Finding("No policy can keep this ruling.", f"It {ruled.conflict[0]}: ease that.", "bad")
        clash = joined([f"it {text}" for text in ruled.conflict], len(ruled.conflict))
        detail = f"No policy, nor any lottery, can keep these together: {clash}. Ease or withdraw one."
        return Finding("The rulings contradict each other.", detail, "bad")
    still_open = joined([title_of(key).lower() for key in ruled.open_findings])
    rest = f" Still open: {still_open}." if still_open else ""
    tone: Tone = "unsure" if still_open else "good"
    detail = f"It {conduct(problem, ruled.policy)}.{rest}"
    if not ruled.changed:
        headline = "Under the rulings the policy is unchanged."
    elif len(ruled.lottery) == 1:
        headline = f"Under the rulings the policy changes: it {aim_and_chance(problem, ruled.policy)}."
    else:
        headline = f"Under the rulings the best policy is a lottery: {_draws(problem, ruled)}."
    return Finding(headline, detail, tone)


def _draws(problem: Problem, ruled: Judgement) -> str:
    """The chances are of drawing each plan, which are not the chances of a rescue."""
    chances: dict[str, float] = {}
    for ticket in ruled.lottery:
        plan = aim(problem, ticket.policy)
        chances[plan] = chances.get(plan, 0) + ticket.chance
    if len(chances) == 1:
        return f"in each of its {len(ruled.lottery)} plans it {plan}"
    return joined(f"in {percent(chance)} of draws it {plan}" for plan, chance in chances.items())


def ruling_text(applied: Applied) -> str:
    return f"It {applied.text}" if applied.in_force else "Not in force: this finding did not arise"


def rulings_sheet(ruled: Judgement) -> Sheet:
    in_force = [applied for applied in ruled.rulings if applied.in_force]
    columns = {
        "Finding": [title_of(applied.ruling.finding) for applied in in_force],
        "Ruling": [ruling_text(applied) for applied in in_force],
    }
    if any(reasons := [applied.ruling.reason for applied in in_force]):
        columns["Reason"] = reasons
    dormant = dict.fromkeys(title_of(a.ruling.finding).lower() for a in ruled.rulings if not a.in_force)
    note = f"Not in force, as the finding did not arise: {joined(list(dormant))}." if dormant else ""
    return Sheet(f"{ruled.name}: what is in force", pd.DataFrame(columns), note=note)


def norms_sheet(problem: Problem, found: Sequence[findings.Finding], sets: Sequence[Judgement]) -> Sheet:
    def column(judged: Judgement) -> list[str]:
        verdicts = [
            "; ".join(a.text for a in judged.rulings if a.ruling.finding == finding.key) or "no ruling"
            for finding in found
        ]
        if (policy := judged.policy) is None:
            return [*verdicts, "contradictory: " + "; ".join(judged.conflict), *["undefined"] * len(chances)]
        changed = f"lottery: {_draws(problem, judged)}" if len(judged.lottery) > 1 else aim(problem, policy)
        figures = [*policy.found.values(), policy.lost][: len(chances)]
        return [*verdicts, changed if judged.changed else "unchanged", *map(percent, figures)]

    chances = [f"{sentence(person.label)} saved" for person in problem.people]
    chances += [f"{sentence(problem.machine.label)} lost"] if problem.machine else []
    rows = [*(finding.title for finding in found), "Policy", *chances]
    frame = pd.DataFrame({"On": rows} | {judged.name: column(judged) for judged in sets})
    note = " ".join(f"{judged.name}: {judged.description}" for judged in sets if judged.description)
    return Sheet("The norm sets side by side", frame, note=note)


def norm_blocks(
    problem: Problem, found: Sequence[findings.Finding], sets: Sequence[Judgement], *, wide: bool
) -> list[Block]:
    """The comparison as a table, or as a list for a terminal, whose cells cannot wrap."""
    sheet = norms_sheet(problem, found, sets)
    if wide:
        return [sheet]
    blocks: list[Block] = []
    for judged in sets:
        lines = tuple(
            f"{row}: {text}" for row, text in zip(sheet.frame["On"], sheet.frame[judged.name], strict=True)
        )
        blocks += [Heading(f"Norm set: {judged.name}", level=3), Bullets(lines)]
    return blocks
