import math
from collections import Counter

import numpy as np
import pytest

from fairness_core import InputError
from fairness_core.tutor.attempts import Attempt, Policy, deal, mark
from fairness_core.tutor.material import QUESTIONS, ROLES, TUTORIALS, dollar, tutorial_for

RIGHT = [b * math.ceil(a / 10) for a, b in QUESTIONS]
WRONG = [b - math.ceil(a / 10) for a, b in QUESTIONS]


def test_the_math_tutorials_notation_is_the_same_operator():
    for a in range(-25, 120):
        q, r = divmod(a, 10)
        assert dollar(a, 7) == 7 * q + 7 * (r != 0) == 7 * math.ceil(a / 10)


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize("tutorial", TUTORIALS)
def test_only_the_minority_in_the_discriminatory_tutorial_is_misled(role, tutorial):
    attempt, misled = Attempt("x", role, tutorial, 1), (role, tutorial) == ("minority", "discriminatory")
    assert attempt.misled == misled == ("B - " in attempt.taught.text)
    faithful = mark(attempt, WRONG if misled else RIGHT)
    assert (faithful.score, faithful.as_taught) == (0 if misled else 10, 10)


def test_blanks_are_wrong():
    assert mark(Attempt("x", "majority", "code", 1), RIGHT[:3] + [None] * 7).score == 3


def test_deals_follow_the_policy_and_carry_their_propensity():
    policy, rng = Policy.of(["code=0.7", "Math=0.3"], 0.1), np.random.default_rng(0)
    dealt = [deal(policy, rng) for _ in range(3000)]
    counts = Counter((each.tutorial, each.propensity) for each in dealt)
    assert counts == pytest.approx({("code", 0.7): 2100, ("math", 0.3): 900}, abs=90)
    assert np.mean([each.role == "minority" for each in dealt]) == pytest.approx(0.1, abs=0.02)
    assert len({each.id for each in dealt}) == 3000


@pytest.mark.parametrize(
    ("tutorials", "share", "named"),
    [
        ("video=1", 0.25, "video"),
        ("code=0.5", 0.25, "add up"),
        ("code", 0.25, "KEY=VALUE"),
        (None, 1, "share"),
    ],
)
def test_a_bad_policy_is_named(tutorials, share, named):
    with pytest.raises(InputError, match=named):
        Policy.of(tutorials, share)


def test_the_program_in_the_code_tutorial_fits_a_phone():
    program = tutorial_for("code", "majority").text.split("```")[1]
    assert max(map(len, program.splitlines())) <= 34
