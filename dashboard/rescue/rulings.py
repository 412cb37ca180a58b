"""The controls of tier 3, and the rulings that a visitor has made."""

from functools import partial
from typing import Any

import streamlit as st

from dashboard.rescue.norm_sets import if_it_fits
from dashboard.rescue.rule_editor import ask_for_rules
from dashboard.shared.blocks import warn
from dashboard.shared.case import Case
from dashboard.shared.text import literal
from dashboard.shared.visit import page_of
from fairness_core.base.errors import InputError
from fairness_core.rescue import Ruling, Rulings, Scenario
from fairness_core.rescue.duties import load_rulings
from fairness_core.rescue.events import choices, wording
from fairness_core.rescue.findings import Finding
from fairness_core.rescue.present.duties import ruling_text, title_of
from fairness_core.rescue.rulings import NO_RULINGS
from fairness_core.rescue.tiers import Tiers

_LINK, _LINKED_FIELDS = "rescue.rulings", ("finding", "verdict", "event", "subject", "probability")
_ALWAYS = "Any other limit"
_TASKS = _RULE_ON_ONE, _WRITE_RULES = ("Answer a finding", "Write general rules")


def ask_for_duties(case: Case, tiers: Tiers) -> Finding | None:
    """Draws the controls of tier 3, and returns the finding that is in view, if there is one."""
    page = page_of("rescue")
    look: dict[str, Any] = {"options": _TASKS, "required": True, "label_visibility": "collapsed"}
    finding = None
    if page.choices.ask(st.segmented_control, "rescue.task", "Task", _RULE_ON_ONE, **look) == _WRITE_RULES:
        ask_for_rules(page.common("rescue"), tiers)
    else:
        finding = _ask_for_finding(case, tiers)
        _ask_for_ruling(case, tiers, finding)
    _list_rulings(case, tiers)
    return finding


def held_rulings(case: Case) -> tuple[Rulings, str]:
    """Returns the rulings, and the name of their file if they were loaded from one."""
    return case.contents.answers.get("rulings", (NO_RULINGS, ""))


def keep_rulings(case: Case, rulings: Rulings, file_name: str = "") -> None:
    if rulings.rulings:
        case.set("rulings", (rulings, file_name), work="your rulings")
    else:
        case.forget("rulings")


def own_rulings(case: Case, scenario: Scenario) -> Rulings | None:
    """Returns the visitor's rulings. On a preset, rulings that were made on the page also go in the URL."""
    if (link := case.from_link(_LINK)) and link != _to_link(held_rulings(case)[0]):
        try:
            (linked := _from_link(link)).check_subjects(scenario.sailors)
            keep_rulings(case, linked)
        except InputError as error:
            warn(f"The rulings in this link are not used. {error.problem}")
    rulings, file_name = held_rulings(case)
    case.to_link(_LINK, *[_to_link(rulings)] * bool(rulings.rulings and not file_name))
    return if_it_fits(rulings, scenario, "Your rulings are") if rulings.rulings else None


def _to_link(rulings: Rulings) -> str:
    values = ([getattr(ruling, name) for name in _LINKED_FIELDS] for ruling in rulings.rulings)
    return ",".join(":".join("" if value is None else str(value) for value in row) for row in values)


def _from_link(link: str) -> Rulings:
    rows = (zip(_LINKED_FIELDS, row.split(":"), strict=False) for row in link.split(","))
    return load_rulings({"rulings": [{name: value for name, value in row if value} for row in rows]})


def _ask_for_finding(case: Case, tiers: Tiers) -> Finding | None:
    options: dict[str, Finding | None] = {one.title: one for one in tiers.findings} | {_ALWAYS: None}
    look: dict[str, Any] = {"required": True, "label_visibility": "collapsed", "wrap": True}
    title = case.ask(st.pills, "finding", "Finding", next(iter(options)), options=list(options), **look)
    finding = options[title]
    st.markdown(literal(finding.evidence if finding else "This limit holds whichever findings arise."))
    if finding and tiers.ruled and tiers.ruled.rules:
        decision = tiers.ruled.decisions[tiers.findings.index(finding)]
        st.markdown(f"**{decision.verdict.capitalize()}.** {literal(decision.text)}")
        for number in decision.rules:
            st.caption(literal(f"Rule {number}: {tiers.ruled.rules[number - 1].words}"))
    return finding


def _ask_for_ruling(case: Case, tiers: Tiers, finding: Finding | None) -> None:
    """The controls start at the ruling that the finding suggests."""
    draft = finding.remedy if finding else Ruling(verdict="may not", event="lose_machine", probability=0.1)
    ask = partial(case.within(f"draft.{_to_link(Rulings(rulings=(draft,)))}").ask, linked=False)
    unlabelled = partial(ask, label_visibility="collapsed")
    verdicts = ["may", "may not", "must"] if finding else ["may not", "must"]
    with st.container(horizontal=True, vertical_alignment="center"):
        verdict = unlabelled(
            st.segmented_control, "verdict", "The UAV", draft.verdict, options=verdicts, required=True
        )
        if verdict == "may":
            st.markdown("act as it does.")
        else:
            events = {
                "options": choices(tiers.problem),
                "format_func": lambda one: wording(tiers.problem, *one),
            }
            event, subject = unlabelled(
                st.selectbox, "event", "Event", (draft.event, draft.subject), **events
            )
    fields: dict[str, Any] = {"finding": draft.finding, "verdict": verdict}
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        if verdict != "may":
            label = "with a chance of at least" if verdict == "must" else "with a chance above"
            chance = ask(st.slider, "chance", label, draft.probability, step=0.01, format="percent")
            fields |= {"event": event, "subject": subject, "probability": round(chance, 2)}
        ruling = Ruling.model_validate(fields)
        st.button("Make this ruling", type="primary", on_click=_rule, args=(case, tiers.rulings, ruling))


def _rule(case: Case, in_use: Rulings | None, ruling: Ruling) -> None:
    rulings, file_name = held_rulings(case) if in_use else (NO_RULINGS, "")
    try:
        keep_rulings(case, rulings.adding(ruling), file_name)
    except InputError as error:
        st.toast(literal(error))


def _list_rulings(case: Case, tiers: Tiers) -> None:
    rulings, file_name = held_rulings(case)
    for number, applied in enumerate(tiers.ruled.rulings if tiers.ruled else ()):
        own = tiers.rulings is not None and applied.ruling in rulings.rulings
        if not (own or applied.in_force):
            continue
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            words = f"{ruling_text(applied)} {applied.ruling.reason}"
            st.markdown(f"**{title_of(applied.ruling.finding)}.** {literal(words)}", width="stretch")
            if own:
                rest = (case, rulings.without(applied.ruling), file_name)
                st.button("Withdraw", f"withdraw:{number}", on_click=keep_rulings, args=rest, type="tertiary")
