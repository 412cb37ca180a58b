"""Each kind of fault that other tools have shipped."""

import numpy as np
import pandas as pd
import pytest

from fairness_core import InputError
from fairness_core.audit import audit


@pytest.fixture(params=["file", "frame"])
def run(request, tmp_path):
    """Audits columns named g, y, p and s, given as a CSV and as a DataFrame."""

    def run_(options=None, **columns):
        source = pd.DataFrame({name: list(values) for name, values in columns.items()})
        if request.param == "file":
            source.to_csv(tmp_path / "rows.csv", index=False)
            source = tmp_path / "rows.csv"
        named = {"group": "g", "label": "y", "prediction": "p", "score": "s"}
        return audit(source, **{role: c for role, c in named.items() if c in columns} | (options or {}))

    return run_


def rates(result, metric="selection_rate"):
    return {group.key[0]: group.metrics[metric].value for group in result.audits[0].groups}


def test_a_blank_group_is_counted_and_said(run):
    result = run(g=["a", "a", "b", "b", None], p="10101")
    assert (result.rows.read, result.audits[0].unknown) == (5, 1)
    assert any("1 of 5 people are of unknown" in warning for warning in result.warnings)


def test_an_undefined_rate_is_not_zero(run):
    result = run(g="aabb", y="1100", p="1001")
    tpr = result.audits[0].group("b").metrics["tpr"]
    assert (tpr.value, tpr.reason) == (None, "nobody in the group is truly positive")
    assert result.audits[0].parity["tpr"].verdict == "undefined"


def test_nobody_selected(run):
    result = run(g="aabb", y="1010", p="0000")
    assert rates(result, "ppv") == {"a": None, "b": None}
    assert result.to_dict()["audits"][0]["parity"]["selection_rate"]["bps"] is None


@pytest.mark.parametrize(
    "p", [["yes", "no", "yes", "yes"], [1, -1, 1, 1], ["TRUE", "False", "true", "True"], [1.0, 0.0, 1.0, 1.0]]
)
def test_spellings_of_yes_and_no(run, p):
    assert rates(run(g="aabb", p=p)) == {"a": 0.5, "b": 1}


@pytest.mark.parametrize(("yes", "no"), [("Advance", "Reject"), (0.9, 0.2)])
def test_other_classes_are_asked_about(run, yes, no):
    with pytest.raises(InputError, match="positive"):
        run(g="aabb", p=[yes, no, yes, yes])
    assert rates(run({"positive": yes}, g="aabb", p=[yes, no, yes, yes])) == {"a": 0.5, "b": 1}


def test_zero_as_positive(run):
    assert rates(run({"positive": 0}, g="aaaa", y="0001", p="0011"), "tpr") == {"a": pytest.approx(2 / 3)}


def test_one_class_against_the_rest(run):
    result = run({"positive": "high"}, g="aaabbb", p=["high", "mid", "low", "high", "high", "low"])
    assert rates(result) == pytest.approx({"a": 1 / 3, "b": 2 / 3})


def test_three_of_three_is_uncertain(run):
    rate = run(g="aaabb", p="11101").audits[0].group("a").metrics["selection_rate"]
    assert (rate.value, rate.low, rate.high) == pytest.approx((1, 0.025 ** (1 / 3), 1))


def test_keys_that_join_alike_stay_apart(run):
    result = run({"group": ["g", "h"]}, g=["a-b", "a"], h=["c", "b-c"], p="10")
    assert {group.key for group in result.audits[2].groups} == {("a-b", "c"), ("a", "b-c")}


@pytest.mark.parametrize(
    ("g", "names"), [([1, 1, 2, 2], {"1", "2"}), (["01", "01", "1", "1"], {"01", "1"}), ("FFFF", {"F"})]
)
def test_groups_are_spelled_as_in_the_file(run, g, names):
    assert set(rates(run(g=g, p="1010"))) == names


def test_na_may_be_a_group(run):
    result = run(g=["NA", "None", "EU", ""], p="1010")
    assert (set(rates(result)), result.audits[0].unknown) == ({"NA", "None", "EU"}, 1)
    assert any("may mean missing" in warning for warning in result.warnings)


def test_declining_is_unknown_unless_the_user_says_otherwise(run):
    columns = {"g": ["a", "b", "Decline to state"], "p": "101"}
    result = run(**columns)
    assert result.audits[0].unknown == 1
    assert any("Decline to state" in warning for warning in result.warnings)
    assert "Decline to state" in rates(run({"known": "Decline to state"}, **columns))


def test_case_and_spaces_make_one_group(run):
    result = run(g=["Female", "female", " FEMALE ", "Male"], p="1010")
    assert [group.n for group in result.audits[0].groups] == [3, 1]
    assert any("one group" in warning for warning in result.warnings)


def test_weights(run):
    result = run({"weight": "w"}, g="aabb", p="1010", w=[3, 1, 1, 3])
    assert rates(result) == {"a": 0.75, "b": 0.25}
    assert result.audits[0].parity["selection_rate"].bps == pytest.approx(100 / 3)
    assert result.approximate


def test_rows_and_counts_agree(run):
    random = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "g": random.choice(list("abc"), 500),
            "y": random.integers(0, 2, 500),
            "s": random.integers(0, 9, 500),
        }
    )
    counts = rows.value_counts().reset_index()
    options = {"threshold": 4, "selection": True}
    by_row, by_count = run(options, **rows), run(options | {"count": "count"}, **counts)
    assert by_row.audits == by_count.audits
    assert by_row.selection.local_law_144 == by_count.selection.local_law_144
    gaps = [[g.standardised_difference for g in r.selection.impacts[0].groups] for r in (by_row, by_count)]
    assert gaps[0] == pytest.approx(gaps[1])


def test_ties_at_the_threshold_are_treated_alike(run):
    scores = [0.5, 0.5, 0.2, 0.5]
    assert rates(run({"threshold": 0.5}, g="aabb", s=scores)) == {"a": 1, "b": 0.5}
    assert rates(run({"threshold": 0.5}, g="bbaa", s=scores[::-1])) == {"a": 1, "b": 0.5}


def test_opposite_gaps_do_not_cancel(run):
    found = run(g="aabb", y="1010", p="1001").audits[0]
    assert (found.equalised_odds_gap, found.dfpr, found.dfnr) == (1, 1, 1)


def test_a_difference_is_tested_on_the_metrics_own_denominator(run):
    result = run(
        {"count": "n"}, g="aaaabbbb", y="00110011", p="01010101", n=[720, 180, 30, 70, 80, 20, 270, 630]
    )
    parity = result.audits[0].parity
    assert (parity["fpr"].bps, parity["fpr"].differs, parity["base_rate"].differs) == (100, False, True)


def test_an_inverted_prediction_is_suspected(run):
    assert any("inverted" in warning for warning in run(g="aabb" * 5, y="1010" * 5, p="0101" * 5).warnings)
    assert not any("inverted" in warning for warning in run(g="aabb", y="1010", p="1010").warnings)


@pytest.mark.parametrize("scale", [2_000, 100_000_000])
def test_large_counts_do_not_overflow(run, scale):
    options = {"selected": "k", "total": "n", "stratum": "site"}
    result = run(options, g="ab", site="xx", k=[12 * scale, 48 * scale], n=[40 * scale, 80 * scale])
    parity, impact = result.audits[0].parity["selection_rate"], result.selection.impacts[0].groups[0]
    assert 49 < parity.low < 50 < parity.high < 51
    assert impact.z == pytest.approx(-3.0984 * scale**0.5, rel=1e-4)
    assert impact.stratified.ratio == pytest.approx(0.5)
    assert impact.significant
