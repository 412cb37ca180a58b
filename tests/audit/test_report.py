import hashlib
import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from fairness_core import InputError
from fairness_core.audit import audit, compare
from fairness_core.audit.settings import Settings
from sample_data import path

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
    assert all(heading in body for heading in ("Local Law 144", "The account of rows", "Methods", "Limits"))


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
    assert "could not be taken" not in body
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
    assert "could not be taken" not in body
