"""Groups known only by probability: both estimates, their span, and rows that do not add up."""

import html
import json
import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from fairlearn.metrics import MetricFrame, false_positive_rate
from scipy import stats

import evenhand as eh
from benchmarks.confidence.spanning import FOUR, WORLDS, World
from fairness_core.audit.case import AuditCase
from fairness_core.audit.probable import estimates, reading
from fairness_core.audit.probable.limits import Ratios
from fairness_core.audit.settings import Settings
from fairness_core.tables import Upload, open_table

TWO = {"Black": "p_black", "White": "p_white"}
THREE = TWO | {"Asian": "p_asian"}
FLAGS = ["--probable", "Black=p_black", "--probable", "White=p_white", "--prediction", "approved"]


@cache
def _rows(world, size):
    random = np.random.default_rng(0)
    chances, group, rate = world.draw(size, random)
    rows = pd.DataFrame(chances, columns=["p_black", "p_white", "p_asian", "p_other"][: len(world.mix)])
    return rows.assign(
        approved=(random.random(size) < rate).astype(int),
        repaid=(random.random(size) < 0.6).astype(int),
        known=group,
    )


def rows_of(world=WORLDS["both"], size=400):
    return _rows(world, size).copy()


def three_groups(size=400):
    return rows_of(World(0.6, 0.12, 0.2, (0.5, 1, 0.4)), size)


def audited(rows, probable=TWO, **options):
    return eh.audit(rows, probable=probable, **{"prediction": "approved"} | options)


def parity(result, metric="selection_rate"):
    return result.audits[0].parity[metric]


def figures(result, metric="selection_rate"):
    found = parity(result, metric)
    return [found.low, found.high, found.weighting.bps, found.regression.bps]


@pytest.mark.parametrize(
    ("name", "truth", "weighting", "regression", "likeliest"),
    [
        ("the group", 60.0, 85.7, 60.1, 77.2),
        ("the neighbourhood", 72.2, 72.3, 27.1, 56.1),
        ("both", 67.2, 80.4, 46.5, 69.3),
    ],
)
def test_the_three_worlds(name, truth, weighting, regression, likeliest):
    """The figures come from another sample of 400,000. A BPS's standard error there is up to 0.4."""
    rows = rows_of(WORLDS[name], 400_000)
    found = parity(audited(rows))
    known, guessed = (
        parity(eh.audit(group=group, prediction=rows.approved)).bps
        for group in (rows.known, rows.p_black > 0.5)
    )
    assert [known, found.weighting.bps, found.regression.bps, guessed] == pytest.approx(
        [truth, weighting, regression, likeliest], abs=1.2
    )
    assert found.low <= WORLDS[name].true_bps <= found.high
    assert (found.low, found.high) == (found.regression.low, found.weighting.high)
    assert found.verdict == ("below" if name == "the neighbourhood" else "inconclusive")


def test_the_regression_is_that_of_statsmodels_with_hc3():
    rows = three_groups(3_000).assign(weight=lambda rows: 1 + np.arange(len(rows)) % 4)
    for weight in (None, "weight"):
        oracle = sm.WLS(rows.approved, rows[[*THREE.values()]], rows.get(weight, 1)).fit(cov_type="HC3")
        settings = Settings().overridden({"probable": THREE, "prediction": "approved", "weight": weight})
        case = AuditCase(open_table(rows), settings)
        assert case.probable().fits(None).regression.covariance[:, 1, :, 1] == pytest.approx(
            oracle.cov_params().to_numpy()
        )
        rates = [group.metrics["selection_rate"].regression for group in case.audit().audits[0].groups]
        assert [rate.value for rate in rates] == pytest.approx(oracle.params.tolist())
        wider_by = (np.array([[rate.low, rate.high] for rate in rates]) - oracle.conf_int().to_numpy()) * [
            -1,
            1,
        ]
        assert (wider_by > 0).all() and (wider_by < 0.1 * 1.96 * oracle.bse.to_numpy()[:, None]).all()


def test_repeated_people_get_the_clustered_errors_of_statsmodels(monkeypatch):
    monkeypatch.setattr(estimates, "_ROWS_AT_A_TIME", 700)
    rows = pd.concat([rows_of(size=2_000).assign(id=range(2_000))] * 3).sample(frac=1, random_state=0)
    oracle = sm.OLS(rows.approved, rows[[*TWO.values()]]).fit(
        cov_type="cluster", cov_kwds={"groups": rows.id}
    )
    rate = audited(rows, person="id").audits[0].groups[0].metrics["selection_rate"].regression
    assert (rate.high - rate.low) / 2 == pytest.approx(stats.norm.isf(0.025) * oracle.bse.iloc[0], rel=0.02)


