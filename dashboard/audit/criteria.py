"""The controls beside the findings."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from dashboard.audit.workspace import Data
from dashboard.shared.controls import Controls
from dashboard.shared.text import literal
from fairness_core.audit.certificate.step import CERTIFY
from fairness_core.audit.counts import Grid
from fairness_core.audit.guessing import Scale, score_scale
from fairness_core.audit.labels import group_name
from fairness_core.audit.metrics import METRICS, available
from fairness_core.audit.people import People
from fairness_core.audit.roles import Roles

_SLIDER, _TYPED, _MEDIAN = "A slider", "Typing it", "The median"


@dataclass(frozen=True)
class Way:
    """How the threshold is set."""

    how: str
    controls: Controls
    scale: Scale
    start: float


def ask_for_view(data: Data, grid: Grid) -> int:
    names = [group_name([grid.people.attributes[place].name for place in by]) for by in grid.groupings]
    if len(names) == 1:
        return 0
    certified = group_name(saved.by) if (saved := CERTIFY.chosen(data.start)) else None
    start = certified if certified in names else names[0]
    return names.index(data.controls.ask(st.selectbox, "by", "Compare by", start, options=names) or start)


def ask_for_sliders(data: Data, way: Way | None) -> dict[str, Any]:
    start, ask, answers = data.start.criteria, data.controls.ask, dict[str, Any](threshold=None)
    if way:
        answers["threshold"] = _threshold(way)
    answers["alpha"] = ask(
        st.slider,
        "alpha",
        "α, the significance level",
        start.alpha,
        min_value=min(0.005, start.alpha),
        max_value=max(0.25, start.alpha),
        step=0.005,
        format="%.3f",
        help="The accepted chance that an interval misses the truth. 0.05 gives 95% confidence.",
    )
    help_text = "The parity that you ask for. 80 echoes the four-fifths rule; 100 is no gap at all."
    answers["target"] = _bps_slider(data, "target", "BPS target", start.target, help=help_text)
    return answers


def ask_for_groups(data: Data, people: People) -> dict[str, list[str]]:
    """Also any saved choice on another column, so that no filter is out of sight."""
    names = {attribute.name: attribute.names for attribute in people.attributes}
    for column in data.present(list(data.start.roles.keep)):
        names.setdefault(column, tuple(data.values(column)))
    keep = {}
    for column, values in names.items():
        start = list(data.saved_for(data.start.roles.keep, column) or ())
        keep[column] = data.controls.ask(
            st.multiselect,
            f"keep.{column}",
            f"Groups of {literal(column)}",
            start,
            options=list(dict.fromkeys([*values, *start])),
            placeholder="All",
            wrap=True,
            select_all=False,
            help="Rows of other groups are left out of the whole audit.",
        )
    return {column: values for column, values in keep.items() if values}


def ask_for_the_rest(data: Data, people: People) -> dict[str, Any]:
    start, ask = data.start.criteria, data.controls.ask
    help_text = "Smaller groups are still shown, but are left out of ratios and the BPS."
    size = ask(
        st.number_input,
        "min_size",
        "Minimum group size",
        start.min_size,
        min_value=0,
        step=10,
        help=help_text,
    )
    help_text = "The same, as a share of the people. Local Law 144 allows 2."
    limits = {"min_value": 0.0, "max_value": 50.0, "step": 0.5, "help": help_text}
    share = ask(st.number_input, "min_share", "Minimum share, %", round(100 * start.min_share, 10), **limits)
    reference = {}
    for attribute in people.attributes:
        saved = data.saved_for(start.reference, attribute.name)
        reference[attribute.name] = data.controls.pick_or_none(
            f"reference.{attribute.name}",
            f"Reference group of {literal(attribute.name)}",
            saved,
            options=list(dict.fromkeys([*attribute.names, *([saved] if saved else [])])),
            none="The highest",
        )
    return {
        "min_size": size,
        "min_share": round(share / 100, 12),
        "reference": {column: group for column, group in reference.items() if group is not None},
        "require": _required(data, people),
    }


def _required(data: Data, people: People) -> dict[str, float]:
    start = data.start.criteria
    metrics = data.controls.ask(
        st.multiselect,
        "require",
        "Metrics with a required BPS",
        list(start.require),
        options=list(dict.fromkeys([*available(people.label is not None), *start.require])),
        format_func=lambda metric: METRICS[metric].short,
        placeholder="None",
        wrap=True,
        select_all=False,
        help="Each gets a target of its own, which a model must be shown to meet.",
    )
    return {
        metric: _bps_slider(
            data, f"require.{metric}", f"Required {METRICS[metric].in_text} BPS", start.target_for(metric)
        )
        for metric in metrics
    }


def _bps_slider(data: Data, name: str, label: str, start: float, **options: Any) -> float:
    stops = {"min_value": 0.0, "max_value": 100.0, "step": 1.0, "format": "%g"}
    return data.controls.ask(st.slider, name, label, float(start), **stops, **options)


def set_threshold(data: Data, score: str, cut: float) -> None:
    """As if it had been typed. Call it from a widget's callback."""
    controls = data.controls.within(score)
    st.session_state[controls.key("cut")] = _TYPED
    st.session_state[controls.key("typed")] = cut
    st.rerun()  # of the whole page, since the way is asked outside the sliders' fragment


def ask_for_way(data: Data, roles: Roles, people: People) -> Way | None:
    if not people.scores:
        return None
    name, score = next(iter(people.scores.items()))
    scale = data.remember("scale", roles.model_dump_json(), lambda: score_scale(score))
    saved, controls = data.start.criteria.threshold, data.controls.within(name)
    start = saved if isinstance(saved, float) else scale.start
    usual = _MEDIAN if saved == "median" else _SLIDER if scale.stops_at(start) else _TYPED
    how = controls.ask(st.selectbox, "cut", "Set the threshold by", usual, options=[_SLIDER, _TYPED, _MEDIAN])
    return Way(how, controls, scale, start)


def _threshold(way: Way) -> float | str:
    if way.how == _MEDIAN:
        st.caption("A score above the median is a positive decision.")
        return "median"
    ask, scale, label = way.controls.ask, way.scale, "Score threshold"
    shown = {"step": scale.step, "format": "%g", "help": "A score at or above it is a positive decision."}
    if way.how == _TYPED:
        return ask(st.number_input, "typed", label, way.start, **shown)
    start = way.start if scale.stops_at(way.start) else scale.start
    slid = ask(st.slider, "threshold", label, start, min_value=scale.low, max_value=scale.high, **shown)
    return float(f"{slid:.12g}")
