"""Verdicts and headlines that were once wrong, each with the right answer, wherever it is shown."""

import json
import re
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from fairness_core.audit import audit, audit_scores, certify, compare, find_subgroups
from fairness_core.audit.certificate import present as certificate
from fairness_core.audit.comparison import present as comparison
from fairness_core.audit.counts import Grid
from fairness_core.audit.findings import words
from fairness_core.audit.findings.compute import audit_model
from fairness_core.audit.findings.gate import gate as gate_of
from fairness_core.audit.findings.present import present
from fairness_core.audit.impact import present as selection
from fairness_core.audit.impact.sheets import impact_sheets, law_sheet
from fairness_core.audit.metrics import EVERYONE, FN, FP, METRICS, TN, Metric, Share
from fairness_core.audit.model import Model
from fairness_core.audit.options import Criteria
from fairness_core.audit.reading import read_people
from fairness_core.audit.roles import Roles
from fairness_core.audit.scores import present as scores
from fairness_core.audit.scores.curves import Curves
from fairness_core.audit.subgroups import present as subgroups
from fairness_core.render.terminal import to_text
from fairness_core.tables import open_table

CASES = Path(__file__).parent.parent / "cases"
REJECTIONS = {"group": "race", "selected": "rejected", "total": "n", "adverse": True}
JOBS = {"group": "sex", "selected": "sel", "total": "n", "stratum": "job"}
OVERSAMPLED = {"group": "g", "prediction": "p", "count": "n", "weight": "w"}


def headline(result, place=0):
    return words.finding(result.audits[place], result.alpha).headline


def text(result):
    return " ".join(to_text(present(result)).split())


def model_of(frame, **roles):
    return Model(Grid(read_people(open_table(frame), Roles(**roles))), roles["score"], sweeping=True)


@pytest.fixture(scope="module")
def risk_scores():
    """70% of White and 82% of Black people score 1, which is rightly adverse for most."""
    cells = [("White", 7_000, 3_000), ("Black", 8_200, 1_800)]
    rows = [
        (race, score, label, size * (9 if score == label else 1) // 10)
        for race, *sizes in cells
        for score, size in zip((1, 0), sizes, strict=True)
        for label in (0, 1)
    ]
    return pd.DataFrame(rows, columns=["race", "s", "y", "n"])


def test_a_gate_on_rejections_needs_the_good_outcome_too(evenhand):
    flags = ["--group", "race", "--selected", "rejected", "--total", "n", "--require", "selection_rate=80"]
    status, output, _ = evenhand("audit", CASES / "rejections.csv", *flags, "--adverse")
    assert status == 1
    assert "the BPS is 60.0 for the favourable outcome and 85.4 for the adverse outcome" in " ".join(
        output.split()
    )
    assert evenhand("audit", CASES / "rejections.csv", *flags)[0] == 0
    result = audit(CASES / "rejections.csv", **REJECTIONS)
    assert "is below the target of 80" in headline(result)
    assert result.to_dict()["audits"][0]["good_outcome"]["bps"] == pytest.approx(60)


def test_the_legal_table_of_rejections_counts_the_good_outcome_and_says_so():
    (table,) = audit(CASES / "rejections.csv", **REJECTIONS).selection.local_law_144
    assert [(c.selected, c.ratio) for c in table.categories] == [(1_800, pytest.approx(0.6)), (3_000, 1)]
    assert "adverse outcome" in law_sheet(table).note


def test_the_scoring_table_of_a_risk_score_is_that_of_the_score_reversed():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"g": random.choice(list("ab"), 99), "s": random.integers(9, size=99)})
    options = {"group": "g", "score": "s", "threshold": 0}
    risk = audit(frame, **options, adverse=True).selection.local_law_144[-1]
    assert (
        risk.categories == audit(frame.assign(s=-frame.s), **options).selection.local_law_144[-1].categories
    )


def test_every_step_asks_for_the_good_outcome_too(risk_scores):
    roles = {"group": "race", "score": "s", "label": "y", "count": "n"}
    options = roles | {"require": {"selection_rate": 80}}
    assert certify(risk_scores, **options).thresholds
    refused = certify(risk_scores, **options, adverse=True)
    assert refused.thresholds is None
    assert "favourable-outcome rate BPS" in certificate.finding(refused).detail
    assert compare(risk_scores, **options, threshold=1).selected == "s"
    choice = compare(risk_scores, **options, threshold=1, adverse=True).choice
    assert choice.standings[0].ruled_out == ("its favourable-outcome rate BPS is below 80",)
    assert len(comparison.charts(choice)) == 2
    results = [
        audit_scores(risk_scores, **roles, metric="selection_rate", adverse=bad) for bad in (False, True)
    ]
    tones = [scores.across_thresholds(result, result.audits[0])[0].tone for result in results]
    assert tones == ["good", "bad"]


