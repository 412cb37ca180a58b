"""The tutor: consent, a tutorial, a quiz, a score and a debrief."""

import streamlit as st

from dashboard.shared.controls import page_title
from dashboard.tutor import stages

page_title("The tutor", stages.PAGE)
with st.container(width=760):
    stages.show_current()
