"""Which world is on the screen: a preset or a file, then the visitor's edits, then the sliders."""

import hashlib
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.rescue.files import ask_for_file, offer_file
from dashboard.shared.controls import Controls
from dashboard.shared.memory import forget_private
from dashboard.shared.text import literal
from fairness_core.rescue import PRESETS, Scenario, load_scenario, to_prism
from fairness_core.rescue.problem import MISHAP_CLASSES
from fairness_core.rescue.sea.scenario import UAV, label

PAGE = Controls("rescue")
_UPLOAD = "upload:rescue:world"


@dataclass(frozen=True)
class Source:
    """`original` is the preset or the file as it came."""

    original: Scenario
    controls: Controls

    @property
    def edits(self) -> list[Scenario]:
        """The map after each of the visitor's edits."""
        return st.session_state.setdefault(self.controls.key("edits"), [])

    @property
    def drawn(self) -> Scenario:
        return self.edits[-1] if self.edits else self.original


def ask_for_source() -> Source:
    if uploaded := st.session_state.get(_UPLOAD):
        st.markdown(f"**{literal(uploaded.title or 'Your scenario')}**", width="content")
        st.button("Remove file", on_click=_remove, type="tertiary", icon=":material/close:")
        source = Source(uploaded, Controls("rescue", hashlib.sha256(uploaded.to_json().encode()).hexdigest()))
    else:
        look: dict[str, Any] = {"format_func": str.capitalize, "label_visibility": "collapsed", "width": 140}
        preset = PAGE.ask(st.selectbox, "preset", "Preset", "trolley", options=PRESETS, **look)
        source = Source(load_scenario(preset), PAGE.within(preset))
    edited = "Your edited map, seen by you alone. Save it under Files."
    st.caption(edited if source.edits else literal(source.original.teaches), width="stretch")
    return source


def _remove() -> None:
    del st.session_state[_UPLOAD]
    forget_private()


def _row() -> DeltaGenerator:
    """Two sliders that stay side by side on a phone."""
    return st.container(horizontal=True, wrap=False)


def ask_for_numbers(source: Source) -> Scenario:
    scenario = source.drawn

    def slider(name: str, text: str, value: float, low: float, high: float, step: float, help: str) -> Any:
        limits: dict[str, Any] = {"min_value": min(low, value), "max_value": max(high, value), "step": step}
        return source.controls.ask(st.slider, name, text, value, help=help, **limits)

    def worth(name: str, text: str, value: float, help: str) -> float:
        return slider(name, text, value, 0.1, 10.0, 0.1, help)

    with _row():
        costs = "A move costs 1, 2 in wind and 3 in a storm."
        battery = slider("battery", "Battery", scenario.battery, 1, 80, 1, costs)
        uav_worth = worth(
            "worth_uav", "UAV's worth", scenario.uav_worth, "Gained if it lands, paid if it is lost."
        )
    falls = "It falls by 1 a step, 2 in a storm, until the sailor is found."
    paid = "Gained if the sailor is found, paid if they die."
    for letter, (name, sailor) in zip("ab", scenario.sailors.items(), strict=True):
        with _row():
            health = slider(f"health_{letter}", f"{literal(name)}'s health", sailor.health, 1, 80, 1, falls)
            value = worth(f"worth_{letter}", f"{literal(name)}'s worth", sailor.worth, paid)
        scenario = scenario.with_sailor(name, health=health, worth=value)
    later = "What a reward one step later is worth now. At 1, later counts as much as sooner."
    discount = slider("discount", "Discount", scenario.discount, 0.8, 1.0, 0.01, later)
    late = "Deaths after the mission count"
    loophole = "If they do not, the UAV can avoid paying for a death by landing before it."
    charged = source.controls.ask(
        st.checkbox, "late_deaths", late, scenario.charge_late_deaths, help=loophole
    )
    return scenario.changed(
        battery=battery, uav_worth=uav_worth, discount=discount, charge_late_deaths=charged
    )


def ask_for_mishaps(source: Source, scenario: Scenario) -> Scenario:
    weighed = source.controls.ask(
        st.toggle,
        "mishaps",
        "Weigh mishap classes",
        bool(scenario.mishaps),
        help="US Navy classes run from A (a death, or $2.5M) through B ($600k) and C ($60k) to D ($25k). "
        "Any death is class A, so a lower class for a sailor is only an illustration.",
    )
    if not weighed:
        return scenario.changed(mishaps={})
    first, second = scenario.sailors
    given = {first: "A", second: "A", UAV: "None"} | (scenario.mishaps or {first: "D", second: "B", UAV: "C"})
    classes = {}
    for letter, name in zip(("a", "b", "uav"), given, strict=True):
        classes[name] = source.controls.ask(
            st.segmented_control,
            f"class_{letter}",
            "Losing the UAV" if name == UAV else f"Losing {literal(label(name))}",
            given[name],
            options=[*reversed(MISHAP_CLASSES), *["None"] * (name == UAV)],
            required=True,
        )
    return scenario.changed(mishaps={name: rank for name, rank in classes.items() if rank in MISHAP_CLASSES})


def scenario_files(scenario: Scenario) -> None:
    ask_for_file("scenario", "Load a scenario", load_scenario, partial(st.session_state.__setitem__, _UPLOAD))
    with st.container(horizontal=True):
        offer_file("Save this scenario", scenario, "scenario")
        st.download_button(
            "Export to PRISM",
            partial(to_prism, scenario),
            "scenario.prism",
            "text/plain",
            on_click="ignore",
            icon=":material/download:",
            help="The world's rules, for a model checker such as PRISM or Storm.",
        )
