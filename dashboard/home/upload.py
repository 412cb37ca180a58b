"""The way in for a visitor who has a file."""

import streamlit as st

from dashboard.audit.data import OWN
from dashboard.audit.path import DATA, FINDINGS
from dashboard.shared.case import MAIN
from dashboard.shared.files import FORMATS, offer_upload
from dashboard.shared.text import literal
from dashboard.shared.visit import go_to, page_of


def offer_to_audit() -> None:
    case = page_of("audit").private()
    arrivals = case.keep("arrivals", list[str])
    if arrivals:  # a callback cannot change the page
        go_to("audit", {"choice.data": OWN, "step": arrivals.pop()})
    with st.container(key="upload", gap="xsmall"):
        if held := case.files.get(MAIN):
            if st.button(f"Continue the audit of {literal(held.upload.name)}", type="primary"):
                go_to("audit", {"choice.data": OWN, "step": FINDINGS})
            st.caption("To audit another file, first remove this one on the audit page.")
        else:
            label = "**Audit your own file:** a model's predictions, or a record of decisions"
            offer_upload(case, label, then=lambda: arrivals.append(DATA))
            st.caption(FORMATS)