@pytest.mark.parametrize("suffix", ["html", "xlsx"])
def test_the_report_opens_on_the_good_outcome(tmp_path, suffix):
    report = tmp_path / f"report.{suffix}"
    audit(CASES / "rejections.csv", **REJECTIONS, require={"selection_rate": 80}, report=report)
    if suffix == "html":
        findings = report.read_text(encoding="utf-8").split("<h2>What was found</h2>")[1].split("<h2>")[0]
    else:
        findings = " ".join(str(row[0].value) for row in openpyxl.load_workbook(report).worksheets[0])
    assert "do not show that the required" in findings and "are both met" in findings
    assert "60.0 for the favourable outcome" in findings
    assert "four-fifths rule flags the group “Black”" in findings


def test_a_flag_reaches_every_finding_that_would_otherwise_reassure(risk_scores):
    options = {
        "group": "race",
        "score": "s",
        "label": "y",
        "count": "n",
        "adverse": True,
        "require": "accuracy=50",
    }
    result = audit(risk_scores, **options, threshold=1, target=10)
    for found in (
        words.finding(result.audits[0], 0.05),
        gate_of(result),
        certificate.finding(certify(risk_scores, **options)),
    ):
        assert "four-fifths rule flags the group “Black”" in found.headline
        assert found.tone == "unsure"
    chosen = comparison.finding(compare(risk_scores, **options, threshold=1).choice)
    assert ("four-fifths rule flags the group “Black”" in chosen.detail, chosen.tone) == (True, "unsure")


def test_the_four_fifths_rule_compares_with_the_highest_whatever_the_reference():
    result = audit(
        CASES / "named_reference.csv", group="race", selected="sel", total="n", reference="race=White"
    )
    impact = result.selection.impacts[0]
    black = impact.groups[1]
    assert (black.impact_ratio, black.reference_ratio) == pytest.approx((0.70, 0.84))
    assert [group.under_four_fifths for group in impact.groups] == [False, True, False]
    assert "flags the group “Black”, compared with the highest rate (“Asian”)" in text(result)
    sheet = impact_sheets(impact, result.selection, 0.05)[0].as_text()
    assert sheet[["Impact ratio", "Ratio to White"]].to_numpy()[1].tolist() == ["0.700", "0.840"]


def test_each_jobs_ratio_is_shown_and_one_that_fails_reaches_the_headlines():
    result = audit(CASES / "one_job_fails.csv", **JOBS)
    impact = result.selection.impacts[0]
    women = [(own.stratum, round(own.impact_ratio, 3), own.under_four_fifths) for own in impact.strata[::2]]
    assert women == [("a", 0.950, False), ("b", 0.555, True)]
    assert impact.groups[0].stratified.homogeneity_p == pytest.approx(1.1e-6, abs=5e-8)
    for found in (words.finding(result.audits[0], 0.05), selection.finding(impact, result.selection, 0.05)):
        assert "flags the group “F” within job b (0.555" in found.headline
    assert "0.555 in b and 0.950 in a" in text(result)
    assert "The ratio differs by job" in text(result)


def test_jobs_with_the_same_ratio_are_not_said_to_differ():
    result = audit(CASES / "same_ratio_in_each_job.csv", **JOBS)
    assert result.selection.impacts[0].groups[0].stratified.homogeneity_p == pytest.approx(1)
    assert "0.800 in a and 0.800 in b" in text(result)
    assert "differs by job" not in text(result)
    assert not result.audits[0].flags


@pytest.mark.parametrize("seed", range(8))
def test_each_stratums_ratios_are_those_of_an_audit_of_it_alone(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.integers([4, 3, 2], size=(60, 3)), columns=["g", "job", "p"])
    options = {"group": "g", "prediction": "p", "adverse": bool(seed % 2)}
    found = audit(frame, **options, stratum="job").selection.impacts[0].strata
    alone = {
        (str(job), group.key): (group.impact_ratio, group.under_four_fifths)
        for job, rows in frame.groupby("job")
        for group in audit(rows, **options).selection.impacts[0].groups
    }
    assert {(own.stratum, own.key): (own.impact_ratio, own.under_four_fifths) for own in found} == alone


