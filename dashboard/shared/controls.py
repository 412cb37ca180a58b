"""Where a page's settings live: in the URL on a sample, in the visitor's session alone on an upload."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st


@dataclass(frozen=True)
class Controls:
    """A page's widgets. `private` is the digest of the visitor's upload, or empty on a sample."""

    page: str
    private: str = ""

    def key(self, name: str) -> str:
        return f"{self.page}.{self.private[:12]}.{name}" if self.private else f"{self.page}.{name}"

    def within(self, name: str) -> "Controls":
        """For widgets whose defaults or options depend on `name`, such as the chosen sample."""
        return Controls(f"{self.page}.{name}", self.private)

    def ask(
        self,
        widget: Callable[..., Any],
        name: str,
        label: str,
        default: Any,
        **options: Any,
    ) -> Any:
        """Draws `widget` so that its value survives a visit elsewhere and Reset restores `default`.

        `linked=False` keeps it out of the URL on a sample too, as free text should be.
        """
        key = self.key(name)
        st.session_state.setdefault("defaults", {})[key] = default
        if widget.__name__ in ("selectbox", "radio"):
            choices = list(options["options"])
            options["index"] = choices.index(default) if default in choices else None
        else:
            takes_default = widget.__name__ in ("multiselect", "segmented_control", "pills")
            options["default" if takes_default else "value"] = default
        bind = "query-params" if options.pop("linked", True) and not self.private else None
        return widget(label, key=key, persist_state="session", bind=bind, **options)

    def pick_or_none(
        self,
        name: str,
        label: str,
        default: str | None,
        *,
        options: Iterable[str],
        none: str = "None",
        **more: Any,
    ) -> str | None:
        """A box that starts with a choice cannot be emptied, so none is a choice of its own."""
        choices = {"options": ["", *options], "format_func": lambda option: option or f"({none.lower()})"}
        return self.ask(st.selectbox, name, label, default or "", **choices, **more) or None


def page_title(title: str, page: str) -> None:
    """The title, and the button that returns every setting of `page` to its default."""
    st.set_page_config(page_title=f"{title} · Evenhand")
    with st.container(horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute"):
        st.title(title, anchor=False)
        st.button(
            "Reset",
            on_click=_reset,
            args=(page,),
            type="tertiary",
            icon=":material/restart_alt:",
            help="Return this page's settings to their defaults. An upload is kept.",
        )


def open_page(page: str, settings: Mapping[str, object], labels: Mapping[str, str] | None = None) -> None:
    """Goes to `page` with these widgets set. `labels` has the choices that show as other than their value.

    A query alone would lose to the visitor's earlier values, and the session alone would not reach the URL.
    """
    st.session_state.update(settings)
    query = {key: str(value) for key, value in settings.items()} | dict(labels or {})
    st.switch_page(f"{page}/page.py", query_params=query)


def _reset(page: str) -> None:
    # A widget's key is assigned, never deleted: the browser would go on showing the old value.
    defaults = st.session_state.get("defaults", {})
    for key in {*defaults, *map(str, st.session_state)}:
        if key in defaults and key.startswith(f"{page}."):
            st.session_state[key] = defaults[key]
        elif key.startswith(f"{page}."):
            del st.session_state[key]
