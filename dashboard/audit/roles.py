"""Asks what the columns mean, and which of their values go together."""

from typing import Any

import streamlit as st

from dashboard.audit.data import SECOND, ask_for_saved_settings
from dashboard.audit.workspace import Data
from dashboard.shared.blocks import explained
from dashboard.shared.text import literal
from dashboard.shared.upload import ask_for_table
from fairness_core.audit.joining import columns_named
from fairness_core.audit.roles import Roles
from fairness_core.base.errors import listed

_DECISIONS, _SCORES, _TOTALS = "A decision", "A score", "Selected and total"


def ask_for_roles(data: Data) -> Roles:
    own = data.is_upload
    label = "Check the columns" if data.is_saved else "Check the columns: these are guesses"
    with st.expander(label if own else "The columns of this data", expanded=own):
        roles = _ask(data, own)
    start = data.start.roles
    if lacking := [name for name in columns_named(start) if not data.holder(name)]:
        st.warning(
            literal(
                f"The saved settings name {listed(lacking)}, which this file lacks. Choose again above, "
                "or this audit will differ from the saved one."
            )
        )
    return roles


def _ask(data: Data, own: bool) -> Roles:
    """Every widget is drawn whether it is in sight or not, so that a link's settings reach it."""
    names = ["Columns", "Groups and values", "Counts and weights", *(["Second file", "Saved settings"] * own)]
    main, values, amounts, *extras = st.tabs(names, key="audit-roles")
    with main:
        answers = _main(data)
        st.dataframe(
            data.remember("preview", None, lambda: data.table.preview(4)),
            hide_index=True,
            alt="The first rows",
        )
    with amounts:
        answers |= _amounts(data, has_totals=bool(answers["total"]))
    if own:
        with extras[0]:
            answers |= _second_file(data)
        with extras[1]:
            ask_for_saved_settings()
    with values:
        answers |= _groups(data, answers["group"])
    # A guess that changes every figure must not hide in another tab.
    hidden = [f"{answers[role]} is the {role}" for role in ("count", "weight", "person") if answers[role]]
    hidden += [
        f"{name} is cut at {edges}" for name, edges in answers["bands"].items() if isinstance(edges, str)
    ]
    if data.second and answers["join_on"]:
        hidden.append(f"{data.second.name} is joined by {answers['join_on']}")
    if own and data.is_saved:
        hidden.append("saved settings are in use")
    if hidden:
        main.caption(literal(f"In the other tabs: {'; '.join(hidden)}."))
    with explained():
        return data.start.roles.replaced(answers | {"keep": {}, "stratum": None, "tier": None, "fold": None})


def ask_for_column(data: Data, name: str, label: str, default: Any, **options: Any) -> str | None:
    start = next(iter(data.present(default)), None)
    options.setdefault("options", data.columns)
    return data.controls.pick_or_none(name, label, start, **options)


def _main(data: Data) -> dict[str, Any]:
    start, ask = data.start.roles, data.controls.ask
    kind = _TOTALS if start.total else _SCORES if start.score else _DECISIONS
    answers: dict[str, Any] = dict.fromkeys(["prediction", "score", "selected", "total", "label"])
    cells = st.columns([3, 2, 2, 2, 2])
    with cells[0]:
        help_text = "Attributes such as sex or race. With two or more, their intersection is audited too."
        groups = {
            "options": data.columns,
            "help": help_text,
            "placeholder": "Choose columns",
            "select_all": False,
            "wrap": True,
        }
        answers["group"] = ask(st.multiselect, "group", "Group columns", data.present(start.group), **groups)
    with cells[1]:
        kind = ask(st.selectbox, "kind", "Each row gives", kind, options=[_DECISIONS, _SCORES, _TOTALS])
    role, label = {
        _DECISIONS: ("prediction", "Decision"),
        _SCORES: ("score", "Score"),
        _TOTALS: ("selected", "Selected"),
    }[kind]
    with cells[2]:
        answers[role] = ask_for_column(data, role, f"{label} column", getattr(start, role) or start.tier)
    with cells[3]:
        if kind == _TOTALS:
            answers["total"] = ask_for_column(data, "total", "Total column", start.total)
            return answers
        help_text = "What really happened. Without it, the audit is of selection rates alone."
        answers["label"] = ask_for_column(data, "label", "True label column", start.label, help=help_text)
    with cells[4]:
        answers["positive"] = _pick(
            data,
            "positive",
            "Positive values",
            start.positive,
            [
                value
                for role in ("prediction", "label")
                if answers[role]
                for value in data.values(answers[role])
            ],
            placeholder="1, yes or true",
            help="The positive class, in the decision and in the true label. All other values are negative.",
        )
    return answers


