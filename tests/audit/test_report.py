import hashlib
import json
import re
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from fairness_core import InputError
from fairness_core.audit import audit, compare
from fairness_core.audit.settings import Settings
from fairness_core.render.blocks import Chart, Sheet
from fairness_core.render.terminal import to_text
from sample_data import path
from tests.audit.reporting import BERKELEY, COMPAS, HIRING, first_page, report_of, said

LENDING = path("lending_synthetic.csv")
SAVED = Path(__file__).with_name("settings_format_1.json")
NAMES = ["=1+1", "{=A1}", "<script>alert(1)</script>", "@x"]


@pytest.fixture
def awkward(tmp_path):
    source = tmp_path / "rows.csv"
    pd.DataFrame({"=g": NAMES * 30, "p": [1, 0, 1] * 40, "y": [1, 0, 0, 1, 1] * 24}).to_csv(
        source, index=False
    )
    return source, {"group": "=g", "prediction": "p", "label": "y", "selection": True, "auditor": "=cmd <i>"}


def test_the_report_holds_its_record_and_keeps_text_as_text(awkward, tmp_path):
    source, options = awkward
    audit(source, **options, report=tmp_path / "report.html")
    body = (tmp_path / "report.html").read_text(encoding="utf-8").split("<body>")[1]
    assert hashlib.sha256(source.read_bytes()).hexdigest() in body
    assert "&lt;script&gt;alert(1)" in body
    assert "=cmd &lt;i&gt;" in body
    assert "<script>alert" not in body
    assert all(heading in body for heading in ("Local Law 144", "Row summary", "Methods", "Limits"))


def test_no_cell_of_the_workbook_is_a_formula(awkward, tmp_path):
    source, options = awkward
    result = audit(source, **options, report=tmp_path / "report.xlsx")
    cells = [
        cell for sheet in openpyxl.load_workbook(tmp_path / "report.xlsx") for row in sheet for cell in row
    ]
    assert not [cell for cell in cells if cell.data_type == "f"]
    assert set(NAMES) <= {cell.value for cell in cells}
    assert pytest.approx(result.audits[0].parity["fpr"].low) in [c.value for c in cells if c.data_type == "n"]


def test_a_report_never_overwrites_its_source(tmp_path):
    source = tmp_path / "rows.xlsx"
    pd.DataFrame({"g": ["a", "b"], "p": [0, 1]}).to_excel(source, index=False)
    with pytest.raises(InputError, match="overwritten"):
        audit(source, group="g", prediction="p", report=source)


def test_saved_settings_repeat_the_audit_and_flags_override_them(tmp_path, evenhand_json):
    flags = [
        "--group",
        "age",
        "--bands",
        "age=30,50",
        "--score",
        "revised_score",
        "--threshold",
        "0.4",
        "--alpha",
        "0.1",
    ]
    first = evenhand_json("audit", LENDING, *flags, "--save-settings", tmp_path / "saved.json")
    assert evenhand_json("audit", LENDING, "--settings", tmp_path / "saved.json") == first
    assert audit(LENDING, settings=tmp_path / "saved.json", alpha=0.2).alpha == 0.2


def test_a_format_1_file_opens_whole_and_repeats_every_step(tmp_path):
    def holds(whole, part):
        return all(holds(whole[key], part[key]) for key in part) if isinstance(part, dict) else whole == part

    assert holds(json.loads(Settings.load(SAVED, "settings file").to_json()), json.loads(SAVED.read_text()))
    audit(LENDING, settings=SAVED, report=tmp_path / "report.html")
    body = (tmp_path / "report.html").read_text(encoding="utf-8").split("<body>")[1]
    assert all(
        f"<h2>{step}</h2>" in body
        for step in ("Models compared", "Scores", "A certified threshold", "Hidden subgroups")
    )
    assert "could not be run" not in body
    assert [model.name for model in compare(LENDING, settings=SAVED).models] == [
        "established_score",
        "revised_score",
    ]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"format": 2}, "upgrade"),
        ({"format": "1"}, "not a number"),
        ({"format": True}, "not a number"),
        ({"roles": {"grop": ["sex"]}}, "roles.grop"),
        ({"criteria": {"alpha": 5}}, "criteria.alpha"),
    ],
)
def test_bad_settings_name_the_field(fields, message):
    with pytest.raises(InputError, match=message):
        audit(LENDING, settings=fields)


