import pytest
from streamlit import net_util
from streamlit.web.server import server_util


def test_a_foreign_origin_is_refused_without_asking_any_other_machine(open_page, monkeypatch):
    monkeypatch.setattr(net_util, "get_external_ip", lambda: pytest.fail("asked an outside service"))
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: None)
    open_page("home")
    assert not server_util.is_url_from_allowed_origins("http://elsewhere.invalid")
