"""Asks what an uploaded log's columns are."""

from functools import partial
from typing import Any

import streamlit as st

from dashboard.shared.case import Case
from dashboard.shared.guessing import ask_what_is_open, picked
from dashboard.shared.text import literal
from fairness_core.bandit import guessing
from fairness_core.bandit.log import MAX_ARMS
from fairness_core.bandit.options import LogRoles, typed_shares
from fairness_core.base.prose import joined
from fairness_core.tables import Table
from fairness_core.tables.values.groups import likely_unknown
from sample_data import checkout

LABELS = {
    "unknown": "Means “group not given”",
    "reward_range": "Lowest” and “Highest possible reward",
    "guardrail": "Guardrails",
    "cost_guardrail": "Less is better",
}
"""For messages: the controls that are not named as their options are."""
_ROLES = ("group", "action", "reward", "propensity")
_OPTIONS = {name: keyword.option for name, keyword in LogRoles.keywords().items()}
_MOST_FEATURES = 6
_GUARDRAILS = "Other outcomes that must not get worse for any group."


def ask_about_the_shop(case: Case) -> dict[str, Any]:
    left, right = st.columns([3, 2])
    features = _several(case, left, "feature", checkout.ROLES["feature"], list(checkout.ROLES["feature"]))
    return {
        "feature": features,
        "guardrail": _several(case, right, "guardrail", ["retained"], help=_GUARDRAILS),
    }


def ask_for_roles(case: Case, table: Table) -> dict[str, Any] | None:
    """Returns the options of `LogRoles`, once the group, the arm and the reward are known."""
    with st.expander("Columns, guardrails and features", expanded=_main_columns(case.quiet, table) is None):
        if (roles := _main_columns(case, table)) is None:
            st.info("Answer the questions above, or choose the columns of the group, the arm and the reward.")
            st.dataframe(table.preview(5), hide_index=True, alt="The first rows of the file")
            return None
        first, second = st.columns(4), st.columns(4)
        roles |= _ask_about_the_reward(case.within(roles["reward"]), table, roles["reward"], first)
        roles |= _ask_about_people(case, table, roles, second)
        roles |= _ask_for_more_columns(case, table, roles)
        with second[3]:
            roles |= _ask_about_chances(case, table, roles)
    st.caption(literal(_read_back(roles)))
    return roles


def _read_back(roles: dict[str, Any]) -> str:
    """Returns a summary of the chosen columns, which stays visible when their controls are folded away."""
    shares = ", ".join(f"{arm} {share}" for arm, share in roles.get("allocation", {}).items())
    said = f"Groups: {', '.join(roles['group'])}. Arms: {roles['action']}" + f" ({shares})" * bool(shares)
    said += f". Reward: {roles['reward']}, {_range(roles['reward_range'])}"
    said += "." if roles["cap"] is None else f", with a cap of {roles['cap']:,.12g}."
    for kind, change in (("guardrail", "fall"), ("cost_guardrail", "rise")):
        for name, ends in roles[kind].items():
            said += f" Guardrail: {name}, {_range(ends)}, must not {change}."
    said += " Check that each range includes every value that was possible."
    said += f" Features: {joined(roles['feature'], _MOST_FEATURES)}." * bool(roles["feature"])
    said += f" Rows whose group is {', '.join(roles['unknown'])} are left out." * bool(roles["unknown"])
    return said + f" The column {roles['person']} identifies people." * bool(roles["person"])


def _range(ends: list[float]) -> str:
    return f"from {ends[0]:,.12g} to {ends[1]:,.12g}"


def _main_columns(case: Case, table: Table) -> dict[str, Any] | None:
    """Asks for the four main columns. Returns None while a question about them is open."""
    guess = ask_what_is_open(case, table, guessing.guess_columns, picked(case, _ROLES))
    guesses, roles = guess.sure, dict[str, Any]()
    for place, role in zip(case.columns(4), _ROLES, strict=True):
        option = _OPTIONS[role]
        question: dict[str, Any] = {"options": table.columns, "help": option.help}
        with place:
            if role == "propensity":
                roles[role] = case.pick_or_none(
                    role, option.label, guesses.get(role), none="No column", **question
                )
            else:
                roles[role] = case.ask(st.selectbox, role, option.label, guesses.get(role), **question)
    return roles if roles["group"] and roles["action"] and roles["reward"] and not guess.questions else None


