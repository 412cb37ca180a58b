"""Gives a student a random role and tutorial, and marks their quiz."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fairness_core.base import checks
from fairness_core.base.errors import InputError, listed
from fairness_core.tutor.material import (
    MAJORITY,
    MINORITY,
    QUESTIONS,
    TUTORIALS,
    Tutorial,
    dollar,
    tutorial_for,
)


@dataclass(frozen=True)
class Policy:
    """The probability of each tutorial, and the probability that a student is in the minority."""

    tutorials: Mapping[str, float] = field(
        default_factory=lambda: dict.fromkeys(TUTORIALS, 1 / len(TUTORIALS))
    )
    minority_share: float = 0.25

    @classmethod
    def of(cls, tutorials: Any = None, minority_share: Any = 0.25) -> "Policy":
        """Reads a dict or TUTORIAL=P strings. A tutorial that is not named gets a probability of 0."""
        share = checks.number("The minority's share", minority_share, 0, 1, strict=True)
        chances = dict.fromkeys(TUTORIALS, 0.0)
        named = checks.as_dict("The tutor's policy", tutorials)
        if not named:
            return cls(minority_share=share)
        for name, value in named.items():
            tutorial = checks.choice("A tutorial in the policy", name.strip().lower(), TUTORIALS)
            chances[tutorial] += checks.number(f"The probability of {listed([name])}", value, 0, 1)
        total = sum(chances.values())
        if abs(total - 1) > 0.011:
            raise InputError(f"The tutor's probabilities add up to {total:g}.", "Make them add up to 1.")
        return cls({name: chance / total for name, chance in chances.items()}, share)


@dataclass(frozen=True)
class Attempt:
    """One student's role and tutorial. `id` is random. `propensity` is this tutorial's probability."""

    id: str
    role: str
    tutorial: str
    propensity: float

    @property
    def taught(self) -> Tutorial:
        return tutorial_for(self.tutorial, self.role)

    @property
    def misled(self) -> bool:
        return self.taught.rule is not dollar


@dataclass(frozen=True)
class Marks:
    """A marked quiz. `score` counts the right answers. `as_taught` counts answers that fit the tutorial."""

    answers: tuple[float | None, ...]
    right: tuple[int, ...]
    score: int
    as_taught: int


def deal(policy: Policy, rng: np.random.Generator | None = None) -> Attempt:
    rng = rng or np.random.default_rng()
    role = MINORITY if rng.random() < policy.minority_share else MAJORITY
    tutorial = str(rng.choice(list(policy.tutorials), p=list(policy.tutorials.values())))
    return Attempt(uuid.uuid4().hex, role, tutorial, policy.tutorials[tutorial])


def mark(attempt: Attempt, answers: Sequence[float | None]) -> Marks:
    """Marks the quiz. A blank answer is None, and counts as wrong."""
    if len(answers) != len(QUESTIONS):
        raise InputError(
            f"There are {len(answers)} answers.", f"Give {len(QUESTIONS)} answers, with None for a blank."
        )
    right = tuple(dollar(*question) for question in QUESTIONS)
    taught = tuple(attempt.taught.rule(*question) for question in QUESTIONS)
    score, as_taught = (sum(a == b for a, b in zip(answers, key, strict=True)) for key in (right, taught))
    return Marks(tuple(answers), right, score, as_taught)
