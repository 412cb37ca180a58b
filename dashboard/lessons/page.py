"""Short lessons: a question, a control or two, a live picture, and what to notice."""

import streamlit as st

from dashboard.lessons import on_agents, on_audits
from dashboard.shared.blocks import show
from dashboard.shared.visit import start_page

LESSONS = on_audits.LESSONS | on_agents.LESSONS

page = start_page("Lessons")
look: dict = {"options": list(LESSONS), "required": True, "label_visibility": "collapsed", "wrap": True}
name = page.choices.ask(st.segmented_control, "choice.lesson", "Lesson", next(iter(LESSONS)), **look)
lesson = LESSONS[name]

side, main = st.columns([1, 2.1], gap="large")
with side:
    st.subheader(lesson.question, anchor=False)
    st.markdown(lesson.task)
    blocks, onward = lesson.draw(page.sample(f"lessons.{name.split()[-1].lower()}"))
    if st.button(onward.label, icon=":material/arrow_forward:"):
        onward.go()
with main:
    show(blocks[0])
    st.markdown(f"**What to notice.** {lesson.notice}")
    show(*blocks[1:], key="lesson")
