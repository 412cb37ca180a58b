"""The upload widget by itself, and a second page to leave it for."""

import sys
import time
from pathlib import Path

import streamlit as st
from streamlit.runtime import get_instance

sys.path.insert(0, str(Path(__file__).parents[2]))

from dashboard.shared.files import ask_for_table
from dashboard.shared.visit import enter, start_page
from fairness_core.tables.sources import workbooks


def rows_of(sheet):
    yield from sheet.iter_rows()
    while sheet.name == "Endless":
        time.sleep(0.0001)
        yield ["a", 1]


workbooks._rows = rows_of


def upload():
    case = start_page("Upload").upload()
    if table := ask_for_table(case, "A table"):
        rows = case.remember("rows", table.key, lambda: table.read(table.columns))
        with st.popover("More"):
            group = case.ask(st.selectbox, "group", "Group", table.columns[0], options=table.columns)
        st.text(f"Grouped by {group}")
        st.button("Run again")
        st.text(f"{rows.size} rows of {' / '.join(table.columns)}")
    copies = sum(map(len, get_instance().uploaded_file_mgr.file_storage.values()))
    st.text(f"{len(case.contents.results)} things remembered, {copies} spare copies")


def elsewhere():
    st.title("Another page")


st.set_page_config(layout="wide")
page = st.navigation([st.Page(upload), st.Page(elsewhere)], position="top")
enter(page.url_path or "home")
page.run()
