"""Ways to sample one synthetic population, so that its true rates are known whatever the way.

The population is that of `Scored`: 40% are truly positive, and a score is normal about the group's shift,
plus 2 for the truly positive.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from benchmarks.simulated import attribute
from fairness_core.audit.people import People

LIKENESS = 0.6
"""The correlation between two rows of one person."""


class Rows(NamedTuple):
    """One group's rows, before its shift is added to their scores."""

    label: np.ndarray
    score: np.ndarray
    weight: np.ndarray | None = None
    person: np.ndarray | None = None


Sampler = Callable[[np.random.Generator], Rows]


def plain(random: np.random.Generator, size: int) -> Rows:
    label = (random.random(size) < 0.4).astype(np.int8)
    return Rows(label, random.normal(2.0 * label))


def weighted(
    random: np.random.Generator, size: int, weigh: Callable[[Rows, np.random.Generator], np.ndarray]
) -> Rows:
    """Each of `size` people is sampled with a chance of one over their weight, which is 1 or more."""
    everyone = plain(random, size)
    weight = weigh(everyone, random)
    kept = random.random(size) < 1 / weight
    return Rows(everyone.label[kept], everyone.score[kept], weight[kept])


def repeated(
    random: np.random.Generator, people: int, count: Callable[..., np.ndarray], lean: float = 0
) -> Rows:
    """`count(random, own)` gives each person's number of rows, from their own part of the score.

    Where the rows are in proportion to exp(`lean` x own), the rows' mean of `own` is `lean`.
    """
    own, risk = random.normal(size=(2, people))
    person = np.repeat(np.arange(people), count(random, own))
    shared, apart = np.sqrt([LIKENESS, 1 - LIKENESS])
    label = (shared * risk[person] + apart * random.normal(size=len(person)) < ndtri(0.4)).astype(np.int8)
    score = 2.0 * label + shared * (own[person] - lean) + apart * random.normal(size=len(person))
    return Rows(label, score, person=person)


def _evenly(people: int) -> Sampler:
    return partial(repeated, people=people, count=lambda random, own: np.full(len(own), 60))


SAMPLERS: dict[str, Sampler] = {
    "600 rows": partial(plain, size=600),
    "40 rows": partial(plain, size=40),
    "high scores weigh 10": partial(
        weighted, size=1_500, weigh=lambda rows, _: np.where(rows.score > 1.5, 10.0, 1.0)
    ),
    "true positives weigh 20": partial(weighted, size=1_200, weigh=lambda rows, _: 1.0 + 19 * rows.label),
    "skewed weights rise with the score": partial(
        weighted, size=2_500, weigh=lambda rows, random: 1 + np.exp(random.normal(rows.score))
    ),
    "2 people": _evenly(2),
    "5 people": _evenly(5),
    "30 people": _evenly(30),
    "100 people, Pareto(1.1) rows": partial(
        repeated,
        people=100,
        count=lambda random, own: np.minimum(1 + random.pareto(1.1, len(own)), 5e3).astype(int),
    ),
    "100 people, more rows for high scores": partial(
        repeated, people=100, count=lambda random, own: random.poisson(5 * np.exp(own)), lean=1
    ),
}
"""The sizes are for each group."""


def draw(sampler: Sampler, shifts: Sequence[float], random: np.random.Generator) -> People:
    """People with one attribute, whose values are 0, 1 and so on, and a column named `score`."""
    groups = [sampler(random) for _ in shifts]
    code = np.repeat(np.arange(len(shifts)), [len(rows.label) for rows in groups])
    label, score, weight, person = (
        None if parts[0] is None else np.concatenate(parts) for parts in zip(*groups, strict=True)
    )
    return People(
        (attribute("group", code, len(shifts)),),
        scores={"score": score + np.take(shifts, code)},
        label=label,
        weight=weight,
        person=None if person is None else person * len(shifts) + code,
    )
