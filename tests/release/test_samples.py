"""The samples, and headline figures on them, recorded from c1982c3 and never regenerated."""

import hashlib

import pandas as pd
import pytest
from pytest import approx

from fairness_core.audit import audit, certify, compare, find_subgroups
from fairness_core.bandit import compare_learners, safe_policy
from fairness_core.rescue import analyse
from sample_data import path
from tests.release.calls import LENDING, call

# The rows, a digest of their text, and the columns.
SAMPLES = {
    "audit_template.csv": (8, "08d0268e6374", "sex race decision true_label"),
    "berkeley_1973.csv": (12, "aa1c243fdb57", "dept sex admitted applicants"),
    "bps_published_comparison.csv": (12, "145b14f9a6a6", "work measure value model bps"),
    "bps_published_tables.csv": (
        72,
        "d985972fbac4",
        "measure history_cycles overall caucasian african_american bps",
    ),
    "compas_decile_counts.csv": (178, "1819556b0b83", "race sex decile_score two_year_recid count"),
    "histories_synthetic.csv": (
        30879,
        "1ea5433a8fad",
        "person arrested group district age offence convicted months_served",
    ),
    "lending_synthetic.csv": (
        20000,
        "5db6b7448925",
        "sex ethnicity age district repaid established_score revised_score",
    ),
    "ll144_rule_examples.csv": (
        46,
        "60e2632fe3e8",
        "example table sex race n selected printed_rate_pct printed_ratio selected_is_derived",
    ),
    "tutoring_summary.csv": (6, "eb42a580fa15", "gender tutorial students total_score sd"),
    "tutoring_synthetic.csv": (1784, "81de634cd900", "gender tutorial score"),
    "tutoring_thesis_tables.csv": (
        10,
        "f0ecdd2ec81c",
        "learner group return return_plus_minus change change_plus_minus",
    ),
}
COMPAS_BPS = {
    "accuracy": 75.65,
    "selection_rate": 31.43,
    "base_rate": 50.62,
    "tpr": 35.92,
    "tnr": 60.41,
    "fpr": 19.39,
    "fnr": 14.78,
    "ppv": 72.28,
    "npv": 74.34,
    "fdr": 54.6,
    "for": 35.76,
    "treatment_equality": 13.33,
    "balanced_error_rate": 50.99,
}
LOANS = {"group": "ethnicity", "score": "established_score", "label": "repaid"}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_keeps_its_rows_and_columns(name):
    rows, digest, columns = SAMPLES[name]
    cells = pd.read_csv(path(name), dtype=str, keep_default_na=False)[columns.split()].to_numpy().tolist()
    assert len(cells) == rows
    assert hashlib.sha256(repr(cells).encode()).hexdigest()[:12] == digest


def test_compas():
    columns = {"group": "race", "score": "decile_score", "label": "two_year_recid", "count": "count"}
    result = audit(path("compas_decile_counts.csv"), threshold=5, **columns).to_dict()
    parity = result["audits"][0]["parity"]
    assert {metric: round(parity[metric]["bps"], 2) for metric in COMPAS_BPS} == COMPAS_BPS
    fpr = parity["fpr"]
    assert (fpr["verdict"], fpr["lowest"], fpr["highest"]) == ("below", ["Asian"], ["African-American"])
    assert (fpr["low"], fpr["high"]) == approx((0.58, 50.58), abs=0.01)
    assert result["overall"]["counts"].items() >= {"tp": 2035, "fn": 1216, "fp": 1282, "tn": 2681}.items()
    assert result["format"] == 1


def test_berkeley():
    columns = {"group": "sex", "selected": "admitted", "total": "applicants", "stratum": "dept"}
    result = audit(path("berkeley_1973.csv"), **columns)
    assert result.overall.counts.items() >= {"selected": 1755, "not_selected": 2771}.items()
    women = result.selection.impacts[0].groups[0]
    assert (women.key, women.n, women.under_four_fifths) == (("Female",), 1835, True)
    assert (women.impact_ratio, women.z, women.stratified.ratio) == approx((0.682, -9.602, 1.058), abs=1e-3)


def test_the_less_biased_lending_model():
    result = compare(LENDING, **LOANS | {"score": ["established_score", "revised_score"]}, threshold=0.5)
    assert result.selected == "revised_score"
    assert [model.accuracy for model in result.models] == approx([0.75585, 0.74615])


def test_a_certified_lending_threshold():
    result = certify(LENDING, **LOANS, require={"selection_rate": 80})
    assert result.thresholds == dict.fromkeys(["Asian", "Black", "Hispanic", "White"], 0.137)
    assert result.held_out_people == 9996


def test_the_worst_treated_borrowers():
    columns = LOANS | {"group": ["sex", "ethnicity", "age", "district"], "bands": {"age": [30, 45]}}
    worst = find_subgroups(LENDING, **columns, threshold=0.5, metric="fnr").subgroups[0]
    assert (worst.where, worst.status, worst.n) == ({"sex": "Female", "age": "under 30"}, "confirmed", 781)
    assert worst.value == approx(0.5024, abs=1e-4)


def test_histories():
    result = call("history", {})
    assert (result.people, result.longest_history, result.rows.read, result.rows.used) == (82, 20, 700, 613)


def test_tutoring():
    study = {"source": path("tutoring_synthetic.csv"), "group": "gender", "action": "tutorial"}
    study |= {"reward": "score", "reward_range": (0, 10), "share": {"women": 0.25}}
    result = safe_policy(**study)
    assert result.policy == approx({"code": 0.685, "discriminatory": 0.315, "math": 0})
    assert result.groups["women"].bound == approx(0.0534, abs=1e-4)
    assert safe_policy(**study, per_group=True, rows=60).policy["women"]["code"] == 1
    learners = {learner.key for learner in compare_learners(**study, runs=5).learners}
    assert learners >= {"uniform", "ucb", "epsilon_greedy", "boltzmann", "thompson", "safe"}


def test_the_price_of_a_rescue():
    result = analyse("price", budget=1)
    assert result.policy.found == {"A": 0, "B": 0}
    assert (result.thresholds["A"], result.thresholds["B"], result.bias) == approx(
        (2.04, 5.96, 2.93), abs=0.01
    )
