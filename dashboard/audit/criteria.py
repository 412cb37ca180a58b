"""The controls beside the findings."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import streamlit as st

from dashboard.audit.workspace import Data
from dashboard.shared.case import Case
from dashboard.shared.text import literal
from fairness_core.audit.case import AuditCase
from fairness_core.audit.certificate.step import CERTIFY
from fairness_core.audit.findings.verdicts import worst_first
from fairness_core.audit.guessing.starts import Scale, score_scale
from fairness_core.audit.labels import group_name
from fairness_core.audit.metrics import METRICS, available
from fairness_core.audit.people import People
from fairness_core.audit.roles import Roles
from fairness_core.audit.training.step import TRAIN
from fairness_core.base.errors import InputError

_SLIDER, _TYPED, _MEDIAN = _WAYS = "A slider", "Typing it", "The median"
_BPS_STOPS: dict[str, Any] = {"min_value": 0.0, "max_value": 100.0, "step": 1.0, "format": "%g"}
SEVERAL: dict[str, Any] = {"wrap": True, "select_all": False}


def short_name(metric: str) -> str:
    return METRICS[metric].short


def ask_for_view(data: Data, people: People, audited: AuditCase | None = None) -> int:
    columns = [attribute.name for attribute in people.attributes]
    if len(columns) == 1:
        return 0
    names, saved = [*columns, group_name(columns)], CERTIFY.chosen(data.start) or TRAIN.chosen(data.start)
    start = group_name(saved.by) if saved and group_name(saved.by) in names else names[0]
    if data.is_guessed and audited:
        key = (audited.criteria.purpose, audited.criteria.adverse)
        start = audited.remember("worst column", key, lambda: _worst_column(data, audited)) or start
    return names.index(data.case.ask(st.selectbox, "by", "Compare by", start, options=names))


def _worst_column(data: Data, audited: AuditCase) -> str | None:
    """Returns the worst group column at the sliders' starting values, so that the view does not jump."""
    with suppress(InputError):
        score = audited.model().score
        cut = None if score is None else audited.criteria.threshold or score_scale(score).start
        result = data.audit(audited.changed(criteria=audited.criteria.replaced({"threshold": cut})))
        return next(audit.by[0] for audit in worst_first(result) if len(audit.by) == 1)
    return None


def ask_for_sliders(data: Data) -> dict[str, Any]:
    start, field = data.start.criteria, data.case.field
    stops = {"min_value": min(0.005, start.alpha), "max_value": max(0.25, start.alpha), "step": 0.005}
    return {
        "alpha": field(start, "alpha", widget=st.slider, format="%.3f", **stops),
        "target": field(start, "target", widget=st.slider, **_BPS_STOPS),
    }


def ask_for_groups(data: Data, people: People) -> dict[str, list[str]]:
    """Asks which groups to keep. Saved filters on other columns are shown too, so that none is hidden."""
    names = {attribute.name: attribute.names for attribute in people.attributes}
    groups = set(names)
    for column in data.present(list(data.start.roles.keep)):
        names.setdefault(column, data.values(column))
    keep = {}
    for column, values in names.items():
        start = list(data.saved_for(data.start.roles.keep, column) or ())
        kind = "groups" if column in groups else "values"
        keep[column] = data.case.ask(
            st.multiselect,
            f"keep.{column}",
            f"{kind.capitalize()} of {literal(column)}",
            start,
            options=list(dict.fromkeys([*values, *start])),
            placeholder="All",
            help=f"Choose the {kind} to keep. Rows with other {kind} are left out of the whole audit.",
            **SEVERAL,
        )
    return {column: values for column, values in keep.items() if values}


def ask_for_sizes(data: Data) -> dict[str, Any]:
    start, case = data.start.criteria, data.case
    size = case.field(start, "min_size", step=10)
    help = "Groups with a smaller share of the people are left out of the ratios. Local Law 144 allows 2%."
    limits: dict[str, Any] = {"min_value": 0.0, "max_value": 50.0, "step": 0.5, "help": help}
    share = case.ask(
        st.number_input, "min_share", "Minimum share, %", round(100 * start.min_share, 10), **limits
    )
    return {"min_size": size, "min_share": round(share / 100, 12)}


def ask_for_references(data: Data, people: People, usual: str = "The highest") -> dict[str, str]:
    start, case, reference = data.start.criteria, data.case, {}
    for attribute in people.attributes:
        saved = data.saved_for(start.reference, attribute.name)
        reference[attribute.name] = case.pick_or_none(
            f"reference.{attribute.name}",
            f"Reference group of {literal(attribute.name)}",
            saved,
            options=list(dict.fromkeys([*attribute.names, *filter(None, [saved])])),
            none=usual,
        )
    return {column: group for column, group in reference.items() if group is not None}


def ask_for_the_rest(data: Data, people: People) -> dict[str, Any]:
    start, case = data.start.criteria, data.case
    answers = ask_for_sizes(data) | {"reference": ask_for_references(data, people)}
    required = case.field(
        start,
        "require",
        widget=st.multiselect,
        default=list(start.require),
        options=list(dict.fromkeys([*available(people.label is not None), *start.require])),
        format_func=short_name,
        placeholder="None",
        help="Each of these metrics gets its own target. The model passes only if the data show that it "
        "meets them all.",
        **SEVERAL,
    )
    labels = {metric: f"Required {METRICS[metric].in_text} BPS" for metric in required}
    return answers | {
        "require": {
            metric: case.ask(st.slider, f"require.{metric}", label, start.target_for(metric), **_BPS_STOPS)
            for metric, label in labels.items()
        },
    }


def set_threshold(score: Case, cut: float | str | None) -> None:
    """Sets the threshold as if the user had typed it. `score` is the case within the score column's name."""
    score.set("cut", _MEDIAN if cut == "median" else _TYPED)
    if isinstance(cut, float):
        score.set("typed", cut)
        score.forget("threshold")


def ask_for_way(data: Data, roles: Roles, people: People) -> Callable[[Data], float | str | None]:
    """Asks how the threshold is set, and returns the function that asks for the threshold itself."""
    if not people.scores:
        return lambda data: None
    name, score = next(iter(people.scores.items()))
    scale = data.under(roles).remember("scale", None, lambda: score_scale(score))
    saved, case = data.start.criteria.threshold, data.case.within(name)
    start = saved if isinstance(saved, float) else scale.start
    usual = _MEDIAN if saved == "median" else _SLIDER if scale.stops_at(start) else _TYPED
    how = case.ask(st.selectbox, "cut", "Set the threshold by", usual, options=_WAYS)

    def ask_for_threshold(data: Data) -> float | str:
        data.case.set("threshold in use", cut := _threshold(data.case.within(name), how, scale, start))
        return cut

    return ask_for_threshold


def _threshold(case: Case, how: str, scale: Scale, start: float) -> float | str:
    """Asks for the threshold. The slider and the typed field share one value."""
    if how == _MEDIAN:
        if not case.is_quiet:
            st.caption("A score above the median is a positive decision.")
        return "median"
    shown: dict[str, Any] = {"label": "Score threshold", "step": scale.step, "format": "%g"}
    shown["help"] = "A score at or above the threshold is a positive decision."
    if how == _TYPED:
        start = case.answer("threshold", start)
        return case.ask(
            st.number_input, "typed", default=start, on_change=lambda: case.forget("threshold"), **shown
        )
    start = scale.nearest(case.answer("typed", start))
    shown |= {"min_value": scale.low, "max_value": scale.high, "on_change": lambda: case.forget("typed")}
    return float(f"{case.ask(st.slider, 'threshold', default=start, **shown):.12g}")
