from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Event
from time import sleep

import pytest

from dashboard.shared import turns
from dashboard.shared.turns import taking_turns


def limits(monkeypatch, turn, wait):
    monkeypatch.setattr(turns, "LONGEST_TURN", turn)
    monkeypatch.setattr(turns, "LONGEST_WAIT", wait)


def test_short_runs_never_overlap_even_if_they_nest_or_fail(monkeypatch):
    limits(monkeypatch, 60, 60)
    inside, most, start = [], [], Barrier(8)

    def run(number):
        start.wait()
        with pytest.raises(KeyError), taking_turns(), taking_turns():
            inside.append(number)
            sleep(0.01)
            most.append(len(inside))
            inside.remove(number)
            raise KeyError

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(run, range(8), timeout=30))
    assert most == [1] * 8


def test_a_run_that_goes_on_does_not_block_the_next(monkeypatch):
    limits(monkeypatch, 0.05, 60)
    has_run = Event()

    def second():
        with taking_turns():
            has_run.set()

    with ThreadPoolExecutor(1) as pool, taking_turns():
        pool.submit(second)
        assert has_run.wait(30)