def test_error_rates_are_ratios_of_the_cells_under_each_estimate():
    rows = three_groups(2_000)
    cells = [(1 - rows.repaid) * rows.approved, 1 - rows.repaid]
    wrong, negative = (sm.OLS(cell, rows[[*THREE.values()]]).fit().params for cell in cells)
    for group, column in zip(
        audited(rows, THREE, label="repaid").audits[0].groups, THREE.values(), strict=True
    ):
        fpr = group.metrics["fpr"]
        assert fpr.regression.value == pytest.approx(wrong[column] / negative[column])
        assert fpr.weighting.value == pytest.approx(
            false_positive_rate(rows.repaid, rows.approved, sample_weight=rows[column])
        )
        assert fpr.low == min(fpr.weighting.low, fpr.regression.low) < fpr.value < fpr.high


def test_certain_probabilities_give_the_audit_of_known_groups():
    rows = three_groups(2_000)
    certain = {str(group): (rows.known == group) * 1.0 for group in range(3)}
    result, known = (
        audited(rows, certain, label="repaid"),
        eh.audit(rows, group="known", prediction="approved", label="repaid"),
    )
    oracle = MetricFrame(
        metrics=false_positive_rate, y_true=rows.repaid, y_pred=rows.approved, sensitive_features=rows.known
    )
    assert parity(result, "fpr").bps == pytest.approx(100 * oracle.ratio())
    for metric, its in known.audits[0].parity.items():
        assert figures(result, metric)[2:] == pytest.approx([its.bps] * 2)
        assert figures(result, metric)[:2] == pytest.approx([its.low, its.high], abs=1)
    assert result.overall == known.overall
    assert known.to_dict().keys() <= result.to_dict().keys()
    assert known.to_dict()["audits"][0].keys() == result.to_dict()["audits"][0].keys()


def test_counts_and_totals_give_what_their_people_would():
    rows = rows_of(size=3_000).assign(p_black=lambda rows: rows.p_black.round(1))
    rows["p_white"] = 1 - rows.p_black
    counts = rows.groupby([*TWO.values(), "approved"]).size().rename("n").reset_index()
    totals = rows.groupby([*TWO.values()]).approved.agg(["sum", "size"]).reset_index()
    expected = pytest.approx(figures(audited(rows)))
    assert figures(audited(counts, count="n")) == expected
    assert figures(eh.audit(totals, probable=TWO, selected="sum", total="size")) == expected


def test_a_flag_and_a_gate_come_only_from_the_span(evenhand, tmp_path):
    for name, flagged in (("the group", None), ("the neighbourhood", True)):
        result = audited(rows_of(WORLDS[name], 20_000))
        black, white = result.selection.impacts[0].groups
        assert black.regression < 0.8 and (black.under_four_fifths, white.under_four_fifths) == (
            flagged,
            False,
        )
        assert [flag.key for flag in result.audits[0].flags] == [("Black",)] * bool(flagged)
        assert ("four-fifths rule flags" in " ".join(repr(result).split())) == bool(flagged)
    rows_of(WORLDS["the group"], 20_000).to_csv(file := tmp_path / "rows.csv", index=False)
    status, output, _ = evenhand("audit", file, *FLAGS, "--require", "selection_rate=80", "--json")
    found = json.loads(output)["audits"][0]["parity"]["selection_rate"]
    assert status == 1 and found["weighting"]["low"] > 80 and "would not decide it" in found["reason"]
    assert evenhand("audit", file, *FLAGS, "--require", "selection_rate=50")[0] == 0


def test_an_adverse_decision_is_judged_on_the_good_outcome_too():
    rows = rows_of(WORLDS["the neighbourhood"], 20_000)
    result = audited(rows.assign(approved=1 - rows.approved), adverse=True, require={"selection_rate": 45})
    good = result.audits[0].good_outcome
    assert [good.low, good.high] == pytest.approx(figures(audited(rows))[:2])
    assert parity(result).verdict == "meets" and result.requirements_met is False
    assert [flag.key for flag in result.audits[0].flags] == [("Black",)]


def test_estimates_that_disagree_on_the_lower_group_leave_parity_possible():
    first = Ratios(np.array([[np.inf, 0.5], [1.6, np.inf]]))
    second = Ratios(first.lower.T)
    assert first.bps == second.bps == (50, 62.5)
    assert first.spanning(second).bps == (50, 100)


def test_probabilities_that_say_nothing_pass_no_gate():
    result = audited(rows_of(size=3_000).assign(p_black=0.3, p_white=0.7), require={"selection_rate": 80})
    assert figures(result) == [0, 100, pytest.approx(100), None]
    assert result.requirements_met is False and "do not tell the groups apart" in parity(result).reason


