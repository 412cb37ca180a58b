import pytest

from fairness_core.audit.options import Criteria, Ranking
from fairness_core.history.present import paper
from fairness_core.history.present.choice import finding
from fairness_core.history.published import FIGURES, TABLES, read_published
from sample_data import path

PUBLISHED = read_published(path("bps_published_tables.csv"), path("bps_published_comparison.csv"))


def choice(require, **ranking):
    return PUBLISHED.choice(Criteria(require=require), Ranking(**ranking))


def test_five_cycles_wins_by_default():
    found = choice({})
    assert found.selected == max(found.standings, key=lambda standing: standing.mean).name == "5"
    assert "5 cycles" in finding(found, "cycle").headline


def test_the_choice_follows_what_is_required():
    assert choice({"fpr": 83.7}).selected == "5"
    assert choice({"tnr": 91}, metric=TABLES).selected == "20"
    assert choice({}, tolerance=0).selected == "60"
    nobody = choice({"fpr": 90})
    assert nobody.selected is None
    assert "The best is 83.7, at window 5" in finding(nobody, "cycle").detail
    assert "nearest" in finding(choice({"fpr": 83, "tnr": 91}), "cycle").detail


@pytest.mark.parametrize(
    ("metric", "printed"), [("npv", 96.8), ("for", 93.4), ("fdr", 89.8), ("treatment_equality", 83.8)]
)
def test_worked_out_scores_hold_those_that_the_appendix_gives_for_five_cycles(metric, printed):
    score = PUBLISHED.scores(metric)[PUBLISHED.windows.index(5)]
    assert score.low <= printed <= score.high < score.low + 10


def test_the_figures_show_printed_scores_as_printed_and_mark_the_rest():
    lines = {
        trace.legendgroup: trace
        for number in FIGURES
        for chart in paper.figure(PUBLISHED, number)
        for trace in chart.figure.data
        if trace.name
    }
    assert len(lines) == 10
    assert lines["fpr"].y[:4] == (75.938, 79.134, 82.150, 83.742)
    for metric, line in lines.items():
        assert ("derived" in line.name) == (metric not in TABLES)


def test_table_7_agrees_with_the_other_tables():
    own = PUBLISHED.rivals.dropna(subset="bps")
    for metric, value, bps in zip(own.measure, own.value, own.bps, strict=True):
        row = PUBLISHED.tables[metric].loc[5]
        assert (value, bps) == (row.overall, round(row.bps, 1))
    assert paper.table(PUBLISHED, 7).frame["FPR"].tolist() == [
        "40.6% (logistic regression)",
        "46.5%",
        "37.8% (BPS 83.7)",
    ]
    assert paper.table(PUBLISHED, 3).frame.iloc[3].tolist() == [5, 0.378, 0.344, 0.411, 83.742]
