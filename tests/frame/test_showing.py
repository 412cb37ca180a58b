"""Blocks as HTML, text and spreadsheets: users' text stays text, and what is undefined says so."""

import csv
import io
import math
from html.parser import HTMLParser

import openpyxl
import pandas as pd
import plotly.graph_objects as go
import pytest

from fairness_core.render import spreadsheets
from fairness_core.render.blocks import Bullets, Chart, Finding, Heading, Paragraph, Sheet, shown
from fairness_core.render.html import to_html
from fairness_core.render.spreadsheets import to_csv, to_xlsx
from fairness_core.render.terminal import to_text
from fairness_core.render.theme import notice

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t1"]
RATES = Sheet("Rates", pd.DataFrame({"Group": ["a", "bb"], "Rate": [1 / 3, math.nan]}), {"Rate": ".1%"})


def every_block(text):
    sheet = Sheet(text, pd.DataFrame({text: [text]}), note=text)
    return [Heading(text), Paragraph(text), Bullets((text,)), Finding(text, text), sheet]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.parametrize(
    ("value", "text"),
    [(None, "undefined"), (math.nan, "undefined"), (pd.NA, "undefined"), (1200, "1,200"), (True, "yes")],
)
def test_cells(value, text):
    assert shown(value) == text


def test_html_shows_users_text_as_typed():
    text = '"></script><b>x</b> & {{ 1 }}'
    chart = Chart(text, lambda: go.Figure(go.Bar(x=[text], y=[1])), alt=text)
    page = Page(to_html(text, [*every_block(text), chart], subtitle=text))
    assert "b" not in page.tags
    assert page.texts.count(text) == 13
    assert page.tags.count("script") == 2
    assert not page.attributes & {"src", "href"}


def test_html_without_charts_has_no_script():
    page = Page(to_html("Report", [RATES]))
    assert "script" not in page.tags
    assert {"33.3%", "undefined"} <= set(page.texts)


def test_the_terminal_lines_up_a_table():
    assert to_text([RATES]).splitlines() == [
        "Rates",
        "  Group       Rate",
        "  a          33.3%",
        "  bb     undefined",
    ]


def test_users_text_cannot_steer_the_terminal():
    text = to_text(every_block("a\x1b[2J\r\x9bb"))
    assert text.replace("\n", "").isprintable()
    assert text.count("[2J") == 9


def test_csv_holds_no_formula():
    frame = pd.DataFrame({"=name": [*FORMULAS, "-1", "é"], "n": -0.5})
    header, *rows = csv.reader(io.StringIO(to_csv(frame).decode("utf-8-sig")))
    assert header == ["'=name", "n"]
    assert rows == [[text, "-0.5"] for text in [*(f"'{formula}" for formula in FORMULAS), "-1", "é"]]


def test_csv_keeps_every_digit():
    assert to_csv(RATES.frame).decode("utf-8-sig").splitlines()[1:] == [f"a,{1 / 3}", "bb,undefined"]


def test_a_notice_in_place_of_a_chart_passes_plotlys_validation():
    assert go.Figure(notice("Nothing to draw")).layout.annotations[0].text == "Nothing to draw"


def test_a_workbook_reports_progress_while_it_is_saved_too():
    shares = []
    long = Sheet("Long", pd.DataFrame({"n": range(5000)}))
    to_xlsx([long, long], lambda done, task: shares.append(done))
    steps = pd.Series([0, *shares, 1]).diff().dropna()
    assert steps.between(0, 0.15).all()


def test_xlsx_holds_text_as_text_and_numbers_as_numbers():
    texts = [*FORMULAS, "{=1+1}", "01"]
    awkward = Sheet("a/b: [a title that is far too long for a tab]", pd.DataFrame({"=name": texts}))
    first, second, _ = openpyxl.load_workbook(io.BytesIO(to_xlsx([awkward, RATES, RATES])))
    assert [(cell.value, cell.data_type) for cell in first["A"][2:]] == [(t, "s") for t in ["=name", *texts]]
    assert (second["B4"].value, second["B4"].number_format) == (pytest.approx(1 / 3, rel=1e-15), "0.0%")
    assert second["B5"].value == "undefined"


def squares(numbers):
    return Sheet.of("Squares", ({"Number": n, "Square": n * n} for n in numbers), "A note.")


def test_an_abridged_table_says_what_it_shows_and_downloads_whole():
    sheet = Sheet.abridged(squares, range(100), [98, 99], "the largest", "numbers").without("Number")
    says = "2 of 100 numbers are shown: the largest."
    assert to_text([sheet]).splitlines()[-1] == f"{says} The output of --json has them all. A note."
    assert f"{says} The workbook has them all. A note." in Page(to_html("Report", [sheet])).texts
    assert sheet.whole().frame.shape == sheet.head(1).whole().frame.shape == (100, 1)
    assert openpyxl.load_workbook(io.BytesIO(to_xlsx([sheet]))).active.max_row == 103


def test_a_table_too_long_for_excel_goes_on_over_further_worksheets(monkeypatch):
    monkeypatch.setattr(spreadsheets, "MAX_ROWS", 40)
    book = openpyxl.load_workbook(io.BytesIO(to_xlsx([squares(range(100))])))
    assert [page["A1"].value for page in book] == [f"Squares, part {part} of 3" for part in (1, 2, 3)]
    assert [cell.value for page in book for cell in page["A"][3:]] == list(range(100))
