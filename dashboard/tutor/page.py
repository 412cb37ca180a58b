"""The tutor: consent, a tutorial, a quiz, a score and a debrief."""

import streamlit as st

from dashboard.shared.visit import start_page
from dashboard.tutor import stages

case = start_page("The tutor").upload("sitting")
with st.container(width=760):
    stages.show_current(case)
