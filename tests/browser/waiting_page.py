"""Work that never ends, behind a progress bar, in a fragment and shared between visitors."""

import sys
import time
from pathlib import Path

import streamlit as st

sys.path.insert(0, str(Path(__file__).parents[2]))

from dashboard.shared.blocks import explained
from dashboard.shared.memory import shared
from dashboard.shared.waiting import progress_bar

beats = shared("beats", None, list)


def endless(progress):
    while True:
        beats.append(time.monotonic())
        progress(0.5, "Counting for ever")
        time.sleep(0.05)


@st.fragment
def work():
    if st.checkbox("Endless"):
        with explained(stop=False), progress_bar() as progress:
            shared("endless", None, lambda: endless(progress))
    st.button("Look")
    st.text("The server is busy" if beats and time.monotonic() - beats[-1] < 1 else "The server is idle")


st.title("Waiting")
work()