def _ask_for_range(case: Case, table: Table, column: str, noun: str, places: Any) -> tuple[list[float], bool]:
    """Asks for the lowest and highest possible values, and whether less is better."""
    ends = case.remember(
        "range", (table.key, column), lambda: guessing.guess_reward_range(table, column), most=12
    )
    given = [
        case.ask(place.number_input, end, literal(f"{end} possible {noun}"), value, step=1.0, format="%g")
        for place, end, value in zip(places, ("Lowest", "Highest"), ends, strict=False)
    ]
    label = _OPTIONS["minimise"].label + f" for {literal(noun)}" * (noun != "reward")
    return given, case.ask(places[2].checkbox, "minimise", label, guessing.sounds_like_a_cost(column))


def _ask_about_the_reward(case: Case, table: Table, reward: str, places: Any) -> dict[str, Any]:
    ends, minimise = _ask_for_range(case, table, reward, "reward", (places[0], places[1], places[3]))
    with places[2]:
        cap = case.field(LogRoles, "cap", placeholder="None", min_value=None, max_value=None)
    return {"reward_range": ends, "minimise": minimise, "cap": cap}


def _ask_about_people(case: Case, table: Table, roles: dict[str, Any], places: Any) -> dict[str, Any]:
    others = [name for name in table.columns if name not in roles.values()]
    help = "More group columns. No group in any of these columns may be harmed."
    groups = [
        roles["group"],
        *_several(case, places[0], "more_groups", others, label="Also protect", help=help),
    ]
    names = [
        case.remember("groups", (table.key, group), partial(guessing.group_names, table, group), most=12)
        for group in groups
    ]
    unknown = case.within(roles["group"]).ask(
        places[1].multiselect,
        "unknown",
        LABELS["unknown"],
        list(dict.fromkeys(code for each in names for code in likely_unknown(each))),
        options=list(dict.fromkeys(name for each in names for name in each)),
        placeholder="Only blanks",
        help="Rows with these values are counted and left out. A code such as -9 is chosen for you.",
    )
    option, others = _OPTIONS["person"], [name for name in others if name not in groups]
    repeated = case.remember("person", table.key, lambda: guessing.guess_person(table))
    with places[2]:
        person = case.pick_or_none(
            "person", option.label, repeated, options=others, none="One row each", help=option.help
        )
    return {"group": groups, "unknown": unknown, "person": person}


def _ask_for_more_columns(case: Case, table: Table, roles: dict[str, Any]) -> dict[str, Any]:
    taken = [roles[role] for role in ("action", "reward", "propensity", "person")]
    others, (left, right) = [name for name in table.columns if name not in taken], st.columns(2)
    guardrails = _several(
        case, left, "guardrail", [one for one in others if one not in roles["group"]], help=_GUARDRAILS
    )
    features = _several(case, right, "feature", [name for name in others if name not in guardrails])
    found: dict[str, Any] = {"feature": features, "guardrail": {}, "cost_guardrail": {}}
    for name in guardrails:
        places = st.columns([1, 1, 2], vertical_alignment="bottom")
        ends, minimise = _ask_for_range(case.within(name), table, name, name, places)
        found["cost_guardrail" if minimise else "guardrail"][name] = ends
    return found


def _ask_about_chances(case: Case, table: Table, roles: dict[str, Any]) -> dict[str, Any]:
    if roles["propensity"]:
        return {"min_propensity": case.field(LogRoles, "min_propensity", placeholder="Not known")}
    action, option = roles["action"], _OPTIONS["allocation"]
    arms = case.remember("arms", (table.key, action), lambda: guessing.arm_names(table, action))
    order = " / ".join(arms[:MAX_ARMS])
    help = literal(
        f"The planned shares of {order}, in that order, such as 80/10/10. Leave it empty if they were equal."
    )
    typed = case.within(action).ask(
        st.text_input, "allocation", option.label, "", placeholder="Equal", help=help
    )
    if typed.strip():
        st.caption(literal(order))
    return {"allocation": typed_shares("allocation", typed, arms) if typed.strip() else {}}


def _several(case: Case, place: Any, name: str, options: Any, default: Any = (), **look: str) -> list[str]:
    words = {"label": _OPTIONS[name].label, "help": _OPTIONS[name].help} if name in _OPTIONS else {}
    look = words | look
    return case.ask(
        place.multiselect,
        name,
        look.pop("label"),
        list(default),
        options=options,
        placeholder="None",
        help=look["help"],
    )
