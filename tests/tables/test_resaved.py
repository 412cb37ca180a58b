"""The samples, saved again in the ways that people and programs save them, read as the originals do."""

import csv
import gzip
import io
import random
import re
import unicodedata

import pandas as pd
import pytest

import sample_data
from fairness_core.tables import categories, numbers, open_table
from tests.tables.reading import table, workbook

NUMBER = re.compile(r"-?\d+(\.\d+)?")


def sample(name):
    with sample_data.path(name).open(newline="") as file:
        return list(csv.reader(file))


def people():
    draw = random.Random(1)
    towns = ["Zürich", "São Paulo", "Cork, east", 'The "Bay"', "NA", "01"]
    rows = [
        [
            f"P{n}",
            draw.choice(towns),
            draw.choice("FM"),
            f"{draw.random():.4f}",
            f"{draw.uniform(-9, 3e4):.2f}",
        ]
        for n in range(60)
    ]
    return [["person", "town", "sex", "score", "balance"], *rows]


SAMPLES = {
    "berkeley": sample("berkeley_1973.csv"),
    "compas": sample("compas_decile_counts.csv"),
    "rule": sample("ll144_rule_examples.csv"),
    "tutoring": sample("tutoring_summary.csv"),
    "people": people(),
    "two columns": [["g", "p"], ["a", "1"], ["a", "0"], ["b", "1"], ["b", "1"]],
    "all text": [["sex", "hired"], ["F", "yes"], ["M", "no"], ["F", "no"], ["M", "yes"]],
}


