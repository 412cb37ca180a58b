"""The tutor: consent, a tutorial, a quiz, a score and a debrief."""

import streamlit as st

from dashboard.tutor_page import stages
from dashboard.widgets.controls import page_title

page_title("The tutor", stages.PAGE)
with st.container(width=760):
    stages.show_current()