@pytest.mark.parametrize("decision", [0, 1])
def test_one_decision_for_everyone_passes_no_gate(decision):
    result = audited(rows_of().assign(approved=decision), label="repaid", require={"selection_rate": 50})
    assert result.requirements_met is False and "Parity says nothing" in repr(result)
    assert json.dumps(result.to_dict(), allow_nan=False) and result.plot()


def test_alpha_and_the_other_criteria_never_go_back_to_the_rows(monkeypatch):
    rows = rows_of().assign(score=np.linspace(0, 1, 400))
    settings = Settings().overridden({"probable": TWO, "score": "score", "threshold": 0.5, "label": "repaid"})
    case = AuditCase(open_table(rows), settings)
    first = case.audit()
    model = case.probable().model
    for owner, name in (
        (reading, "both_fits"),
        (reading, "read_dataset"),
        (model, "decisions"),
        (model, "sums"),
    ):
        monkeypatch.setattr(owner, name, lambda *_, **__: pytest.fail("The rows were read again"))
    again = case.changed(criteria=case.criteria.replaced({"alpha": 0.2, "target": 90, "min_size": 5})).audit()
    assert parity(again).low > parity(first).low
    monkeypatch.undo()
    moved = case.changed(criteria=case.criteria.replaced({"threshold": 0.2})).audit()
    assert figures(moved) == figures(
        eh.audit(rows, probable=TWO, score="score", threshold=0.2, label="repaid")
    )


def test_rows_that_do_not_add_up_are_named_and_left_out():
    rows = rows_of()
    faults = {2: (0.5, 0.3), 6: (0.9, 0.5), 9: (np.nan, np.nan), 11: (-1, 2), 20: (0.4, np.nan)}
    for place, values in faults.items():
        rows.loc[place, [*TWO.values()]] = values
    result = audited(rows)
    assert figures(result) == pytest.approx(figures(audited(rows.drop(index=list(faults)))))
    assert list(result.rows.left_out.values()) == [3, 1, 1] and result.rows.used == 395
    assert "data rows 3 (total 0.8), 7 (total 1.4) and 21 (total 0.4)" in result.warnings[0]
    assert sorted(one.row - 1 for one in result.misfits) == list(faults)


@pytest.mark.parametrize(
    ("written", "note"),
    [
        (lambda p: p * 100, "read as percentages"),
        (lambda p: p.map("{:.4%}".format), "holds percentages"),
        (lambda p: p.mul(np.where(p.index % 3, 1, 100), axis=0), "in 134 rows are read as percentages"),
        (lambda p: p.round(2), "scaled to add up to 1"),
        (lambda p: (p * 100).round(), "scaled to add up to 1"),
        (lambda p: p.mask(p < 0.002), "blank probability is read as 0"),
    ],
)
def test_probabilities_are_read_however_they_are_written(written, note):
    rows = three_groups()
    expected = figures(audited(rows, THREE))
    rows[[*THREE.values()]] = written(rows[[*THREE.values()]])
    result = audited(Upload("rows.csv", rows.to_csv(index=False).encode()), THREE)
    assert result.rows.used == 400 and note in " ".join(result.warnings)
    assert figures(result) == pytest.approx(expected, abs=0.3)


@pytest.mark.parametrize("scale", [1, 100])
def test_a_missing_column_becomes_a_remainder_that_is_not_compared(scale):
    rows = rows_of(World(0.6, 0.12, 0.2, FOUR), 2_000)
    whole = audited(rows, THREE | {"Other": "p_other"}).audits[0].groups
    rows[[*THREE.values()]] *= scale
    result = audited(rows, THREE)
    groups = result.audits[0].groups
    assert [(group.key[0], group.compared) for group in groups[2:]] == [
        ("Asian", True),
        ("Everyone else", False),
    ]
    for group, its in zip(groups, whole, strict=True):
        assert group.metrics["selection_rate"].low == pytest.approx(
            its.metrics["selection_rate"].low, abs=1e-4
        )
    assert "column seems to be missing" in result.warnings[0] and "leaves out 1" in " ".join(
        repr(result).split()
    )


