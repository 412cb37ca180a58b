from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.contingency_tables import StratifiedTable

from benchmarks.simulated import PLANTED, WIDTHS, decided, searches
from fairness_core.audit import audit, find_subgroups
from fairness_core.audit.halves import halves
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.subgroups.present import finding
from fairness_core.audit.subgroups.scan import Scanner
from fairness_core.base.errors import InputError
from sample_data import path

ROLES = {"group": [*"abc"], "prediction": "p", "label": "y"}


def frame_of(errors, size=30_000):
    """`errors` gives each row's chance of a wrong decision."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {name: random.integers(width, size=size) for name, width in zip("abcy", (2, 3, 4, 2), strict=True)}
    )
    return frame.assign(p=frame.y ^ (random.random(size) < errors(frame)))


def wheres(result):
    return [subgroup.where for subgroup in result.subgroups]


@pytest.mark.parametrize("metric", ["fpr", "balanced_error_rate"])
def test_fair_data_yield_a_subgroup_no_more_often_than_alpha(metric):
    results = searches(3_000, 50, metric, alpha=0.2)
    assert all(result.unconfirmed or result.subgroups for result in results)
    assert np.mean([bool(result.subgroups) for result in results]) <= 0.2


def test_a_planted_subgroup_is_found_and_not_its_parents_or_refinements():
    results = searches(50_000, 10, "accuracy", planted_errors=0.4)
    assert sum(wheres(result) == [PLANTED] for result in results) >= 9
    assert results[0].searched == sum(np.prod(w) for size in (1, 2, 3) for w in combinations(WIDTHS, size))


def test_the_figures_are_those_of_the_held_out_half():
    (result,) = searches(50_000, 1, "fnr", planted_errors=0.5)
    _, held = halves(decided(50_000, 0, 0.5), 0)
    frame = pd.DataFrame(
        {a.name: a.codes for a in held.attributes} | {"y": held.label} | dict(held.decisions)
    )
    frame = frame.loc[frame.index.repeat(held.count.astype(int))]
    inside = (frame[list(PLANTED)].astype(str) == pd.Series(PLANTED)).all(axis=1)
    missed = 1 - frame.decision[frame.y == 1].groupby(inside[frame.y == 1].to_numpy()).mean()
    (found,) = result.subgroups
    assert (found.n, found.value, found.others) == pytest.approx((inside.sum(), missed[True], missed[False]))
    assert found.bps < found.bps_at_most < 100


def test_the_scan_scores_as_mantel_and_haenszel_do_with_bernsteins_term():
    people = decided(200_000, 0, 0.22)
    where, given = ((0, 1), (2, 0), (3, 2)), ((2, 0),)
    inside, stratum = (
        np.all([people.attributes[p].codes == c for p, c in w], axis=0) for w in (where, given)
    )
    wrong = people.label != people.decisions["decision"]
    table = StratifiedTable([pd.crosstab(inside[stratum], wrong[stratum]).to_numpy()])
    score = Scanner(people, METRICS["accuracy"], -1).excess(where, [given])
    excess = wrong[inside].sum() - inside.sum() * wrong[stratum].mean()
    variance = excess**2 / table.test_null_odds().statistic
    assert score == pytest.approx(excess / (variance + excess / 3) ** 0.5, rel=1e-4)


def test_a_broad_gap_is_one_finding():
    assert wheres(find_subgroups(frame_of(lambda f: 0.1 + 0.2 * f.a), **ROLES)) == [{"a": "1"}]


def test_a_refinement_that_is_much_worse_still_is_a_finding_and_comes_first():
    frame = frame_of(lambda f: 0.1 + 0.2 * f.a + 0.3 * (f.a & (f.b == 0) & (f.c == 2)))
    assert wheres(find_subgroups(frame, **ROLES)) == [{"a": "1", "b": "0", "c": "2"}, {"a": "1"}]


@pytest.mark.parametrize(
    ("metric", "adverse", "worst"),
    [
        ("fnr", False, "1"),
        ("tpr", False, "1"),
        ("fpr", False, "0"),
        ("tnr", False, "0"),
        ("ppv", False, "0"),
        ("for", False, "1"),
        ("selection_rate", False, "1"),
        ("selection_rate", True, "0"),
        ("treatment_equality", False, "1"),
        ("treatment_equality", True, "0"),
    ],
)
def test_each_metric_has_its_bad_direction(metric, adverse, worst):
    frame = frame_of(lambda f: np.where(f.a == f.y, 0.4, 0.1), 6_000)
    assert wheres(find_subgroups(frame, **ROLES, metric=metric, adverse=adverse)) == [{"a": worst}]


def test_counts_and_totals_give_what_their_rows_give():
    rows = frame_of(lambda f: 0.1 + 0.3 * (f.y & (f.c == 1)))
    counts = rows.value_counts().reset_index(name="n")
    assert (
        find_subgroups(counts, **ROLES, count="n").subgroups == find_subgroups(rows, **ROLES).subgroups != ()
    )
    totals = rows.groupby([*"abc"]).p.agg(["sum", "size"]).reset_index()
    unlabelled = find_subgroups(totals, group=[*"abc"], selected="sum", total="size")
    assert unlabelled.subgroups == find_subgroups(rows, group=[*"abc"], prediction="p").subgroups != ()


def test_copies_of_people_and_large_weights_confirm_nothing():
    frame = frame_of(lambda f: 0.3, 600).assign(id=range(600), w=5_000)
    copies = pd.concat([frame] * 50)
    assert find_subgroups(copies, **ROLES).subgroups
    for result in (find_subgroups(copies, **ROLES, person="id"), find_subgroups(frame, **ROLES, weight="w")):
        assert result.approximate and result.searched and not result.subgroups


def test_unknown_is_no_subgroup():
    frame = frame_of(lambda f: 0.1 + 0.4 * (f.c == 3))
    assert not find_subgroups(frame, **ROLES, unknown="3").subgroups


def test_attributes_too_many_to_intersect_can_be_searched():
    frame = frame_of(lambda f: 0.1 + 0.3 * (f.a & (f.b == 2)))
    frame = frame.assign(
        **{name: np.random.default_rng(ord(name)).integers(30, size=len(frame)) for name in "de"}
    )
    roles = ROLES | {"group": [*"abcde"]}
    with pytest.raises(InputError, match="limit"):
        audit(frame, **roles)
    result = find_subgroups(frame, **roles)
    assert wheres(result) == [{"a": "1", "b": "2"}] and "into bands" in result.warnings[0]


def test_too_few_people_is_not_called_fair():
    assert "large enough" in finding(find_subgroups(frame_of(lambda f: 0.3, 12), **ROLES)).headline


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "fpr", "label": None}, "`label=`"),
        ({"metric": "luck"}, "Choose one of"),
        ({"prediction": None, "score": "y", "label": None}, "`threshold=`"),
        ({"threshold": 0.5}, "no score"),
        ({"alpha": 1}, "alpha"),
        ({"min_size": 30}, "no option 'min_size'"),
    ],
)
def test_bad_input_names_its_cure(options, message):
    with pytest.raises(InputError, match=message):
        find_subgroups(frame_of(lambda f: 0.3, 100), **ROLES | options)


def test_the_command_and_saved_settings_find_the_lending_samples_young_women(evenhand_json):
    file, roles = path("lending_synthetic.csv"), {"score": "established_score", "label": "repaid"}
    columns = ["sex", "ethnicity", "age", "district"]
    flags = [*(f"--{name}={column}" for name, column in roles.items()), *(f"--group={c}" for c in columns)]
    printed = evenhand_json("subgroups", file, *flags, "--threshold=0.5", "--bands=age=30,45", "--metric=fnr")
    assert printed["subgroups"][0]["where"] == {"sex": "Female", "age": "under 30"}
    searching = {"attributes": columns, "bands": {"age": [30, 45]}, "metric": "fnr"}
    saved = {"roles": roles | {"group": "sex"}, "criteria": {"threshold": 0.5}, "subgroups": searching}
    assert find_subgroups(file, settings=saved).to_dict() == printed
