"""Which gap an explanation is of, what it refuses, and its place in the command and the report."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from fairness_core import InputError
from fairness_core.audit import explain
from fairness_core.audit.explanation import fitting, present, step
from fairness_core.audit.training.columns import default_features as training_features
from sample_data import path
from tests.audit.reporting import BERKELEY, case_of, first_page, report_of, said
from tests.audit.test_explain import PEOPLE, ROLES

LOANS = pd.read_csv(path("lending_synthetic.csv")).head(6000)
LENDING = {"group": ["ethnicity", "sex"], "score": "established_score", "threshold": 0.5, "label": "repaid"}
PLACE = np.arange(len(PEOPLE))
FOUR = PEOPLE.assign(
    g=np.array(list("abcd"))[PLACE % 4], d=PLACE // 4 % 10 < 2 + 2 * (PLACE % 4), h=PLACE // 40 % 2
)


@pytest.mark.parametrize(
    ("options", "group", "reference", "pairs"),
    [
        ({}, "a", "d", 6),
        ({"adverse": True}, "d", "a", 6),
        ({"purpose": "risk"}, "d", "a", 6),
        ({"reference": "g=c"}, "a", "c", 3),
        ({"reference": "g=a"}, "d", "a", 3),
        ({"focus": "g=b"}, "b", "d", 3),
        ({"focus": "g=d"}, "d", "a", 3),
        ({"focus": "G=c", "reference": "g=b"}, "c", "b", 1),
        ({"keep": {"g": ["b", "c"]}}, "b", "c", 1),
        ({"group": ["h", "g"], "by": "g"}, "a", "d", 6),
        ({"group": ["h", "g"], "reference": "g=c"}, "a", "c", 3),
        ({"group": ["g", "h"], "focus": {"g": "b", "h": 1}, "reference": {"g": "c", "h": 0}}, "b1", "c0", 1),
    ],
)
def test_which_groups_are_compared(options, group, reference, pairs):
    result = explain(FOUR, **ROLES | options, feature="zone")
    assert ("".join(result.group.key), "".join(result.reference.key), result.pairs) == (
        group,
        reference,
        pairs,
    )


def test_the_metric_follows_the_purpose_and_the_lead():
    assert explain(LOANS, **LENDING, purpose="medical").metric == "fnr"
    assert explain(LOANS, **LENDING, lead=["treatment_equality", "ppv"]).metric == "ppv"


def test_small_groups_are_passed_over_openly():
    frame = FOUR.assign(g=FOUR.g.mask((PLACE < 30) & ~FOUR.d, "tiny").mask((PLACE > 3900) & FOUR.d, "small"))
    result = explain(frame, **ROLES)
    assert (result.group.key, result.reference.key) == (("a",), ("small",))
    assert "could not be chosen: “tiny”" in " ".join(result.warnings)
    assert explain(frame, **ROLES, min_size=100).reference.key == ("d",)


def test_columns_that_come_after_the_decision_are_no_default_features():
    frame = PEOPLE.drop(columns="y").assign(
        bonus=PEOPLE.noise.where(PEOPLE.d == 1),
        remark=np.where(PEOPLE.d == 1, "N/A", PEOPLE.zone),
        interest_rate=PEOPLE.noise.abs(),
        previous_interest_rate=PEOPLE.noise**2,
        savings=PEOPLE.noise.where(PLACE % 3 > 0) ** 3,
    )
    result = explain(frame, **ROLES)
    usual = {"income", "noise", "zone", "grade", "previous_interest_rate", "savings"}
    assert {one.name for one in result.features} == usual
    assert "Check that each feature was known before the decision" in " ".join(result.warnings)
    assert set(training_features(case_of(frame, ROLES))) == usual
    scored = frame.rename(columns={"d": "hired", "income": "s"})
    result = explain(scored, group="g", score="s", threshold=0.5)
    assert {one.name for one in result.features} == usual - {"income"}


def test_a_feature_that_restates_the_outcome_does_not_make_the_gap_look_explained():
    found = present.finding(explain(PEOPLE.assign(copy=PEOPLE.d), **ROLES, feature=["copy", "zone"]))
    assert "came after the decision, leave it out" in found.detail
    assert "unexplained part" not in found.detail


def test_other_outputs_and_labels_are_no_default_features():
    result = explain(LOANS, **LENDING | {"label": None})
    features = {"age", "district", "income", "debt_to_income", "months_of_savings"}
    assert {one.name for one in result.features} == features
    assert "leave out 'repaid', 'revised_score'" in " ".join(result.warnings)
    tested = explain(
        PEOPLE.assign(test_score=PEOPLE.grade * 20, s=PEOPLE.income), group="g", score="s", threshold=0.5
    )
    assert "test_score" in {one.name for one in tested.features}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "This explains the gap by 'ethnicity'"),
        ({"by": "sex", "reference": "ethnicity=White"}, "'reference' has no effect"),
        ({"metric": "fpr", "lead": "tpr"}, "'lead' has no effect"),
        ({"metric": "fpr", "adverse": True}, "'adverse' has no effect"),
        ({"focus": "sex=Male", "reference": "sex=Female", "min_size": 9}, "'min_size' has no effect"),
        ({"stratum": "district"}, "'stratum' has no effect"),
    ],
)
def test_no_option_is_ignored_in_silence(options, words):
    assert words in " ".join(explain(LOANS, **LENDING, **options, feature="age").warnings)


WIDE = PEOPLE.join(pd.DataFrame({f"x{n}": [f"v{v}" for v in (PLACE * (n + 1)) % 97] for n in range(51)}))
HALVES = PEOPLE.assign(low=(low := PLACE % 6), high=low + (PEOPLE.g == "b"))


@pytest.mark.parametrize(
    ("frame", "options", "words"),
    [
        (PEOPLE[["g", "d"]], {}, "No column can be used"),
        (PEOPLE, {"prediction": None}, "No column holds the decisions"),
        (PEOPLE, {"feature": "d"}, "another role"),
        (PEOPLE, {"feature": "incme"}, "income"),
        (PEOPLE, {"metric": "fpr"}, "without true labels"),
        (PEOPLE, {"metric": "balanced_error_rate", "label": "y"}, "not a simple share"),
        (PEOPLE, {"focus": "g=a", "reference": "g=a"}, "also the reference"),
        (PEOPLE, {"focus": "g=z"}, "not a value"),
        (PEOPLE, {"by": "zone"}, "not a group column"),
        (PEOPLE, {"group": ["g", "zone"], "by": "g", "focus": "zone=east"}, "The focus names"),
        (PEOPLE, {"group": ["g", "zone", "grade"], "by": ["g", "zone"]}, "only some of the group columns"),
        (PEOPLE.head(30), {}, "fewer than two groups"),
        (PEOPLE.head(30), {"focus": "g=b"}, "fewer than 20 people"),
        (PEOPLE.assign(d=1), {}, "no gap to explain"),
        (PEOPLE.assign(day="2024-01-05"), {"feature": "day"}, "holds dates"),
        (HALVES, {"feature": ["low", "high"]}, "tell the two groups apart exactly"),
        (WIDE, {"feature": [f"x{n}" for n in range(51)]}, "the limit is 50"),
        (WIDE, {"feature": [f"x{n}" for n in range(7)]}, "the limit is 600"),
        (WIDE.head(486), {"feature": ["x0", "x1"]}, "Each coefficient needs five people"),
    ],
)
def test_refusals(frame, options, words):
    with pytest.raises(InputError, match=re.escape(words)):
        explain(frame, **ROLES | options)


def test_too_many_values_are_refused_before_any_is_encoded(monkeypatch):
    monkeypatch.setattr(fitting, "MAX_VALUES", 1000)
    monkeypatch.setattr(fitting, "encode", None)
    with pytest.raises(InputError, match="limit of 1,000 values"):
        explain(PEOPLE, **ROLES)


def test_moving_alpha_does_not_go_back_to_the_rows(monkeypatch):
    case = case_of(LOANS, LENDING)
    usual = step.EXPLAIN.result(case)
    for name in ("choose_pair", "fit_gap", "with_features"):
        monkeypatch.setattr(step, name, None)
    wider = step.EXPLAIN.result(case.changed(criteria=case.criteria.replaced({"alpha": 0.01})))
    assert wider.features[0].low < usual.features[0].low


def test_the_command_on_totals(evenhand):
    flags = ["--group", "sex", "--selected", "admitted", "--total", "applicants", "--feature", "dept"]
    status, output, _ = evenhand("explain", str(BERKELEY[0]), *flags, "--json")
    found = json.loads(output)
    (dept,) = found["features"]
    assert status == 0 and {"name", "contribution", "low", "high", "proxy_auc"} <= dept.keys()
    assert found["gap"] == pytest.approx(557 / 1835 - 1198 / 2691)
    assert dept["contribution"] + found["unexplained"] == pytest.approx(found["gap"])


def test_a_chart_of_many_features_keeps_the_proxies_and_still_adds_up():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(len(PEOPLE), 12))).add_prefix("<i>")
    result = explain(PEOPLE.join(noise), **ROLES)
    figure = result.plot()
    labels = figure.layout.yaxis.ticktext
    lengths = {
        labels[y]: x for bar in figure.data if bar.type == "bar" for x, y in zip(bar.x, bar.y, strict=True)
    }
    assert len(labels) == 13 and "zone" in labels and "<i>" not in "".join(labels)
    assert sum(x for label, x in lengths.items() if "<b>" not in label) == pytest.approx(
        100 * result.explained
    )


def test_the_report_opens_with_the_driver_and_its_caveat():
    report = report_of(LOANS, LENDING | {"purpose": "lending"}, {"explain": {}})
    opening = said(block for blocks in first_page(report).values() for block in blocks)
    assert "“district” accounts for" in opening and "not mean justified" in opening
    assert "Ask whether the tool needs “district”" in opening
    assert "The parts of the gap" in [sheet.title for sheet in report.tables()]


def test_a_proxy_that_only_predicts_the_bend_of_a_threshold_is_no_driver():
    """The sample's score never uses savings, which follow repayment and so the score's own S-curve."""
    result = explain(path("lending_synthetic.csv"), **LENDING)
    savings = next(one for one in result.features if one.name == "months_of_savings")
    assert savings.proxy and savings.fragile and not savings.clear
    assert [one.name for one in result.drivers] == ["district"]
    assert any("mostly disappears" in warning for warning in result.warnings)
