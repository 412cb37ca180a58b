"""Opening files and frames: layouts, names, refusals and limits."""

import contextlib
import datetime
import decimal
import gzip
import hashlib
import io
import os
import random

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from fairness_core.base.errors import InputError
from fairness_core.tables import binary, limits, numbers, open_table
from tests.tables.reading import cells, read, table, workbook

CLEAN = b"g,p\na,1\nb,0\n"
ROWS = [["g", "p"], ["a", 1], ["b", 0]]
EXPECTED = {"g": ["a", "b"], "p": ["1", "0"]}


REFUSALS = {
    "nothing in": b"",
    "nothing in '": b"\xef\xbb\xbf \r\n,,\r\n",
    "no rows of data": b"g,p\n",
    "only the header 'g', 'p'": b"g,p\n,\n",
    "PDF": b"%PDF-1.7\n",
    "is JSON": b'[{"g": "a", "p": 1}]',
    "JSON, not a table": b'{"g": ["a", "b"]}\n',
    "web page": b"<!DOCTYPE html><table>",
    "zip archive that is cut short": workbook(Data=ROWS)[:-40],
    "password": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600),
    "compressed file that is cut short": gzip.compress(CLEAN * 9)[:-9],
    "Unpack it": gzip.compress(workbook(Data=ROWS)),
    "Parquet file that is cut short": pd.DataFrame(EXPECTED).to_parquet()[:-9],
    "neither text": random.Random(0).randbytes(3000),
    "not utf-16 text": (CLEAN * 200).decode().encode("utf-16")[:-1],
    "is neither text": CLEAN.decode().encode("utf-16")[:-1],
    "10,001 columns": b",".join(b"c%d" % n for n in range(10_001)),
    "longer than 8 MB": CLEAN + b"x" * 2**24,
}


@pytest.mark.parametrize("message", REFUSALS)
def test_what_is_not_a_table_is_named(message):
    with pytest.raises(InputError, match=message) as caught:
        read(REFUSALS[message])
    assert caught.value.cure


def test_damage_never_ends_in_another_error():
    draw = random.Random(0)
    text = b'Title\n\ng,"p",n\n' + b'a,1,"1,5"\n"b\nc",0,2\n' * 4 + b"Total,4,14\n"
    originals = [text, gzip.compress(text), workbook(Data=ROWS), pd.DataFrame(EXPECTED).to_parquet()]
    for _ in range(400):
        content = bytearray(draw.choice(originals))
        for _ in range(draw.randint(1, 4)):
            start = draw.randrange(len(content))
            content[start : start + draw.randint(0, 1)] = draw.choices(
                b'",;\n\r\0\xff 1a', k=draw.randint(0, 1)
            )
        with contextlib.suppress(InputError):
            rows = read(bytes(content))
            assert {len(column.texts()) for column in rows.columns.values()} == {rows.size}


def test_paths(tmp_path):
    path = tmp_path / "really-a-csv.xlsx"
    path.write_bytes(CLEAN)
    opened = open_table(str(path))
    assert cells(opened.head()) == EXPECTED
    assert (opened.name, opened.digest) == (path.name, hashlib.sha256(CLEAN).hexdigest())
    assert open_table(opened) is opened
    for source, message in ((tmp_path, "folder"), (tmp_path / "absent", "no such file"), ([1], "is a list")):
        with pytest.raises(InputError, match=message):
            open_table(source)


@pytest.mark.skipif(os.name != "posix", reason="names a pipe by its path")
def test_a_pipe():
    out, into = os.pipe()
    os.write(into, CLEAN)
    os.close(into)
    assert cells(open_table(f"/dev/fd/{out}").head()) == EXPECTED
    os.close(out)


def test_the_layout_is_reported():
    layout = table("Título\n\ng;s\na;0,5\n".encode("cp1252")).layout
    assert (layout.encoding, layout.delimiter, layout.header_row, layout.decimal) == ("cp1252", ";", 3, ",")


def test_the_layout_is_known_even_if_the_rows_cannot_be_read():
    assert table('g;p\na;1\nb;0\n"a;1\n').layout.delimiter == ";"


def test_the_layout_can_be_corrected():
    content = "a!b\nпол!p\nж!1\n".encode("cp1251")
    assert cells(read(content, encoding="cp1251", delimiter="!", header_row=2)) == {"пол": ["ж"], "p": ["1"]}
    assert cells(read(CLEAN, header_row=0))["Column 1"] == ["g", "a", "b"]
    assert open_table(table(CLEAN), delimiter="tab").columns == ("g,p",)


