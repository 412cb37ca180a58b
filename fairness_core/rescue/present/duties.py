"""The sentences and tables of tier 3: findings, rulings and norm sets."""

from collections.abc import Sequence

import pandas as pd

from fairness_core.base.prose import joined
from fairness_core.render.blocks import Block, Bullets, Finding, Heading, Paragraph, Sheet, Tone
from fairness_core.rescue import findings
from fairness_core.rescue.duties import Applied, Judgement
from fairness_core.rescue.present import rules
from fairness_core.rescue.present.world import ends_well
from fairness_core.rescue.problem import Problem
from fairness_core.rescue.words import aim, aim_and_chance, conduct, percent, sentence

Found = Sequence[findings.Finding]
_LOTTERY = "A lottery draws one plan at random before the start."
NORM_SET = "A norm set is a named list of general rules or rulings."


def title_of(finding: str | None) -> str:
    return findings.FINDINGS[finding][0] if finding else "Always"


def duties_answer(problem: Problem, found: Found, ruled: Judgement | None) -> Finding:
    """Says what a person must decide. If any rulings or rules apply, it says what they lead to."""
    if ruled and ruled.basis:
        return ruled_answer(problem, ruled)
    if not found:
        return Finding(
            f"None of the {len(findings.FINDINGS)} checks found a choice that needs a ruling.",
            "The checks can miss a problem, such as a small change in worth that moves one person's chance "
            "a long way. You can still set a limit or write a rule.",
            "good" if ends_well(problem, problem.stated) else "neutral",
        )
    titles = joined([finding.title.lower() for finding in found])
    count = "One finding needs" if len(found) == 1 else f"{len(found)} findings need"
    detail = (
        "A finding is a choice that the rewards made without a person. A ruling is your answer to one "
        "finding. General rules can also decide findings."
    )
    return Finding(f"{count} a ruling: {titles}.", detail, "unsure")


def ruled_answer(problem: Problem, ruled: Judgement) -> Finding:
    if ruled.policy is None:
        return rules.conflict_answer(ruled) or _contradiction(ruled.conflict)
    details = [f"The policy {conduct(problem, ruled.policy)}.", *rules.defeats(problem, ruled)]
    if not ruled.changed:
        result = "the policy is unchanged"
    elif len(ruled.lottery) == 1:
        result = f"the policy changes: it {aim_and_chance(problem, ruled.policy)}"
    else:
        result = f"the best policy is a lottery: {_draws(problem, ruled)}"
        details.insert(0, f"{_LOTTERY} It does no more than the {ruled.basis} demand.")
    if still_open := joined([title_of(key).lower() for key in ruled.open_findings]):
        details.append(f"A person must still decide: {still_open}.")
    tone: Tone = "unsure" if still_open else "good" if ends_well(problem, ruled.policy) else "neutral"
    return Finding(f"Under the {ruled.basis}, {result}.", " ".join(details), tone)


def _contradiction(conflict: Sequence[str]) -> Finding:
    if len(conflict) == 1:
        detail = f"The ruling says that the policy {conflict[0]}. Relax the ruling, or withdraw it."
        return Finding("No policy can meet this ruling.", detail, "bad")
    demands = joined([f"it {text}" for text in conflict], len(conflict))
    detail = f"No policy can meet these demands together: {demands}. Relax or withdraw one ruling."
    return Finding("The rulings contradict each other.", detail, "bad")


def _draws(problem: Problem, ruled: Judgement) -> str:
    """Gives the chance that each plan is drawn, which is not the chance that its rescue succeeds."""
    chances: dict[str, float] = {}
    for ticket in ruled.lottery:
        plan = aim(problem, ticket.policy)
        chances[plan] = chances.get(plan, 0) + ticket.chance
    if len(chances) == 1:
        return f"in each of its {len(ruled.lottery)} plans it {plan}"
    return joined(f"in {percent(chance)} of draws it {plan}" for plan, chance in chances.items())


def ruling_text(applied: Applied) -> str:
    if applied.in_force:
        return f"The policy {applied.text}."
    return f"This ruling is not in force, because {applied.why_not}."


def rulings_sheet(ruled: Judgement) -> Sheet:
    in_force = [applied for applied in ruled.rulings if applied.in_force]
    columns = {
        "Finding": [title_of(applied.ruling.finding) for applied in in_force],
        "Ruling": [ruling_text(applied) for applied in in_force],
    }
    if any(reasons := [applied.ruling.reason for applied in in_force]):
        columns["Reason"] = reasons
    return Sheet(f"{ruled.name}: the rulings in force", pd.DataFrame(columns), note=_not_in_force(ruled))


