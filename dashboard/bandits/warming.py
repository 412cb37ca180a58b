"""Replays the synthetic study at every stop of the ε and τ sliders in the background, once for each server.

A class that moves those sliders then waits only for the charts. This takes about three seconds of CPU, and
covers only the share, data size, seed and horizon that the page opens with. It pauses while any
visitor is waiting for the page.
"""

import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from threading import Lock, Thread

from dashboard.bandits.controls import EPSILONS, STUDY_PERCENT, TAUS
from fairness_core.bandit.case import BanditCase
from fairness_core.bandit.ordinary.replay import Replays

_replayed: dict[Hashable, Replays] = {}
_started = Lock()
_waiting: list[None] = []  # an entry for each visitor who is waiting


@contextmanager
def with_early_replays(bandits: BanditCase) -> Iterator[BanditCase]:
    """Gives the case with the replays that are ready, and pauses the background work until the block ends."""
    _waiting.append(None)
    try:
        yield replace(bandits, replayed=_replayed) if bandits.simulates else bandits
    finally:
        _waiting.pop()


def replay_early(bandits: BanditCase) -> None:
    if _has_opening_settings(bandits) and _started.acquire(blocking=False):
        replays = bandits.replays_at({"epsilon": EPSILONS, "tau": TAUS})
        Thread(target=_collect, args=(replays,), daemon=True).start()


def _collect(replays: Iterator[tuple[Hashable, Replays]]) -> None:
    for key, runs in replays:
        _replayed[key] = runs
        while _waiting:
            time.sleep(0.1)


def _has_opening_settings(bandits: BanditCase) -> bool:
    sampling = bandits.sampling
    return (
        bandits.simulates
        and list(sampling.share.values()) == [STUDY_PERCENT / 100]
        and (sampling.rows, sampling.seed, bandits.replaying.horizon) == (bandits.whole_log.size, 0, None)
    )
