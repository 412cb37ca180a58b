import numpy as np
import pandas as pd
import pytest

from fairness_core.audit.guessing import guess_edges, guess_rivals, guess_roles, score_scale
from fairness_core.tables import open_table
from sample_data import path

YES_NO = [0, 1, 1, 0]


def guess(source):
    return guess_roles(open_table(source)).model_dump(exclude_defaults=True)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "compas_decile_counts.csv",
            {
                "group": ("race", "sex"),
                "score": ("decile_score",),
                "label": "two_year_recid",
                "count": "count",
            },
        ),
        (
            "lending_synthetic.csv",
            {"group": ("sex", "ethnicity"), "score": ("established_score",), "label": "repaid"},
        ),
        ("berkeley_1973.csv", {"group": ("sex",), "selected": "admitted", "total": "applicants"}),
        (
            "audit_template.csv",
            {"group": ("sex", "race"), "prediction": ("decision",), "label": "true_label"},
        ),
    ],
)
def test_the_samples(name, expected):
    assert guess(path(name)) == expected


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"y_pred": YES_NO, "y_true": YES_NO}, {"prediction": ("y_pred",), "label": "y_true"}),
        ({"PredictedLabel": YES_NO, "Label": YES_NO}, {"prediction": ("PredictedLabel",), "label": "Label"}),
        ({"Outcome": ["Advance", "Reject"] * 2}, {"prediction": ("Outcome",)}),
        ({"hired": YES_NO, "n_children": [0, 2, 3, 1]}, {"prediction": ("hired",)}),
        ({"hired": YES_NO, "weight": [60, 70, 80, 90], "height": [1, 2, 3, 4]}, {"prediction": ("hired",)}),
        (
            {"hired": YES_NO, "sample_weight": [1, 2, 3, 4]},
            {"prediction": ("hired",), "weight": "sample_weight"},
        ),
    ],
)
def test_usual_headers(columns, expected):
    assert guess(pd.DataFrame({"Gender": list("FMFM")} | columns)) == expected | {"group": ("Gender",)}


def test_an_attribute_is_not_taken_for_the_decision():
    columns = {"PINCP": YES_NO, "RAC1P": [0, 3, 7, 2], "veteran_status": YES_NO, "old": YES_NO, "new": YES_NO}
    table = open_table(pd.DataFrame(columns))
    assert guess(table) == {"group": ("RAC1P", "veteran_status"), "label": "PINCP", "prediction": ("old",)}
    assert guess_rivals(table, guess_roles(table)) == ["new"]


def test_rivals_and_bands():
    table = open_table(path("lending_synthetic.csv"))
    assert guess_rivals(table, guess_roles(table)) == ["revised_score"]
    assert (guess_edges(table.head()["age"]), guess_edges(table.head()["sex"])) == ((25, 45, 65), None)


@pytest.mark.parametrize(
    "scores", [[1, 10], [300, 850], [0.001, 0.003], [-4.2, 7.7], [5, 5], [0, 1e9], [0.1, 0.9]]
)
def test_a_slider_reaches_every_score(scores):
    scale = score_scale(np.array(scores, dtype=float))
    assert scale.low <= min(scores) <= max(scores) <= scale.high
    assert scale.low <= scale.start <= scale.high
    assert 1 <= round((scale.high - scale.low) / scale.step) <= 500