def test_a_comparison_has_a_report(tmp_path):
    scores = ["established_score", "revised_score"]
    compare(
        LENDING,
        group="ethnicity",
        score=scores,
        threshold=0.5,
        label="repaid",
        report=tmp_path / "models.html",
    )
    assert "revised_score is the least biased" in (tmp_path / "models.html").read_text(encoding="utf-8")


def test_tiers_alone_serve_the_reports_further_steps(tmp_path):
    frame = pd.DataFrame({"g": list("ab") * 60, "t": ["top", "mid", "low"] * 40})
    report = tmp_path / "report.html"
    audit(frame, group="g", tier="t", positive="top", settings={"subgroups": {}}, report=report)
    body = report.read_text(encoding="utf-8").split("<body>")[1]
    assert "<h2>Hidden subgroups</h2>" in body
    assert "could not be run" not in body


def blocks_of(report, kind):
    return [block for block in report.blocks if isinstance(block, kind)]


@pytest.mark.parametrize("example", [HIRING, BERKELEY, COMPAS])
def test_no_chart_has_a_single_point(example):
    for chart in blocks_of(report_of(*example), Chart):
        marks = [trace for trace in chart.figure.data if trace.name not in ("Target", "0.8")]
        assert sum(len(trace.x) for trace in marks) > 1, chart.title


@pytest.mark.parametrize(
    ("example", "figures"),
    [(HIRING, ["47.0%", "0.979|97.9", "41.2%", "0.789|78.9"]), (COMPAS, ["44.8%", r"\b19\.4\b", "67.7%"])],
)
def test_no_figure_is_given_three_times(example, figures):
    report = report_of(*example)
    drawn = [str(chart.figure.layout) for chart in blocks_of(report, Chart)]
    text = " ".join([to_text(report.blocks), *drawn])
    assert [len(re.findall(figure, text)) for figure in figures] == [2] * len(figures)


def test_leading_metrics_come_first_and_the_rest_are_in_the_appendix():
    evidence, appendix = to_text(report_of(*COMPAS).blocks).split("\nAppendix\n")
    assert "FPR" in evidence and "NPV" not in evidence
    assert all(part in appendix for part in ("NPV", "Methods", "Limits", "SHA-256", "Signed"))
    assert "Row summary" in evidence


def test_a_lenders_report_has_nothing_of_local_law_144():
    report = report_of(LENDING, {"purpose": "lending"}, SAVED)
    assert "Adverse impact by sex" in (text := to_text(report.blocks))
    assert "Local Law" not in text + " ".join(sheet.title for sheet in report.tables())


def test_a_law_table_with_other_rates_is_printed_and_reaches_the_first_page():
    options = {"group": "ethnicity", "score": "established_score", "threshold": 0.02, "purpose": "hiring"}
    report = report_of(LENDING, options)
    titles = [sheet.title for sheet in blocks_of(report, Sheet) if "Local Law" in sheet.title]
    assert titles == ["Local Law 144: Scoring rates by ethnicity"]
    assert "impact ratios as low as" in said(first_page(report)["What was found"])


def test_later_details_are_printed_only_where_they_are_filled_in():
    source, options = BERKELEY
    plain, dated = (
        to_text(report_of(source, options | more).blocks) for more in ({}, {"data_period": "1973"})
    )
    assert "Source of the data" in plain and "Period of the data" not in plain
    assert "Period of the data" in dated


def test_with_a_purpose_the_terminal_is_short_and_says_where_the_rest_is(evenhand):
    flags = ["--group", "sex", "--score", "established_score", "--threshold", "0.5", "--label", "repaid"]
    usual, brief = (evenhand("audit", LENDING, *flags, *more)[1] for more in ([], ["--purpose", "medical"]))
    assert "NPV  " in usual and "--json" not in usual
    assert "NPV  " not in brief and "--report FILE.xlsx or --json" in brief
    assert brief.count("\n") < 35
