"""Two lessons on systems that act."""

import streamlit as st

import sample_data
from dashboard.lessons.lesson import Lesson, Onward, Shown
from dashboard.shared.case import Case
from dashboard.shared.visit import go_to
from fairness_core.bandit import World, read_log
from fairness_core.lessons import present as told
from fairness_core.lessons.price import price_of_safety
from fairness_core.rescue import load_scenario, sea_problem
from sample_data import tutoring


def _study() -> World:
    log = read_log(sample_data.path(tutoring.FILE), **tutoring.ROLES)
    return World.of_log(log, log.shares({"women": 0.25}))


def _price(case: Case) -> Shown:
    sizes, risks = (200, 500, 1000, 1784, 5000, 20_000), (0.001, 0.01, 0.05, 0.1, 0.25)
    rows = case.ask(st.select_slider, "rows", "Rows of data", 500, options=sizes)
    delta = case.ask(st.select_slider, "delta", "δ, the risk of harm you accept", 0.05, options=risks)
    world = case.remember("study", None, _study)
    blocks = case.remember("price", (rows, delta), lambda: told.price(price_of_safety(world, rows, delta)))
    link = {"bandits.rows": rows, "bandits.delta": delta}
    return blocks, Onward("Open the safe learner", lambda: go_to("bandits", link))


def _reward_hack(case: Case) -> Shown:
    counted = case.ask(st.toggle, "late_deaths", "Deaths after the mission count", False)
    scenario = load_scenario("loophole").changed(charge_late_deaths=counted)
    blocks = case.remember("hack", counted, lambda: told.reward_hack(sea_problem(scenario)))
    link = {"rescue.preset": "Loophole", "rescue.loophole.late_deaths": counted}
    return blocks, Onward("Watch the mission", lambda: go_to("rescue", link))


LESSONS = {
    "The price of safety": Lesson(
        "What does it cost to harm nobody?",
        "A tutoring system chooses among three tutorials, and a quarter of its students are women. Give "
        "the safe "
        "learner more data, or let it take more risk.",
        "There are two prices. The step from the first bar to the second is the price of the principle, "
        "and no "
        "data removes it. The step from the second to the third is the price of being sure, and it "
        "shrinks as "
        "the data grows.",
        _price,
    ),
    "A reward hack": Lesson(
        "What if the rewards do not say what we meant?",
        "A rescue drone (UAV) gains 1 for each sailor found and 1 for landing, and loses 1 for each death "
        "during "
        "its mission. That sounds right. See what it does, then close the loophole.",
        "The solver has no fault. Landing at once ends the mission before anyone dies, and so earns the "
        "most. "
        "Nothing in the rewards looks wrong until you ask what the best policy does, and what else it "
        "could have done.",
        _reward_hack,
    ),
}
