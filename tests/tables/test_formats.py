"""Zip archives, JSON Lines and Stata files, and the formats that are refused by name."""

import contextlib
import gzip
import hashlib
import io
import random
import struct
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.io.sas.sas_constants import magic as sas_magic

import evenhand
from fairness_core.base.errors import InputError
from fairness_core.tables import limits, numbers, open_table
from tests.tables.reading import cells, read, table, workbook

CASES = Path(__file__).parents[1] / "cases"
CSV = b"g,p\na,1\nb,0\n"
LINES = b'{"g": "a", "p": 1}\n{"g": "b", "p": 0}\n'
EXPECTED = {"g": ["a", "b"], "p": ["1", "0"]}
FRAME = pd.DataFrame({"g": ["a", "b"], "p": [1, 0]})
VERSIONS = [114, 117, 118, 119]


def zipped(members, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member, method)
    return content.getvalue()


def with_entry(archive, offset, form, value):
    """With one field changed in the archive's list of its files."""
    content = bytearray(archive)
    struct.pack_into(form, content, archive.index(b"PK\x01\x02") + offset, value)
    return bytes(content)


def stata(frame, version=118, **options):
    content = io.BytesIO()
    frame.to_stata(content, write_index=False, version=version, **options)
    return content.getvalue()


def refusal(content):
    with pytest.raises(InputError) as caught:
        read(content)
    return f"{caught.value.problem} {caught.value.cure}"


@pytest.mark.parametrize("name", ["one.csv.zip", "log.jsonl", "stata.dta"])
def test_the_cases_give_the_rates_of_their_csv(name):
    found = evenhand.audit(CASES / name, group="sex", prediction="pred", label="label")
    assert found.to_frame()["selection_rate"].tolist() == pytest.approx([0.42, 0.66])


KINDS = {
    "csv": ("text", CSV),
    "utf-16": ("text", CSV.decode().encode("utf-16")),
    "gzip": ("text", gzip.compress(CSV)),
    "xlsx": ("workbook", workbook(Data=[["g", "p"], ["a", 1], ["b", 0]])),
    "parquet": ("parquet", FRAME.to_parquet()),
    "jsonl": ("jsonl", LINES),
    "gzip of jsonl": ("jsonl", gzip.compress(LINES)),
    "old stata": ("stata", stata(FRAME, 114)),
    "stata": ("stata", stata(FRAME)),
}


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_is_read_zipped_or_not(name):
    kind, plain = KINDS[name]
    for content in (plain, zipped({"t": plain}), zipped({"t": plain}, zipfile.ZIP_STORED)):
        opened = table(content)
        assert cells(opened.read(["g", "p"])) == EXPECTED
        assert (opened.layout.kind, opened.notes) == (kind, ())
        assert opened.digest == hashlib.sha256(content).hexdigest()


def test_clutter_and_documents_in_a_zip_are_passed_over():
    others = ["data/", "__MACOSX/data/._t.csv", "data/.DS_Store", "~$t.xlsx", "README.txt", "codebook.pdf"]
    assert cells(read(zipped({**dict.fromkeys(others, b""), "data/t.csv": CSV}))) == EXPECTED


def test_a_long_zipped_file_is_read_to_its_end_without_being_held(monkeypatch):
    monkeypatch.setattr(limits, "MAX_WHOLE_BYTES", 1000)
    assert read(zipped({"t.csv": CSV + b"a,1\n" * 10**6})).size == 10**6 + 2


