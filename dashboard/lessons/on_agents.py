"""Two lessons on systems that act."""

import streamlit as st

from dashboard.bandits.this_class import study_world
from dashboard.lessons.lesson import Lesson, Onward, control
from dashboard.shared.memory import shared
from dashboard.shared.visit import go_to
from fairness_core.lessons import price, reward_hack
from fairness_core.lessons.scene import Scene
from fairness_core.rescue import load_scenario, sea_problem

_ROWS = (200, 500, 1000, 1784, 5000, 20_000)
_RISKS = (0.001, 0.01, 0.05, 0.1, 0.25)


def _price(rows: int, delta: float) -> price.Price:
    return shared("lessons:price", (rows, delta), lambda: price.price_of_safety(study_world(), rows, delta))


def _reward_hack(late_deaths: bool) -> Scene:
    problem = sea_problem(load_scenario("loophole").changed(charge_late_deaths=late_deaths))
    return reward_hack.scene(problem, late_deaths_count=late_deaths)


LESSONS = {
    "The price of safety": Lesson(
        "What does it cost to harm no group?",
        "A policy says which of three tutorials a student gets. A quarter of the students are women. The "
        "safe learner changes the policy only if it is sure that no group will do worse. Give it more data, "
        "or let it take more risk.",
        (
            control(
                st.select_slider,
                "rows",
                "Rows of data",
                500,
                options=_ROWS,
                help="Each row is one past student.",
            ),
            control(
                st.select_slider,
                "delta",
                "δ, the risk of harm you accept",
                0.05,
                options=_RISKS,
            ),
        ),
        lambda rows, delta: price.scene(_price(rows, delta)),
        lambda rows, delta: Onward(
            "Open the safe learner", lambda: go_to("bandits", {"bandits.rows": rows, "bandits.delta": delta})
        ),
        prepare=lambda: (_price(rows, delta) for delta in _RISKS for rows in _ROWS),
    ),
    "A reward hack": Lesson(
        "What if the rewards do not say what we meant?",
        "A rescue UAV (drone) gains 1 for each sailor that it finds and 1 for landing. It loses 1 for each "
        "death during its mission. Each step of delay shrinks these rewards by 1%. Compare what it does "
        "when later deaths count too.",
        (control(st.toggle, "late_deaths", "Deaths after the mission count", False),),
        _reward_hack,
        lambda late_deaths: Onward(
            "Watch the mission",
            lambda: go_to(
                "rescue", {"rescue.preset": "Loophole", "rescue.loophole.late_deaths": late_deaths}
            ),
        ),
    ),
}