def test_every_way_to_give_the_probabilities_agrees(tmp_path):
    rows = rows_of().assign(id=range(400))
    expected = pytest.approx(figures(audited(rows, save_settings=tmp_path / "saved.json")))
    decisions, chances = rows.approved.to_numpy(), rows[[*TWO.values()]]
    results = [
        audited(rows, {"Black": "p_black"}),
        audited(rows, ["Black=p_black", "White=P_WHITE"]),
        eh.audit(probable=chances, prediction=decisions),
        eh.audit(probable={">=a": chances.p_black.tolist(), "b": chances.p_white}, prediction=decisions),
        audited(rows[["id", "approved"]], join=rows[["id", *TWO.values()]][::-1], join_on="id"),
        eh.audit(rows, settings=tmp_path / "saved.json"),
        audited(rows, settings={"roles": {"group": ["known"]}}),
        pickle.loads(pickle.dumps(audited(rows))),
    ]
    assert all(figures(result) == expected for result in results)
    assert eh.audit(rows, settings=tmp_path / "saved.json", group="known").audits[0].by == ("known",)


def test_a_reference_and_a_minimum_size_apply():
    audit = audited(three_groups(), THREE, reference={"race": "black"}, min_share=0.24).audits[0]
    assert audit.reference == ("Black",) and audit.groups[0].metrics["selection_rate"].ratio == 1
    assert [group.compared for group in audit.groups] == [True, True, False]


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (eh.audit, {"summary": "summary.html"}, "Local Law 144 summary needs each person's group"),
        (eh.audit, {"stratum": "known"}, "within strata needs each person's group"),
        (eh.audit, {"tier": "known"}, "tiers needs each person's group"),
        (eh.audit, {"group": "known"}, "Both group columns and probabilities"),
        (eh.audit, {"weight": "p_black"}, "has another role too"),
        (eh.audit, {"probable": {"a": "p_black", "b": "P_Black"}}, "name the same column more than once"),
        (eh.audit, {"probable": TWO | {"c": "repaid"}}, r"not probabilities that add up to 1: data rows \d"),
        (eh.audit, {"probable": {str(n): "p_black" for n in range(21)}}, "20 at most"),
        (eh.audit, {"reference": {"race": "Asian"}}, "Choose one of 'Black', 'White'"),
        (eh.compare, {"prediction": ["approved", "repaid"]}, "needs each person's group"),
        (eh.find_subgroups, {}, "needs each person's group"),
        (eh.explain, {"feature": "repaid"}, "needs each person's group"),
        (
            eh.audit_scores,
            {"prediction": None, "score": "known", "label": "repaid"},
            "needs each person's group",
        ),
        (eh.certify, {"prediction": None, "score": "known", "label": "repaid"}, "needs each person's group"),
        (eh.counts_query, {}, "needs each person's group"),
    ],
)
def test_what_cannot_be_done_is_refused(function, options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = "loans" if function is eh.counts_query else rows_of()
    with pytest.raises(eh.InputError, match=message):
        function(source, **{"probable": TWO, "prediction": "approved"} | options)
    assert not list(tmp_path.iterdir())


def test_a_probability_given_as_a_weight_or_a_group_points_to_the_option(evenhand, tmp_path):
    rows = rows_of(size=800).assign(pr_asian=lambda rows: rows.p_black.round(1), survey=0.5)
    rows.to_csv(file := tmp_path / "rows.csv", index=False)

    def said(*flags):
        return evenhand("audit", file, "--prediction", "approved", *flags)[2]

    assert "--probable" in said("--group", "known", "--weight", "p_black")
    assert "--probable" in said("--weight", "p_black")
    assert "--probable" in said("--group", "p_black")
    assert "--probable" in said("--group", "pr_asian")
    assert "--probable" not in said("--group", "known", "--weight", "survey")


def test_no_face_gives_one_figure_as_the_answer(evenhand, tmp_path):
    rows = rows_of(WORLDS["the group"], 5_000)
    rows.to_csv(file := tmp_path / "rows.csv", index=False)
    options = {"probable": {"<b>Black": "p_black", "White": "p_white"}, "require": {"selection_rate": 80}}
    result = audited(rows, **options, report=tmp_path / "report.html")
    audited(rows, **options, report=tmp_path / "report.xlsx")
    paper = (tmp_path / "report.html").read_text().partition("<body>")[2]
    tables = pd.read_excel(tmp_path / "report.xlsx", None, engine="openpyxl")
    printed = evenhand("audit", file, *FLAGS, "--require", "selection_rate=80")[1]
    assert "<b>Black" not in paper and "Local Law 144 sets" not in paper
    for text in (
        printed,
        repr(result),
        html.unescape(paper),
        " ".join(map(pd.DataFrame.to_csv, tables.values())),
    ):
        words = " ".join(text.split())
        assert all(f"{figure:.1f}" in words for figure in figures(result))
        assert f" {parity(result).bps:.1f} " not in words
        assert "calibrated" in words and "in the same direction" in words
    assert "selection_rate" not in result.to_frame() and "selection_rate_regression" in result.to_frame()
    assert {"Span", "Weighting", "Regression", "Target"} <= {trace.name for trace in result.plot().data}
