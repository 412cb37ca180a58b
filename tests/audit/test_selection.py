import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, ttest_ind

from fairness_core import InputError
from fairness_core.audit import audit
from fairness_core.audit.findings.present import present
from fairness_core.render.terminal import to_text
from sample_data import path

EXAMPLES = pd.read_csv(path("ll144_rule_examples.csv"), dtype={"printed_ratio": str})
BY = {"sex": ["sex"], "race": ["race"], "intersectional": ["sex", "race"]}


def impacts(*groups, **options):
    frame = pd.DataFrame([(f"g{i}", *group) for i, group in enumerate(groups)], columns=["g", "k", "n"])
    return audit(frame, group="g", selected="k", total="n", **options).selection.impacts[0]


@pytest.mark.parametrize(("example", "table"), list(EXAMPLES.groupby(["example", "table"]).groups))
def test_the_rules_worked_examples(example, table):
    printed = EXAMPLES[(EXAMPLES.example == example) & (EXAMPLES.table == table)]
    result = audit(printed, group=BY[table], selected="selected", total="n")
    ratios = {category.key: category.ratio for category in result.selection.local_law_144[-1].categories}
    for _, row in printed.iterrows():
        decimals = len(row.printed_ratio.split(".")[1])
        assert f"{ratios[tuple(row[BY[table]])]:.{decimals}f}" == row.printed_ratio


def test_the_two_per_cent_rule():
    printed = EXAMPLES[(EXAMPLES.example == "selection") & (EXAMPLES.table == "intersectional")]
    options = {"group": ["sex", "race"], "selected": "selected", "total": "n"}
    result = audit(printed, **options)
    categories = result.selection.local_law_144[-1].categories
    assert min(category.ratio for category in categories) == pytest.approx(0.789, abs=5e-4)
    assert min(c.ratio_without_small for c in categories if not c.small) == pytest.approx(0.806, abs=5e-4)
    assert audit(printed, **options, min_share=0.02).audits[2].parity["selection_rate"].bps == pytest.approx(
        80.6, abs=0.05
    )
    assert "complian" not in to_text(present(result)).lower()


def test_exactly_two_per_cent_stays_in():
    frame = pd.DataFrame({"g": ["a", "b"], "k": [1, 100], "n": [7, 343]})
    result = audit(frame, group="g", selected="k", total="n", min_share=0.02)
    assert not result.selection.local_law_144[0].categories[0].small
    assert result.audits[0].groups[0].compared


def test_scoring_rates_are_strictly_above_the_whole_samples_median():
    frame = pd.DataFrame({"g": [*"aaabbb", ""], "s": [1, 3, 5, 2, 4, 4, 3]})
    result = audit(frame, group="g", score="s", threshold="median")
    by_cut, by_median = result.selection.local_law_144
    assert (by_median.basis, by_median.median, by_median.unknown) == ("scoring", 3, 1)
    assert [category.selected for category in by_median.categories] == [1, 2]
    assert by_cut.categories == by_median.categories


def test_each_tier_in_turn():
    frame = pd.DataFrame({"g": list("aaaabb"), "t": ["top", "top", "mid", "low", "top", "low"]})
    tables = audit(frame, group="g", tier="t", positive="top").selection.local_law_144
    ratios = {table.tier: [c.ratio for c in table.categories] for table in tables if table.basis == "tier"}
    assert ratios == {"top": [1, 1], "mid": [1, 0], "low": [0.5, 1]}


def test_declined_is_a_tier_and_not_a_gap():
    frame = pd.DataFrame({"g": list("aabb"), "t": ["Approved", "Declined", "Declined", "Declined"]})
    tables = audit(frame, group="g", tier="t", positive="Approved").selection.local_law_144
    assert [table.tier for table in tables] == [None, "Approved", "Declined"]


def test_the_textbook_case():
    group = impacts((12, 40), (48, 80)).groups[0]
    assert (group.impact_ratio, group.under_four_fifths, group.shortfall) == (0.5, True, pytest.approx(8))
    assert (group.z, group.fisher_p) == (pytest.approx(-3.098, abs=5e-4), pytest.approx(0.00341, abs=5e-6))


