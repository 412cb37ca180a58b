"""Making, keeping and swapping rulings."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from dashboard.rescue.files import ask_for_file, offer_file
from dashboard.rescue.source import PAGE, Source
from dashboard.rescue.study import Study
from dashboard.shared.text import literal
from fairness_core.base.errors import InputError
from fairness_core.rescue import NORM_SETS, Problem, Ruling, Rulings
from fairness_core.rescue.duties import load_rulings
from fairness_core.rescue.findings import Finding
from fairness_core.rescue.present.duties import ruling_text, title_of
from fairness_core.rescue.problem import MISHAP_CLASSES
from fairness_core.rescue.rulings import EVENTS, NO_RULINGS

_LINK, _LAST_LINK, _OWN_NORMS = "rescue.rulings", "rescue-last-link", "upload:rescue:norm-set"
_LINKED_FIELDS = ("finding", "verdict", "event", "subject", "probability")
_NO_NORMS, _FROM_FILE, _ALWAYS = "No norm set", "Your norm set", "Any other limit"


def ask_for_norms() -> Rulings:
    sets = {_NO_NORMS: NO_RULINGS} | {norms.name: norms for norms in NORM_SETS.values()}
    if _OWN_NORMS in st.session_state:
        sets[_FROM_FILE] = st.session_state[_OWN_NORMS]
    look: dict[str, Any] = {"label_visibility": "collapsed", "width": 190}
    return sets[PAGE.ask(st.selectbox, "norms", "Norm set to obey", _NO_NORMS, options=list(sets), **look)]


def own_rulings(source: Source) -> Rulings:
    """The visitor's rulings on this world. On a preset they are in the URL too, unless from a file."""
    key, link = source.controls.key("rulings"), st.query_params.get(_LINK, "")
    if link and link != st.session_state.get(_LAST_LINK) and not source.controls.private:
        try:
            _keep(source, _from_link(link))
        except InputError as error:
            st.warning(f"The rulings in this link are not used. {literal(error.problem)}")
    rulings = st.session_state.get(key, NO_RULINGS)
    private = source.controls.private or st.session_state.get(source.controls.key("rulings_from_file"))
    st.session_state[_LAST_LINK] = wanted = "" if private else _to_link(rulings)
    if wanted and wanted != link:
        st.query_params[_LINK] = wanted
    elif link and not wanted:
        del st.query_params[_LINK]
    return rulings


def _to_link(rulings: Rulings) -> str:
    values = ([getattr(ruling, name) for name in _LINKED_FIELDS] for ruling in rulings.rulings)
    return ",".join(":".join("" if value is None else str(value) for value in row) for row in values)


def _from_link(link: str) -> Rulings:
    rows = (zip(_LINKED_FIELDS, row.split(":"), strict=False) for row in link.split(","))
    return load_rulings({"rulings": [{name: value for name, value in row if value} for row in rows]})


def _keep(source: Source, rulings: Rulings) -> None:
    rulings.check_subjects(source.original.sailors)
    st.session_state[source.controls.key("rulings")] = rulings


def ask_for_finding(source: Source, found: Sequence[Finding]) -> Finding | None:
    options: dict[str, Finding | None] = {finding.title: finding for finding in found} | {_ALWAYS: None}
    look: dict[str, Any] = {"required": True, "label_visibility": "collapsed", "wrap": True}
    title = source.controls.ask(
        st.pills, "finding", "Finding", next(iter(options)), options=list(options), **look
    )
    finding = options.get(title, next(iter(options.values())))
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


def ask_for_ruling(study: Study, finding: Finding | None) -> None:
    """Opens on the ruling that would bring about the finding's alternative."""
    draft = finding.remedy if finding else Ruling(verdict="may not", event="lose_machine", probability=0.1)
    key = study.source.controls.key(f"draft.{_to_link(Rulings(rulings=(draft,)))}")
    verdicts = ["may", "may not", "must"] if finding else ["may not", "must"]
    events = _events(study.tiers.problem)
    with st.container(horizontal=True, vertical_alignment="center"):
        verdict = st.segmented_control(
            "The UAV",
            verdicts,
            default=draft.verdict,
            required=True,
            key=f"{key}.verdict",
            label_visibility="collapsed",
        )
        if verdict == "may":
            st.markdown("act as it does.")
        else:
            event, subject = st.selectbox(
                "Event",
                events,
                index=list(events).index((draft.event, draft.subject)),
                format_func=events.__getitem__,
                key=f"{key}.event",
                label_visibility="collapsed",
            )
    fields: dict[str, Any] = {"finding": draft.finding, "verdict": verdict}
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        if verdict != "may":
            chance = st.slider(
                "with a chance of at least" if verdict == "must" else "with a chance above",
                0.0,
                1.0,
                draft.probability,
                0.01,
                format="percent",
                key=f"{key}.chance",
            )
            fields |= {"event": event, "subject": subject, "probability": round(chance, 2)}
        ruling = Ruling.model_validate(fields)
        st.button("Make this ruling", type="primary", on_click=_rule, args=(study, ruling))


def _rule(study: Study, ruling: Ruling) -> None:
    try:
        _keep(study.source, (study.tiers.rulings or NO_RULINGS).adding(ruling))
    except InputError as error:
        st.toast(literal(error))


def list_rulings(study: Study) -> None:
    ruled = study.tiers.ruled
    for number, applied in enumerate(ruled.rulings if ruled else ()):
        own = applied.ruling in (study.tiers.rulings or NO_RULINGS).rulings
        if not (own or applied.in_force):
            continue
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            words = f"{ruling_text(applied)}. {applied.ruling.reason}"
            st.markdown(f"**{title_of(applied.ruling.finding)}.** {literal(words)}", width="stretch")
            if own:
                rest = (study.tiers.rulings or NO_RULINGS).without(applied.ruling)
                st.button(
                    "Withdraw",
                    f"withdraw:{number}",
                    on_click=_keep,
                    args=(study.source, rest),
                    type="tertiary",
                )


def ruling_files(source: Source, rulings: Rulings, norms: Rulings) -> None:
    def keep_rulings(loaded: Rulings) -> None:
        _keep(source, loaded)
        st.session_state[source.controls.key("rulings_from_file")] = True

    def keep_norms(loaded: Rulings) -> None:
        loaded.check_subjects(source.original.sailors)
        st.session_state[_OWN_NORMS] = loaded
        st.session_state[PAGE.key("norms")] = _FROM_FILE

    ask_for_file("rulings", "Load rulings", load_rulings, keep_rulings)
    if rulings.rulings:
        offer_file("Save your rulings", rulings, "rulings")
    ask_for_file("norms", "Load a norm set", partial(load_rulings, what="norm set"), keep_norms)
    if norms.rulings:
        offer_file("Save this norm set", norms, "norm-set")
