"""Which world is on the screen: a preset or a file, then the visitor's edits, then the sliders."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.shared.case import MAIN, Case
from dashboard.shared.files import held_file, remove_button
from dashboard.shared.text import literal
from dashboard.shared.visit import PageState
from fairness_core.rescue import PRESETS, Scenario, load_scenario
from fairness_core.rescue.problem import MISHAP_CLASSES
from fairness_core.rescue.sea.scenario import UAV, label

PRESET, OWN_WORLD = "rescue.preset", "your file"


def ask_for_case(page: PageState) -> Case:
    """Each preset is a case of its own, and so is a loaded scenario."""
    look: dict[str, Any] = {"format_func": str.capitalize, "label_visibility": "collapsed", "width": 140}
    worlds = [*PRESETS, *[OWN_WORLD] * bool(page.private().files)]
    name = page.choices.ask(st.selectbox, PRESET, "Preset", "trolley", options=worlds, **look)
    case = page.upload() if name == OWN_WORLD else page.sample(f"rescue.{name}")
    if case.private:
        st.markdown(f"**{literal(original(case).title or case.files[MAIN].upload.name)}**", width="content")
        remove_button(case)
    edited = "Your edited map, seen by you alone. Save it under Files."
    st.caption(edited if edits_of(case) else literal(original(case).teaches), width="stretch")
    return case


def original(case: Case) -> Scenario:
    """The file or the preset, as it came."""
    return held_file(case, MAIN, load_scenario) or load_scenario(case.name.removeprefix("rescue."))


def edits_of(case: Case) -> tuple[Scenario, ...]:
    """The map after each of the visitor's edits. No link can give these."""
    return case.contents.answers.get("edits", ())


def keep_edits(case: Case, edits: tuple[Scenario, ...]) -> None:
    case.set("edits", edits, work="your edited map" if edits else "")


def edited_map(case: Case) -> Scenario:
    return edits[-1] if (edits := edits_of(case)) else original(case)


def _row() -> DeltaGenerator:
    """Two sliders that stay side by side on a phone."""
    return st.container(horizontal=True, wrap=False)


def ask_for_numbers(case: Case) -> Scenario:
    scenario = edited_map(case)

    def slider(name: str, text: str, value: float, low: float, high: float, step: float, help: str) -> Any:
        limits: dict[str, Any] = {"min_value": min(low, value), "max_value": max(high, value), "step": step}
        return case.ask(st.slider, name, text, value, help=help, **limits)

    def worth(name: str, text: str, value: float, help: str) -> float:
        return slider(name, text, value, 0.1, 10.0, 0.1, help)

    with _row():
        costs = "A move costs 1, 2 in wind and 3 in a storm."
        battery = slider("battery", "Battery", scenario.battery, 1, 80, 1, costs)
        lands = "Gained if it lands, paid if it is lost."
        uav_worth = worth("worth_uav", "UAV's worth", scenario.uav_worth, lands)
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
    charged = case.ask(st.checkbox, "late_deaths", late, scenario.charge_late_deaths, help=loophole)
    return scenario.changed(
        battery=battery, uav_worth=uav_worth, discount=discount, charge_late_deaths=charged
    )


def ask_for_mishaps(case: Case, scenario: Scenario) -> Scenario:
    weighed = case.ask(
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
        classes[name] = case.ask(
            st.segmented_control,
            f"class_{letter}",
            "Losing the UAV" if name == UAV else f"Losing {literal(label(name))}",
            given[name],
            options=[*reversed(MISHAP_CLASSES), *["None"] * (name == UAV)],
            required=True,
        )
    return scenario.changed(mishaps={name: rank for name, rank in classes.items() if rank in MISHAP_CLASSES})
