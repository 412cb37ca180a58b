import gc
import multiprocessing
import time

import pytest

from fairness_core import InputError
from fairness_core.base import jobs
from fairness_core.base.processes import in_processes


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_jobs_queue_are_bounded_and_stop_when_their_visitor_is_gone(monkeypatch):
    monkeypatch.setattr(jobs, "_line", [])
    begun = []

    def endless(parts, progress):
        begun.append(parts)
        while True:
            progress(0, "Working")
            time.sleep(0.01)

    holds = [jobs.start(endless, [n], {}) for n in range(jobs.MAX_RUNNING + jobs.MAX_WAITING)]
    with pytest.raises(InputError, match="10 runs"):
        jobs.start(endless, [0], {})
    until(lambda: "Waiting for 8" in holds[-1].job.task and len(begun) == jobs.MAX_RUNNING)
    holds[0].cancel()
    until(lambda: len(begun) == jobs.MAX_RUNNING + 1)
    held = [hold.job for hold in holds]
    holds.clear()
    gc.collect()
    until(lambda: not any(job.active for job in held))


def test_a_failure_in_the_background_is_told_without_its_details():
    hold = jobs.start(lambda parts, progress: 1 / 0, [0], {})
    until(lambda: not hold.active)
    assert hold.job.error.problem == "The run failed."


def test_stopping_one_pool_is_prompt_and_leaves_another_at_work():
    stopped, other = in_processes(time.sleep, [600], 1), in_processes(abs, [-1, -2, -3, -4], 1)
    assert next(stopped) == {}
    results = next(other)
    began = time.monotonic()
    stopped.close()
    assert time.monotonic() - began < 10
    for more in other:
        results |= more
    assert results == {-1: 1, -2: 2, -3: 3, -4: 4}
    until(lambda: not multiprocessing.active_children())