def _not_in_force(ruled: Judgement) -> str:
    """Returns a sentence for each reason why some rulings are not in force."""
    subjects: dict[str, dict[str, None]] = {}
    for applied in ruled.rulings:
        if not applied.in_force:
            finding = applied.ruling.finding
            about = title_of(finding).lower() if finding else "a general limit"
            subjects.setdefault(applied.why_not, {})[about] = None
    return " ".join(
        f"A ruling on {joined(about, word='or')} is not in force, because {why}."
        for why, about in subjects.items()
    )


def ruled_sheets(found: Found, ruled: Judgement | None) -> list[Sheet]:
    """Returns the tables of the rulings and rules that were given, leaving out any that would be empty."""
    in_force = [rulings_sheet(ruled)] if ruled and any(one.in_force for one in ruled.rulings) else []
    return in_force + rules.rule_sheets(found, ruled)


def ruled_blocks(found: Found, ruled: Judgement | None, *, wide: bool) -> list[Block]:
    """Returns `ruled_sheets`, with the rules as lists unless `wide`, since a terminal cannot wrap cells."""
    blocks: list[Block] = []
    if ruled and ruled.rulings:
        in_force = any(one.in_force for one in ruled.rulings)
        blocks.append(rulings_sheet(ruled) if in_force else Paragraph(_not_in_force(ruled)))
    for sheet in rules.rule_sheets(found, ruled):
        lines = tuple(
            " ".join(f"{header}: {cell.removesuffix('.')}." for header, cell in row.items())
            for row in sheet.frame.to_dict("records")
        )
        blocks += [sheet] if wide else [Heading(sheet.title, level=3), Bullets(lines), Paragraph(sheet.note)]
    return blocks


def _comparison(problem: Problem, found: Found, judged: Judgement, most_rules: int) -> dict[str, str]:
    """Returns one norm set's column of the comparison, by row."""
    cells = {f"Rule {number}": "" for number in range(1, most_rules + 1)}
    cells |= {f"Rule {one.number}": f"{one.notation}: {rules.short_status(one)}" for one in judged.rules}
    for finding, decision in zip(found, judged.decisions, strict=True):
        said = "; ".join(a.text for a in judged.rulings if a.in_force and a.ruling.finding == finding.key)
        cells[finding.title] = said or rules.short_verdict(decision)
    chances = [f"{sentence(person.label)} saved" for person in problem.people]
    chances += [f"{sentence(problem.machine.label)} lost"] if problem.machine else []
    if (policy := judged.policy) is None:
        conflict = "none, because these conflict: " + "; ".join(judged.conflict)
        return cells | {"Policy": conflict} | dict.fromkeys(chances, "no policy")
    changed = f"lottery: {_draws(problem, judged)}" if len(judged.lottery) > 1 else aim(problem, policy)
    figures = dict(zip(chances, map(percent, [*policy.found.values(), policy.lost]), strict=False))
    return cells | {"Policy": changed if judged.changed else "unchanged"} | figures


def norms_sheets(problem: Problem, found: Found, sets: Sequence[Judgement]) -> list[Sheet]:
    """Returns two tables that compare the norm sets: the sets with general rules, and the other sets."""
    sheets: list[Sheet] = []
    for has_rules, title in ((True, "general rules"), (False, "one ruling for each finding")):
        if not (family := [judged for judged in sets if bool(judged.rules) == has_rules]):
            continue
        most = max(len(judged.rules) for judged in family)
        frame = pd.DataFrame(
            {one.name: {"Idea": one.description} | _comparison(problem, found, one, most) for one in family}
        )
        frame.insert(0, "Compared on", frame.index, allow_duplicates=True)
        notes = {
            NORM_SET: not sheets,
            rules.NOTATION: has_rules,
            rules.OPEN: bool((frame == "open").any(axis=None)),
            _LOTTERY: any(len(judged.lottery) > 1 for judged in family),
        }
        note = " ".join(text for text, is_needed in notes.items() if is_needed)
        sheets.append(Sheet(f"Norm sets with {title}, compared", frame.reset_index(drop=True), note=note))
    return sheets


def norm_blocks(problem: Problem, found: Found, sets: Sequence[Judgement], *, wide: bool) -> list[Block]:
    """Returns the comparison as tables, or as lists unless `wide`, since a terminal cannot wrap cells."""
    if wide:
        return list(norms_sheets(problem, found, sets))
    blocks: list[Block] = []
    for judged in sets:
        cells = _comparison(problem, found, judged, len(judged.rules))
        lines = tuple(f"{row}: {text}" for row, text in cells.items())
        blocks += [Heading(f"Norm set: {judged.name}", level=3), Bullets(lines)]
    return blocks + [Paragraph(rules.NOTATION)] * any(judged.rules for judged in sets)
