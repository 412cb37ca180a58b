"""Shows what the product does, with one worked result of each subject, and offers the ways in."""

from collections.abc import Callable
from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.home import examples
from dashboard.home.upload import offer_to_audit
from dashboard.shared.blocks import show
from dashboard.shared.memory import shared
from fairness_core.render.blocks import Chart


class Subject(NamedTuple):
    name: str
    question: str
    example: Callable[[], Chart]
    pages: dict[str, str]
    paper: str


SUBJECTS = [
    Subject(
        "Audit",
        "Does a model treat groups equally?",
        examples.audit,
        {"audit": "Audit a model and write a report", "history": "Compare history windows"},
        "Jain, Huber, Elmasri and Fegaras (2020)",
    ),
    Subject(
        "Safe learning",
        "Can a system learn without harming a group?",
        examples.safe_learning,
        {"bandits": "Compare learners, or check an A/B test", "tutor": "Take the tutor as a student"},
        "Brockman (2018)",
    ),
    Subject(
        "Search and rescue",
        "Whom will a machine save, and why?",
        examples.rescue,
        {"rescue": "Examine its consequences, motives and duties"},
        "Wu, Israelsen, Srivastava, Wu and Grabowski",
    ),
]


def link(page: str, label: str) -> None:
    st.page_link(f"{page}/page.py", label=f":primary[**{label}**]", icon=":material/arrow_forward:")


st.set_page_config(page_title="Evenhand")
with st.container(key="home-top"):
    about, own_file = st.columns([1, 1.15], gap="medium")
with about.container(gap="xsmall"):
    st.title("Evenhand", anchor=False)
    st.subheader("Is an automated decision fair, how sure can you be, and what can you do?", anchor=False)
    link("lessons", "New to this, or teaching? Start with the lessons")
with own_file:
    offer_to_audit()

places: list[DeltaGenerator] = []
with st.container(key="home-subjects"):
    for column, subject in zip(st.columns(len(SUBJECTS), border=True), SUBJECTS, strict=True):
        with column.container(gap="xsmall"):
            st.header(subject.name, anchor=False)
            st.markdown(subject.question)
            places.append(st.container(key=f"home-example-{len(places)}"))
            with st.container(gap="xxsmall"):
                for page, label in subject.pages.items():
                    link(page, label)
st.caption(
    "**Your data stay with you.** An upload is held in the memory of the computer that runs Evenhand. No "
    "other visitor can see it, and nothing is sent anywhere else.\n\n"
    f"The methods come from papers by {'; '.join(subject.paper for subject in SUBJECTS)}."
)

# Last, so that the links and the upload do not wait for the examples on the server's first visit.
for place, subject in zip(places, SUBJECTS, strict=True):
    with place:
        show(shared("home example", subject.name, subject.example))
