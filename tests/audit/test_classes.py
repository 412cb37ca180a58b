"""Several classes, against scikit-learn, Fairlearn and the audit of one class."""

import html

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import MetricFrame, selection_rate
from sklearn.metrics import confusion_matrix, multilabel_confusion_matrix, precision_score, recall_score
from sklearn.preprocessing import MultiLabelBinarizer

import evenhand
from fairness_core.audit.case import AuditCase
from fairness_core.audit.classes import step
from fairness_core.audit.classes.words import findings
from fairness_core.audit.settings import Settings
from fairness_core.tables import open_table
from tests.audit.outcomes import URGENCIES, triage

ROLES = {"group": "sex", "prediction": "y_pred", "label": "y_true"}
CRIMES = {"arson": 5, "fraud": 2, "theft": 1, "=x": 0.5}


def by_name(result):
    return {one.name: one.audits[0] for one in result.classes}


@pytest.mark.parametrize("weight", [None, "w"])
def test_matrices_are_scikit_learns(weight):
    rows = triage(600).assign(w=np.random.default_rng(0).lognormal(0, 1, 600))
    result = evenhand.audit_classes(rows, **ROLES, weight=weight)
    for group, (_, own) in zip(result.audits[0].groups, rows.groupby("sex"), strict=True):
        theirs = confusion_matrix(own.y_true, own.y_pred, labels=result.names, sample_weight=own.get(weight))
        assert np.allclose(group.matrix, theirs)
        assert group.accuracy == pytest.approx(theirs.trace() / theirs.sum())


def test_each_class_is_fairlearns_against_the_rest_and_the_worst_is_first():
    rows = triage()
    result = evenhand.audit_classes(rows, **ROLES)
    assert [one.name for one in result.classes if one.verdict == "below"] == ["Routine", "Urgent"]
    assert result.classes[0].name == "Routine"
    metrics = {"selection_rate": selection_rate, "tpr": recall_score, "ppv": precision_score}
    for name, audit in by_name(result).items():
        sides = {"y_true": 1 * (rows.y_true == name), "y_pred": 1 * (rows.y_pred == name)}
        theirs = MetricFrame(metrics=metrics, **sides, sensitive_features=rows.sex).ratio()
        assert {metric: audit.parity[metric].bps / 100 for metric in metrics} == pytest.approx(
            theirs.to_dict()
        )


@pytest.mark.parametrize("more", [{}, {"count": "n"}, {"person": "id"}])
def test_each_class_has_the_intervals_of_a_plain_audit_at_its_share_of_alpha(more):
    rows = triage(800).assign(
        n=np.resize([1, 4, 0], 800), id=np.arange(800) // 3, age=np.resize(["a", "b", ""], 800)
    )
    roles = ROLES | {"group": ["sex", "age"]} | more
    ours = next(one for one in evenhand.audit_classes(rows, **roles, alpha=0.2).classes if one.name == "Soon")
    plain = evenhand.audit(rows, **roles, positive="Soon", alpha=0.2 / len(URGENCIES))
    for own, theirs in zip(ours.audits, plain.audits, strict=True):
        assert (own.groups, own.parity) == (theirs.groups, theirs.parity)


def test_sets_and_their_severities_against_a_count_by_hand():
    random = np.random.default_rng(1)
    cells = random.choice([*CRIMES, "", ""], (400, 5))
    rows = pd.DataFrame(cells, columns=["p1", "p2", "p3", "t1", "t2"]).assign(
        race=random.choice(["a", "b"], 400)
    )
    options = {"prediction": ["p1", "p2", "p3"], "label": ["t1", "t2"]}
    result = evenhand.audit_classes(
        rows, group="race", **options, severity=[f"{k}={w}" for k, w in CRIMES.items()]
    )
    assert result.sets and result.rows.used == 400 and "none of the classes" in result.warnings[0]
    means = {}
    for group in result.audits[0].groups:
        own = cells[rows.race == group.key[0]]
        given, true = ([set(row) - {""} for row in side] for side in (own[:, :3], own[:, 3:]))
        as_flags = MultiLabelBinarizer(classes=result.names).fit_transform
        for name, matrix in zip(
            result.names, multilabel_confusion_matrix(as_flags(true), as_flags(given)), strict=True
        ):
            counts = by_name(result)[name].group(group.key).counts
            assert [counts[cell] for cell in ("tn", "fp", "fn", "tp")] == matrix.ravel().tolist()
        for kind, sides in {"wrongly_predicted": (given, true), "wrongly_missed": (true, given)}.items():
            mean = np.mean([sum(map(CRIMES.get, one - other)) for one, other in zip(*sides, strict=True)])
            assert group.severity[kind].value == pytest.approx(mean)
            means.setdefault(kind, []).append(mean)
    for kind, each in means.items():
        assert result.audits[0].severity[kind].bps == pytest.approx(100 * min(each) / max(each))
    assert any("Evenhand's own" in one.detail for one in findings(result, 0))


