"""General rules: each rule in words and in notation, and the rule that decided each finding."""

from collections.abc import Sequence

from fairness_core.render.blocks import Finding, Sheet
from fairness_core.rescue import findings
from fairness_core.rescue.duties import Judgement
from fairness_core.rescue.events import wording
from fairness_core.rescue.problem import Problem
from fairness_core.rescue.resolution import FindingDecision, RuleOutcome, named
from fairness_core.rescue.rules import STRICTNESS, Rule
from fairness_core.rescue.words import percent, sentence

NOTATION = (
    "O(x) means that x is obligatory, P(x) that x is permitted, and F(x) that x is forbidden. The condition "
    "comes after the sign |. In a conflict, the rule with the higher priority wins."
)
OPEN = "“Open” means that a person must decide."


def short_status(outcome: RuleOutcome) -> str:
    if outcome.status == "gave way":
        return f"gave way to {named(outcome.against)}"
    return {"overridden": "overridden by a ruling", "unresolved": "in conflict"}.get(
        outcome.status, outcome.status
    )


def result_of(outcome: RuleOutcome) -> str:
    return f"This rule is in force. {outcome.text}" if outcome.status == "in force" else outcome.text


def short_verdict(decision: FindingDecision) -> str:
    if decision.verdict == "ruled" or not decision.rules:
        return decision.verdict
    return f"{decision.verdict} ({named(decision.rules)})"


def conflict_answer(ruled: Judgement) -> Finding | None:
    """Returns the answer for a conflict that priority cannot resolve, or None if the rules have none."""
    tied = [outcome for outcome in ruled.rules if outcome.status == "unresolved"]
    if not tied:
        return None
    names, detail = named(outcome.number for outcome in tied), tied[0].text.partition(". ")[2]
    if len(tied) == 1:
        return Finding(f"No policy can meet {names}.", f"{detail} Lower its strictness, or remove it.", "bad")
    headline = f"The conflict between {names} is unresolved, because they have the same priority."
    return Finding(headline, f"{detail} Change a priority, or remove a rule.", "bad")


def defeats(problem: Problem, ruled: Judgement) -> list[str]:
    """Returns a sentence on the rules that gave way, and a sentence on the rules that a ruling overrides."""

    def described(numbers: Sequence[int]) -> str:
        if len(numbers) > 1:
            return named(numbers)
        rule = ruled.rules[numbers[0] - 1].rule
        return f"{named(numbers)} ({rule.kind} to {wording(problem, rule.event, rule.subject)})"

    said = []
    if losers := [one for one in ruled.rules if one.status == "gave way"]:
        winners = sorted({number for one in losers for number in one.against})
        said.append(
            sentence(f"{described([one.number for one in losers])} gave way to {described(winners)}.")
        )
    if overridden := [one.number for one in ruled.rules if one.status == "overridden"]:
        said.append(f"A ruling overrides {described(overridden)}.")
    return said


def rules_sheet(ruled: Judgement) -> Sheet:
    rows = (
        {
            "Rule": str(outcome.number),
            "In words": f"{outcome.words} {_reason(outcome)}".strip(),
            "In notation": outcome.notation,
            "Priority": str(outcome.rule.priority),
            "Strictness": _strictness(outcome.rule),
            "Result here": result_of(outcome),
        }
        for outcome in ruled.rules
    )
    note = f"{NOTATION} “Strictness” is the share of the best possible chance that a rule demands."
    return Sheet.of(f"{ruled.name}: each rule and its result", rows, note)


def _strictness(rule: Rule) -> str:
    return "" if rule.kind == "permitted" else percent(rule.strictness or STRICTNESS)


def _reason(outcome: RuleOutcome) -> str:
    return f"Reason: {outcome.rule.reason}" if outcome.rule.reason else ""


def decisions_sheet(found: Sequence[findings.Finding], ruled: Judgement) -> Sheet:
    rows = (
        {"Finding": finding.title, "Verdict": sentence(short_verdict(decision)), "Why": decision.text}
        for finding, decision in zip(found, ruled.decisions, strict=True)
    )
    note = f"“Verdict” judges the policy that follows the rewards alone, before any rule changes it. {OPEN}"
    return Sheet.of("How each finding was decided", rows, note)


def rule_sheets(found: Sequence[findings.Finding], ruled: Judgement | None) -> list[Sheet]:
    """Returns the tables of rules and of decisions, leaving out any that would be empty."""
    if not (ruled and ruled.rules):
        return []
    return [rules_sheet(ruled), *([decisions_sheet(found, ruled)] if found else [])]
