"""On real databases, the exported counts give the audit that the exported rows give."""

import random
import shlex
from pathlib import Path

import pytest

from fairness_core import InputError
from fairness_core.audit import audit, compare, counts_query
from tests.audit import databases
from tests.audit.databases import Refused

TEXT, SINGLE, DOUBLE = "varchar(40)", "float(24)", "double precision"
HIRING = {"sex": TEXT, "hired": "integer"}
HIRES = [("F", 1)] * 2 + [("F", 0)] * 5 + [("M", 1)] * 4 + [("M", 0)] * 3


@pytest.fixture(scope="module")
def postgresql():
    with databases.postgresql() as started:
        yield started


@pytest.fixture(scope="module")
def mariadb():
    with databases.mariadb() as started:
        yield started


@pytest.fixture(scope="module")
def sqlite():
    with databases.sqlite() as started:
        yield started


@pytest.fixture(params=["postgresql", "mariadb", "sqlite"])
def database(request):
    return request.getfixturevalue(request.param)


def figures(value):
    if isinstance(value, dict):
        return {key: figures(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(figures, value))
    return pytest.approx(value, rel=1e-7, abs=1e-9) if isinstance(value, float) else value


def findings(result, *, with_scores=True):
    found = {part: result.to_dict()[part] for part in ("audits", "overall", "selection", "requirements_met")}
    if not with_scores and (selection := found["selection"]):
        selection["local_law_144"] = [t for t in selection["local_law_144"] if t["basis"] != "scoring"]
        for group in (group for impact in selection["impacts"] for group in impact["groups"]):
            group["standardised_difference"] = None
    return found


def audit_counts(database, table="decisions", **options):
    query = counts_query(table, dialect=database.dialect, **options)
    return audit(database.export(query.sql), **query.options)


def same_audit(database, rows, table="decisions", keep_scores=False, **options):
    found = audit_counts(database, table, **options, **({"keep_scores": True} if keep_scores else {}))
    with_scores = keep_scores or options.get("threshold") == "median"
    assert findings(found) == figures(findings(audit(rows, **options), with_scores=with_scores))
    return found


def rates(result):
    return {group.key[0]: group.metrics["selection_rate"].value for group in result.audits[0].groups}


def test_the_printed_query_and_command_on_postgresql(
    postgresql, evenhand, evenhand_json, tmp_path, monkeypatch
):
    scores = [0.7] * 30 + [0.2, 0.9, "NaN", "Infinity", "-Infinity", None]
    people = [(sex, score, repaid) for sex in ("F", "M", None) for score in scores for repaid in (0, 1, None)]
    columns = {"Sex": "text", "Risk Score": "real", "repaid": "boolean"}
    rows = postgresql.fill(columns, people + [("F", 0.2, 1)] * 9, "Loans")
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_bytes(rows.content)
    flags = ["--group", "Sex", "--score", "Risk Score", "--threshold", "0.7", "--label", "repaid"]
    output = evenhand("query", "public.Loans", *flags)[1]
    Path("counts.csv").write_bytes(postgresql.export(output).content)
    found = evenhand_json(*shlex.split(output.splitlines()[-1])[2:])
    assert found["audits"] == evenhand_json("audit", "rows.csv", *flags)["audits"]
    assert found["audits"][0]["groups"][0]["counts"] == {"tp": 31, "fp": 31, "fn": 10, "tn": 1}
    assert found["rows"]["read"] == 27


@pytest.mark.parametrize("kind", [SINGLE, DOUBLE, "decimal(20, 17)", TEXT])
def test_scores_at_the_threshold(database, kind):
    scores = [0.7, 0.699999988079071, 0.6999999, 0.1, 0.10000000149011612, -0.1, 0.5, 0, 1, 10, 1e-7]
    rows = database.fill(
        {"g": TEXT, "s": kind, "y": "integer"}, [("ab"[n % 2], s, 1) for n, s in enumerate(scores)]
    )
    for threshold in (0.7, 0.1, 0.100000001, -0.1):
        same_audit(database, rows, group="g", score="s", threshold=threshold, label="y")


@pytest.mark.parametrize("kind", ["real", DOUBLE, "numeric"])
def test_nan_and_infinities_are_left_out(postgresql, kind):
    scores = [0.1, 0.9, 0.9, 0.1, "NaN", "Infinity", "-Infinity", "NaN", None]
    rows = postgresql.fill({"g": TEXT, "s": kind}, [(g, s) for g in "ab" for s in scores])
    assert rates(same_audit(postgresql, rows, group="g", score="s", threshold=0.5)) == {"a": 0.5, "b": 0.5}


def test_scores_stored_as_text_are_compared_as_numbers(database):
    scores = ["10", "4", " 5 ", "1e1", "", "NA", "-", "pending", "NaN"]
    rows = database.fill({"g": TEXT, "s": TEXT}, [(g, s) for g in "ab" for s in scores])
    assert rates(same_audit(database, rows, group="g", score="s", threshold=5)) == {"a": 0.75, "b": 0.75}


def test_kept_scores_give_the_scoring_tables(database):
    rows = database.fill({"g": TEXT, "s": SINGLE}, [("ab"[n % 3 == 0], n % 10 / 10) for n in range(200)])
    found = same_audit(database, rows, group="g", score="s", threshold=0.7, keep_scores=True)
    assert [table.basis for table in found.selection.local_law_144] == ["selection", "scoring"]
    assert found.rows.read == 20


TOTALS = {"g": TEXT, "sel": DOUBLE, "n": DOUBLE}
SOUND = [("a", 5, 10), ("a", 15, 30), ("b", 2, 10), ("b", 6, 30)]
AS_TOTALS, AS_COUNT = {"selected": "sel", "total": "n"}, {"score": "sel", "threshold": 5, "count": "n"}


@pytest.mark.parametrize("roles", [AS_TOTALS, AS_COUNT], ids=["totals", "count"])
def test_a_row_with_a_missing_amount_is_left_out_whole(database, roles):
    gaps = [None, "NaN", "Infinity"] if database.engine == "postgresql" else [None]
    broken = [row for gap in gaps for row in (("a", gap, 100), ("b", 7, gap))]
    found = same_audit(database, database.fill(TOTALS, SOUND + broken), group="g", **roles)
    assert found.overall.n == 80
    assert any("rows are left out" in warning for warning in found.warnings)


@pytest.mark.parametrize(
    ("broken", "roles", "words"),
    [
        ([("a", -1, 10)], AS_TOTALS, "holds -1"),
        ([("a", 0, -5)], AS_TOTALS, "holds -5"),
        ([("a", 12, 10)], AS_TOTALS, "12 selected out of a total of 10"),
        ([("a", 5, -5)], AS_COUNT, "holds -5"),
        ([("a", 5, 0.5)] * 2, AS_COUNT, "holds 0.5"),
    ],
)
def test_what_the_rows_are_refused_for_is_not_summed_away(database, broken, roles, words):
    rows = database.fill(TOTALS, SOUND + broken)
    with pytest.raises(InputError, match=words):
        audit(rows, group="g", **roles)
    with pytest.raises(InputError, match=words):
        audit_counts(database, group="g", **roles)


def test_sums_of_single_precision_counts_are_exact(database):
    rows = database.fill({"g": TEXT, "p": "integer", "n": SINGLE}, [("a", 1, 999_999)] * 41 + [("b", 0, 3)])
    assert same_audit(database, rows, group="g", prediction="p", count="n").overall.n == 40_999_962


def test_counts_stored_as_text_are_read_by_evenhand(sqlite):
    counts = ["1 200", "1 200", "7", "<5", ""]
    rows = sqlite.fill(HIRING | {"n": "text"}, [(*row, n) for row in set(HIRES) for n in counts])
    assert same_audit(sqlite, rows, group="sex", prediction="hired", count="n").overall.n == 4 * 2407


def test_a_count_may_have_a_second_role(database):
    rows = database.fill(TOTALS, [*SOUND, *SOUND, ("a", 1, 10)])
    same_audit(database, rows, group="g", **AS_TOTALS, keep={"n": 10})


@pytest.mark.parametrize("printed", ["", "NULL"])
def test_null_is_missing_in_every_role(database, printed):
    columns = dict.fromkeys(["sex", "job", "tier", "id", "hired", "good"], TEXT)
    draw = random.Random(1)
    values = ["FM", "xy", "AB", [f"p{n}" for n in range(20)], "01", "01"]
    people = [[None if draw.random() < 0.1 else draw.choice(own) for own in values] for _ in range(200)]
    rows = database.fill(columns, [[value or "" for value in row] for row in people])
    database.fill(columns, people)
    roles = {"stratum": "job", "tier": "tier", "person": "id", "prediction": "hired", "label": "good"}
    query = counts_query("decisions", dialect=database.dialect, group="sex", **roles)
    setting = {"postgresql": f"\\pset null '{printed}'\n", "sqlite": f".nullvalue '{printed}'\n"}
    found = audit(database.export(setting.get(database.engine, "") + query.sql), **query.options)
    assert findings(found) == figures(findings(audit(rows, group="sex", **roles)))
    assert list(rates(found)) == ["F", "M"]


def test_a_group_that_is_known_to_be_spelled_null_stays(database):
    rows = database.fill(HIRING, [*HIRES, ("null", 1)])
    assert "null" in rates(same_audit(database, rows, group="sex", prediction="hired", known="null"))


def test_a_large_unknown_group_is_not_taken_for_a_row_of_totals(postgresql):
    rows = postgresql.fill(HIRING, [(None, 0)] * len(HIRES) + HIRES)
    query = counts_query("decisions", group="sex", prediction="hired")
    counts = postgresql.export(f"SET enable_hashagg = off; {query.sql}")
    assert findings(audit(counts, **query.options)) == findings(audit(rows, group="sex", prediction="hired"))


def test_postgresql_booleans_keep_their_spelling(postgresql):
    rows = postgresql.fill({"veteran": "boolean", "hired": "boolean"}, [(g == "F", p) for g, p in HIRES])
    same_audit(postgresql, rows, group="veteran", prediction="hired", reference={"veteran": "f"})


def test_a_collation_merges_neither_ids_nor_groups(database):
    blind = {"postgresql": "citext", "mariadb": TEXT, "sqlite": "text COLLATE NOCASE"}[database.engine]
    if database.engine == "postgresql":
        database.export("CREATE EXTENSION IF NOT EXISTS citext;")
    ids = ["aB", "Ab", "ab", "AB", "áb", "aB ", "cd", "ef"]
    people = [(g, id_, id_ > "a") for g in ("Métis", "Metis") for id_ in ids for _ in range(3)]
    rows = database.fill({"g": blind, "id": blind, "p": TEXT}, people)
    assert len(rates(same_audit(database, rows, group="g", prediction="p", person="id"))) == 2


def test_names_in_another_case_on_postgresql(postgresql):
    rows = postgresql.fill(HIRING, HIRES, "applicants")
    roles = {"group": "Sex", "prediction": "HIRED"}
    exact = counts_query("Public.Applicants", **roles)
    assert "PostgreSQL stores them in lower case" in exact.notes[0]
    found = audit_counts(postgresql, "Public.Applicants", name_case="lower", **roles)
    assert rates(found) == rates(audit(rows, **roles))
    rows = postgresql.fill({"SEX": TEXT, "HIRED": "integer"}, HIRES, "APPLICANTS")
    assert rates(audit_counts(postgresql, "Applicants", name_case="upper", **roles)) == rates(found)


def test_names_that_differ_only_in_case_on_postgresql(postgresql):
    rows = postgresql.fill(HIRING | {"Sex": TEXT}, [(*row, "xy"[n % 2]) for n, row in enumerate(HIRES)], "Hr")
    found = same_audit(postgresql, rows, "Hr", group="Sex", prediction="hired", keep={"sex": "F"})
    assert list(rates(found)) == ["x", "y"]


@pytest.mark.parametrize("name", ["t", "select", "a\"; DROP TABLE `t`; -- '", "{x} :y %s", "é" * 30])
def test_awkward_names(database, name):
    rows = database.fill({"sex": TEXT, name: "integer"}, HIRES, name[:24])
    found = audit_counts(database, name[:24], group="sex", score=name, threshold=0.7)
    assert rates(found) == {"F": 2 / 7, "M": 4 / 7}
    assert rows.content == database.export(f"SELECT * FROM {database.quoted(name[:24])};").content


@pytest.mark.parametrize("role", ["group", "label", "count", "weight", "person", "stratum", "score"])
def test_a_misspelt_column_is_an_error(database, role):
    database.fill(HIRING, HIRES)
    with pytest.raises(Refused, match="sexx"):
        audit_counts(database, **{"group": "sex", "score": "hired", "threshold": 1} | {role: "sexx"})


def test_tiers_alone(database):
    rows = database.fill({"sex": TEXT, "tier": TEXT}, [("FM"[n % 2], "ABC"[n % 7 % 3]) for n in range(50)])
    same_audit(database, rows, group="sex", tier="tier", positive="A")


MIXED = {
    "sex": (TEXT, ["F", "M", "M ", "Unknown", ""]),
    "race": (TEXT, ["a", "b, c", "d"]),
    "age": ("integer", [20, 30, 40, 50, -9]),
    "job": (TEXT, ["x", "y"]),
    "id": (TEXT, [f"{letter}{n}" for letter in "pP" for n in range(15)]),
    "hired": (TEXT, ["yes", "no", "NA"]),
    "repaid": ("integer", [0, 1]),
    "single": (SINGLE, [0.1, 0.3, 0.7, 0.9]),
    "other": (DOUBLE, [0.25, 0.3, 0.7, 1e-5]),
    "w": (SINGLE, [0, 0.3, 2.5]),
    "sel": ("integer", [0, 1, 2]),
    "n": ("integer", [2, 3, 50]),
}


def mixed_rows(database, draw):
    columns = {name: kind for name, (kind, _) in MIXED.items()}
    odd = {name: [""] if database.engine == "mariadb" else [None] for name in MIXED if columns[name] == TEXT}
    if database.engine == "postgresql":
        odd |= {name: [None, "NaN", "Infinity"] for name in ("single", "other", "w")}
    choices = [values * 8 + odd.get(name, [None]) for name, (_, values) in MIXED.items()]
    return database.fill(columns, [[draw.choice(own) for own in choices] for _ in range(300)])


def mixed_options(draw):
    scored = {"score": draw.choice(["single", "other"]), "threshold": draw.choice([0.3, 0.7, "median"])}
    model = draw.choice([AS_TOTALS, {"prediction": "hired"}, scored, scored | {"keep_scores": True}])
    extras = [{"weight": "w"}, {"person": "id"}, {"stratum": "job"}, {"tier": "job"}, {"adverse": True}]
    extras += [{"keep": {"job": "x"}}, {"reference": {"sex": "M"}}, {"rename": {"SEX": {"F": "Women"}}}]
    extras += [{"group": ["sex", "race"]}, {"group": ["sex", "age"], "bands": {"Age": [35]}, "unknown": -9}]
    if model is not AS_TOTALS:
        extras += [{"label": "repaid"}, {"label": "repaid", "positive": 0}, {"count": "n"}]
    return {"group": "sex"} | model | {k: v for extra in draw.sample(extras, 4) for k, v in extra.items()}


@pytest.mark.parametrize("seed", range(8))
def test_random_tables_and_options(database, seed):
    draw = random.Random(seed)
    same_audit(database, mixed_rows(database, draw), **mixed_options(draw))


def test_several_models_and_their_folds(database):
    rows = mixed_rows(database, random.Random(0))
    options = {"group": "sex", "label": "repaid", "prediction": "hired", "score": ["single", "other"]}
    options |= {"threshold": 0.7, "fold": "job", "metric": "tpr", "tolerance": 0.5}
    query = counts_query("decisions", dialect=database.dialect, **options)
    found, expected = compare(database.export(query.sql), **query.options), compare(rows, **options)
    assert [(m.audits, m.folds) for m in found.models] == [(m.audits, m.folds) for m in expected.models]
    assert found.selected.removesuffix("_positive") == expected.selected
