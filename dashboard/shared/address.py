"""The browser's address bar, and its Back and reload buttons. address.js is the browser's half."""

from dataclasses import dataclass, field

import streamlit as st

Query = dict[str, list[str]]
_WRITTEN = "address:written"


@dataclass
class Address:
    """A page's URL.

    It holds the answers of the cases in view, and any `link` values that no control has used yet.
    """

    link: Query = field(default_factory=dict)
    in_view: dict[str, Query] = field(default_factory=dict)

    def write(self) -> None:
        parts = [*self.in_view.values(), self.link]
        query = {name: texts for part in parts for name, texts in part.items() if texts}
        st.session_state[_WRITTEN] = query
        if query != current_query():
            st.query_params.from_dict(query)

    def write_for_new_page(self, name: str) -> None:
        """Tells address.js which page the next queries belong to, because they can arrive before the new
        path.
        """
        st.query_params.from_dict({"for-page": name})
        self.write()


def current_query() -> Query:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def foreign_query() -> Query:
    """Returns the URL's query, unless it is left over from the previous page."""
    query = current_query()
    return {} if query == st.session_state.pop(_WRITTEN, None) else query


def warn_before_leaving() -> None:
    """While this is on the page, the browser asks before it reloads or closes."""
    st.html("<style>:root { --unsaved: 1 }</style>")
