"""Making, keeping and swapping rulings."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.shared.blocks import warn
from dashboard.shared.case import Case
from dashboard.shared.files import held_file
from dashboard.shared.text import literal
from fairness_core.base.errors import InputError
from fairness_core.rescue import NORM_SETS, Problem, Ruling, Rulings, Scenario
from fairness_core.rescue.duties import load_rulings
from fairness_core.rescue.findings import Finding
from fairness_core.rescue.present.duties import ruling_text, title_of
from fairness_core.rescue.problem import MISHAP_CLASSES
from fairness_core.rescue.rulings import EVENTS, NO_RULINGS
from fairness_core.rescue.tiers import Tiers

NORMS_FILE, OWN_NORMS = "norms", "Your norm set"
_LINK, _LINKED_FIELDS = "rescue.rulings", ("finding", "verdict", "event", "subject", "probability")
_NO_NORMS, _ALWAYS = "No norm set", "Any other limit"
read_norms = partial(load_rulings, what="norm set")


def ask_for_norms(common: Case, scenario: Scenario, notices: DeltaGenerator) -> Rulings | None:
    sets = {norms.name: norms for norms in NORM_SETS.values()}
    if own := held_file(common, NORMS_FILE, read_norms):
        sets[OWN_NORMS] = own
    look: dict[str, Any] = {"label_visibility": "collapsed", "width": 190}
    name = common.ask(
        st.selectbox, "norms", "Norm set to obey", _NO_NORMS, options=[_NO_NORMS, *sets], **look
    )
    with notices:
        return _if_it_fits(sets[name], scenario, "Your norm set is") if name in sets else None


def held_rulings(case: Case) -> tuple[Rulings, str]:
    """With the name of the file that they came from, if they did."""
    return case.contents.answers.get("rulings", (NO_RULINGS, ""))


def keep_rulings(case: Case, rulings: Rulings, file_name: str = "") -> None:
    if rulings.rulings:
        case.set("rulings", (rulings, file_name), work="your rulings")
    else:
        case.forget("rulings")


def own_rulings(case: Case, scenario: Scenario) -> Rulings | None:
    """The visitor's rulings on this world. On a preset they are in the URL too, unless from a file."""
    if (link := case.from_link(_LINK)) and link != _to_link(held_rulings(case)[0]):
        try:
            (linked := _from_link(link)).check_subjects(scenario.sailors)
            keep_rulings(case, linked)
        except InputError as error:
            warn(f"The rulings in this link are not used. {error.problem}")
    rulings, file_name = held_rulings(case)
    case.to_link(_LINK, *[_to_link(rulings)] * bool(rulings.rulings and not file_name))
    return _if_it_fits(rulings, scenario, "Your rulings are") if rulings.rulings else None


def _if_it_fits(rulings: Rulings, scenario: Scenario, they_are: str) -> Rulings | None:
    """A file that names other sailors is kept, since its scenario may be loaded next."""
    try:
        rulings.check_subjects(scenario.sailors)
    except InputError as error:
        warn(f"{they_are} not used here: {error.problem} Under Files, load that scenario or remove the file.")
        return None
    return rulings


def _to_link(rulings: Rulings) -> str:
    values = ([getattr(ruling, name) for name in _LINKED_FIELDS] for ruling in rulings.rulings)
    return ",".join(":".join("" if value is None else str(value) for value in row) for row in values)


def _from_link(link: str) -> Rulings:
    rows = (zip(_LINKED_FIELDS, row.split(":"), strict=False) for row in link.split(","))
    return load_rulings({"rulings": [{name: value for name, value in row if value} for row in rows]})


def ask_for_finding(case: Case, found: Sequence[Finding]) -> Finding | None:
    options: dict[str, Finding | None] = {finding.title: finding for finding in found} | {_ALWAYS: None}
    look: dict[str, Any] = {"required": True, "label_visibility": "collapsed", "wrap": True}
    title = case.ask(st.pills, "finding", "Finding", next(iter(options)), options=list(options), **look)
    finding = options[title]
    st.markdown(literal(finding.evidence if finding else "A limit that holds whatever the findings."))
    return finding


def _events(problem: Problem) -> dict[tuple[str | None, str | None], str]:
    """The wording of each event and subject that can be ruled on."""
    subjects: dict[str, list[str | None]] = {
        "save": [person.name for person in problem.people],
        "mishap": list(reversed(MISHAP_CLASSES)) if problem.severity.any() else [],
    }
    events: dict[tuple[str | None, str | None], str] = {
        (event, subject): next(iter(worded(problem, subject)))
        for event, worded in EVENTS.items()
        for subject in subjects.get(event, [None])
    }
    return events | {("save", None): "save each sailor", ("save_everyone", None): "save both in one mission"}


def ask_for_ruling(case: Case, tiers: Tiers, finding: Finding | None) -> None:
    """Opens on the ruling that would bring about the finding's alternative."""
    draft = finding.remedy if finding else Ruling(verdict="may not", event="lose_machine", probability=0.1)
    ask = partial(case.within(f"draft.{_to_link(Rulings(rulings=(draft,)))}").ask, linked=False)
    unlabelled = partial(ask, label_visibility="collapsed")
    verdicts = ["may", "may not", "must"] if finding else ["may not", "must"]
    events = _events(tiers.problem)
    with st.container(horizontal=True, vertical_alignment="center"):
        verdict = unlabelled(
            st.segmented_control, "verdict", "The UAV", draft.verdict, options=verdicts, required=True
        )
        if verdict == "may":
            st.markdown("act as it does.")
        else:
            choices = {"options": list(events), "format_func": events.get}
            event, subject = unlabelled(
                st.selectbox, "event", "Event", (draft.event, draft.subject), **choices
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


def list_rulings(case: Case, tiers: Tiers) -> None:
    rulings, file_name = held_rulings(case)
    for number, applied in enumerate(tiers.ruled.rulings if tiers.ruled else ()):
        own = tiers.rulings is not None and applied.ruling in rulings.rulings
        if not (own or applied.in_force):
            continue
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            words = f"{ruling_text(applied)}. {applied.ruling.reason}"
            st.markdown(f"**{title_of(applied.ruling.finding)}.** {literal(words)}", width="stretch")
            if own:
                rest = (case, rulings.without(applied.ruling), file_name)
                st.button("Withdraw", f"withdraw:{number}", on_click=keep_rulings, args=rest, type="tertiary")
