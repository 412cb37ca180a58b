"""The controls with which a visitor writes, edits and removes general rules."""

from functools import partial
from typing import Any, get_args
from zlib import crc32

import streamlit as st

from dashboard.rescue.norm_sets import NO_NORMS, WRITTEN, chosen, edits, held_sets, keep_rules, undo_edits
from dashboard.shared.case import Case
from dashboard.shared.text import literal
from fairness_core.base.errors import InputError
from fairness_core.rescue import Problem, Rule
from fairness_core.rescue.command import SAVED_AS
from fairness_core.rescue.conditions import CONDITIONS, condition_text
from fairness_core.rescue.events import choices, wording
from fairness_core.rescue.present.rules import NOTATION, result_of
from fairness_core.rescue.rules import (
    HIGHEST_PRIORITY,
    MOST_CONDITIONS,
    MOST_RULES,
    STRICTNESS,
    Kind,
    in_notation,
    in_words,
)
from fairness_core.rescue.tiers import Tiers

_NEW = "New rule"
_STRICTNESS = (
    "No policy can promise a result, so a rule demands a share of the best possible chance. At 90%, if the "
    "best chance of a rescue is 50%, an obligation demands 45%. A prohibition demands the same share of the "
    "best chance of avoiding the event."
)


def ask_for_rules(common: Case, tiers: Tiers) -> None:
    """Edits the chosen norm set. If none is chosen, it edits the set "Your rules"."""
    picked = chosen(common.quiet)
    choice = WRITTEN if picked == NO_NORMS else picked
    norms = held_sets(common).get(choice)
    rules = norms.rules if norms else ()
    if rules and picked == NO_NORMS:
        st.caption(f"These rules are not in use. To use them, choose “{WRITTEN}” in the list of norm sets.")
    drafts = _drafts(common, choice, rules)
    names = [f"Rule {number}" for number in range(1, len(rules) + 1)] + [_NEW] * (len(rules) < MOST_RULES)
    look: dict[str, Any] = {"required": True, "label_visibility": "collapsed", "wrap": True, "linked": False}
    name = drafts.ask(st.pills, "which", "Rule to edit", names[-1], options=names, **look) if rules else _NEW
    place = names.index(name)
    priority = min(max((rule.priority for rule in rules), default=0) + 1, HIGHEST_PRIORITY)
    start = Rule(kind="obligatory", event="save_anyone", priority=priority) if name == _NEW else rules[place]
    with st.container(gap="xsmall"):
        rule = _ask_for_rule(drafts.within(name), tiers.problem, start)

    def button(label: str, instead: tuple[Rule, ...], **options: Any) -> None:
        # A callback would miss a value that was typed just before the press.
        if st.button(label, key=drafts.key(label), **options):
            changed = (*rules[:place], *instead, *rules[place + 1 :])
            for answer in [one for one in common.contents.answers if one.startswith(drafts.prefix)]:
                common.forget(answer)
            keep_rules(common, choice, changed)
            _drafts(common, choice, changed).set("which", f"Rule {place + 1}" if instead else _NEW)
            st.rerun()

    with st.container(horizontal=True, vertical_alignment="center"):
        label = "Add this rule" if name == _NEW else f"Change {name.lower()}"
        button(label, (rule,) if rule else rules[place : place + 1], type="primary", disabled=rule is None)
        if name != _NEW:
            button(f"Remove {name.lower()}", ())
        if norms and choice in edits(common):
            file = (norms.to_json, SAVED_AS["norms"], "application/json")
            st.download_button("Save these rules", *file, on_click="ignore", type="tertiary")
            if choice != WRITTEN:
                st.button("Undo all edits", on_click=undo_edits, args=(common, choice), type="tertiary")
    if name != _NEW and picked == choice and tiers.norms and tiers.ruled:
        st.markdown(f"**{name} in this world.** {literal(result_of(tiers.ruled.rules[place]))}")
    if len(rules) == MOST_RULES:
        st.caption(f"A norm set holds at most {MOST_RULES} rules. To add a rule, remove another.")


def _drafts(common: Case, choice: str, rules: tuple[Rule, ...]) -> Case:
    """Returns the view that holds the editor's answers. Every change to the rules starts a new view."""
    return common.within(f"rules.{choice}.{crc32(repr(rules).encode())}")


def _ask_for_rule(draft: Case, problem: Problem, start: Rule) -> Rule | None:
    """Returns the rule that the controls describe, or None after a message if they describe no valid rule."""
    ask, first = partial(draft.ask, linked=False), (start.event, start.subject)
    unlabelled = partial(ask, label_visibility="collapsed")
    fields: dict[str, Any] = {"strictness": None}
    with st.container(horizontal=True):
        kinds: dict[str, Any] = {"options": get_args(Kind), "format_func": "It is {} to".format, "width": 175}
        fields["kind"] = unlabelled(st.selectbox, "kind", "Kind of rule", start.kind, **kinds)
        fields["event"], fields["subject"] = unlabelled(
            st.selectbox,
            "event",
            "Event of the rule",
            first,
            options=list(dict.fromkeys([*choices(problem), first])),
            format_func=lambda event: wording(problem, *event),
        )
    fields["when"] = unlabelled(
        st.multiselect,
        "when",
        "Conditions that must all hold",
        list(start.when),
        options=list(dict.fromkeys([*CONDITIONS, *start.when])),
        format_func=partial(condition_text, problem),
        max_selections=MOST_CONDITIONS,
        placeholder="Always (or choose conditions)",
        select_all=False,
    )
    with st.container(horizontal=True, wrap=False):
        help = "In a conflict, the rule with the higher priority wins. A tie is reported, and never broken."
        limits: dict[str, Any] = {"min_value": 1, "max_value": HIGHEST_PRIORITY, "width": 130}
        fields["priority"] = ask(st.number_input, "priority", "Priority", start.priority, help=help, **limits)
        if fields["kind"] != "permitted":
            now = start.strictness or STRICTNESS
            scale: dict[str, Any] = {"min_value": min(0.01, now), "max_value": 1.0, "step": 0.01}
            share = ask(
                st.slider, "strictness", "Strictness", now, format="percent", help=_STRICTNESS, **scale
            )
            fields["strictness"] = start.strictness if share == now else round(share, 2)
    look: dict[str, Any] = {"placeholder": "Reason (optional)", "max_chars": 500}
    fields["reason"] = unlabelled(st.text_input, "reason", "Reason", start.reason, **look)
    try:
        rule = start.replaced(fields)
    except InputError:
        st.error("Two of these conditions are opposites, so the rule could never apply. Remove one of them.")
        return None
    st.markdown(
        f"**{literal(in_notation(problem, rule))}**  \n{literal(in_words(problem, rule))}", help=NOTATION
    )
    return rule
