"""The tutor: consent, a tutorial, a quiz and a debrief."""

import streamlit as st

from dashboard.shared.visit import start_page
from dashboard.tutor import stages, storage

case = start_page("The tutor", has_reset=False).upload("sitting")
storage.restore(case)
with st.container(width=760):
    stages.show_current(case)
storage.save(case)
