"""Which rows are data, and what is said of those that are not."""

import csv
import io
import random

import numpy as np
import pytest

from fairness_core.base.errors import InputError
from fairness_core.tables import numbers
from fairness_core.tables.sources import delimited
from tests.tables.reading import cells, read, table

COUNTS = "dept,sex,n\nA,F,10\nA,M,20\nB,F,30\nB,M,45\n"
PEOPLE = "g,y,p\n" + "a,1,0\nb,0,1\n" * 5


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 512)


@pytest.mark.parametrize(
    ("content", "totals"),
    [
        (COUNTS + "Total,,105\n", 1),
        (COUNTS + "Grand Total,All,105\n", 1),
        (COUNTS + ",TOTAL:,999\n", 1),
        (COUNTS + ",,105\n", 1),
        (COUNTS + "All,All,105\nSource: registry\n", 1),
        (COUNTS + "Total,,105\nAverage,,26.25\n", 2),
        (COUNTS + "Total,F,40\nTotal,M,65\n", 2),
        (COUNTS + "A,Both,30\nB,Both,75\nTotal,F,40\nTotal,M,65\nTotal,Both,105\n", 5),
        (COUNTS.replace("B,F", "A Total,,30\nB,F") + "B Total,,75\nGrand Total,,105\n", 3),
        (COUNTS.replace("n\n", "n\nAll departments,,105\n"), 1),
    ],
)
def test_totals_are_not_counted_twice(content, totals):
    rows = table(content).read(["sex", "n"])
    assert numbers(rows["n"]).values.tolist() == [10, 20, 30, 45]
    assert rows.left_out["totals row"] == totals
    assert any("totals row" in note for note in rows.notes)


def test_totals_are_found_among_thousands():
    rows = read('g,n\nAll,"3,000"\na,"1,000"\nb,"2,000"\n', decimal=".")
    assert numbers(rows["n"]).values.tolist() == [1000, 2000]


@pytest.mark.parametrize(
    "content",
    [
        "loss,paid\nPartial,1\nTotal,1\nPartial,0\nTotal,0\nPartial,1\nTotal,1\n",
        "loss,paid\nPartial,1\nPartial,0\nTotal,1\n",
        "g,n\nWhite,10\nBlack,20\nAll other,45\n",
        "g,p\na,1\na,0\nb,1\n,1\n",
        "g,p\na,1\na,0\nc,\n",
        "g,y,p\na,1,1\na,0,0\nNative American,,1\n",
        "name,g,p,a,b,c\nAl Ng,a,1,x,y,z\nBo Li,b,0,x,y,z\nCy Oh,,1,,,\n",
        "g,y\na,y\nb,n\n",
        "g,p\na,pending\nb,1\nb,0\na,1\n",
        "g,2023,2024\na,5,6\nb,7,8\n",
        "0,1,2\na,1,0\nb,0,1\n",
        "id,g,\nx1,a,late\nx2,b,ill\n",
    ],
)
def test_data_that_resembles_something_else_is_kept(content):
    rows = read(content)
    assert (rows.size, rows.left_out, rows.notes) == (content.count("\n") - 1, {}, ())


def test_totals_that_do_not_add_up_are_kept_with_a_warning():
    rows = table(COUNTS + "Total,F,41\nTotal,M,66\n").read(["sex", "n"])
    assert rows.size == 6
    assert "'dept' says 'Total' in 2 rows" in rows.notes[0]


def test_every_row_has_its_reason():
    rows = read(PEOPLE + ",,\ng,y,p\na,1\nb,1,0,1\na,1,1\n\nTotal,6,6\nSource: registry\n")
    assert rows.size == 11
    reasons = {"empty row": 1, "repeated header": 1, "wrong number of cells": 2, "totals row": 1, "footer": 1}
    assert rows.left_out == reasons
    assert any("line 14, which has 2 cells for 3 columns" in note for note in rows.notes)


def test_a_row_that_is_blank_only_in_the_wanted_columns_is_data():
    assert table("id,g,p\n1,a,1\n2,,\n3,b,0\n").read(["g", "p"]).size == 3


@pytest.mark.parametrize(
    "content",
    [
        "g,score\n" + "a,0,5\nb,0,7\n" * 5,
        "g,sex,p\n" + "a,F,1\nb,M,0\n" * 5 + "a,1\nb,0\n" * 5,
        "g,p\na,1\nb,0,\nb,1,1\nc,1,1\n",
    ],
)
def test_many_misfits_are_refused_rather_than_shifted(content):
    with pytest.raises(InputError, match=r"do not match the header, such as line \d+"):
        read(content)


def test_a_cell_pushed_into_a_blank_last_column_is_noticed():
    rows = read("g,y,p,remark\n" + "a,1,0,\n" * 9 + "b, c,1,0,\na,1,1,late\n")
    assert rows.left_out == {"wrong number of cells": 1}


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (PEOPLE + '"a,1,0\nb,0,1\n', 12),
        (PEOPLE + '"a,1,0\nb,0,1\n"b",0,1\n', 12),
        (PEOPLE + 'a,1,"0', 12),
        ('"' + PEOPLE, 1),
        ("g,y,p\n" + 'a,"1\n",0\n' * 400 + 'a,"1,0\n' + "b,0,1\n" * 400, 802),
    ],
)
def test_an_unclosed_quote_is_refused(content, line, small_blocks):
    with pytest.raises(InputError, match=f"quotation mark.* line {line} "):
        read(content)


