import pytest

from fairness_core import InputError
from fairness_core.bandit import compare_learners, safe_policy

ROLES = {"group": "g", "action": "a", "reward": "r"}


@pytest.fixture
def frame(experiment):
    return experiment([[0.3, 0.6]] * 3, 600)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"unknown": ["G2", "refused?"]}, "names 'refused?', which"),
        ({"propensity": "p", "min_propensity": 0.1}, "min_propensity has no effect"),
        ({"preset": "thesis", "bound": "bet"}, "whatever bound is chosen"),
    ],
)
def test_an_option_without_effect_is_named(frame, options, said):
    both = compare_learners(frame, **ROLES, **options, runs=5, horizon=10)
    for result in (safe_policy(frame, **ROLES, **options), both):
        (warning,) = result.warnings
        assert said in warning


@pytest.mark.parametrize("options", [{"per_group": True}, {"preset": "thesis", "protect": "g1"}])
def test_a_share_that_cannot_move_the_policy_is_named(frame, options):
    plain, shared = (safe_policy(frame, **ROLES, **options, share=share) for share in (None, {"g0": 0.9}))
    assert shared.candidate == plain.candidate
    assert "share has no effect" in shared.warnings[-1]
    assert len(shared.warnings) == len(plain.warnings) + 1


def test_options_that_work_draw_no_warning(frame):
    coded = frame.assign(g=frame.g.map({"g0": 0, "g1": 1, "g2": -9}))
    assert not safe_policy(coded, **ROLES, unknown="-9.0", share={0: 0.9}).warnings


def test_two_spellings_of_one_group_cannot_both_have_a_share(frame):
    with pytest.raises(InputError, match="'g0' twice"):
        safe_policy(frame, **ROLES, share={"g0": 0.2, "G0": 0.3})


@pytest.mark.parametrize(("function", "keyword"), [(safe_policy, "horizon"), (compare_learners, "detla")])
def test_an_unknown_keyword_is_refused_by_name(frame, function, keyword):
    with pytest.raises(TypeError, match=keyword):
        function(frame, **ROLES, **{keyword: 1})
