"""The report of a decision. The decision itself is its first page."""

from collections.abc import Iterator

from fairness_core.bandit.case import BanditCase
from fairness_core.bandit.rules.rule import Rule
from fairness_core.bandit.rules.words import clauses
from fairness_core.bandit.safe import notes, phrases, words
from fairness_core.bandit.safe import present as safe_present
from fairness_core.bandit.safe.compute import SafeResult
from fairness_core.bandit.ship import present
from fairness_core.base.errors import Spelling, as_flag
from fairness_core.render.blocks import Block, Bullets, Heading, Paragraph, Sheet, respelled
from fairness_core.render.html import to_html

TITLE = "Ship or not"
_MOST_ON_THE_FIRST_PAGE = 12
_MOST_WARNINGS = 3


def report(case: BanditCase, source: str, spelling: Spelling = as_flag) -> str:
    """Returns the blocks of the report. `source` is the name of the data."""
    blocks = [respelled(block, spelling) for block in _blocks(case)]
    return to_html(TITLE, blocks, subtitle=source)


def saved_rule(safe: SafeResult) -> Rule | None:
    """Returns the policy as a rule, with a note that says what it was tested for."""
    note = f"{words.safe_finding(safe).headline} {notes.promise(safe)}"
    return safe.rule and safe.rule.model_copy(update={"note": note})


def _blocks(case: BanditCase) -> Iterator[Block]:
    safe, tests = case.safe, safe_present.tests(case.safe)
    yield Heading("Decision")
    yield words.safe_finding(safe)
    if safe.rule:
        yield Paragraph("What to serve:" if safe.certified else "The policy, which is not certified:")
        yield Bullets(tuple(clauses(safe.rule, safe.log.action_column))[:_MOST_ON_THE_FIRST_PAGE])
    else:
        yield Paragraph(f"What to serve: keep the baseline, which is {phrases.baseline(safe)}.")
    if safe.warnings:
        more = len(safe.warnings) - _MOST_WARNINGS
        yield Heading("Warnings")
        yield Bullets((*safe.warnings[:_MOST_WARNINGS], *[f"See the record for {more} more."] * (more > 0)))
    fits = len(tests.frame) <= _MOST_ON_THE_FIRST_PAGE
    yield from [tests] * fits

    yield Heading("Every arm against the baseline", new_page=True)
    yield from (present.arms_chart(safe, outcome) for outcome in safe.log.results)
    yield present.arms_sheet(safe)
    if safe.rivals:
        yield Heading("The rule, beside other policies")
        yield from (present.rule_chart(safe), Bullets(present.about_rivals(safe)))
        yield from (present.rivals_chart(safe), present.rivals_sheet(safe))
    yield from (block for block in safe_present.evidence(safe) if not (fits and isinstance(block, Sheet)))
    yield from (Heading("Terms"), Bullets(notes.SAFE_TERMS))
    yield Heading("Record")
    yield _record(case)
    yield from [Bullets(safe.warnings[_MOST_WARNINGS:])] * (len(safe.warnings) > _MOST_WARNINGS)


def _record(case: BanditCase) -> Sheet:
    safe, about, roles = case.safe, case.safe.log, case.roles
    outcomes = [f"{one.name}, from {one.low:g} to {one.high:g}. {one.direction}" for one in about.results]
    planned = ", ".join(f"{arm} {share:.1%}" for arm, share in roles.allocation.items())
    facts = {
        "SHA-256 of the data": case.table.digest,
        "Group columns": ", ".join(about.protected),
        "Arms": f"{about.action_column}: {', '.join(about.actions)}",
        "Chance of each arm": f"Column {roles.propensity}" if roles.propensity else planned or "Equal",
        "Baseline": phrases.baseline(safe),
        "Reward": outcomes[0],
        "Guardrails": " ".join(outcomes[1:]) or "None",
        "Unit": f"People, identified by {about.person}" if about.person else "Rows",
        "Features": ", ".join(about.features) or "None",
        "Policy": "Named in advance" if safe.named else "Learned from these rows",
        "δ": f"{safe.safety.delta:g}",
        "Seed": str(safe.seed),
    }
    return Sheet.of("Data and settings", ({"Item": item, "Value": value} for item, value in facts.items()))