def test_stray_quotes_that_pair_off_get_a_note():
    assert "Lines 12 to 14 are read as one row" in read(PEOPLE + '"a,1,0\nb,0,1\nb",0,1\n').notes[0]


def test_a_quote_inside_a_cell_is_text():
    assert cells(read("g,p\n5'11\",1\n6',0\n"))["g"] == ["5'11\"", "6'"]


def test_blocks_agree_with_the_csv_module(small_blocks):
    draw = random.Random(0)
    for _ in range(20):
        rows = [[str(n), "".join(draw.choices('aé€,;"\n ', k=draw.randrange(9))), "x"] for n in range(300)]
        buffer = io.StringIO()
        csv.writer(buffer).writerows([["n", "text", "end"], *rows])
        found = read(buffer.getvalue().encode(draw.choice(["utf-8", "utf-16", "cp1252"])))
        assert found["text"].texts() == [row[1] for row in rows]


def test_a_long_file_is_sifted_throughout(small_blocks):
    half = "a,1,0\nb,0,1\n" * 500
    steps = []
    rows = table(f"g,y,p\n{half},,\ng,y,p\nb,1\n{half}Total,1000,1000\nSource: registry\n").read(
        ["p", "y"], progress=lambda done, task: steps.append(done)
    )
    assert (rows.size, sum(rows.left_out.values())) == (2000, 5)
    assert rows["p"].texts() == ["0", "1"] * 1000
    assert any("line 1,004" in note for note in rows.notes)
    assert steps == sorted(steps)
    assert steps[0] < 0.1 < steps[-1] == 1


def test_the_first_accent_may_come_late():
    content = "g,p\n" + "a,1\n" * 700_000 + "Zürich,0\nZürich,1\n"
    rows = read(content.encode("cp1252"))
    assert rows["g"].values == ("a", "Zürich")
    assert "Windows-1252" in rows.notes[0]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_straddle_two_pieces(encoding, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 2**10)
    for padding in range(1, 7):
        content = "g,p\n" + "a,1\n" * 253 + "x" * padding + ",0\n€,0\n" + "a,1\n" * 600
        assert read(content.encode(encoding))["g"].values == ("a", "x" * padding, "€")


def test_a_stray_byte_spoils_only_itself():
    rows = read(("g,note\n" + "ж,да\n" * 50).encode() + "м,д".encode()[:-1] + b"\n")
    assert (rows["g"].values, rows["note"].values) == (("ж", "м"), ("да", "\ufffd"))
    assert "Some bytes do not fit" in rows.notes[0]


@pytest.mark.parametrize(
    "names", [("é", "b"), ("€", "½"), ("ÉÈÊ", "ÀÂ"), ("😀", "≥"), ("男", "女"), ("ж", "м")]
)
@pytest.mark.parametrize("rows", [1, 700])
def test_text_is_never_taken_for_another_script(names, rows):
    content = "group,p\n" + f"{names[0]},1\n{names[1]},0\n" * rows
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"):
        if (saved := content.encode(encoding, "replace")).decode(encoding) == content:
            assert read(saved)["group"].values == names, encoding


@pytest.mark.parametrize(("delimiter", "mark"), [(",", "."), (";", ",")])
def test_many_different_scores_read_the_same_with_and_without_the_hint(delimiter, mark, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 2**16)
    scores = ["0"] * 20_000 + [
        str(score).replace(".", mark) for score in np.random.default_rng(0).random(40_000)
    ]
    scores[55_000:55_006] = ["", "NA", "n/a", "pending", "1", "−1"]
    lines = [
        "g;score",
        *(f"a;{score}" for score in scores),
        "g;score",
        ";",
        "a;1",
        "Total;4500",
        "End of report;",
    ]
    opened = table("\n".join(lines).replace(";", delimiter))
    fast, plain = opened.read(["g"], numeric=["score"]), opened.read(["g", "score"])
    assert type(fast["score"]) is not type(plain["score"])
    assert (
        fast.left_out
        == plain.left_out
        == {"empty row": 1, "repeated header": 1, "totals row": 1, "footer": 1}
    )
    np.testing.assert_array_equal(numbers(fast["score"]).values, numbers(plain["score"]).values)
    np.testing.assert_array_equal(numbers(fast["score"]).blank, numbers(plain["score"]).blank)


def test_a_subtotal_in_a_long_file_gets_a_note(small_blocks):
    rows = read("g,p\n" + "a,1\n" * 500 + "a Total,500\n" + "b,0\n" * 500)
    assert "'a Total', which is kept as data" in rows.notes[0]


def test_an_identifier_is_refused_before_the_file_is_read(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 2**16)
    opened = table("id,p\n" + "".join(f"P{n},1\n" for n in range(50_000)))
    with pytest.raises(InputError, match="'id' has over 4,000 different values"):
        opened.read(["id", "p"], groups=["id"], progress=pytest.fail)


def test_a_long_last_line_with_no_line_end_is_part_of_the_table():
    opened = table("g,n\nAll,7\na,3\nthe last and longest group,4")
    assert opened.head().size == opened.read(["n"]).size == 2