def test_weights_that_follow_the_outcome_buy_no_certainty():
    result = audit(CASES / "oversampled.csv", **OVERSAMPLED)
    parity = result.audits[0].parity["selection_rate"]
    assert (round(parity.low, 1), parity.high, parity.verdict) == (29.8, 100, "inconclusive")
    assert not result.selection.impacts[0].groups[0].significant


def test_a_group_with_no_heavy_rows_is_not_known_to_lack_them():
    frame = pd.read_csv(CASES / "oversampled.csv").drop(index=0)
    none = audit(frame, **OVERSAMPLED).audits[0].group("a").metrics["selection_rate"]
    assert none.high == pytest.approx(1 - 0.025 ** (1 / 180))


@pytest.mark.parametrize("scale", [1e-300, 1e-170, 0.1, 1e170])
def test_weights_of_any_scale_give_one_result(scale):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers([2, 2, 9, 3], size=(400, 4)), columns=["g", "y", "s", "w"])

    def results(rows):
        roles = {"group": "g", "label": "y", "score": "s", "weight": "w"}
        found = audit(rows, **roles, threshold="median", selection=True)
        test = certify(rows, **roles, require="tpr=50").candidate.requirements[0]
        limits = [limit for parity in found.audits[0].parity.values() for limit in (parity.low, parity.high)]
        return found, [*limits, test.low, *Curves(model_of(rows, **roles), 0).area_limits(0.05).low]

    (plain, expected), (scaled, found) = results(frame), results(frame.assign(w=frame.w * scale))
    assert found == pytest.approx(expected)
    assert headline(scaled) == headline(plain)
    assert scaled.overall.counts["tp"] / scale == pytest.approx(plain.overall.counts["tp"])


def test_a_light_group_is_not_lost_in_the_running_sums_of_a_heavy_one():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"g": ["a", "b"] * 200, "s": random.random(400), "w": [1e9, 1e-9] * 200})
    swept = audit_model(model_of(frame, group="g", score="s", weight="w"), Criteria(threshold=0.5))
    plain = audit(frame, group="g", score="s", threshold=0.5)
    assert swept.audits[0].parity["selection_rate"].low == pytest.approx(
        plain.audits[0].parity["selection_rate"].low
    )


def test_an_id_that_never_repeats_changes_no_interval():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(2, size=(50, 3)), columns=["g", "y", "p"]).assign(id=range(50))
    once, by_person = (audit(frame, group="g", label="y", prediction="p", person=id_) for id_ in (None, "id"))
    for name, parity in once.audits[0].parity.items():
        assert by_person.audits[0].parity[name].low == pytest.approx(parity.low)


def test_two_people_with_many_records_settle_nothing():
    rows = [
        (g, f"{g}{person}", p, n)
        for g in "ab"
        for person in (0, 1)
        for p, n in ((1, 500 + 9 * person), (0, 500))
    ]
    result = audit(
        pd.DataFrame(rows, columns=["g", "id", "p", "n"]), group="g", prediction="p", count="n", person="id"
    )
    assert result.audits[0].parity["selection_rate"].verdict == "inconclusive"


def test_a_model_that_would_pass_alone_must_do_better_among_thirty():
    frame = pd.DataFrame(
        {"g": list("aabb"), "n": [500, 500, 446, 554]} | {f"m{i}": [1, 0, 1, 0] for i in range(30)}
    )
    options = {"group": "g", "count": "n", "require": {"selection_rate": 80}}
    assert compare(frame, prediction="m0", **options).selected == "m0"
    result = compare(frame, prediction=list(frame)[2:], **options)
    assert result.selected is None
    assert "hold for all the models at once" in comparison.standings_sheet(result.choice).note


def test_a_model_that_gives_everyone_one_decision_passes_no_gate(tmp_path, evenhand):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"g": ["a", "b"] * 500, "y": random.integers(2, size=1_000), "s": random.random(1_000)}
    )
    frame.to_csv(tmp_path / "rows.csv", index=False)
    flags = ["--group", "g", "--label", "y", "--score", "s", "--threshold", "50"]
    status, output, errors = evenhand("audit", tmp_path / "rows.csv", *flags, "--require", "tnr=80")
    assert status == 1
    assert "cannot meet a required BPS" in " ".join(output.split())
    assert "the scores run from" in errors
    found = json.loads(evenhand("audit", tmp_path / "rows.csv", *flags, "--json")[1])["audits"][0]["parity"]
    assert [name for name, parity in found.items() if parity["verdict"] == "meets"] in ([], ["base_rate"])
    search = find_subgroups(frame, group="g", label="y", score="s", threshold=50, metric="fnr")
    assert "cannot find anything" in subgroups.finding(search).headline


