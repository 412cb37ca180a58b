"""Arrays in place of columns' names, and Polars and Arrow tables in place of a DataFrame."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from fairness_core.audit import audit, compare
from fairness_core.base.errors import InputError
from fairness_core.tables import Upload

RACE = ["a", "a", "a", "b", "b", "b", "b", None]
SEX = ["f", "m", "f", "m", "f", "m", "f", "m"]
PRED = [1, 0, 1, 1, 0, 0, 0, 1]
TRUE = [1, 0, 0, 1, 1, 0, 0, 1]
SCORE = [0.7, 0.2, 0.9, 0.8, 0.1, 0.3, 0.6, 0.75]
FRAME = pd.DataFrame({"race": RACE, "sex": SEX, "pred": PRED, "y": TRUE, "risk": SCORE})
FILE = Upload("people.csv", FRAME.to_csv(index=False).encode())
NAMED = {"group": "race", "prediction": "pred", "label": "y"}


def groups(result):
    return [audited["groups"] for audited in result.to_dict()["audits"]]


def attributes(result):
    return [list(audited["by"]) for audited in result.to_dict()["audits"]]


@pytest.fixture(scope="module")
def expected():
    result = audit(FILE, **NAMED)
    assert [(group["key"], group["n"]) for group in groups(result)[0]] == [(["a"], 3), (["b"], 4)]
    return groups(result)


CONTAINERS = {
    "list": list,
    "tuple": tuple,
    "generator": lambda values: (value for value in values),
    "array": np.array,
    "objects": lambda values: np.array(values, dtype=object),
    "one column": lambda values: np.array(values)[:, None],
    "rows of one": lambda values: [[value] for value in values],
    "Series": pd.Series,
    "Index": pd.Index,
    "nullable": pd.array,
    "Categorical": pd.Categorical,
    "Polars": pl.Series,
    "Arrow": pa.array,
    "chunks": lambda values: pa.chunked_array([values[:3], values[3:]]),
    "dictionary": lambda values: pa.array(values).dictionary_encode(),
}


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("source", [None, FRAME], ids=["alone", "beside a frame"])
def test_any_container_gives_the_files_result(container, source, expected):
    make = CONTAINERS[container]
    assert groups(audit(source, group=make(RACE), prediction=make(PRED), label=make(TRUE))) == expected


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.float32, float, str, "S1"])
def test_any_dtype_of_decisions(dtype, expected):
    assert groups(audit(group=RACE, prediction=np.array(PRED).astype(dtype), label=TRUE)) == expected


def test_polars_and_arrow_tables_are_sources_and_joins(expected):
    polars = pl.from_pandas(FRAME).with_row_index("id").with_columns(pl.col("sex").cast(pl.Categorical))
    enum = polars.with_columns(pl.col("race").cast(pl.Enum(["z", "b", "a"])), pl.col("y").cast(pl.Boolean))
    arrow = pa.table(polars)
    for source in (polars, enum, arrow, arrow.to_batches()[0], arrow.to_reader()):
        assert groups(audit(source, **NAMED)) == expected
    assert groups(audit(polars.drop("race"), **NAMED, join=enum[::-1], join_on="id")) == expected
    shuffled = pd.Series(PRED, index=range(8, 0, -1))  # a Polars table has no index to disagree with
    assert groups(audit(polars, **NAMED | {"prediction": shuffled})) == expected
    singles = polars.with_columns(pl.col("risk").cast(pl.Float32))
    assert groups(audit(singles, group="race", score="risk", threshold=0.7, label="y")) == expected


@pytest.mark.parametrize(
    ("given", "names"),
    [
        (FRAME[["race", "sex"]], ["race", "sex"]),
        (pl.DataFrame({"race": RACE, "sex": SEX}), ["race", "sex"]),
        ({"origin": RACE, "sex": FRAME["sex"]}, ["origin", "sex"]),
        ([FRAME["race"], SEX], ["race", "group 2"]),
        (FRAME[["race", "sex"]].to_numpy(), ["group 1", "group 2"]),
        (list(zip(RACE, SEX, strict=True)), ["group 1", "group 2"]),
    ],
)
def test_several_group_columns(given, names):
    result = audit(group=given, prediction=PRED)
    assert attributes(result)[-1] == names
    assert groups(result) == groups(audit(FRAME, group=["race", "sex"], prediction="pred"))


def test_several_models():
    for given, names in (({"old": PRED, "new": TRUE}, ["old", "new"]), (np.c_[PRED, TRUE], None)):
        result = compare(group=RACE, prediction=given, label=TRUE).to_dict()
        assert [model["name"] for model in result["models"]] == (names or ["prediction 1", "prediction 2"])


def test_options_refer_to_a_series_by_its_name():
    age = pd.Series([20, 30, 40, 50, 20, 30, 40, 50], name="age")
    result = audit(
        group=[age, SEX],
        prediction=PRED,
        bands={"age": 35},
        keep={"group 2": "f"},
        reference={"age": "under 35"},
    )
    assert [(group["key"], group["n"]) for group in groups(result)[0]] == [
        (["under 35"], 2),
        (["35 and over"], 2),
    ]


def test_names_that_clash_are_kept_apart(expected):
    y_pred, y_true = pd.Series(PRED, name="y"), FRAME["y"]
    assert groups(audit(group=RACE, prediction=y_pred, label=y_true)) == expected
    assert groups(audit(group=pd.Series(RACE, name="label"), prediction=PRED, label=TRUE)) == expected
    assert groups(audit(FRAME, group="race", prediction=y_pred, label="Y")) == expected
    saved = {"roles": {"label": "y"}}
    assert groups(audit(FRAME, group="race", prediction=y_pred, settings=saved)) == expected


def test_a_series_made_from_a_column_takes_its_place_and_leaves_the_frame_alone():
    frame = FRAME.set_index("sex")
    result = audit(
        frame, group=[frame["race"].str.upper(), "sex"], prediction="pred", keep={"race": ["A", "B"]}
    )
    assert attributes(result)[-1] == ["race", "sex"]
    assert [group["key"] for group in groups(result)[0]] == [["A"], ["B"]]
    assert frame.equals(FRAME.set_index("sex"))


@pytest.mark.parametrize("make", [list, tuple, np.array, pd.Index, pd.Series, iter, dict.fromkeys])
def test_sequences_of_names_are_still_names(make):
    two_rows = FRAME.iloc[[0, 3]]
    for source in (FRAME, FILE, two_rows):
        assert attributes(audit(source, group=make(["race", "sex"]), prediction="pred"))[-1] == [
            "race",
            "sex",
        ]
    with pytest.raises(InputError, match="no column 'six'"):
        audit(two_rows, group=make(["race", "six"]), prediction="pred")


def test_whole_numbers_as_names_and_as_decisions(expected):
    frame = FRAME.set_axis(range(5), axis=1)
    assert groups(audit(frame, group=[0], prediction=np.array([2]), label=3)) == expected
    assert groups(audit(frame, group=0, prediction=np.array(PRED), label=3)) == expected
    with pytest.raises(InputError, match="the source has 8 rows, and prediction has 7"):
        compare(frame, group=0, prediction=np.array(PRED[1:]), label=3)


PROBABILITIES = np.c_[1 - np.array(SCORE), SCORE]
REFUSALS = {
    "group has 8 rows, and prediction has 7": {"prediction": PRED[1:]},
    "group has 8 rows, and label has 0": {"label": []},
    "the source has 8 rows, and label has 0": {"source": FRAME, "label": FRAME["y"][:0]},
    "column 1 of group has 8 rows, and column 2 of group has 7": {"group": [RACE, SEX[1:]]},
    "and 'new' of prediction has 2": {"prediction": {"old": PRED, "new": [1, 0]}},
    "group and prediction are in different orders.*to_numpy": {"prediction": FRAME["pred"][::-1]},
    "group and label differ.*reindex": {"label": pd.DataFrame({"y": TRUE}, index=range(1, 9))},
    "the source and group differ": {"source": FRAME.set_axis(range(1, 9))},
    r"score has 2 columns.*\[:, 1\]": {"prediction": None, "score": PROBABILITIES},
    r"prediction has 2 columns.*\[:, 1\]": {"prediction": {"model": PROBABILITIES.tolist()}},
    "label has 2 columns": {"label": np.c_[TRUE, PRED]},
    r"label has the shape \(2, 2, 2\)": {"label": np.reshape(TRUE, (2, 2, 2))},
    "label is a set": {"label": {0, 1}},
    "'old' in prediction is not one column": {"prediction": {"old": "pred"}},
    "label names the column 'y', but no source": {"label": "y"},
    "prediction names the column 'pred', but no source": {"group": ["race", "sex"], "prediction": "pred"},
    "group holds values, which cannot be paired": {"source": FILE},
    "prediction holds values": {"source": [FRAME, FRAME], "group": "race"},
    "no rows in group": {"group": np.array([]), "prediction": np.array([])},
    "No data is given": {"group": None, "prediction": None},
    "no column 'sex' for the keep in the arrays": {"keep": {"sex": "f"}},
}


@pytest.mark.parametrize("message", REFUSALS)
def test_what_cannot_be_paired_is_refused(message):
    with pytest.raises(InputError, match=message) as caught:
        audit(**{"group": FRAME["race"], "prediction": PRED} | REFUSALS[message])
    assert "DataFrame" not in str(caught.value)


def test_every_row_of_arrays_is_data():
    result = audit(group=["a", "b", "Total"], selected=[1, 2, 3], total=[4, 6, 10])
    assert [group["n"] for group in groups(result)[0]] == [4, 6, 10]
    assert any("'Total', which is kept as data" in warning for warning in result.warnings)
    result = audit(
        group=["a", "group", None, "b", "Source: us"],
        prediction=["yes", "prediction", None, "no", np.nan],
        positive="yes",
    )
    assert result.to_dict()["rows"] == {"read": 5, "used": 3, "left_out": {"no value in 'prediction'": 2}}


def test_long_identifiers_beside_a_gap_stay_apart():
    people = [2**60 + n for n in range(7)]
    result = audit(group=SEX, prediction=PRED, person=[*people, None])
    alike = audit(group=SEX, prediction=PRED, person=[*range(7), None])
    assert groups(result) == groups(alike)
