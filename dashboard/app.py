"""The router."""

import sys
from pathlib import Path

import streamlit as st

HERE = Path(__file__).resolve().parent
if str(HERE.parent) not in sys.path:  # `streamlit run` in a clone, with nothing installed
    sys.path.insert(0, str(HERE.parent))

from dashboard.downloads import keep_downloads  # noqa: E402
from dashboard.offline import stay_offline  # noqa: E402
from dashboard.privacy import guard_uploads, is_serving  # noqa: E402
from dashboard.shared.turns import taking_turns  # noqa: E402
from dashboard.shared.visit import enter  # noqa: E402

PAGES = {
    "": {"home": "Home", "lessons": "Lessons"},
    "Audit": {"audit": "Audit a model", "history": "History windows"},
    "Safe learning": {"bandits": "Bandits and the safe learner", "tutor": "The tutor"},
    "Search and rescue": {"rescue": "The three tiers"},
}

stay_offline()
guard_uploads()
if is_serving():
    keep_downloads()
st.set_page_config(page_icon=str(HERE / "icon.svg"), layout="wide")
st.logo(str(HERE / "icon.svg"))
st.html(HERE / "style.css")
page = st.navigation(
    {
        section: [
            st.Page(f"{name}/page.py", title=title, url_path=name, default=name == "home")
            for name, title in pages.items()
        ]
        for section, pages in PAGES.items()
    },
    position="top",
)
with taking_turns():
    enter(page.url_path or "home")
    page.run()
