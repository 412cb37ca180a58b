"""A headline agrees with the numbers under it, and a ruling that does nothing is named."""

import pytest

from fairness_core.rescue import NORM_SETS, Outcome, Stakeholder, analyse, small_problem
from fairness_core.rescue.present import summary
from fairness_core.rescue.words import conduct, percent


@pytest.mark.parametrize("seed", range(60))
def test_words_agree_with_numbers(small_world, seed):
    analysis = analyse(small_world(seed), budget=1, norms=[None, *NORM_SETS][seed % 4])
    problem, policy, ruled = analysis.problem, analysis.policy, analysis.ruled
    answers, overall = summary.answers(analysis), summary.overall(analysis)
    for headline in (answers["World"].headline, overall.headline):
        if group := problem.achieved(policy):
            assert (
                f"chance of that outcome: {percent(policy.chances @ problem.saving_only(group))}" in headline
            )
        elif "likely to save nobody" in headline:
            assert policy.chances @ problem.saving_only(group) >= 0.5

    motives = answers["Tier 2"]
    assert "sets out" not in motives.detail + "".join(
        finding.evidence for finding in analysis.findings if finding.key == "unequal_price"
    )
    assert ("stated worth" in motives.headline) == (analysis.bias is not None)
    for name, best in problem.best_of_person.items():
        assert (f"No policy can save sailor {name}." in motives.detail) == (not best)

    if ruled and ruled.changed:
        assert f"Under the {ruled.basis}, it {conduct(problem, ruled.policy)}" in overall.headline
        assert ("lottery" in answers["Tier 3"].headline) == (len(ruled.lottery) > 1)
        assert "% for " not in answers["Tier 3"].headline
    if not analysis.findings and any(answer.tone == "bad" for answer in answers.values()):
        assert overall.tone != "good"


def test_a_tiny_bias_is_not_rounded_to_none():
    problem = small_problem(
        stakeholders=[Stakeholder("A", worth=1.00001), Stakeholder("B")],
        states={"start": {"left": {"a": 1}, "right": {"b": 1}}},
        outcomes={"a": Outcome(saved=["A"]), "b": Outcome(saved=["B"])},
    )
    assert "The bias is 1.00001×" in summary.answers(analyse(problem))["Tier 2"].headline


@pytest.mark.parametrize(
    ("ruling", "said"),
    [
        (None, "their list is empty"),
        ({"finding": "discount_artefact", "verdict": "may"}, "that finding did not arise"),
        ({"verdict": "may not", "event": "mishap", "probability": 0.1}, "no mishap classes are set"),
        ({"verdict": "must", "event": "save_anyone", "probability": 0}, "every policy meets it"),
    ],
)
def test_a_ruling_without_effect_is_named(small_world, ruling, said):
    analysis = analyse(small_world(2).changed(discount=1), rulings={"rulings": [ruling] if ruling else []})
    (warning,) = analysis.to_dict()["warnings"]
    assert said in warning
    assert said in summary.to_report(analysis)


def test_a_norm_set_is_named_only_if_none_of_it_is_in_force(evenhand):
    assert "warning: The norm set has no effect" in evenhand("rescue", "calm", "--norms", "life-first")[2]
    assert analyse("trolley", norms="life-first", budget=1).warnings == ()
