import threading
from queue import Queue
from types import SimpleNamespace

from streamlit.testing.v1 import AppTest

from dashboard.shared import background


def test_a_running_page_counts_as_a_waiting_visitor():
    """This fails if Streamlit renames its thread."""
    script = (
        "import threading, streamlit as st\n"
        "from dashboard.shared import background\n"
        "st.text(threading.current_thread().name == background._PAGE_THREAD)"
    )
    assert AppTest.from_string(script).run(timeout=60).text[0].value == "True"


def test_the_work_is_done_once_and_pauses_while_a_visitor_waits(monkeypatch):
    events, page_may_end = Queue(), threading.Event()
    page = threading.Thread(target=page_may_end.wait, name="a page", daemon=True)

    def sleep(_):
        events.put("paused")
        page_may_end.set()
        page.join()

    def steps():
        events.put("first step")
        yield page.start()
        events.put("second step")

    monkeypatch.setattr(background, "_PAGE_THREAD", page.name)
    monkeypatch.setattr(background, "_started", set())
    monkeypatch.setattr(background, "time", SimpleNamespace(sleep=sleep))
    monkeypatch.setattr(background, "is_serving", lambda: True)
    for _ in range(2):
        background.prepare_once("work", steps())
    assert [events.get(timeout=60) for _ in range(3)] == ["first step", "paused", "second step"]
    assert events.empty()