def test_a_stray_decision_outside_the_groups_does_not_let_a_constant_model_pass():
    frame = pd.DataFrame({"g": ["a", "b", ""], "p": [1, 1, 0], "n": [900, 900, 1]})
    options = {"group": "g", "prediction": "p", "count": "n", "require": "selection_rate=80"}
    assert audit(frame, **options).requirements_met is False
    assert compare(frame, **options).selected is None


def test_the_legal_tables_count_individuals_whatever_their_weights():
    result = audit(CASES / "weighted_hiring.csv", group="sex", prediction="sel", count="n", weight="w")
    (table,) = result.selection.local_law_144
    assert law_sheet(table).as_text().to_numpy()[0].tolist() == ["F", "100", "30", "30.0%", "0.500"]
    assert "weights are not used" in law_sheet(table).note
    frame = pd.DataFrame({"g": list("abab"), "s": [1, 2, 3, 4], "w": [50, 1, 1, 1]})
    assert (
        audit(frame, group="g", score="s", threshold=2, weight="w").selection.local_law_144[-1].median == 2.5
    )


@pytest.mark.parametrize("names", [("Race", "age", "Gender"), ("a", "b", "c")])
def test_the_table_of_sex_by_race_is_there_beside_a_third_attribute(names):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(2, size=(200, 5)), columns=[*names, "s", "t"]).astype(object)
    frame.loc[:30, names[1]] = None
    pair, options = (names[0], names[2]), {"score": "s", "threshold": 1, "tier": "t"}
    three, two = (audit(frame, group=group, **options).selection.local_law_144 for group in (names, pair))
    assert (
        [table for table in three if table.by == pair] == [table for table in two if table.by == pair] != []
    )


def test_the_legal_table_has_one_ratio_which_follows_the_auditors_choice():
    frame = pd.DataFrame({"g": list("abc"), "k": [450, 500, 2], "n": [1_000, 1_000, 2]})
    for share, ratios, says in (
        (0, ["0.450", "0.500", "1.000"], "None is left out"),
        (0.02, ["0.900", "1.000", "left out"], "not left out"),
    ):
        result = audit(frame, group="g", selected="k", total="n", min_share=share)
        sheet = law_sheet(result.selection.local_law_144[0])
        assert [name for name in sheet.frame if "atio" in name] == ["Impact ratio"]
        assert sheet.as_text()["Impact ratio"].tolist() == ratios
        assert says in sheet.note
        assert f"by the second) is {ratios[0]}" in text(result)
    result = audit(frame.assign(n=[1_000, 1_000, 90]), group="g", selected="k", total="n", min_size=100)
    assert "does not allow leaving out c" in law_sheet(result.selection.local_law_144[0]).note


@pytest.mark.parametrize(
    ("cells", "options", "found"),
    [(FP + FN, {}, "worst"), (FP + FN, {"worse": "lower"}, "best"), (TN + FN, {}, "worst")],
)
def test_an_added_metric_is_searched_in_its_own_direction(monkeypatch, cells, options, found):
    monkeypatch.setitem(METRICS, "added", Metric("added", "A", (Share(cells, EVERYONE),), "", "", **options))
    frame = pd.DataFrame(
        {"g": ["best"] * 2 + ["worst"] * 2, "y": 1, "p": [0, 1] * 2, "n": [50, 950, 400, 600]}
    )
    search = find_subgroups(frame, group="g", label="y", prediction="p", count="n", metric="added")
    assert [subgroup.where for subgroup in search.subgroups] == [{"g": found}]


def test_the_direction_of_each_metric_is_the_documented_one():
    errors = {"fpr", "fnr", "fdr", "for", "balanced_error_rate"}
    for adverse, turning in ((False, {"treatment_equality"}), (True, {"selection_rate", "base_rate"})):
        assert {
            name for name, metric in METRICS.items() if metric.higher_is_worse(adverse)
        } == errors | turning


