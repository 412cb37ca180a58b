import pytest
from streamlit.testing.v1 import AppTest

from dashboard.launch import APP

pytest.register_assert_rewrite("tests.app.wandering")


@pytest.fixture
def open_page():
    def open_(name):
        app = AppTest.from_file(str(APP), default_timeout=120).run()
        app.switch_page(f"{name}/page.py").run()
        assert not app.exception
        return app

    return open_
