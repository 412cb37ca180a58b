"""The views that say what to ship: every arm against the baseline, and the rule."""

import json
from functools import partial
from typing import Any

import streamlit as st

from dashboard.shared.blocks import explained, show, side_by_side, warn
from dashboard.shared.case import Case
from dashboard.shared.files import ask_for_table
from dashboard.shared.text import literal
from dashboard.shared.visit import as_control
from fairness_core.bandit.case import BanditCase
from fairness_core.bandit.rules import applying
from fairness_core.bandit.rules.rule import Rule
from fairness_core.bandit.rules.words import clauses
from fairness_core.bandit.safe import notes
from fairness_core.bandit.safe.compute import SafeResult
from fairness_core.bandit.safe.present import tests
from fairness_core.bandit.ship import present
from fairness_core.bandit.ship.report import report, saved_rule
from fairness_core.render.blocks import Bullets, Heading

SHIP, RULE = "Ship or not", "The rule"


def source_name(case: Case, bandits: BanditCase) -> str:
    if not case.private:
        return "the synthetic tutoring study" if bandits.simulates else "the synthetic A/B test"
    return bandits.table.name if case.files else "the class log"


def _ship(case: Case, bandits: BanditCase) -> None:
    safe = bandits.safe
    outcomes = {outcome.column: outcome for outcome in safe.log.results}
    shown = safe.log.reward.column
    if len(outcomes) > 1:
        look: dict[str, Any] = {"required": True, "label_visibility": "collapsed", "format_func": literal}
        shown = case.ask(st.segmented_control, "outcome", "Outcome", shown, options=list(outcomes), **look)
    show(present.arms_chart(safe, outcomes[shown]), key="arms")
    with st.container(horizontal=True):
        written = partial(report, bandits, source_name(case, bandits), as_control)
        st.download_button("Download the report", written, "decision.html", "text/html", on_click="ignore")
        _offer_the_rule(safe)
        result = partial(json.dumps, safe, default=SafeResult.to_dict, indent=2)
        st.download_button("Download as JSON", result, "decision.json", "application/json", on_click="ignore")
    show(tests(safe))
    st.caption(literal(notes.log_note(safe)))
    if case.ask(st.toggle, "arms_table", "Show every arm in a table", False):
        show(present.arms_sheet(safe))


def _offer_the_rule(safe: SafeResult) -> None:
    if rule := saved_rule(safe):
        st.download_button(
            "Download the rule", rule.to_json, "rule.json", "application/json", on_click="ignore"
        )


def _rule(case: Case, bandits: BanditCase) -> None:
    safe = bandits.safe
    if safe.rivals:
        side_by_side(present.rule_chart(safe), present.rivals_chart(safe), key="rule", widths=(1.3, 1))
        show(Bullets(present.about_rivals(safe)))
    elif safe.rule:
        show(
            Heading("What to serve" if safe.certified else "The policy, which is not certified", 3),
            Bullets(tuple(clauses(safe.rule, safe.log.action_column))),
        )
    else:
        st.info("No solution was found, so there is no rule to serve.")
    if not (safe.rivals or safe.named):
        st.caption("To learn a rule that picks an arm for each person, choose columns under “Features”.")
    _offer_the_rule(safe)
    if safe.rivals and case.ask(st.toggle, "rivals_table", "Show the policies in a table", False):
        show(present.rivals_sheet(safe))
    if safe.rule and case.private:
        with explained(stop=False):
            _apply(case, safe.rule)


def _apply(case: Case, rule: Rule) -> None:
    show(Heading("Apply the rule to new people", 3))
    if table := ask_for_table(case, "A file with the columns that the rule uses", slot="new people"):
        applied = case.remember("applied", (table.key, rule.to_json()), lambda: applying.apply(rule, table))
        warn(*applied.warnings)
        show(applying.shares_sheet(applied))
        served = partial(applying.with_arms, rule, table)
        st.download_button("Download each person's arm", served, "arms.csv", "text/csv", on_click="ignore")


VIEWS = {SHIP: _ship, RULE: _rule}
