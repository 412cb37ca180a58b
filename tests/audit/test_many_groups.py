"""With too many groups to list, the worst are shown and the workbook has them all."""

import io

import numpy as np
import pandas as pd
import pytest

from fairness_core.audit.findings import charts, sheets, worst
from fairness_core.audit.findings.present import present
from fairness_core.audit.impact import present as adverse
from fairness_core.audit.impact.sheets import impact_sheets, law_sheet
from fairness_core.audit.labels import group_name
from fairness_core.audit.report import audit_report
from fairness_core.audit.scores import present as scores
from fairness_core.audit.scores.step import SCORES
from fairness_core.render.blocks import Sheet
from fairness_core.render.terminal import to_text
from tests.audit.reporting import case_of, report_of


@pytest.fixture(scope="module")
def crowd():
    """300 groups of one wrongly rejected person, and a large group that is slightly but clearly worse off."""
    rows = [(f"one{k:03}", 1, 0.1, 1) for k in range(300)]
    for name, people, missed in (("largest", 40_000, 400), ("other", 9_000, 90), ("worse", 5_000, 110)):
        rows += [
            (name, 1, 0.9, people - missed),
            (name, 1, 0.1, missed),
            (name, 0, 0.1, 50),
            (name, 0, 0.9, 5),
        ]
    options = {"group": "g", "label": "y", "score": "s", "threshold": 0.5, "count": "n", "purpose": "hiring"}
    return case_of(pd.DataFrame(rows, columns=["g", "y", "s", "n"]), options)


def test_a_crowd_of_single_people_does_not_push_out_a_large_group(crowd):
    result = crowd.audit()
    audit, selection, scored = result.audits[0], result.selection, SCORES.result(crowd)
    tables = [sheets.groups_sheet(audit, 0.05), sheets.counts_sheet(audit), sheets.rates_sheet(audit, 0.05)]
    tables += [
        *impact_sheets(selection.impacts[0], selection, 0.05),
        *map(law_sheet, selection.local_law_144[:1]),
    ]
    tables += [
        block for block in scores.present(scored) if isinstance(block, Sheet) and "Group" in block.frame
    ]
    for sheet in tables:
        names = set(sheet.frame.get("Group", sheet.frame.get("Category")))
        assert "worse" in names and len(names) < 20, sheet.title
        assert f"{len(names)} of 30" in sheet.excerpt.says
    drawn = [
        charts.rates_chart(audit, "tpr", 0.05),
        charts.matrices_chart(audit),
        *charts.leading_chart(audit, 0.05),
    ]
    drawn += [*adverse.chart(selection.impacts[0]), scores.distribution(scored, scored.audits[0])[1]]
    for chart in drawn:
        assert "worse" in chart.figure.to_json() and "of 303 groups are drawn" in chart.note, chart.title


def test_a_chart_has_the_groups_of_its_table(crowd):
    audit = crowd.audit().audits[0]
    drawn = charts.rates_chart(audit, "tpr", 0.05).figure.layout.yaxis.ticktext
    assert list(drawn) == list(sheets.groups_sheet(audit, 0.05).frame["Group"])


def grid(side, rows, seed=0):
    rng = np.random.default_rng(seed)
    columns = {name: [f"{name}{code}" for code in rng.integers(side, size=rows)] for name in "ab"}
    columns |= {"site": [f"s{code}" for code in rng.integers(40, size=rows)]}
    return pd.DataFrame(columns | {name: rng.integers(2, size=rows) for name in "yp"})


ROLES = {"group": ["a", "b"], "label": "y", "prediction": "p"}


@pytest.mark.parametrize("purpose", [None, "lending", "risk", "medical"])
def test_both_ends_of_every_leading_score_are_shown(purpose):
    audit = case_of(grid(15, 9_000), ROLES | {"purpose": purpose}).audit().audits[-1]
    ends = {group_name(key) for parity in audit.led.values() for key in (parity.lowest, parity.highest)}
    assert ends <= set(sheets.groups_sheet(audit, 0.05).frame["Group"])


def test_a_table_of_few_groups_is_whole():
    frame = pd.DataFrame({"g": [f"g{k}" for k in range(worst.MOST_IN_A_TABLE)] * 2})
    result = case_of(frame.assign(p=frame.index % 7 < 3), {"group": "g", "prediction": "p"}).audit()
    assert not any(block.excerpt for block in present(result) if isinstance(block, Sheet))


def test_thousands_of_groups_make_a_short_report_and_build_no_row_that_is_not_shown(monkeypatch):
    case = case_of(grid(70, 30_000), ROLES | {"stratum": "site"})
    result, lengths, build = case.audit(), [], Sheet.__init__

    def noting(sheet, title, frame, *more, **named):
        lengths.append(len(frame))
        build(sheet, title, frame, *more, **named)

    monkeypatch.setattr(Sheet, "__init__", noting)
    text, body = to_text(present(result)), audit_report(case).html().split(b"<body>")[1].decode()
    assert max(lengths) < 50
    assert text.count("\n") < 400 and len(body) < 400_000
    assert "The output of --json has them all" in " ".join(text.split())
    assert (
        f"of {len(result.audits[-1].groups):,} groups are shown" in body
        and "The workbook has them all" in body
    )


def test_the_workbook_has_every_row():
    frame, options = grid(12, 3_000), ROLES | {"stratum": "site"}
    book = pd.read_excel(io.BytesIO(report_of(frame, options).xlsx()), None, header=None, engine="calamine")
    rows = {page.iat[0, 0]: len(page) - 3 for page in book.values()}
    impact = case_of(frame, options).audit().selection.impacts[-1]
    assert rows["Each group by a & b"] == rows["Adverse impact by a & b"] == 144
    assert rows["Local Law 144: Selection rates by a & b"] == 144
    assert rows["Every metric by a & b"] == 144 * 13
    assert rows["Impact ratios in each site, by a & b"] == len(impact.strata) > 2_000


def test_hundreds_of_warnings_are_cut_short_on_a_terminal(evenhand, tmp_path):
    cells = [("ref", "easy", 810, 900), ("ref", "hard", 10, 100)]
    cells += [
        (f"g{g}", job, k, n) for g in range(40) for job, k, n in (("easy", 99, 100), ("hard", 180, 900))
    ]
    pd.DataFrame(cells, columns=["g", "job", "k", "n"]).to_csv(file := tmp_path / "jobs.csv", index=False)
    _, _, errors = evenhand("audit", file, "--group=g", "--selected=k", "--total=n", "--stratum=job")
    assert errors.count("Simpson") == 30 and "There are 10 more warnings. --json lists them all." in errors
