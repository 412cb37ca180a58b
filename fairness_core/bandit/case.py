"""A log with its options. Every result of the commands and of the page is a function of one `BanditCase`."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from fairness_core.bandit.experiment import Experiment
from fairness_core.bandit.learners import LEARNERS
from fairness_core.bandit.log import Log
from fairness_core.bandit.options import LogRoles, Sampling
from fairness_core.bandit.ordinary.compute import Comparison, compare, repeat_safely
from fairness_core.bandit.ordinary.deck import Deck, deal
from fairness_core.bandit.ordinary.options import Replaying
from fairness_core.bandit.ordinary.replay import Replays, replay
from fairness_core.bandit.ordinary.rewards import Rewards, rewards_for
from fairness_core.bandit.reading import read_experiment, smaller_experiment
from fairness_core.bandit.safe.algorithm import split
from fairness_core.bandit.safe.compute import SafeResult, learn_safely
from fairness_core.bandit.safe.options import Safety
from fairness_core.bandit.safe.outlook import Regions, regions
from fairness_core.bandit.ship.asking import beyond_the_log, resolve
from fairness_core.bandit.ship.compute import decide, prepare
from fairness_core.bandit.ship.options import Shipping
from fairness_core.bandit.trials.compute import SizeCurve, against_data_size
from fairness_core.bandit.trials.worlds import HARD_WORLDS, World
from fairness_core.base.progress import Progress, silent
from fairness_core.tables import Table
from fairness_core.tables.memory import Memory, own_memory

T = TypeVar("T")
_STUDY_ROWS, _STUDY_SHA256 = 1784, "9ad239aec2bf20246c253f3375aaff9a9802f9051a9612eb40da5f4482ab7924"


@dataclass(frozen=True, eq=False)
class BanditCase:
    """A table, what its columns are, and what is asked of the learners.

    The `memory` keeps each step under the options that it depends on, so a slider repeats only the steps that
    it affects. (In Python 3.11, `cached_property` would make all visitors wait for one visitor's work.)
    If the case `simulates`, it can draw more rows than the log has, from the log's rewards.
    `replayed` holds replays of this table that were made in advance, by `replays_at`.
    """

    table: Table
    roles: LogRoles
    sampling: Sampling = field(default_factory=Sampling)
    safety: Safety = field(default_factory=Safety)
    replaying: Replaying = field(default_factory=Replaying)
    progress: Progress = silent
    memory: Memory = field(default_factory=own_memory)
    simulates: bool = False
    shipping: Shipping = field(default_factory=Shipping)
    replayed: Mapping[Hashable, Replays] = field(default_factory=dict)

    def _of_log(self, step: str, key: Hashable, compute: Callable[[], T]) -> T:
        return self.memory(step, [self.table], (self.roles.key, key), compute)

    def _of_rows(self, step: str, key: Hashable, compute: Callable[[], T]) -> T:
        return self._of_log(step, (self.sampling.rows, self.sampling.seed, key), compute)

    def remember(self, kind: str, compute: Callable[[], T]) -> T:
        """Caches a result that depends on every option, such as a chart."""
        return self._of_log(kind, (self._asked, self.replaying), compute)

    @property
    def _asked(self) -> Hashable:
        return self.sampling.key, self.safety, self.shipping.key

    @property
    def whole(self) -> Experiment:
        return self._of_log("log", (), lambda: read_experiment(self.table, self.roles, self.progress))

    @property
    def whole_log(self) -> Log:
        return self.whole.log

    @property
    def experiment(self) -> Experiment:
        """Returns the rows that the learners see."""
        log, rows, seed = self.whole_log, self.sampling.rows, self.sampling.seed
        if rows is None:
            return self.whole
        if self.simulates and rows > log.size:
            return self._of_rows(
                "rows", (), lambda: Experiment(World.of_log(log, log.shares()).sample(rows, seed))
            )
        return self._of_rows("rows", (), lambda: smaller_experiment(self.whole, rows, seed))

    @property
    def log(self) -> Log:
        return self.experiment.log

    @property
    def is_plain(self) -> bool:
        """Returns whether there is one reward, one group column and the logged mix as the baseline.

        The simulations assume all three.
        """
        return not beyond_the_log(self.whole, self.shipping)

    @property
    def safe(self) -> SafeResult:
        return self._of_log("safe", self._asked, self._learn if self.is_plain else self._decide)

    def _learn(self) -> SafeResult:
        parts = self._of_rows("split", (), lambda: split(self.log, self.sampling.seed))
        return learn_safely(parts, self.safety, self.sampling.share, progress=self.progress)

    def _decide(self) -> SafeResult:
        asked = resolve(self.experiment, self.shipping, self.safety)
        key = (asked.baseline, asked.policy is None)
        prepared = self._of_rows("trial", key, lambda: prepare(self.experiment, asked, self.sampling.seed))
        return decide(prepared, asked, self.safety, self.sampling.share, self.progress)

    def regions(self) -> Regions | None:
        """Returns the policies that look safe. They can be drawn only if there are three arms."""
        if self.log.shape[1] != 3 or not self.is_plain:
            return None
        tested = [test.passed is not None for test in self.safe.groups.values()]
        key = (self.safety, *tested)
        return self._of_rows("regions", key, lambda: regions(self.log, self.safety, tested))

    @property
    def truth(self) -> Log | None:
        """Returns the whole log if it is the synthetic study, whose cell means are its true means."""
        is_study = self.whole_log.size == _STUDY_ROWS and self.table.digest == _STUDY_SHA256
        return self.whole_log if self.simulates or is_study else None

    def comparison(self, *, bandits: bool = True, repeated: bool = True) -> Comparison:
        """Compares the learners.

        With `repeated`, it also counts the safe learner's harmful runs, which is slower.
        """
        repeated = repeated and self.is_plain
        return self.remember(f"comparison {bandits} {repeated}", lambda: self._compare(bandits, repeated))

    def _compare(self, bandits: bool, repeated: bool) -> Comparison:
        safe, truth = self.safe, self.truth
        deck = self._of_rows("deck", (), lambda: deal(self.log, self.sampling.seed)) if bandits else None
        replays = [self._replays(deck, learner) for learner in LEARNERS] if deck else []
        repeat = partial(repeat_safely, self.log, safe, truth, self.progress)
        trials = self._of_log("trials", self._asked, repeat) if repeated else None
        return compare(deck, replays, safe, self.replaying, trials, truth=truth, remember=self._of_log)

    def _replays(self, deck: Deck, learner: str) -> Replays:
        how, key = self.replaying, self._replay_key(learner, self.replaying)
        return self.replayed.get(key) or self._of_log(
            f"replay {learner}", key, lambda: replay(self._rewards(deck), learner, how, self.progress)
        )

    def _replay_key(self, learner: str, how: Replaying) -> Hashable:
        setting = LEARNERS[learner].setting
        return self.sampling.key, how.runs, how.horizon, learner, setting and getattr(how, setting)

    def _rewards(self, deck: Deck) -> Rewards:
        how, share = self.replaying, self.sampling.share
        key = (self.sampling.key, how.runs, how.horizon)
        return self._of_log("rewards", key, lambda: rewards_for(deck, self.log.shares(share), how))

    def replays_at(self, stops: Mapping[str, Sequence[float]]) -> Iterator[tuple[Hashable, Replays]]:
        """Yields entries for `replayed`, at these values of each setting, or else at the case's own."""
        rewards = rewards_for(
            deal(self.log, self.sampling.seed), self.log.shares(self.sampling.share), self.replaying
        )
        for learner, rule in LEARNERS.items():
            changes = [{rule.setting: value} for value in stops.get(rule.setting, ())] if stops else [{}]
            for how in map(self.replaying.replaced, changes):
                yield self._replay_key(learner, how), replay(rewards, learner, how)

    def curve(self, hard_world: str | None, bound: str, trials: int) -> SizeCurve:
        """Returns the safe learner's results by data size, in a hard world or in a world built from the whole
        log.
        """
        log, share, seed = self.whole_log, self.sampling.share, self.sampling.seed
        protect = ("minority", "majority")[: len(self.safety.protect)] if hard_world else self.safety.protect
        safety = replace(self.safety, bound=bound, protect=protect)

        def compute() -> SizeCurve:
            world = HARD_WORLDS[hard_world].world if hard_world else World.of_log(log, log.shares(share))
            return against_data_size(world, safety, trials=trials, seed=seed, progress=self.progress)

        key = (hard_world or tuple(share.items()), safety, trials, seed)
        return self._of_log(f"curve {bound}", key, compute)
