"""The surest finding is the one that is seen first."""

import numpy as np
import pandas as pd

import evenhand
from fairness_core.audit.findings import words
from fairness_core.audit.findings.verdicts import worst_first
from fairness_core.audit.scores.present import across_thresholds
from tests.audit.reporting import BERKELEY, case_of, first_page, report_of, said

# Women's flag is within chance; the gap for Black applicants is not.
COUNTS = pd.DataFrame(
    [("F", "White", 30, 11), ("M", "White", 500, 245), ("F", "Black", 10, 3), ("M", "Black", 110, 33)],
    columns=["sex", "race", "n", "hired"],
)
HIRING = {"group": ["sex", "race"], "selected": "hired", "total": "n", "purpose": "hiring"}


def test_a_significant_flag_comes_before_one_that_may_be_chance():
    result = case_of(COUNTS, HIRING).audit()
    assert all(map(words.flagged, result.audits))
    assert [audit.by for audit in worst_first(result)][:2] == [("race",), ("sex",)]
    summary = said(first_page(report_of(COUNTS, HIRING))[""])
    assert "flags the group “Black”, and that gap is statistically significant" in summary


def test_the_reports_first_sentence_names_the_significant_flags_of_every_group_column():
    counts = COUNTS.assign(n=1000, hired=[400, 600, 250, 400])
    summary = said(first_page(report_of(counts, HIRING | {"target": 40}))[""])
    assert "the group “F” and the group “Black”, and those gaps are statistically significant" in summary


def test_a_pooled_finding_says_that_it_reverses_within_strata():
    result = case_of(*BERKELEY).audit()
    assert "points the other way" in words.reversal(result, result.audits[0]).detail
    pooled = case_of(BERKELEY[0], BERKELEY[1] | {"stratum": None}).audit()
    assert words.reversal(pooled, pooled.audits[0]) is None


def test_with_weights_the_count_beside_an_error_rate_is_its_denominator():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.integers(2, size=900) for name in "gyp"} | {"w": rng.uniform(1, 9, 900)})
    frame["g"] = frame["g"].map({0: "a", 1: "b"})
    (audit,) = case_of(frame, {"group": "g", "label": "y", "prediction": "p", "weight": "w"}).audit().audits
    for metric, among in {"fpr": frame.y == 0, "fnr": frame.y == 1, "ppv": frame.p == 1}.items():
        for group, count in frame[among].groupby("g").size().items():
            assert f"“{group}” ({count} people)" in words.explanation(audit, metric, 0.05)


def test_a_comparisons_flag_names_coded_groups_by_their_column():
    rows = pd.DataFrame({"race": [1, 2] * 200, "label": [1, 1, 0, 0] * 100})
    rows["a"] = rows.label * ((rows.race == 1) | (rows.index % 8 == 1))
    found = evenhand.compare(rows.assign(b=rows.a), group="race", prediction=["a", "b"], label="label")
    assert "flags the group “race 2” (0.500 of the rate of “race 1”)" in " ".join(str(found).split())


def test_a_range_over_thresholds_names_a_tiny_group_and_gives_advice_that_can_be_followed():
    def told(sizes):
        group = np.repeat(["a", "b"], sizes)
        result = evenhand.audit_scores(group=group, score=np.random.default_rng(0).random(len(group)))
        return across_thresholds(result, result.audits[0])[0].detail

    assert "very few people in the group “b”" in told([500, 14])
    assert "very few" not in told([500, 500])
    assert "Check a threshold on new data" in told([500, 14])
