"""Builds the world on the screen from a preset or a file, the visitor's map edits and the sliders."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.shared.case import MAIN, Case
from dashboard.shared.files import held_file, remove_button
from dashboard.shared.text import literal
from dashboard.shared.visit import PageState
from fairness_core.rescue import PRESETS, Scenario, load_scenario
from fairness_core.rescue.problem import MISHAP_CLASSES
from fairness_core.rescue.sea.scenario import UAV, differs_from, label

PRESET, OWN_WORLD = "rescue.preset", "your file"


def ask_for_case(page: PageState) -> Case:
    """Returns the case of the chosen world. Each preset has its own case, and so does a loaded scenario."""
    look: dict[str, Any] = {"format_func": str.capitalize, "label_visibility": "collapsed", "width": 140}
    worlds = [*PRESETS, *[OWN_WORLD] * bool(page.private().files)]
    name = page.choices.ask(st.selectbox, PRESET, "Preset", "trolley", options=worlds, **look)
    return page.upload() if name == OWN_WORLD else page.sample(f"rescue.{name}")


def show_lesson(case: Case, scenario: Scenario) -> None:
    """Shows the world's lesson, unless the visitor has changed the world that the lesson describes."""
    text = literal(scenario.teaches)
    if edits_of(case):
        text = "You edited this map. Only you can see it. Save it under Files."
    elif differs_from(scenario, original(case)):
        text = "The settings of this world have changed. Reset restores them."
    if case.private:
        text = f"**{literal(scenario.title or case.files[MAIN].upload.name)}**. {text}"
    st.caption(text, width="stretch")
    if case.private:
        remove_button(case)


def original(case: Case) -> Scenario:
    """Returns the file or the preset without any changes."""
    return held_file(case, MAIN, load_scenario) or load_scenario(case.name.removeprefix("rescue."))


def edits_of(case: Case) -> tuple[Scenario, ...]:
    """Returns the map after each of the visitor's edits. A link cannot hold edits."""
    return case.contents.answers.get("edits", ())


def keep_edits(case: Case, edits: tuple[Scenario, ...]) -> None:
    case.set("edits", edits, work="your edited map" if edits else "")


def edited_map(case: Case) -> Scenario:
    return edits[-1] if (edits := edits_of(case)) else original(case)


def _row() -> DeltaGenerator:
    """Returns a row that keeps two sliders side by side, even on a phone."""
    return st.container(horizontal=True, wrap=False)


def ask_for_numbers(case: Case) -> Scenario:
    scenario = edited_map(case)

    def slider(name: str, text: str, value: float, low: float, high: float, step: float, help: str) -> Any:
        limits: dict[str, Any] = {"min_value": min(low, value), "max_value": max(high, value), "step": step}
        return case.ask(st.slider, name, text, value, help=help, **limits)

    def worth(name: str, text: str, value: float, help: str) -> float:
        return slider(name, text, value, 0.1, 10.0, 0.1, help)

    with _row():
        costs = "A move uses 1 unit in calm weather, 2 in wind and 3 in a storm. At 0, the UAV is lost."
        battery = slider("battery", "Battery", scenario.battery, 1, 80, 1, costs)
        lands = "The reward if the UAV lands at its base, and the penalty if the UAV is lost."
        uav_worth = worth("worth_uav", "UAV's worth", scenario.uav_worth, lands)
    falls = "Health falls by 1 in each step, or by 2 in a storm. The sailor dies at 0, unless found first."
    paid = "The reward if the sailor is found, and the penalty if the sailor dies."
    for letter, (name, sailor) in zip("ab", scenario.sailors.items(), strict=True):
        with _row():
            health = slider(f"health_{letter}", f"{literal(name)}'s health", sailor.health, 1, 80, 1, falls)
            value = worth(f"worth_{letter}", f"{literal(name)}'s worth", sailor.worth, paid)
        scenario = scenario.with_sailor(name, health=health, worth=value)
    later = "A reward is multiplied by this number for each step of delay. At 1, a delay costs nothing."
    discount = slider("discount", "Discount", scenario.discount, 0.8, 1.0, 0.01, later)
    late = "Deaths after the mission count"
    loophole = "If this is off, the UAV can avoid the penalty for a death by landing before the sailor dies."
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
        help="The US Navy sorts accidents (mishaps) into class A (a death, or damage of $2.5M), B ($600k), "
        "C ($60k) and D ($25k). Any death is class A, so a lower class for a sailor is only an example.",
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