ONE = zipped({"t.csv": CSV})
REFUSED = [
    (zipped({"a.csv": CSV, "b.csv": CSV}), "several files: 'a.csv', 'b.csv'. Unpack it"),
    (zipped({}), "no file in it"),
    (zipped({"data/": b"", ".DS_Store": b"x"}), "no file in it"),
    (zipped({"t.csv": b""}), "nothing in 't.csv' in 'people.csv'"),
    (zipped({"t.pdf": b"%PDF-1.7"}), "'t.pdf' in 'people.csv' is a PDF"),
    (zipped({"t.zip": ONE}), "within a zip archive"),
    (zipped({"t.csv": CSV}, zipfile.ZIP_BZIP2), "compression method"),
    (with_entry(ONE, 8, "<H", 1), "protected by a password. Unpack it"),
    (with_entry(ONE, 16, "<I", 0), "cut short or damaged"),  # the checksum
    (with_entry(ONE, 24, "<I", 8), "cut short or damaged"),  # a size that would lose the last row
    (ONE[:-30], "cut short or damaged"),
    (LINES + b'\n{"g": "a", "p', "Line 4 of 'people.csv' is not one whole JSON object"),
    (b"# exported today\n" + LINES, "Line 1 of 'people.csv' is not one whole JSON object: '# exported"),
    (LINES + b"[1, 2]\n", "Line 3 of"),
    (LINES + b'{"g":' * 5000, "Line 3 of"),
    (LINES + b'{"g": "' + b"x" * 2**24, "Line 3 of 'people.csv' is JSON of more than 8 MB"),
    (gzip.compress(LINES * 50)[:-9], "cut short or damaged"),
    (FRAME.to_json().encode(), "is JSON, not a table. Save it as CSV, or as JSON Lines"),
    (FRAME.to_json(indent=2).encode(), "is JSON, not a table"),
    (pd.DataFrame({"g": range(20_000)}).to_json().encode(), "is JSON, not a table"),
    (b"".join(b'{"c%d": 1}\n' % n for n in range(10_001)), "the limit is 10,000"),
    (stata(FRAME, 114)[:-3], "Stata file that is cut short"),
    (stata(FRAME)[:-30], "Stata file that is cut short"),
    (stata(FRAME).replace(b">118<", b">999<"), "unsupported version"),
    (stata(FRAME[:0]), "no rows of data"),
    (gzip.compress(stata(FRAME)), "Unpack it first"),
    (b"$FL2@(#) IBM SPSS STATISTICS" + bytes(200), "an SPSS file, which Evenhand cannot read. In SPSS"),
    (b"$FL3@(#) IBM SPSS STATISTICS" + bytes(200), "an SPSS file"),
    ((b"0" * 80 + b"\r\n") * 5 + b"0" * 56 + b"SPSSPORTA8/", "an SPSS file"),
    (sas_magic + bytes(300), "a SAS file, which Evenhand cannot read. In SAS"),
    (b"HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!", "a SAS file"),
    (b"HEADER RECORD*******LIBV8   HEADER RECORD!!!!!!!", "a SAS file"),
    ((CASES / "weka.arff").read_bytes(), "an ARFF file from Weka, which Evenhand cannot read. In Weka"),
    (b"% A long description, with commas.\r\n%\r\n" * 200 + b"\r\n@RELATION loans\r\n", "an ARFF file"),
    ((CASES / "whole_row_quoted.csv").read_bytes(), "each inside one pair of quotation marks"),
    (b'"g,p"\n"a,1"\n"b,0"\n', "Text to Columns"),
    (b'"g;p"\n"a;1"\n"b;0"\n', "Text to Columns"),
    (b'name,g\n"""Lee, A"",a"\n"""Roy, B"",b"\n', "Text to Columns"),
]


@pytest.mark.parametrize(("content", "words"), REFUSED, ids=[words for _, words in REFUSED])
def test_a_refusal_gives_the_cause(content, words):
    assert words in refusal(content)


def test_one_quoted_column_is_not_taken_for_quoted_rows():
    assert cells(read('"name"\n"Lee, A"\n"Roy, B"\n')) == {"name": ["Lee, A", "Roy, B"]}
    assert cells(read('"Hiring, 2024"\n\ng,p\na,1\nb,0\n')) == EXPECTED


