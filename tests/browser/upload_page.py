"""The upload widget by itself, and a second page to leave it for."""

import sys
from pathlib import Path

import streamlit as st
from streamlit.runtime import get_instance

sys.path.insert(0, str(Path(__file__).parents[2]))

from dashboard.shared.controls import Controls, page_title
from dashboard.shared.memory import remembered
from dashboard.shared.upload import ask_for_table


def upload():
    page_title("Upload", "demo")
    if table := ask_for_table("demo", "A table"):
        rows = remembered("rows", table.key, lambda: table.read(table.columns), private=True)
        Controls("demo", table.key).ask(
            st.selectbox, "group", "Group", table.columns[0], options=table.columns
        )
        st.text(f"{rows.size} rows of {' / '.join(table.columns)}")
    kept = [key for key in st.session_state if key == "remembered" or key.startswith("demo.")]
    copies = sum(map(len, get_instance().uploaded_file_mgr.file_storage.values()))
    st.text(f"{len(kept)} things remembered, {copies} spare copies")


def elsewhere():
    st.title("Another page")


st.set_page_config(layout="wide")
st.navigation([st.Page(upload), st.Page(elsewhere)], position="top").run()