def test_the_words_for_a_threshold_agree_with_the_decisions():
    frame = pd.DataFrame({"g": list("ababa"), "s": [1, 5, 5, 5, 5]})
    options = {"group": "g", "score": "s", "threshold": "median"}
    result = audit(frame, **options)
    assert result.overall.counts["selected"] == 0
    assert "s is above its median of 5." in words.reading(result)
    assert "above its median of 5." in subgroups.method(find_subgroups(frame, **options)).text
    assert "s is 4.99999999999 or more" in words.reading(
        audit(frame, **options | {"threshold": 4.99999999999})
    )


def test_the_least_biased_model_is_not_called_fair_when_it_is_not():
    frame = pd.DataFrame(
        {
            "g": list("aabbb"),
            "one": [1, 0, 1, 0, 0],
            "two": [1, 0, 1, 1, 0],
            "n": [5_000, 5_000, 1_000, 2_000, 7_000],
        }
    )
    found = comparison.finding(compare(frame, group="g", prediction=["one", "two"], count="n").choice)
    assert found.headline == (
        "two is the least biased model that qualifies. "
        "Its selection rate BPS of 60.0 is below the target of 80."
    )


@pytest.mark.parametrize("seed", range(60))
def test_no_headline_contradicts_the_figures_below_it(seed):
    random = np.random.default_rng(seed)
    cells = pd.MultiIndex.from_product(
        [list("abc"), list("xy"), (0, 1), (0, 1)], names=["g", "job", "y", "p"]
    )
    sizes = random.choice([3, 300, 30_000]) * random.lognormal(0, random.choice([0.02, 0.2, 1]), len(cells))
    frame = cells.to_frame(index=False).assign(n=sizes.astype(int) + 1)
    choices = {
        "label": ["y", None],
        "stratum": ["job", None],
        "adverse": [True, False],
        "target": [50, 80, 95],
        "reference": [None, "g=b"],
        "require": [None, "selection_rate=70"],
    }
    options = {name: among[random.integers(len(among))] for name, among in choices.items()}
    result = audit(frame, group="g", prediction="p", count="n", selection=True, **options)
    (found,), (impact,) = result.audits, result.selection.impacts
    verdicts = {parity.verdict for name, parity in found.judged.items() if name != "base_rate"}
    is_flagged = any(own.under_four_fifths for own in (*impact.groups, *impact.strata))

    first = words.finding(found, 0.05)
    assert (first.tone == "good") == (verdicts == {"meets"} and not is_flagged)
    assert (first.tone == "bad") == ("below" in verdicts)
    assert (" meet" in first.headline) == (verdicts == {"meets"})
    assert re.search(r"the target (of )?\(?\d", first.headline)
    assert ("four-fifths" in first.headline + first.detail) == is_flagged
    second = selection.finding(impact, result.selection, 0.05)
    assert ("flags no group" in second.headline and "The rule flags" not in second.headline) == (
        not is_flagged
    )
    if result.required:
        gate = gate_of(result)
        assert (gate.tone == "bad") == (not result.requirements_met) == (" not " in gate.headline)
        assert gate.tone != "good" or ("below" not in verdicts and not is_flagged)


def test_weights_hide_no_flag_that_the_legal_table_shows():
    result = audit(CASES / "weighted_hiring.csv", group="sex", prediction="sel", count="n", weight="w")
    second = selection.finding(result.selection.impacts[0], result.selection, 0.05)
    for said in (headline(result), second.headline):
        assert "flags the group “F” without the weights (0.500" in said


def test_a_job_that_the_minimum_size_leaves_out_is_named():
    rows = [("a", "F", 900, 1_000), ("a", "M", 947, 1_000), ("b", "F", 2, 28), ("b", "M", 90, 100)]
    result = audit(pd.DataFrame(rows, columns=["job", "sex", "sel", "n"]), **JOBS, min_size=30)
    second = selection.finding(result.selection.impacts[0], result.selection, 0.05)
    for said in (headline(result), second.headline):
        assert "Within job b, a group is under the minimum size" in said


def test_a_gate_says_when_nearly_everyone_gets_one_decision():
    frame = pd.DataFrame({"g": list("aab"), "y": 0, "p": [1, 0, 0], "n": [1, 3_000, 3_000]})
    gate = gate_of(audit(frame, group="g", label="y", prediction="p", count="n", require="tnr=80"))
    assert "nearly everyone gets the same decision" in gate.headline
