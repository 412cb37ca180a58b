"""The core's steps, each remembered by just what it depends on, so that a slider redoes only its own."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from dashboard.bandits.settings import Settings
from dashboard.bandits.sources import Loaded
from dashboard.shared.memory import remembered
from fairness_core.bandit import HARD_WORLDS, Safety, World, against_data_size, learn_safely, split
from fairness_core.bandit.learners import LEARNERS
from fairness_core.bandit.log import Log
from fairness_core.bandit.ordinary.compute import Comparison, compare, repeat_safely
from fairness_core.bandit.ordinary.deck import Deck, deal
from fairness_core.bandit.ordinary.replay import Replays, replay
from fairness_core.bandit.reading import subsample
from fairness_core.bandit.safe.compute import SafeResult
from fairness_core.bandit.trials.compute import SizeCurve
from fairness_core.base.progress import Progress

T = TypeVar("T")


@dataclass(frozen=True)
class Work:
    loaded: Loaded
    settings: Settings
    progress: Progress

    def _on_rows(self, step: str, key: Hashable, compute: Callable[[], T], most: int = 1) -> T:
        whole_key = (self.loaded.key, self.settings.rows, self.settings.seed, key)
        return remembered(f"bandit {step}", whole_key, compute, private=not self.loaded.is_study, most=most)

    def shown(self, what: str, draw: Callable[[], T]) -> T:
        """For a chart, which may depend on any setting."""
        return self._on_rows(what, self.settings, draw)

    @cached_property
    def log(self) -> Log:
        log, rows, seed = self.loaded.log, self.settings.rows, self.settings.seed
        if rows > log.size:
            return self._on_rows("rows", (), lambda: World.of_log(log, log.shares()).sample(rows, seed))
        return self._on_rows("rows", (), lambda: subsample(log, rows, seed))

    @cached_property
    def safe(self) -> SafeResult:
        safety, share = self.settings.safety, self.settings.share
        parts = self._on_rows("split", (), lambda: split(self.log, self.settings.seed))
        return self._on_rows(
            "safe", (safety, *share.items()), lambda: learn_safely(parts, safety, share), most=8
        )

    @property
    def can_replay(self) -> bool:
        """A replay needs a row to learn from and one to be judged on, in every cell."""
        return bool(np.all(self.log.counts >= 2))

    def comparison(self, *, repeated: bool = False) -> Comparison:
        """With `repeated`, the safe learner's harmful runs are counted too, which takes a moment."""
        s = self.settings
        deck = self._on_rows("deck", (), lambda: deal(self.log, s.seed)) if self.can_replay else None
        replays = [self._replays(deck, key) for key in LEARNERS] if deck else []
        trials = None
        if repeated:
            trials = self._on_rows(
                "trials", (s.safety, s.named_share), lambda: repeat_safely(self.log, self.safe), 8
            )
        return self._on_rows(
            "comparison",
            (s, repeated),
            lambda: compare(
                deck, replays, self.safe, trials=trials, estimator=s.estimator, interval=s.interval
            ),
        )

    def _replays(self, deck: Deck, learner: str) -> Replays:
        s, name = self.settings, LEARNERS[learner].setting
        setting, shares = getattr(s, name) if name else None, self.log.shares(s.share)
        return self._on_rows(
            f"replay {learner}",
            (setting, s.named_share, s.horizon),
            lambda: replay(deck, learner, shares, setting=setting, horizon=s.horizon, progress=self.progress),
            most=8,
        )

    def curves(self, hard_world: str | None, safety: Safety, trials: int) -> SizeCurve:
        """In a hard world, or else in the one that the whole log describes."""
        log, seed = self.loaded.log, self.settings.seed
        if hard_world and safety.is_thesis:
            safety = safety.replaced({"protect": ("minority", "majority")[: len(safety.protect)]})

        def compute() -> SizeCurve:
            if hard_world:
                world = HARD_WORLDS[hard_world].world
            else:
                world = World.of_log(log, log.shares(self.settings.share))
            return against_data_size(world, safety, trials=trials, seed=seed, progress=self.progress)

        key = (hard_world or (self.loaded.key, self.settings.named_share), safety, trials, seed)
        return remembered("bandit curves", key, compute, private=not self.loaded.is_study, most=12)