@pytest.mark.parametrize(("group", "flagged"), [((48, 100), False), ((47, 100), True)])
def test_exactly_four_fifths_is_not_flagged(group, flagged):
    assert impacts(group, (60, 100)).groups[0].under_four_fifths is flagged
    assert impacts((2, 3), (5, 6)).groups[0].under_four_fifths is False


def test_a_bad_outcome_turns_the_comparison_round():
    found = impacts((12, 40), (48, 80), adverse=True)
    assert (found.reference, found.groups[1].impact_ratio) == (("g0",), pytest.approx(0.4 / 0.7))


def test_a_named_reference():
    found = impacts((12, 40), (48, 80), (20, 40), reference={"g": "g2"})
    assert [group.reference_ratio for group in found.groups] == pytest.approx([0.6, 1.2, 1])
    assert [group.impact_ratio for group in found.groups] == pytest.approx([0.5, 1, 5 / 6])
    assert found.comparisons == 2


def test_equal_groups_are_seldom_found_to_differ_from_the_highest():
    random, trials = np.random.default_rng(0), 200
    found = [impacts(*((hits, 100) for hits in random.binomial(100, 0.4, 5))) for _ in range(trials)]
    alarms = sum(any((group.z_p_adjusted or 1) < 0.05 for group in impact.groups) for impact in found)
    uncorrected = sum(any((group.z_p or 1) < 0.05 for group in impact.groups) for impact in found)
    assert binomtest(alarms, trials, 0.05, alternative="greater").pvalue > 0.01
    assert uncorrected > 0.2 * trials


def test_berkeley():
    result = audit(
        path("berkeley_1973.csv"), group="sex", selected="admitted", total="applicants", stratum="dept"
    )
    within = result.selection.impacts[0].groups[0].stratified
    assert result.audits[0].parity["selection_rate"].bps == pytest.approx(68.2, abs=0.05)
    assert (within.ratio, within.p, within.homogeneity_p) == pytest.approx((1.058, 0.217, 0.003), abs=5e-4)
    assert any("Pooling reverses" in warning for warning in result.warnings)


def test_noise_either_side_of_parity_is_no_reversal():
    frame = pd.DataFrame(
        {"g": list("aabb"), "site": list("xyxy"), "k": [408, 98, 394, 103], "n": [510, 490, 490, 510]}
    )
    result = audit(frame, group="g", selected="k", total="n", stratum="site")
    group = result.selection.impacts[0].groups[1]
    assert group.impact_ratio < 1 < group.stratified.ratio
    assert not result.warnings


def test_the_standardised_difference_is_the_t_statistic_rescaled():
    random = np.random.default_rng(0)
    low, high = random.normal(1e6, 2, 40), random.normal(1e6 + 2, 3, 70)
    frame = pd.DataFrame({"g": ["a"] * 40 + ["b"] * 70, "s": [*low, *high]})
    found = audit(frame, group="g", score="s", threshold=1e6).selection.impacts[0].groups[0]
    assert found.standardised_difference == pytest.approx(
        ttest_ind(low, high).statistic * (1 / 40 + 1 / 70) ** 0.5
    )


def test_a_join_accounts_for_every_id():
    decisions = pd.DataFrame({"id": ["1", "2", "3", "4", "5", "5", ""], "p": [1, 0, 1, 0, 1, 1, 0]})
    people = pd.DataFrame({"ID": [" 1", "2", "2", "3", "3", "5", "9", ""], "sex": list("FMmFMFFM")})
    result = audit(decisions, group="sex", prediction="p", join=people, join_on="id")
    assert result.to_dict()["join"] == {
        "matched": 4,
        "unmatched": 2,
        "conflicting": 1,
        "repeated_in_main": 1,
        "repeated_in_second": 2,
        "unused_in_second": 1,
    }
    assert ([group.n for group in result.audits[0].groups], result.audits[0].unknown) == ([3, 1], 3)


def test_a_join_that_matches_nothing_says_why():
    decisions, people = pd.DataFrame({"id": ["001"], "p": [1]}), pd.DataFrame({"id": ["1"], "sex": ["F"]})
    with pytest.raises(InputError, match="leading zeros"):
        audit(decisions, group="sex", prediction="p", join=people, join_on="id")