def test_columns_lined_up_with_spaces():
    assert cells(read('g      p\n"a b"  1\nb      0\n')) == {"g": ["a b", "b"], "p": ["1", "0"]}


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        ({"encoding": "klingon"}, "encoding is"),
        ({"encoding": "hex"}, "encoding is"),
        ({"encoding": "utf-8"}, "not utf-8 text"),
        ({"delimiter": "::"}, "delimiter is"),
        ({"header_row": -1}, "header_row is"),
        ({"header_row": 9}, "Row 9 .* is empty"),
        ({"decimal": ";"}, "decimal is"),
    ],
)
def test_bad_layouts(layout, message):
    with pytest.raises(InputError, match=message):
        read(b"g,p\n\xe9,1\n", **layout)


def test_the_key_follows_content_and_layout():
    tables = [table(CLEAN), table(CLEAN + b"a,1\n"), table(CLEAN, header_row=0), table(CLEAN, decimal=",")]
    tables += [open_table(pd.DataFrame({"g": ["a", g], "s": [0.5, s]})) for g in "ab" for s in (0.1, 0.2)]
    assert len({opened.key[:12] for opened in tables}) == len(tables)
    assert table(CLEAN).key == tables[0].key


def test_a_file_without_a_header_loses_no_row():
    opened = table("a,1\nb,0\na,1\n")
    assert cells(opened.head()) == {"Column 1": ["a", "b", "a"], "Column 2": ["1", "0", "1"]}
    with pytest.raises(InputError, match="Row 1 looks like data"):
        opened.resolve("race", "group")


def test_repeated_and_blank_names():
    opened = table("g,,p,p,p (2)\na,x,1,0,7\n")
    assert opened.columns == ("g", "Column 2", "p", "p (3)", "p (2)")
    assert "More than one column is named 'p'" in opened.notes[0]
    assert "'p (3)'" in opened.notes[0]


def test_names_are_forgiven_but_not_guessed():
    opened = table("Two Year_Recid,sex,SEX,race\n1,a,b,c\n")
    assert [opened.resolve(name, "label") for name in (" two_year_recid", "SEX")] == ["Two Year_Recid", "SEX"]
    with pytest.raises(InputError, match="could be any of 'sex', 'SEX'"):
        opened.resolve("Sex", "group")
    with pytest.raises(InputError, match=r"no column 'rase' for the group.*Did you mean 'race'"):
        opened.resolve("rase", "group")


def test_head_and_preview_are_the_first_rows():
    opened = table("n,g\n" + "".join(f"{n},NA\n" for n in range(50_000)))
    assert opened.preview(2).to_dict("list") == {"n": ["0", "1"], "g": ["NA", "NA"]}
    assert (opened.head().size, opened.head(30_000).size) == (2000, 30_000)


