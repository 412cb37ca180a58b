"""Chooses the candidate among rules that use features, by cross-validation on the rows to learn from."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr

from fairness_core.bandit.rules.rule import Mix, Rule
from fairness_core.bandit.rules.trees import MAX_DEPTH, Grown, Scores, as_tree, grow
from fairness_core.bandit.ship.centres import centres
from fairness_core.bandit.ship.mixes import Goal
from fairness_core.bandit.ship.trial import Cohort, Trial
from fairness_core.base.progress import Progress, portion, portions, silent, watched

_FOLDS = 4
_MOST_VALIDATED = 60_000
_MOST_FAVOURED = 3
_EXTRA_WEIGHTS = (2, 8)
_SURE = 4  # standard errors
_TIE = 0.02


class Recipe(NamedTuple):
    """A way to grow a tree. These `tests` count for `weight` more than their rows' share of the reward.

    Extra weight adds noise, so a recipe that `relabels` leaves the questions to the plain tree.
    """

    tests: tuple[int, ...] = ()
    weight: float = 0
    relabels: bool = False
    caution: float = 1.0


_PLAIN, _ORDINARY = Recipe(), Recipe(relabels=True, caution=0.0)


@dataclass(frozen=True)
class Record:
    """What a way of choosing arms did on rows that it had not seen: the mean and spread of x in each test."""

    change: np.ndarray
    sd: np.ndarray


@dataclass(frozen=True, eq=False)
class RuleLearner:
    """Holds the costly work, none of which depends on δ or on the margins."""

    trial: Trial
    _trees: dict[tuple[Recipe, int | None], Grown] = field(default_factory=dict)
    records: dict[tuple[Recipe, int], Record] = field(default_factory=dict)  # by recipe and depth

    @cached_property
    def baseline(self) -> np.ndarray:
        common = self.trial.experiment.log.common_baseline(self.trial.baseline)
        assert common is not None
        return common

    @cached_property
    def _choices(self) -> np.ndarray:
        """Returns a policy for each single arm, followed by the baseline."""
        return np.vstack([np.eye(self.baseline.size), self.baseline])

    @cached_property
    def _weighted(self) -> list[np.ndarray]:
        """Returns each outcome minus its centre, divided by the propensity."""
        trial, learning = self.trial, self.trial.learning
        every = [
            centres(trial, o, np.ones(trial.size)).value[: trial.cut] for o in range(len(learning.results))
        ]
        return [
            (values - centre) / learning.propensity
            for values, centre in zip(learning.results, every, strict=True)
        ]

    @cached_property
    def _validated(self) -> int:
        trial = self.trial
        return (
            trial.cut if trial.cut <= _MOST_VALIDATED else trial.first_row_of(trial.unit[_MOST_VALIDATED] + 1)
        )

    @cached_property
    def _cohorts(self) -> list[Cohort]:
        return self.trial.cohorts(0, self._validated)

    def _scores(self, recipe: Recipe) -> Scores:
        trial, reward = self.trial, self._weighted[0]
        value = reward.copy()
        for test in recipe.tests:
            outcome, place = divmod(test, len(self._cohorts))
            rows, own = trial.learned_from[place].rows, self._weighted[outcome]
            value[rows] += recipe.weight * own[rows] * (reward.std() or 1) / (own.std() or 1)
        if trial.experiment.person is not None:
            value /= np.bincount(unit := trial.unit[: trial.cut])[unit]
        return Scores(trial.learning.log.action, value, self.baseline)

    def _record(self, chances: np.ndarray) -> Record:
        """`chances` has each validated row's probability of its own arm."""
        rows = slice(self._validated)
        gap = chances - self.baseline[self.trial.learning.log.action[rows]]
        values = [
            cohort.means(x) for own in self._weighted for x in [gap * own[rows]] for cohort in self._cohorts
        ]
        return Record(*np.array([(x.mean(), x.std()) if x.size else (0, 0) for x in values]).T)

    @cached_property
    def _fold(self) -> np.ndarray:
        return self.trial.unit[: self._validated] % _FOLDS

    def _tree(self, recipe: Recipe, held: int | None = None, scores: Scores | None = None) -> Grown:
        """Grows a tree without one fold, or else on all the learning rows."""
        if (recipe, held) not in self._trees:
            rows = np.arange(self.trial.cut) if held is None else np.flatnonzero(self._fold != held)
            like, scores = (
                self._tree(_PLAIN, held) if recipe.relabels else None,
                scores or self._scores(recipe),
            )
            self._trees[recipe, held] = grow(
                self.trial.bands, scores, rows, caution=recipe.caution, like=like
            )
        return self._trees[recipe, held]

    def _cross_validate(self, recipe: Recipe, progress: Progress) -> dict[tuple[Recipe, int], Record]:
        scores, chosen = self._scores(recipe), np.empty((MAX_DEPTH, self._validated), np.intp)
        for held in watched(range(_FOLDS), progress, "Learning a rule"):
            grown, rows = self._tree(recipe, held, scores), np.flatnonzero(self._fold == held)
            for depth, into in enumerate(chosen, 1):
                grown.choose(self.trial.bands, rows, depth, into)
        arm = scores.arm[: self._validated]
        return {
            (recipe, depth): self._record(self._choices[each, arm]) for depth, each in enumerate(chosen, 1)
        }

    def _try_recipes(self, progress: Progress) -> dict[tuple[Recipe, int], Record]:
        """Tries a plain tree, and then trees that give extra weight to the tests where it does worst."""
        found = self._cross_validate(_PLAIN, portion(progress, 0, 0.2))
        plain, units = (
            found[_PLAIN, MAX_DEPTH],
            np.tile([each.units for each in self._cohorts], len(self._weighted)),
        )
        z = plain.change * np.sqrt(units) / np.maximum(plain.sd, 1e-12)
        weakest = [(int(test),) for test in np.argsort(z, kind="stable")[:_MOST_FAVOURED] if z[test] < _SURE]
        favoured = dict.fromkeys([*weakest, tuple(np.flatnonzero(z < 0).tolist())] if z.size > 1 else [])
        recipes = [Recipe(*each) for each in product(filter(None, favoured), _EXTRA_WEIGHTS, (True, False))]
        for recipe, part in zip(
            recipes, portions(portion(progress, 0.2, 1), [1] * len(recipes)), strict=True
        ):
            found |= self._cross_validate(recipe, part)
        return found

    def _promise(self, record: Record, goal: Goal) -> float:
        """Returns the logarithm of the gain times the chance of passing every test."""
        learned = np.tile([max(each.units, 1) for each in self._cohorts], len(self._weighted))
        sizes, sd = np.maximum(goal.sizes, 1), np.maximum(record.sd, 1e-12)
        worst = np.full(sd.size, 1 / self.trial.learning.propensity.min() / 2)
        width = goal.hurdle.bound.width(sd, -worst, worst, sizes, goal.hurdle.delta)
        # The best of many records was probably lucky, so each change is taken a standard error lower.
        headroom = record.change - sd / np.sqrt(learned) + goal.each_margin - width
        chances = log_ndtr(headroom / (sd * np.sqrt(1 / sizes + 1 / learned)))
        gain = goal.weights @ record.change
        return float(np.log(gain) + chances[record.sd > 0].sum()) if gain > 0 else -np.inf

    def choose(self, goal: Goal, mix: np.ndarray, progress: Progress = silent) -> tuple[Rule | None, float]:
        """Returns the best rule and its expected gain, or None if `mix`, without features, is as good."""
        if not self.records:
            self.records.update(self._try_recipes(progress))
        plain = self._record(mix[self.trial.learning.log.action[: self._validated]])
        promises = {key: self._promise(record, goal) for key, record in self.records.items()}
        best = max(promises.values())
        if self._promise(plain, goal) >= best - _TIE:
            return None, float(goal.weights @ plain.change)
        near = (key for key in promises if promises[key] >= best - _TIE)
        recipe, depth = min(near, key=lambda key: (key[1], -promises[key]))
        return self._rule(recipe, depth), float(goal.weights @ self.records[recipe, depth].change)

    @cached_property
    def ordinary(self) -> Rule:
        """Returns the rule of a contextual learner that seeks only the highest mean reward."""
        units = [cohort.units for cohort in self._cohorts if not cohort.attribute]
        gains = [
            self.records[_PLAIN, depth].change[: len(units)] @ units for depth in range(1, MAX_DEPTH + 1)
        ]
        return self._rule(_ORDINARY, int(np.argmax(gains)) + 1)

    def _rule(self, recipe: Recipe, depth: int) -> Rule:
        arms = self.trial.experiment.about.actions
        mixes = [as_mix(arms, row) for row in self._choices]
        return Rule(
            arms=arms, tree=as_tree(self._tree(recipe), self.trial.bands, depth, mixes), otherwise=mixes[-1]
        )


def as_mix(arms: tuple[str, ...], chances: np.ndarray) -> Mix:
    """Returns the policy as a mix, without the arms that it never chooses."""
    return {arm: chance for arm, chance in zip(arms, chances.tolist(), strict=True) if chance}