def text(rows, delimiter=",", **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return buffer.getvalue()


def numeric_columns(rows):
    return [
        all(NUMBER.fullmatch(cell) or not cell for cell in column[1:]) for column in zip(*rows, strict=True)
    ]


def restyled(rows, style):
    numeric = numeric_columns(rows)
    return [
        rows[0],
        *([style(c) if n and c else c for c, n in zip(row, numeric, strict=True)] for row in rows[1:]),
    ]


def commas(rows):
    return restyled(rows, lambda cell: cell.replace(".", ","))


def grouped(rows, marks):
    return restyled(rows, lambda cell: f"{float(cell):,.4f}".translate(str.maketrans(",.", marks)))


def padded(rows, before=(), after=()):
    return [[*row, *[""] * (len(rows[0]) - len(row))] for row in [*before, *rows, *after]]


def total_row(rows):
    columns = zip(zip(*rows[1:], strict=True), numeric_columns(rows), strict=True)
    return ["Total", *[f"{sum(float(c or 0) for c in cells):.4f}" if n else "" for cells, n in columns][1:]]


def parquet(rows):
    frame = pd.read_csv(io.StringIO(text(rows)), keep_default_na=False, na_values=[""])
    return frame.to_parquet()


TITLES = [["Hiring report"], ["Exported:", "2024-03-01"], []]
FOOTERS = [[], ["Source: the personnel office"], ["Generated", "2024-03-01 10:00"], ["* provisional"]]
RESAVINGS = {
    "semicolons": lambda rows: text(rows, ";"),
    "tabs": lambda rows: text(rows, "\t"),
    "pipes": lambda rows: text(rows, "|"),
    "CRLF": lambda rows: text(rows, lineterminator="\r\n"),
    "CR": lambda rows: text(rows, lineterminator="\r"),
    "CR CR LF": lambda rows: text(rows, lineterminator="\r\r\n"),
    "no last newline": lambda rows: text(rows).rstrip(),
    "end-of-file mark": lambda rows: text(rows) + "\x1a",
    "all quoted": lambda rows: text(rows, quoting=csv.QUOTE_ALL),
    "spaces round quotes": lambda rows: text(rows, "\0", quoting=csv.QUOTE_ALL).replace("\0", " , "),
    "stray spaces": lambda rows: text([[f" {cell}\u00a0" for cell in row] for row in rows]),
    "BOM": lambda rows: text(rows, quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "UTF-16": lambda rows: text(rows, "\t").encode("utf-16"),
    "UTF-16 LE, no mark": lambda rows: text(rows).encode("utf-16-le"),
    "UTF-16 BE, no mark": lambda rows: text(rows).encode("utf-16-be"),
    "UTF-32": lambda rows: text(rows).encode("utf-32"),
    "cp1252": lambda rows: text(rows).encode("cp1252"),
    "decomposed accents": lambda rows: unicodedata.normalize("NFD", text(rows)),
    "gzip": lambda rows: gzip.compress(text(rows).encode()),
    "gzip of UTF-16": lambda rows: gzip.compress(text(rows, ";").encode("utf-16")),
    "sep line": lambda rows: "sep=;\n" + text(rows, ";"),
    "quoted sep line": lambda rows: '\ufeff"sep=,"\r\n' + text(rows),
    "decimal commas": lambda rows: text(commas(rows), ";"),
    "quoted decimal commas": lambda rows: text(grouped(rows, " ,")),
    "decimal commas under a title": lambda rows: "Hiring, 2024\nLeeds, York\n" + text(commas(rows), ";"),
    "thousands": lambda rows: text(grouped(rows, ",.")),
    "German thousands": lambda rows: text(grouped(rows, ".,"), ";"),
    "French thousands": lambda rows: text(grouped(rows, "\u202f,"), ";"),
    "Swiss thousands": lambda rows: text(grouped(rows, "’."), ";"),
    "currency": lambda rows: text(restyled(rows, lambda cell: f"${cell}".replace("$-", "−$"))),
    "percentages": lambda rows: text(restyled(rows, lambda cell: f"{100 * float(cell):.4f} %")),
    "scientific": lambda rows: text(restyled(rows, lambda cell: f"{float(cell):.8E}")),
    "titles": lambda rows: text([*TITLES, *rows]),
    "padded titles": lambda rows: text(padded(rows, before=TITLES)),
    "comments": lambda rows: "# from the warehouse, table 4\n# checked\n" + text(rows),
    "blank lines": lambda rows: "\n\n" + text(rows, lineterminator="\n\n") + "  \n",
    "empty rows": lambda rows: text(padded([*rows[:3], [], *rows[3:]], before=[[]], after=[[], []])),
    "footers": lambda rows: text([*rows, *FOOTERS]),
    "padded footers": lambda rows: text(padded(rows, after=FOOTERS)),
    "row count": lambda rows: text(rows) + f"({len(rows) - 1} rows)\n",
    "total": lambda rows: text([*rows, total_row(rows)]),
    "total and footers": lambda rows: text(padded(rows, after=[[], total_row(rows), *FOOTERS])),
    "two files joined": lambda rows: "\ufeff" + text(rows[:3]) + "\ufeff" + text([rows[0], *rows[3:]]),
    "trailing separators": lambda rows: text([[*row, "", ""] for row in rows]),
    "trailing on data": lambda rows: text([rows[0], *([*row, ""] for row in rows[1:])]),
    "trailing on header": lambda rows: text([[*rows[0], ""], *rows[1:]]),
    "trailing on some": lambda rows: text([row + [""] * (n % 3) for n, row in enumerate(rows)]),
    "empty first column": lambda rows: text([["", *row] for row in rows]),
    "pandas index": lambda rows: text([[n - 1 if n else "", *row] for n, row in enumerate(rows)]),
    "R row names": lambda rows: text([rows[0], *([n, *row] for n, row in enumerate(rows[1:], start=1))]),
    "shouted header": lambda rows: text([[name.upper().replace("_", " ") for name in rows[0]], *rows[1:]]),
    "remarks over lines": lambda rows: text([[*rows[0], "a\nremark"], *([*r, 'x\n"y"'] for r in rows[1:])]),
    "remarks left off": lambda rows: text([[*rows[0], "remark"], [*rows[1], "late; ill"], *rows[2:]]),
    "lists in a cell": lambda rows: text([[*rows[0], "tags"], *([*r, "a;b;c;d;e;f"] for r in rows[1:])]),
    "xlsx": lambda rows: workbook(Data=restyled(rows, float)),
    "xlsx of text": lambda rows: workbook(Data=rows),
    "xlsx with trimmings": lambda rows: workbook(
        Cover=[["Confidential"]],
        Data=[[None, *row] for row in [[], *TITLES, *restyled(rows, float), total_row(rows), *FOOTERS]],
    ),
    "Parquet": parquet,
}


def assert_holds(opened, rows):
    found = opened.read(rows[0])
    assert found.size == len(rows) - 1
    for (name, *expected), numeric in zip(zip(*rows, strict=True), numeric_columns(rows), strict=True):
        if numeric:
            wanted = [float(cell or "nan") for cell in expected]
            assert numbers(found[name]).values.tolist() == pytest.approx(wanted, rel=1e-12, nan_ok=True)
        else:
            groups = categories(found[name])
            assert [[*groups.names, ""][code] for code in groups.codes] == expected


@pytest.mark.parametrize("how", RESAVINGS)
def test_a_resaved_sample_reads_as_the_original(how, subtests):
    for name, rows in SAMPLES.items():
        with subtests.test(name):
            assert_holds(table(RESAVINGS[how](rows)), rows)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_frame_reads_as_its_file(name):
    rows = SAMPLES[name]
    frame = pd.read_csv(io.StringIO(text([*rows, total_row(rows)])), keep_default_na=False, na_values=[""])
    for typed in (frame, frame.convert_dtypes(), frame.astype(object), frame.astype("category")):
        assert_holds(open_table(typed), rows)


def test_changes_in_combination():
    draw = random.Random(0)
    for _ in range(100):
        rows = draw.choice(list(SAMPLES.values()))
        delimiter = draw.choice(",;\t|")
        body = grouped(rows, draw.choice([",.", ".,", " ,"])) if draw.random() < 0.5 else rows
        before, after = draw.choice([[], TITLES]), draw.choice([[], FOOTERS, [total_row(rows)]])
        if body is not rows and len(after) == 1:
            after = []
        body = draw.choice([padded(body, before, after), [*before, *body, *after]])
        quoting, ending = draw.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]), draw.choice(["\n", "\r\n", "\r"])
        content = text(body, delimiter, quoting=quoting, lineterminator=ending)
        assert_holds(table(content.encode(draw.choice(["utf-8-sig", "utf-16", "cp1252"]))), rows)
