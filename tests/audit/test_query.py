import shlex
import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pytest

from fairness_core import InputError
from fairness_core.audit import audit
from fairness_core.audit.query import counts_query

AWKWARD = 'g"; DROP TABLE `t` --'


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            AWKWARD: random.choice(["a", "b", "B ", None], 900),
            "select": random.choice(["x", "y"], 900),
            "people": random.choice([1, 0, None], 900, p=[0.5, 0.45, 0.05]),
            "score": np.where(random.random(900) < 0.02, np.nan, random.random(900).round(2)),
            "w": random.choice([0.5, 1, 2], 900),
            "n": random.integers(1, 5, 900),
        }
    )


def on_duckdb(rows, sql):
    with duckdb.connect() as database:
        database.register("my table", rows)
        return database.execute(sql).df()


def on_sqlite(rows, sql):
    database = sqlite3.connect(":memory:")
    rows.to_sql("my table", database, index=False)
    counts = pd.read_sql(sql, database)
    database.close()
    return counts


@pytest.mark.parametrize(
    ("engine", "dialect"), [(on_duckdb, "standard"), (on_sqlite, "standard"), (on_sqlite, "mysql")]
)
@pytest.mark.parametrize(
    "extra", [{}, {"weight": "w"}, {"count": "n"}, {"positive": 0}, {"threshold": "median"}]
)
def test_the_counts_give_the_audit_of_the_rows(rows, engine, dialect, extra):
    options = {"group": [AWKWARD, "select"], "label": "people", "score": "score", "threshold": 0.4} | extra
    options["rename"] = {AWKWARD: {"b": "b"}}
    query = counts_query("my table", dialect=dialect, **options)
    counts = engine(rows, query.sql)
    assert len(counts) < len(rows)
    assert audit(counts, **query.options).audits == audit(rows, **options).audits


def test_the_printed_command_runs(rows, evenhand, evenhand_json, tmp_path, monkeypatch):
    flags = ["--group", AWKWARD, "--prediction", "people", "--keep", "select=x"]
    _, output, _ = evenhand("query", "my table", *flags)
    monkeypatch.chdir(tmp_path)
    on_duckdb(rows, output).to_csv("counts.csv", index=False)
    rows.to_csv("rows.csv", index=False)
    found = evenhand_json(*shlex.split(output.splitlines()[-1])[2:])["audits"][0]
    expected = evenhand_json("audit", "rows.csv", *flags)["audits"][0]
    assert [group["metrics"] for group in found["groups"]] == [
        group["metrics"] for group in expected["groups"]
    ]


def test_names_that_cannot_be_quoted_are_refused():
    assert "[a]]b]" in counts_query("t", group="a]b", prediction="p", dialect="sqlserver").sql
    with pytest.raises(InputError, match="cannot be quoted"):
        counts_query("t", group="a\\", prediction="p", dialect="bigquery")
