import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from dashboard.shared import memory
from dashboard.shared.memory import forget_private, remembered


@pytest.fixture(autouse=True)
def streamlit(monkeypatch):
    """A new visitor is a new `session_state`."""
    stand_in = SimpleNamespace(session_state={})
    monkeypatch.setattr(memory, "st", stand_in)
    monkeypatch.setattr(memory, "_shared", {})
    return stand_in


@pytest.mark.parametrize("private", [False, True])
def test_visitors_share_a_result_only_if_it_is_not_private(private, streamlit):
    first = remembered("step", "key", object, private=private)
    assert remembered("step", "key", object, private=private) is first
    assert remembered("other step", "key", object, private=private) is not first
    streamlit.session_state = {}
    assert (remembered("step", "key", object, private=private) is first) != private


def test_the_least_recently_used_private_result_is_dropped():
    computed = []
    for key in "abacab":
        remembered("step", key, lambda key=key: computed.append(key), private=True, most=2)
    assert computed == list("abcb")


def test_forgetting_leaves_what_is_shared():
    own, shared = (remembered("step", "key", object, private=private) for private in (True, False))
    forget_private()
    assert remembered("step", "key", object, private=True) is not own
    assert remembered("step", "key", object, private=False) is shared


def test_a_failure_is_not_remembered():
    with pytest.raises(ZeroDivisionError):
        remembered("step", "key", lambda: 1 / 0, private=False)
    assert remembered("step", "key", lambda: 1, private=False) == 1


def test_visitors_who_arrive_together_wait_for_one_computation():
    arrived, computed = threading.Barrier(4), []

    def compute():
        computed.append(threading.Event().wait(0.05))
        return object()

    def visit(_):
        arrived.wait()
        return remembered("step", "key", compute, private=False)

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(visit, range(4)))) == len(computed) == 1
