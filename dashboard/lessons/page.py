"""Short lessons. Each has a question, one or two controls, a chart, and what to notice in the chart."""

from pathlib import Path

import streamlit as st

from dashboard.lessons import on_agents, on_audits
from dashboard.shared.background import prepare_once
from dashboard.shared.blocks import show
from dashboard.shared.text import literal
from dashboard.shared.turns import fragment
from dashboard.shared.visit import start_page

LESSONS = on_audits.LESSONS | on_agents.LESSONS

page = start_page("Lessons")
st.html(Path(__file__).with_name("style.css"))
look: dict = {"options": list(LESSONS), "required": True, "label_visibility": "collapsed", "wrap": True}
name = page.choices.ask(st.segmented_control, "choice.lesson", "Lesson", next(iter(LESSONS)), **look)
lesson = LESSONS[name]


@fragment
def follow_the_controls() -> None:
    side, main = st.container(key="lesson").columns([1, 2.1], gap="large")
    with side:
        st.subheader(lesson.question, anchor=False)
        st.markdown(lesson.task)
        case = page.sample(f"lessons.{name.split()[-1].lower()}")
        values = [case.ask(c.widget, c.name, c.label, c.default, **c.options) for c in lesson.controls]
        onward = lesson.onward(*values)
        if st.button(onward.label, key="lesson-onward", icon=":material/arrow_forward:"):
            onward.go()
    scene = case.remember(name, tuple(values), lambda: lesson.scene(*values))
    with main:
        show(scene.finding)
        show(scene.chart, key="lesson")
        st.markdown(f"**What to notice.** {literal(scene.notice)}")


follow_the_controls()
if lesson.prepare:
    prepare_once(name, lesson.prepare())
