"""Stops the one request to another machine that Streamlit has no setting for."""

from streamlit import net_util


def stay_offline() -> None:
    """Streamlit asks a web service for this machine's address whenever a foreign page tries to connect."""
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
