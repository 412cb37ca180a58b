import re
import shlex
import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pytest

from fairness_core import InputError
from fairness_core.audit import audit, compare, counts_query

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
    database.create_function("regexp", 2, lambda pattern, text: text and bool(re.search(pattern, text)))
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


@pytest.mark.parametrize("engine", [on_duckdb, on_sqlite])
@pytest.mark.parametrize("threshold", [0.7, 0.8, 0.1 + 0.2])
def test_scores_of_each_precision_are_cut_as_the_rows_are(engine, threshold):
    scores = [0.7, float(np.float32(0.7)), 0.1 + 0.7, 0.8, 0.3, 0.1 + 0.2, np.inf, -np.inf, np.nan]
    options = {"group": "g", "score": "s", "threshold": threshold}
    query = counts_query("my table", **options)
    for kind in ("float64", "float32") if engine is on_duckdb else ("float64",):
        rows = pd.DataFrame({"g": list("ababababa"), "s": np.array(scores, kind)})
        assert audit(engine(rows, query.sql), **query.options).audits == audit(rows, **options).audits


@pytest.mark.parametrize("positive", ["repaid", ["repaid", "false"]])
def test_a_cut_that_selects_nobody_beside_a_named_positive(positive):
    rows = pd.DataFrame({"g": list("abab"), "s": 0.1, "y": ["repaid", "repaid", "lost", "lost"]})
    options = {"group": "g", "score": "s", "threshold": 0.5, "label": "y", "positive": positive}
    query = counts_query("my table", **options)
    assert audit(on_duckdb(rows, query.sql), **query.options).audits == audit(rows, **options).audits


def test_a_cut_says_what_it_loses_and_scores_can_be_kept(evenhand, evenhand_json):
    flags = ["query", "t", "--group", "g", "--score", "s", "--threshold", "0.5"]
    assert "will lack the Local Law 144 scoring tables" in evenhand(*flags)[2]
    kept = evenhand_json(*flags, "--keep-scores")
    assert (kept["options"]["score"], kept["options"]["threshold"], kept["warnings"]) == (["s"], 0.5, [])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"prediction": (), "score": "s"}, "needs a threshold"),
        ({"bands": "age=30"}, "'age' are left out"),
        ({"rename": "race=a=b"}, "'race' are left out"),
        ({"rename": {"g": {"<=50K": "low"}}}, "will misread '<=50K'"),
        ({"fold": "f"}, "leaves out the folds"),
        ({"tolerance": 0.1}, "the ranking of models"),
        ({"decimal": "comma", "auditor": "Ann"}, "how a file is read; the report's details"),
        ({"settings": {"certify": {}, "subgroups": {}}}, "a certified threshold; hidden subgroups"),
        ({"settings": {"compare": {"prediction": "q"}}}, "models compared"),
    ],
)
def test_no_option_is_dropped_in_silence(options, words):
    [warning] = counts_query("t", **{"group": "g", "prediction": "p"} | options).warnings
    assert words in warning


def test_a_threshold_without_a_score_is_named():
    assert "no column of scores" in counts_query("t", group="g", prediction="p", threshold=0.5).warnings[0]
    saved = {"roles": {"group": "g", "prediction": "p"}, "criteria": {"threshold": 0.5}}
    assert "threshold" not in counts_query("t", settings=saved).options


@pytest.mark.parametrize("models", [["people"], ["people", "other"]])
def test_the_command_has_only_flags_that_it_takes(rows, models, evenhand, tmp_path, monkeypatch):
    options = {"group": AWKWARD, "prediction": models, "fold": "select", "metric": "selection_rate"}
    query = counts_query("my table", **options)
    monkeypatch.chdir(tmp_path)
    on_duckdb(rows.assign(other=rows.n % 2), query.sql).to_csv("counts.csv", index=False)
    assert evenhand(*shlex.split(query.command)[1:])[0] == 0
    assert ("--metric=selection_rate" in query.command) == (len(models) > 1)


@pytest.mark.parametrize("keep_scores", [False, True])
def test_each_score_is_cut_at_its_own_threshold(rows, keep_scores):
    rows = rows.dropna(subset="score").assign(half=rows.score / 2)
    options = {"group": "select", "score": ["score", "half"], "threshold": [0.5, 0.1]}
    query = counts_query("my table", keep_scores=keep_scores, **options)
    found, expected = compare(on_duckdb(rows, query.sql), **query.options), compare(rows, **options)
    assert [model.audits for model in found.models] == [model.audits for model in expected.models]
    assert not [warning for warning in found.warnings if "no effect" in warning]


@pytest.mark.parametrize("engine", [on_duckdb, on_sqlite])
def test_a_range_or_a_date_is_no_score(engine):
    rows = pd.DataFrame(
        {"g": list("aaaabbbb"), "s": ["0.9", "1-2", "2020-01-01", "0.1", "9e-1", ".2", "-1", "1.2.3"]}
    )
    options = {"group": "g", "score": "s", "threshold": 0.7}
    query = counts_query("my table", **options)
    assert audit(engine(rows, query.sql), **query.options).audits == audit(rows, **options).audits