def _amounts(data: Data, *, has_totals: bool) -> dict[str, Any]:
    questions = {
        "count": ("Count column", "How many people each row stands for."),
        "weight": ("Survey weight column", "Rates are weighted, and intervals become approximate."),
        "person": (
            "Person ID column",
            "Where several rows are about one person, so that they are not independent.",
        ),
    }
    answers: dict[str, Any] = {"count": None}
    for cell, (role, (label, help_text)) in zip(st.columns(3), questions.items(), strict=True):
        if role != "count" or not has_totals:
            with cell:
                answers[role] = ask_for_column(
                    data, role, label, getattr(data.start.roles, role), help=help_text
                )
    return answers


def _second_file(data: Data) -> dict[str, Any]:
    st.caption("Demographics kept apart from the decisions. Once joined, its columns can be group columns.")
    second = ask_for_table(SECOND, "Upload the second file")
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
    start = data.start.roles.join_on or shared[:1]
    return {
        "join_on": ask_for_column(
            data, f"join.{second.key[:8]}", "The ID in both files", start, options=shared
        )
    }


def _groups(data: Data, groups: list[str]) -> dict[str, Any]:
    start = data.start.roles
    bands, rename = dict(start.bands), dict(start.rename)
    for name in groups:
        saved = data.saved_for(start.bands, name)
        guess = data.edges(name)
        bands = {column: edges for column, edges in bands.items() if data.present(column) != [name]}
        if saved is not None or guess is not None:
            edges = saved or (() if data.is_saved else guess) or ()
            bands[name] = data.controls.ask(
                st.text_input,
                f"bands.{name}",
                f"Cut {literal(name)} into bands at",
                ", ".join(f"{edge:.12g}" for edge in edges),
                placeholder="Such as 25, 45, 65. Empty keeps each value apart.",
                width=420,
            )
    bands = {column: edges for column, edges in bands.items() if edges and data.holder(column)}
    named = [name for name in groups if name not in bands]
    values = [value for name in named for value in data.values(name) if value]
    left, right = st.columns(2)
    with left:
        help_text = "Counted, but in no group, as blanks and “Decline to state” already are."
        unknown = _pick(
            data,
            "unknown",
            "Values that mean unknown",
            start.unknown,
            values,
            help=help_text,
            accept_new_options=True,
        )
    with right:
        help_text = "To audit an answer such as “Decline to state” as a group."
        known = _pick(data, "known", "Values to keep as groups", start.known, values, help=help_text)
    rename = {column: names for column, names in rename.items() if set(data.present(column)) - set(groups)}
    rename |= {name: merged for name in groups if (merged := _merges(data, name, bands.get(name)))}
    return {"bands": bands, "unknown": unknown, "known": known, "rename": rename}


def _merges(data: Data, column: str, edges: Any) -> dict[str, str]:
    """A line for each new name, and always an empty one to fill in."""
    saved: dict[str, list[str]] = {}
    for old, new in (data.saved_for(data.start.roles.rename, column) or {}).items():
        saved.setdefault(new, []).append(old)
    lines = list(saved.items())
    values = data.band_names(column, edges) if edges else data.values(column)
    names: dict[str, str] = {}
    for line in range(len(lines) + 50):
        new, olds = lines[line] if line < len(lines) else ("", [])
        left, right = st.columns(2)
        with left:
            label = f"Merge or rename values of {literal(column)}"
            olds = _pick(data, f"merge.{column}.{line}", label, olds, [v for v in values if v])
        with right:
            new = data.controls.ask(
                st.text_input, f"merged.{column}.{line}", "Their new name", new, disabled=not olds
            )
        if not olds and line >= len(lines):
            break
        names |= dict.fromkeys(olds, new.strip() or " or ".join(olds))
    return names


def _pick(data: Data, name: str, label: str, start: Any, values: list[str], **options: Any) -> list[str]:
    choices = {
        "options": list(dict.fromkeys([*values, *start])),
        "placeholder": "None",
        "select_all": False,
        "wrap": True,
    }
    return data.controls.ask(st.multiselect, name, label, list(start), **(choices | options))
