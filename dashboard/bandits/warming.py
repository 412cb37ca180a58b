"""Replays the synthetic study at every stop of the ε, τ and share sliders, once for each server.

A class that moves one of those sliders then waits for no replay. The work is done in the background. It takes
about half a minute of CPU, and moves each slider alone, with the other settings as the page opens.
"""

from collections.abc import Hashable, Iterator
from dataclasses import replace

from dashboard.bandits.controls import EPSILONS, PERCENTS, STUDY_PERCENT, TAUS
from dashboard.shared.background import prepare_once
from fairness_core.bandit.case import BanditCase
from fairness_core.bandit.ordinary.replay import Replays

_replayed: dict[Hashable, Replays] = {}


def with_early_replays(bandits: BanditCase) -> BanditCase:
    return replace(bandits, replayed=_replayed) if bandits.simulates else bandits


def replay_early(bandits: BanditCase) -> None:
    if _has_opening_settings(bandits):
        prepare_once("replays", _replay_each_stop(bandits))


def _replay_each_stop(bandits: BanditCase) -> Iterator[None]:
    for key, runs in bandits.replays_at({"epsilon": EPSILONS, "tau": TAUS}):
        _replayed[key] = runs
        yield
    (minority,) = bandits.sampling.share
    for percent in sorted(PERCENTS, key=lambda percent: abs(percent - STUDY_PERCENT)):
        sampling = bandits.sampling.replaced({"share": {minority: percent / 100}})
        for key, runs in replace(bandits, sampling=sampling).replays_at({}):
            _replayed[key] = runs
            yield


def _has_opening_settings(bandits: BanditCase) -> bool:
    sampling = bandits.sampling
    return (
        bandits.simulates
        and list(sampling.share.values()) == [STUDY_PERCENT / 100]
        and (sampling.rows, sampling.seed, bandits.replaying.horizon) == (bandits.whole_log.size, 0, None)
    )