def test_spellings_of_a_class_agree_across_columns_and_blanks_are_accounted_for(evenhand_json, tmp_path):
    lines = ["sex,given,true", *["F,1,1.0", "M,2,2.0", "F,high,HIGH", "M,2,4", "F,,1.0", "M,1,"] * 3]
    (file := tmp_path / "rows.csv").write_text("\n".join(lines))
    printed = evenhand_json("classes", file, "--group=sex", "--prediction=given", "--label=true")
    assert printed["names"] == ["1", "2", "4", "high"]
    assert printed["rows"]["left_out"] == {"no value in 'given'": 3, "no value in 'true'": 3}
    assert any("'4' is among the true classes, but never" in warning for warning in printed["warnings"])
    assert all({"name", "audits"} <= one.keys() for one in printed["classes"])


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"prediction": None}, "No column holds the classes"),
        ({"prediction": "row"}, "the limit is 50"),
        ({"prediction": "same", "label": None}, "fewer than two classes"),
        ({"label": "same"}, "none in common"),
        ({"label": "y_pred"}, "more than one role"),
        ({"severity": {"Soon": 1}}, "no severity for 'Emergency', 'Routine', 'Urgent'"),
        ({"severity": {"Soon": -1}}, "at least 0"),
        ({"severity": ["Soon=1", "soon=2"]}, "for one class"),
    ],
)
def test_bad_input_is_refused(options, problem):
    with pytest.raises(evenhand.InputError, match=problem):
        evenhand.audit_classes(triage(200).assign(row=range(200), same="x"), **ROLES | options)


@pytest.mark.parametrize(
    "rows",
    [
        {"group": ["a"] * 3, "prediction": [*"xyz"], "label": [*"xzz"]},
        {"group": [*"abab"], "prediction": [*"xyzx"], "severity": {"x": 0, "y": 0, "z": 0, "w": 1}},
        {"group": np.arange(600) % 15, "prediction": np.arange(600) % 14, "label": np.arange(600) % 13},
    ],
)
def test_odd_data_still_give_a_report_that_opens_with_the_finding(rows, tmp_path):
    result = evenhand.audit_classes(**rows, report=tmp_path / "odd.html")
    body = html.unescape((tmp_path / "odd.html").read_text(encoding="utf-8").partition("<body>")[2])
    first = findings(result, 0)[0]
    assert first.tone == "unsure" and first.headline in body.partition("What was audited")[0]


def test_the_sliders_never_go_back_to_the_rows(monkeypatch):
    own = {"prediction": "y_pred", "label": "y_true", "severity": dict.fromkeys(URGENCIES.tolist(), 1)}
    case = AuditCase(
        open_table(triage()), Settings.load({"roles": {"group": "sex"}, "classes": own}, "settings")
    )
    first = by_name(step.CLASSES.result(case))["Soon"].parity["tpr"]
    for name in ("read_classes", "count_classes", "mean_severities"):
        monkeypatch.setattr(step, name, None)
    moved = step.CLASSES.result(case.changed(criteria=case.criteria.replaced({"alpha": 0.2, "target": 90})))
    assert first.low < by_name(moved)["Soon"].parity["tpr"].low < first.bps


def test_a_warning_about_spellings_does_not_call_a_class_a_group():
    rows = pd.DataFrame({"sex": ["F", "M"] * 40, "y_pred": ["low", "LOW", "very high", "very-high"] * 20})
    said = " ".join(evenhand.audit_classes(rows, group="sex", prediction="y_pred").warnings)
    assert "counted as one value" in said and "separate values" in said


def test_the_finding_counts_the_people_that_its_rate_is_about():
    wrong = {"F": 80, "M": 10}
    rows = pd.DataFrame(
        [
            (sex, true, "low" if true == "high" and n < wrong[sex] else true)
            for sex in wrong
            for true in ("low", "mid", "high")
            for n in range(200)
        ],
        columns=["sex", "y_true", "y_pred"],
    )
    said = " ".join(str(evenhand.audit_classes(rows, **ROLES)).split())
    assert "20.0% for the group “F” (400 people)" in said
