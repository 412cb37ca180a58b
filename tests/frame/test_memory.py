import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from dashboard.shared import memory
from dashboard.shared.address import Address
from dashboard.shared.case import Case
from dashboard.shared.memory import shared
from fairness_core.tables import Upload


@pytest.fixture(autouse=True)
def nothing_shared(monkeypatch):
    monkeypatch.setattr(memory, "_shared", {})


def visitors_case(kind):
    case = Case("name", Address(), private=kind == "upload")
    if kind == "sample with a file":
        case.attach(Upload("rulings.json", b"{}"), "rulings")
    if kind == "edited sample":
        case.set("map", "edited", work="your map")
    return case


@pytest.mark.parametrize("kind", ["sample", "upload", "sample with a file", "edited sample"])
def test_visitors_share_a_result_only_if_it_is_not_private(kind):
    case = visitors_case(kind)
    first = case.remember("step", "key", object)
    assert case.remember("step", "key", object) is first
    assert case.remember("other step", "key", object) is not first
    assert (visitors_case(kind).remember("step", "key", object) is first) == (kind == "sample")


def test_the_least_recently_used_private_result_is_dropped():
    case, computed = visitors_case("upload"), []
    for key in "abacab":
        case.remember("step", key, lambda key=key: computed.append(key), most=2)
    assert computed == list("abcb")


def test_dropping_an_upload_leaves_what_is_shared():
    upload, sample = visitors_case("upload"), visitors_case("sample")
    own, common = (case.remember("step", "key", object) for case in (upload, sample))
    upload.drop()
    assert upload.remember("step", "key", object) is not own
    assert sample.remember("step", "key", object) is common


def test_a_failure_is_not_shared():
    with pytest.raises(ZeroDivisionError):
        shared("step", "key", lambda: 1 / 0)
    assert shared("step", "key", lambda: 1) == 1


def test_visitors_who_arrive_together_wait_for_one_computation():
    arrived, computed = threading.Barrier(4), []

    def compute():
        computed.append(threading.Event().wait(0.05))
        return object()

    def visit(_):
        arrived.wait()
        return shared("step", "key", compute)

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(visit, range(4)))) == len(computed) == 1
