"""Asks what the columns mean, and which of their values go together."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.audit import outcomes, probable
from dashboard.audit.criteria import SEVERAL
from dashboard.audit.data import SECOND, ask_for_saved_settings
from dashboard.audit.workspace import Data
from dashboard.shared.blocks import explained
from dashboard.shared.case import Case
from dashboard.shared.files import ask_for_table
from dashboard.shared.guessing import picked
from dashboard.shared.text import literal
from fairness_core.audit.guessing.outcomes import KIND
from fairness_core.audit.roles import Roles
from fairness_core.audit.steps import OUTCOMES
from fairness_core.base.errors import listed
from fairness_core.tables.options import columns_named

NO_DECISION = "none"
_DECISIONS = {"prediction": "A decision", "score": "A score", "selected": "Selected and total"}
_KINDS = _DECISIONS | {NO_DECISION: "No decision yet"}
_OUTCOMES = {step.name: step for step in OUTCOMES}


def ask_for_roles(data: Data) -> tuple[Roles, DeltaGenerator | None]:
    """Returns the roles, and the tab for the purpose's settings. Data with no decisions have no such tab.

    Every widget is drawn even if its tab is closed, so that a link's settings reach it.
    """
    own, has_decisions = data.is_upload, not data.start.stands_in
    names = ["Columns", "Groups and values"]
    names += ["Counts, weights and tiers", "Metrics and steps"] if has_decisions else ["Counts and weights"]
    names += ["Second file", "Saved settings"] * own
    main, values, amounts, *extras = st.tabs(names, key="audit-roles")
    purpose = extras.pop(0) if has_decisions else None
    with main:
        answers = _main(data)
        probable.ask_whether(data)
        st.dataframe(
            data.case.remember("preview", data.table.key, lambda: data.table.preview(4)),
            hide_index=True,
            alt="The first rows",
        )
    with amounts:
        answers |= _amounts(data, has_totals=bool(answers["total"]))
    if own:
        with extras[0]:
            answers |= _second_file(data)
        with extras[1]:
            ask_for_saved_settings(data.case)
    with values:
        answers |= _groups(data, answers["group"])
    # A guess that changes every figure must not hide in another tab.
    hidden = [
        f"{name} is split into bands at {edges}"
        for name, edges in answers["bands"].items()
        if isinstance(edges, str)
    ]
    if data.second and answers["join_on"]:
        hidden.append(f"{data.second.name} is joined by {answers['join_on']}")
    if own and data.is_saved:
        hidden.append("saved settings are in use")
    if hidden:
        main.caption(literal(f"In the other tabs: {'; '.join(hidden)}."))
    with explained():
        unasked = {"keep": {}, "stratum": None, "fold": None, "blank": _blanks(data, answers)}
        return data.start.roles.replaced(answers | unasked), purpose


def chosen_by_hand(case: Case) -> dict[str, Any]:
    """The columns that the visitor has picked here, which the guesser builds on."""
    kind = case.answer("kind")
    of_outcomes = {KIND: kind} | outcomes.picked_by_hand(case)
    if kind in _OUTCOMES:
        return picked(case, ["group", "count", "weight"]) | of_outcomes
    roles = ["group", "label", "count", "weight", "positive"]
    if kind == NO_DECISION:
        return picked(case, roles) | {"prediction": None}
    roles += [kind] if kind else _DECISIONS
    return picked(case, roles + ["total"] * ("selected" in roles)) | of_outcomes


def ask_for_kind(data: Data) -> str:
    """Asks what each row gives. Returns a role, or the name of the step that replaces the audit."""
    roles, kinds = (
        data.start.roles,
        _DECISIONS | {step.name: one.label for step, one in OUTCOMES.items()} | _KINDS,
    )
    usual = "selected" if roles.total else "score" if roles.score else "prediction"
    if data.start.stands_in in _OUTCOMES and not (roles.models or roles.total):
        usual = data.start.stands_in
    help = "A file with true labels and features, but no decision yet, can be used to train a model."
    look: dict[str, Any] = {"options": kinds, "format_func": kinds.get, "help": help}
    return data.case.ask(st.selectbox, "kind", "Each row gives", usual, **look)


def with_kind(data: Data) -> Data:
    """Returns the data with settings that name the step that replaces the audit, if the visitor chose one."""
    kind = ask_for_kind(data.quiet)
    return replace(data, start=data.start.model_copy(update={"stands_in": kind * (kind in _OUTCOMES)}))


def warn_of_lacking(data: Data) -> None:
    parts = [data.start.roles, *filter(None, (step.chosen(data.start) for step in OUTCOMES))]
    if lacking := [name for part in parts for name in columns_named(part) if not data.holder(name)]:
        st.warning(
            literal(
                f"The saved settings name {listed(lacking)}, which this file lacks. Choose the columns "
                "again under Data, or this audit will differ from the saved one."
            )
        )


def _blanks(data: Data, answers: dict[str, Any]) -> dict[str, str]:
    """What a blank means, for those columns that are still the decision or the label."""
    in_use = (answers["prediction"], answers["label"])
    return {name: meaning for name in in_use if (meaning := data.saved_for(data.start.roles.blank, name))}


def written_edges(edges: Sequence[float] | None) -> str:
    return ", ".join(f"{edge:.12g}" for edge in edges or ())


def _main(data: Data) -> dict[str, Any]:
    start, cells = data.start.roles, st.columns([3, 3, 3, 3] if data.start.stands_in else [3, 2, 2, 2, 2])
    answers: dict[str, Any] = dict.fromkeys(["prediction", "score", "selected", "total", "label"])
    with cells[0]:
        if probable.is_on(data):
            answers |= {"group": [], "probable": probable.ask_for_columns(data)}
        else:
            groups = _pick(
                data, "group", data.present(start.group), data.columns, placeholder="Choose columns"
            )
            answers |= {"group": groups, "probable": {}}
    with cells[1]:
        role = ask_for_kind(data)
    if role in _OUTCOMES:
        outcomes.ask_for_columns(_OUTCOMES[role], data, cells[2:])
        return answers | {"positive": ()}
    if role != NO_DECISION:
        with cells[2]:
            answers[role] = data.ask_for_column(role, getattr(start, role) or start.tier)
    with cells[3]:
        other = "total" if role == "selected" else "label"
        answers[other] = data.ask_for_column(other, getattr(start, other))
    if role != "selected":
        with cells[4]:
            classes = filter(None, (answers["prediction"], answers["label"]))
            values = [value for name in classes for value in data.values(name)]
            answers["positive"] = _pick(
                data, "positive", start.positive, values, placeholder="1, yes or true"
            )
    return answers


def _amounts(data: Data, *, has_totals: bool) -> dict[str, Any]:
    answers: dict[str, Any] = {"count": None, "tier": None}
    unasked = ["count"] * has_totals + ["tier"] * bool(data.start.stands_in)
    for cell, role in zip(st.columns(4), ("count", "weight", "person", "tier"), strict=True):
        if role not in unasked:
            with cell:
                answers[role] = data.ask_for_column(role, getattr(data.start.roles, role))
    return answers


def _second_file(data: Data) -> dict[str, Any]:
    st.caption(
        "Use a second file if the groups are stored separately from the decisions. After the files are "
        "joined, you can choose its columns as group columns."
    )
    second = ask_for_table(data.case, "Upload the second file", slot=SECOND)
    if second is None:
        return {"join_on": None}
    shared = [name for name in data.table.columns if second.has(name)]
    if not shared:
        st.error(
            literal(
                f"The two files have no column in common. The second has {listed(second.columns)}. Give "
                "the ID the same name in both."
            )
        )
    return {"join_on": data.ask_for_column("join_on", data.start.roles.join_on or shared[:1], options=shared)}


def _groups(data: Data, groups: list[str]) -> dict[str, Any]:
    start = data.start.roles
    bands, rename = dict(start.bands), dict(start.rename)
    for name in groups:
        saved = data.saved_for(start.bands, name)
        guess = data.edges(name)
        bands = {column: edges for column, edges in bands.items() if data.present(column) != [name]}
        if saved is not None or guess is not None:
            edges = saved or (() if data.is_saved else guess) or ()
            bands[name] = data.case.ask(
                st.text_input,
                f"bands.{name}",
                f"Split {literal(name)} into bands at",
                written_edges(edges),
                placeholder="Such as 25, 45, 65. Leave empty for no bands.",
                width=420,
            )
    bands = {column: edges for column, edges in bands.items() if edges and data.holder(column)}
    named = [name for name in groups if name not in bands]
    values = [value for name in named for value in data.values(name) if value]
    left, right = st.columns(2)
    with left:
        unknown = _pick(data, "unknown", start.unknown, values, accept_new_options=True)
    with right:
        known = _pick(data, "known", start.known, values)
    rename = {column: names for column, names in rename.items() if set(data.present(column)) - set(groups)}
    rename |= {name: merged for name in groups if (merged := _merges(data, name, bands.get(name)))}
    return {"bands": bands, "unknown": unknown, "known": known, "rename": rename}


def _merges(data: Data, column: str, edges: Any) -> dict[str, str]:
    """Asks which values to merge. There is a line for each new name, and always one empty line."""
    saved: dict[str, list[str]] = {}
    for old, new in (data.saved_for(data.start.roles.rename, column) or {}).items():
        saved.setdefault(new, []).append(old)
    lines = list(saved.items())
    values = data.values(column, edges)
    names: dict[str, str] = {}
    for line in range(len(lines) + 50):
        new, olds = lines[line] if line < len(lines) else ("", [])
        left, right = st.columns(2)
        with left:
            label = f"Merge or rename values of {literal(column)}"
            olds = _pick(
                data, "rename", olds, [v for v in values if v], name=f"merge.{column}.{line}", label=label
            )
        with right:
            new = data.case.ask(
                st.text_input, f"merged.{column}.{line}", "Their new name", new, disabled=not olds
            )
        if not olds and line >= len(lines):
            break
        names |= dict.fromkeys(olds, new.strip() or " or ".join(olds))
    return names


def _pick(data: Data, role: str, start: Sequence[str], values: Sequence[str], **overrides: Any) -> list[str]:
    choices = {"options": list(dict.fromkeys([*values, *start])), "placeholder": "None", **SEVERAL}
    return data.case.field(Roles, role, widget=st.multiselect, default=list(start), **choices | overrides)