def test_size_is_limited_after_decompression(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    monkeypatch.setattr(limits, "MAX_WORKBOOK_BYTES", 1000)
    for content in (CLEAN * 10**5, gzip.compress(CLEAN * 10**6), workbook(Data=ROWS)):
        with pytest.raises(InputError, match="which is the limit"):
            read(content)


def test_choosing_a_sheet():
    content = workbook(Cover=[["Confidential"]], Old=[["g", "p"], ["z", 1]], New=ROWS)
    first = table(content)
    assert (first.sheets, first.layout.sheet) == (("Cover", "Old", "New"), "Old")
    assert "also has 'Cover', 'New'" in first.notes[0]
    assert cells(read(content, sheet="new")) == cells(read(content, sheet=3)) == EXPECTED
    with pytest.raises(InputError, match=r"no sheet 'Newer'.*'New'"):
        table(content, sheet="Newer")


def test_a_sheets_cells_read_as_they_are_shown():
    rows = [
        [],
        ["g", "day", "p", "s"],
        ["01", datetime.datetime(2024, 3, 1), True, 0.1 + 0.2],
        [1, None, False, 1.0],
    ]
    opened = table(workbook(Data=rows))
    assert opened.layout.header_row == 2
    expected = {"g": ["01", "1"], "day": ["2024-03-01", ""], "p": ["True", "False"], "s": ["0.3", "1"]}
    assert cells(opened.head()) == expected


def test_a_merged_name_belongs_to_each_of_its_rows():
    rows = [[], [None, "dept", "sex", "n"], [None, "A", "F", 1], [None, None, "M", 2], [None, None, "F", 3]]
    content = workbook(lambda book: book["Data"].merge_cells("B3:B4"), Data=rows)
    assert cells(read(content))["dept"] == ["A", "A", ""]


def test_a_stray_cell_far_away_is_refused_before_it_fills_the_memory():
    with pytest.raises(InputError, match="stray cell"):
        table(workbook(lambda book: book["Data"].cell(20_000, 3000, "x"), Data=ROWS))


@pytest.mark.parametrize(
    ("series", "texts"),
    [
        (pd.Series([1.0, None, -0.0, 0.0]), ["1", "", "0", "0"]),
        (pd.Series([1, None, 0], dtype="Int8"), ["1", "", "0"]),
        (pd.Series([0.5, None], dtype="Float64"), ["0.5", ""]),
        (pd.Series([0.7, 0.1], dtype="float32"), ["0.7", "0.1"]),
        (pd.Series([0.7, 0.1], dtype="float16"), ["0.7", "0.1"]),
        (pd.Series([True, False]), ["True", "False"]),
        (pd.Series([True, None], dtype="boolean"), ["True", ""]),
        (pd.Series([7, 7], dtype="uint8"), ["7", "7"]),
        (pd.Series([-128, 127, 0], dtype="int8"), ["-128", "127", "0"]),
        (pd.Series([2**62 + 1, None, 5], dtype="int64[pyarrow]"), [str(2**62 + 1), "", "5"]),
        (pd.Series(["a", None, ""]), ["a", "", ""]),
        (pd.Series(["a", None, "\ud800"], dtype=object), ["a", "", "?"]),
        (pd.Series(["a", None], dtype="string[python]"), ["a", ""]),
        (pd.Series(["a", None], dtype=pd.ArrowDtype(pa.string())), ["a", ""]),
        (pd.concat([pd.Series(["a"]), pd.Series(["b", "a"])], ignore_index=True), ["a", "b", "a"]),
        (
            pd.Series([1, "1", 1.0, True, None, np.nan, pd.NA, [2]]),
            ["1", "1", "1", "True", "", "", "", "[2]"],
        ),
        (pd.Series(pd.Categorical(["b", None], categories=["a", "b"])), ["b", ""]),
        (pd.Series(pd.Categorical([None, None])), ["", ""]),
        (pd.Series(pd.to_datetime(["2024-03-01", None])), ["2024-03-01", ""]),
        (pd.Series([decimal.Decimal("0.50"), b"x"]), ["0.50", "x"]),
        (pd.Series([0.0, 1.0], dtype="Sparse[float]"), ["0", "1"]),
    ],
)
def test_any_dtype_is_read_as_text(series, texts):
    found = open_table(pd.DataFrame({7: series, "other": 1})).read([7])["7"]
    assert found.texts() == texts
    assert sorted(found.values) == sorted(set(texts))


def test_a_frames_names():
    frame = pd.DataFrame([[1, 2, 3]], columns=["p", "p", None], index=pd.Index(["a"], name="g"))
    assert open_table(frame).columns == ("g", "p", "p (2)", "Column 4")
    assert open_table(pd.DataFrame({("n", "sum"): [1]})).columns == ("n sum",)
    for empty in (pd.DataFrame(), frame.iloc[:0]):
        with pytest.raises(InputError, match="There are no"):
            open_table(empty).head()


def test_a_long_frame_and_its_parquet_agree():
    draw = np.random.default_rng(0)
    size = 600_000
    frame = pd.DataFrame(
        {"g": draw.choice(["a", "b"], size), "p": draw.integers(0, 2, size), "s": draw.random(size)}
    )
    frame["p"] = frame["p"].astype("Int64")
    expected = frame.drop(index=[5, size - 1])
    frame.loc[5], frame.loc[size - 1] = None, ["Total", 300_000, None]
    for opened in (open_table(frame), table(frame.to_parquet(row_group_size=100_000))):
        rows = opened.read(["p"], numeric=["s"])
        assert rows.left_out == {"empty row": 1, "totals row": 1}
        np.testing.assert_array_equal(binary(rows["p"]).codes, expected["p"])
        np.testing.assert_array_equal(numbers(rows["s"]).values, expected["s"])


def test_parquet_of_any_type():
    typed = {
        "view": pa.array(["a", "b"], pa.string_view()),
        "coded": pa.array(["a", None]).dictionary_encode(),
        "nested": pa.array([{"a": 1}, None]),
        "nested.a": pa.array([2**62 + 1, None]),
        "nothing": pa.nulls(2),
    }
    content = io.BytesIO()
    pyarrow.parquet.write_table(pa.table(typed), content)
    expected = [["a", "b"], ["a", ""], ["{'a': 1}", ""], [str(2**62 + 1), ""], ["", ""]]
    assert list(cells(read(content.getvalue())).values()) == expected
