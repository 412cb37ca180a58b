"""What a first-time reader needs: explained abbreviations, and sentences that say what they are about."""

import pytest

import evenhand
from fairness_core.audit.findings import sheets
from fairness_core.audit.monitoring import words
from fairness_core.render.blocks import shown


def test_tables_explain_their_abbreviations():
    loans = evenhand.sample("lending_synthetic.csv")
    (audit,) = evenhand.audit(loans, group="sex", score="revised_score", threshold=0.5, label="repaid").audits
    assert "TP and FP count true and false positives" in sheets.counts_sheet(audit).note
    parity = sheets.parity_sheet(audit, 0.05)
    short = [name for name in parity.frame["Metric"] if name.isupper()]
    assert "FOR" in short and all(f"{name} (" in parity.note for name in short)


def test_the_latest_bps_is_the_one_that_the_chart_shows():
    book, by = evenhand.sample("loan_book_synthetic.csv"), ["ethnicity", "sex"]
    result = evenhand.monitor(book, group=by, prediction="approved", period="application_date", every="year")
    assert len(result.watches) == 3
    for watch in result.watches:
        latest = f"by {' & '.join(watch.by)}, for 2024, is {watch.points[-1].bps:.1f} ("
        assert latest in words.finding(result, watch).detail


@pytest.mark.parametrize(
    ("value", "spec", "text"),
    [(-0.04, "+.1f", "0.0"), (0.0, "+,.0f", "0"), (-0.0001, ".1%", "0.0%"), (-0.06, "+.1f", "-0.1")],
)
def test_a_rounded_zero_has_no_sign(value, spec, text):
    assert shown(value, spec) == text
