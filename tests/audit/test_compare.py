import numpy as np
import pandas as pd
import pytest

from fairness_core.audit import audit, compare
from fairness_core.audit.comparison.choice import Entry, Score, choose
from fairness_core.audit.comparison.present import finding, folds_sheet
from sample_data import path


@pytest.fixture(scope="module")
def rows():
    """Each model errs at its own rate in each group."""
    random = np.random.default_rng(0)
    group, label = random.integers(0, 2, (2, 20_000))
    errors = {"biased": (0.1, 0.28), "fair": (0.2, 0.2), "twin": (0.2, 0.2), "coin": (0.5, 0.5)}
    models = {
        name: label ^ (random.random(20_000) < np.array(rates)[group]) for name, rates in errors.items()
    }
    return pd.DataFrame({"g": group, "y": label, "never": 0, "fold": np.arange(20_000) % 4} | models)


def run(rows, *models, **options):
    return compare(rows, group="g", label="y", prediction=list(models), **options)


def test_parity_is_not_bought_with_accuracy(rows):
    assert run(rows, "biased", "fair", "coin", "never").selected == "fair"
    assert run(rows, "biased", "coin", "never").selected == "biased"
    assert run(rows, "biased", "coin", "never", tolerance=1).selected == "coin"


def test_a_requirement_must_be_shown_to_be_met(rows):
    assert run(rows, "biased", "fair", require={"fpr": 80}).selected == "fair"
    few = run(rows.head(300), "biased", "fair", require={"fpr": 80}, tolerance=0.2)
    assert few.selected is None
    assert "BPS may be below 80" in finding(few.choice).detail


def test_it_says_when_the_best_cannot_be_told_apart(rows):
    result = run(rows, "biased", "fair", "twin")
    assert {result.selected, *result.choice.tied} == {"fair", "twin"}
    assert "is not statistically significant" in finding(result.choice).headline


def test_the_two_groups_behind_the_worst_score_are_named(rows):
    assert "between the groups “g 0” and “g 1”" in finding(run(rows, "biased", "coin").choice).detail


def test_each_model_is_audited_as_it_would_be_alone(rows):
    assert (
        run(rows, "biased", "fair").models[1].audits
        == audit(rows, group="g", label="y", prediction="fair").audits
    )


def test_files_are_models(rows, tmp_path, evenhand_json):
    for name in ("biased", "fair"):
        rows.assign(p=rows[name]).to_csv(tmp_path / f"{name}.csv", index=False)
    files = [tmp_path / "biased.csv", tmp_path / "fair.csv"]
    found = evenhand_json("compare", *files, "--group", "g", "--label", "y", "--prediction", "p")
    assert found == run(rows, "biased", "fair").to_dict() | {"warnings": found["warnings"]}
    different = compare({"a": rows, "b": rows.head(900)}, group="g", label="y", prediction="fair")
    assert any("not contain the same people" in warning for warning in different.warnings)


def test_folds_give_the_spread(rows):
    result = run(rows, "biased", "fair", fold="fold")
    alone = audit(rows[rows.fold == 2], group="g", label="y", prediction="biased")
    assert result.models[0].folds[2].bps["fpr"] == alone.audits[0].parity["fpr"].bps
    assert set(folds_sheet(result).frame.Folds) == {4}


def test_without_labels_the_selection_rate_decides(rows):
    skewed = rows.assign(skewed=rows.fair & (rows.g | rows.twin ^ rows.coin))
    result = compare(skewed, group="g", prediction=["skewed", "fair"])
    assert (result.selected, result.models[0].accuracy) == ("fair", None)


@pytest.mark.parametrize("seed", range(5))
def test_the_front_is_what_nothing_dominates(seed):
    points = np.random.default_rng(seed).integers(1, 8, (12, 2))
    candidates = [Entry(str(i), a / 10, {"fpr": Score(b, b, b)}) for i, (a, b) in enumerate(points)]
    dominated = ((points[:, None] <= points).all(axis=2) & (points[:, None] < points).any(axis=2)).any(axis=1)
    assert [s.on_front for s in choose(candidates, require={}, tolerance=1).standings] == list(~dominated)


def test_census_models(outside_data):
    source = outside_data("acsincome_two_models.csv.gz")
    options = {"group": "SEX", "label": "PINCP", "prediction": ["lightgbm", "fairgbm"]}
    result = compare(source, **options)
    found = [(model.audits[0].parity["fpr"].bps, model.accuracy) for model in result.models]
    assert np.array(found) == pytest.approx(np.array([(52.995, 0.820), (99.552, 0.439)]), abs=5e-4)
    assert result.selected == "lightgbm"
    assert compare(source, **options, require={"fpr": 80}).selected is None


def test_the_lending_sample_is_what_its_generator_makes():
    from sample_data import lending

    pd.testing.assert_frame_equal(pd.read_csv(path(lending.FILE)), lending.applicants())