def test_the_unpacked_size_is_refused_on_opening(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    monkeypatch.setattr(limits, "MAX_WHOLE_BYTES", 500)
    large = [zipped({"t": CSV * 10**5}), zipped({"t": FRAME.to_parquet()}), gzip.compress(LINES * 99)]
    for content in (*large, LINES * 99, stata(FRAME)):
        with pytest.raises(InputError, match="which is the limit"):
            table(content)


def test_json_lines_with_too_many_cells(monkeypatch):
    monkeypatch.setattr(limits, "MAX_JSON_CELLS", 3)
    assert "more than 3 cells" in refusal(LINES)


def test_json_values_are_spelled_as_in_the_file():
    lines = """
        {"g": "01", "id": 12345678901234567890123, "s": 0.7, "p": true, "t": "2024-01-01T09:00:00Z"}

        {"g": "NA", "id": 9007199254740993, "s": "NA", "p": false, "t": null}
        {"id": null, "g": 1, "s": NaN, "p": 1, "who": {"sex": "F", "tags": [1, "a\u2028b"]}}
        {}
        {"g": "\\ud83d", "id": 7, "s": 1e-3, "p": 0}
    """
    rows = read(lines)
    assert rows.left_out == {"empty row": 1}
    assert cells(rows) == {
        "g": ["01", "NA", "1", "?"],
        "id": ["12345678901234567890123", "9007199254740993", "", "7"],
        "s": ["0.7", "NA", "", "1e-3"],
        "p": ["true", "false", "1", "0"],
        "t": ["2024-01-01T09:00:00Z", "", "", ""],
        "who.sex": ["", "", "F", ""],
        "who.tags": ["", "", "[1, a\u2028b]", ""],
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_json_lines_as_windows_saves_them(encoding, end):
    text = LINES.decode().replace('"a"', '"é"').strip().replace("\n", end)
    assert cells(read(text.encode(encoding)))["g"] == ["é", "b"]


def test_a_key_that_first_appears_at_the_end_is_a_column():
    rows = read(LINES * 40_000 + b'{"g": "c", "p": 1, "late": 5}')
    assert (rows.size, rows["late"].text_at(0), rows["late"].text_at(80_000)) == (80_001, "", "5")


def test_a_decimal_comma_leaves_json_numbers_as_they_are():
    rows = read('{"s": 1.234}\n{"s": "2,5"}\n', decimal="comma")
    assert numbers(rows["s"]).values.tolist() == [1.234, 2.5]


@pytest.mark.parametrize("version", VERSIONS)
def test_stata_values_are_those_of_its_csv(version):
    frame = pd.DataFrame(
        {
            "g": ["01", "NA", "é"],
            "id": [9007199254740991.0, np.nan, 7],
            "s": np.array([0.7, 1, np.nan], np.float32),
            "day": pd.to_datetime(["2024-03-01", None, "1999-12-31"]),
        }
    )
    long_text = {"convert_strl": ["g"]} if version > 117 else {}  # pandas writes 117's as UTF-8
    rows = read(stata(frame, version, convert_dates={"day": "td"}, **long_text))
    assert cells(rows) == {
        "g": ["01", "NA", "é"],
        "id": ["9007199254740991", "", "7"],
        "s": ["0.7", "1", ""],
        "day": ["2024-03-01", "", "1999-12-31"],
    }
    assert numbers(rows["s"]).values[0] == 0.7


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("byteorder", ["<", ">"])
def test_stata_codes_are_read_as_their_labels(version, byteorder):
    frame = pd.DataFrame({"race": [1, 2, 3, 4, np.nan], "hired": [0, 1, 1, 0, 1], "none": np.nan})
    labels = {"race": {1: "White", 2: "Other", 3: "Other", 9: "Unused"}, "hired": {0: "No", 1: "Yes"}}
    content = stata(frame, version, value_labels=labels | {"none": {1: "One"}}, byteorder=byteorder)
    assert cells(read(content)) == {
        "race": ["White", "Other", "Other", "4", ""],
        "hired": ["No", "Yes", "Yes", "No", "Yes"],
        "none": [""] * 5,
    }


def test_a_layout_option_without_a_use_is_named():
    for content in (LINES, stata(FRAME)):
        assert "has no such setting" in table(content, header_row=2).notes[0]
    assert cells(read(zipped({"t": b"x\n" + CSV}), header_row=2, delimiter="comma")) == EXPECTED


def test_a_zip_on_disk_keeps_its_own_name():
    assert open_table(CASES / "one.csv.zip").name == "one.csv.zip"


def test_damage_never_ends_in_another_error():
    draw = random.Random(0)
    labelled = [
        stata(FRAME, v, value_labels={"p": {0: "No", 1: "Yes"}}, time_stamp=pd.Timestamp(0))
        for v in (114, 118)
    ]
    originals = [ONE, zipped({"t": FRAME.to_parquet()}), LINES, gzip.compress(LINES, mtime=0), *labelled]
    for _ in range(400):
        content = bytearray(draw.choice(originals))
        for _ in range(draw.randint(1, 3)):
            start = draw.randrange(len(content))
            content[start : start + draw.randint(0, 1)] = draw.randbytes(draw.randint(0, 1))
        with contextlib.suppress(InputError):
            rows = read(bytes(content))
            assert {len(column.texts()) for column in rows.columns.values()} == {rows.size}
