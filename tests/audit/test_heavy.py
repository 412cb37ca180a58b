"""The ways of counting that suit a million rows or thousands of groups, against the plain ways."""

import json
import pickle
from dataclasses import replace
from fractions import Fraction
from itertools import groupby, pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta
from statsmodels.stats.contingency_tables import StratifiedTable

from fairness_core.audit import audit
from fairness_core.audit.counts import Grid
from fairness_core.audit.findings.compute import audit_model
from fairness_core.audit.impact_ratios import ImpactRatio
from fairness_core.audit.model import Model
from fairness_core.audit.options import Criteria
from fairness_core.audit.reading import read_people
from fairness_core.audit.roles import Roles
from fairness_core.audit.scores.compute import audit_scores
from fairness_core.audit.scores.options import Scoring
from fairness_core.result import plain
from fairness_core.stats.intervals import clopper_pearson
from fairness_core.stats.significance import mantel_haenszel_each
from fairness_core.tables import open_table
from fairness_core.tables.columns import renumber

SCORED = {"group": ["g", "h"], "score": "s", "label": "y"}


def records(seed, size=400, groups=3):
    """A person keeps one `g`, but moves between values of `h` and between jobs. Some of each are blank."""
    random = np.random.default_rng(seed)
    person = random.integers(0, random.choice([size // 10, size // 2, size * 20]), size)

    def values(name, count, size):
        return random.choice([*(f"{name}{place}" for place in range(count)), ""], size)

    return pd.DataFrame(
        {
            "g": values("g", groups, size * 20)[person],
            "h": values("h", groups, size),
            "job": values("job", 5, size),
            "id": person,
            "w": random.lognormal(0, 1, size),
            "c": random.integers(1, 4, size),
            "s": random.random(size).round(2),
            "y": random.integers(0, 2, size),
        }
    )


def model_of(rows, *, sweeping=False, **roles):
    return Model(Grid(read_people(open_table(rows), Roles(**SCORED, **roles))), "s", sweeping=sweeping)


def members(rows, by, key):
    return rows[(rows[list(by)] == list(key)).all(axis=1)]


@pytest.mark.parametrize("seed", range(12))
def test_moments_are_those_of_each_persons_own_confusion_matrix(seed):
    rows = records(seed)
    roles = [{}, {"weight": "w"}, {"count": "c", "stratum": "job"}, {"weight": "w", "count": "c"}][seed % 4]
    model = model_of(rows, sweeping=seed % 3 == 0, person="id", **roles)
    rows["mass"] = rows[[roles[role] for role in ("weight", "count") if role in roles]].prod(axis=1)
    for threshold in (0.3, 0.6, 2.0):
        rows["outcome"], counts = 2 * rows.y + (rows.s >= threshold), model.counts(threshold)
        for tally in (*counts.tallies, counts.overall):
            for place, key in enumerate(tally.keys):
                own, matrices = members(rows, tally.by, key), np.zeros((rows.id.max() + 1, 4))
                np.add.at(matrices, (own.id, own.outcome), own.mass)
                assert tally.weights[place] == pytest.approx(matrices.sum(axis=0))
                assert tally.moments[place] == pytest.approx(matrices.T @ matrices)


@pytest.mark.parametrize("seed", range(3))
def test_strata_are_counted_like_a_group_by(seed):
    rows = records(seed, groups=4)
    for tally in model_of(rows, weight="w", count="c", stratum="job").counts(0.5).tallies:
        counted = tally.stratified.spread(tally.stratified.pairs.people)
        weights, people = np.zeros_like(tally.strata), np.zeros_like(counted)
        for row in rows[rows.job != ""].itertuples():
            if all(key := tuple(getattr(row, name) for name in tally.by)):
                place = tally.keys.index(key), tally.strata_names.index(row.job)
                weights[*place, 2 * row.y + (row.s >= 0.5)] += row.w * row.c
                people[place] += row.c
        assert tally.strata == pytest.approx(weights)
        assert (counted == people).all()


def ratios_one_by_one(rows, by, min_size):
    known = rows[(rows[list(by)] != "").all(axis=1) & (rows.job != "")]
    for job, own in known.groupby("job"):
        found = [(key, len(part), int((part.s >= 0.5).sum())) for key, part in own.groupby(list(by))]
        rated = [(key, size, Fraction(good, size)) for key, size, good in found if size >= min_size]
        if len(rated) < 2:
            continue
        highest, _, best = max(rated, key=lambda group: group[2])
        for key, size, rate in rated if best else ():
            ratio = float(rate) / float(best)
            yield ImpactRatio(key, job, size, float(rate), ratio, rate < best * 4 / 5, highest)


@pytest.mark.parametrize(("seed", "min_size"), [(0, 1), (1, 1), (2, 4), (3, 5), (4, 30)])
def test_ratios_in_each_stratum_are_those_of_exact_fractions(seed, min_size):
    rows = records(seed)
    result = audit(rows, **SCORED, threshold=0.5, stratum="job", min_size=min_size)
    for own, impact in zip(result.audits, result.selection.impacts, strict=True):
        expected = tuple(ratios_one_by_one(rows, impact.by, min_size))
        assert impact.strata == expected
        flagged = sorted((one for one in expected if one.under_four_fifths), key=lambda one: one.impact_ratio)
        assert [flag for flag in own.flags if flag.stratum] == flagged


def test_many_ratios_read_like_a_tuple_of_them():
    ratios = audit(records(0), **SCORED, threshold=0.5, stratum="job").selection.impacts[-1].strata
    every = tuple(ratios)
    assert (ratios[0], ratios[-1], ratios[3:9:2], len(ratios)) == (
        every[0],
        every[-1],
        every[3:9:2],
        len(every),
    )
    assert (hash(ratios), repr(ratios), ratios + every[:1]) == (hash(every), repr(every), every + every[:1])
    assert ratios != every[::-1]
    assert pickle.loads(pickle.dumps(ratios)) == every
    assert json.dumps(plain(ratios)) == json.dumps(plain(every))
    assert ratios.flagged() == tuple(one for one in every if one.under_four_fifths)
    assert ratios.of([every[1].key]) == tuple(one for one in every if one.key == every[1].key)
    assert ratios.clearest_first() == tuple(
        sorted(every, key=lambda one: (one.impact_ratio - 1) * np.sqrt(one.n))
    )
    assert ratios.stratum_names() == sorted({one.stratum for one in every})
    with pytest.raises(IndexError):
        ratios[len(every)]


def test_computing_an_audit_makes_no_object_for_a_ratio_in_a_stratum(monkeypatch):
    monkeypatch.setattr(ImpactRatio, "__init__", pytest.fail)
    result = audit(records(0), **SCORED, threshold=0.5, stratum="job")
    assert result.audits[-1].flags
    assert result.to_dict()["selection"]["impacts"][-1]["strata"]


@pytest.mark.parametrize("seed", range(5))
def test_many_stratified_tests_at_once_are_each_by_itself(seed):
    random = np.random.default_rng(seed)
    tables, owner = random.integers(0, 3, (90, 2, 2)), random.integers(0, 30, 90)
    together = np.array(mantel_haenszel_each(tables, owner, 31, 0.05)).T
    alone = [mantel_haenszel_each(tables[owner == n], 0 * owner[owner == n], 1, 0.05) for n in range(31)]
    assert together == pytest.approx(np.array(alone)[..., 0], nan_ok=True)


@pytest.mark.parametrize("reference", [None, {"g": "g2"}])
def test_each_groups_ratio_within_strata_is_that_of_statsmodels(reference):
    rows = records(1, size=1500, groups=8).query("g != 'g2' or job != 'job1'")
    roles = {"group": "g", "score": "s", "threshold": 0.5, "stratum": "job", "reference": reference}
    (impact,) = audit(rows, **roles).selection.impacts
    counts = pd.crosstab([rows.job, rows.g], rows.s < 0.5).drop("")
    for group in impact.groups:
        if group.key != impact.reference:
            pair = [*group.key, *impact.reference]
            jobs = (own.droplevel(0) for _, own in counts.groupby("job"))
            tables = [own.loc[pair].to_numpy(float) for own in jobs if {*pair} <= {*own.index}]
            theirs, ours = StratifiedTable(tables), group.stratified
            expected = (theirs.riskratio_pooled, theirs.test_null_odds().pvalue, len(tables))
            assert (ours.ratio, ours.p, ours.strata) == pytest.approx(expected)


def test_limits_for_thousands_of_groups_are_each_groups_own():
    random = np.random.default_rng(0)
    size = random.integers(0, 30, (40, 50))
    hits = random.binomial(size, 0.3)
    share = hits / np.where(size, size, np.nan)
    limits = clopper_pearson(share, size, 0.01)
    np.testing.assert_array_equal(
        np.swapaxes(limits, 0, 1), [clopper_pearson(*row, 0.01) for row in zip(share, size, strict=True)]
    )
    some = hits > 0
    assert limits.low[some] == pytest.approx(beta.ppf(0.01, hits[some], (size - hits)[some] + 1))


@pytest.mark.parametrize("bound", [1, 50, 10**4, 10**12])
@pytest.mark.parametrize("size", [0, 300])
def test_numbers_are_ranked_alike_whether_close_or_far_apart(bound, size):
    numbers = np.random.default_rng(0).integers(0, bound, size)
    distinct, ranks = np.unique(numbers, return_inverse=True)
    assert [part.tolist() for part in renumber(numbers, bound)] == [ranks.tolist(), distinct.tolist()]


@pytest.mark.parametrize("threshold", [0.4, "median"])
def test_a_new_alpha_never_goes_back_to_the_rows(threshold):
    def after_a_move(spoil):
        model = model_of(records(1), sweeping=True, person="id", weight="w", stratum="job")
        for alpha in (0.05, 0.2):
            criteria = Criteria(threshold=threshold, alpha=alpha, selection=True)
            found = audit_model(model, criteria).to_dict(), audit_scores(model, criteria, Scoring()).to_dict()
            if spoil:
                model.grid.cell = model.sorted_scores.persons = None
                model.score = model.score[:0]
                model.people = replace(model.people, person=model.people.person[:0])
        return found

    assert after_a_move(spoil=True) == after_a_move(spoil=False)


def test_progress_goes_on_after_reading():
    steps = []
    audit(records(0), **SCORED, threshold=0.5, stratum="job", progress=lambda *step: steps.append(step))
    tasks = [task for task, _ in groupby(task for _, task in steps)]
    assert tasks[:4] == [
        "Checking the values",
        "Counting",
        "Comparing groups",
        "Comparing groups within strata",
    ]
    assert tasks[-1] == "Testing for adverse impact within strata"
    assert all(0 <= done <= later + 1e-9 < 1 for (done, _), (later, _) in pairwise(steps))


def test_score_curves_report_their_progress():
    steps = []
    audit_scores(model_of(records(0)), Criteria(), Scoring(), lambda *step: steps.append(step))
    assert [task for _, task in steps] == ["Sorting scores"] * 2 + ["Working out score curves"] * 2
    assert steps == sorted(steps)


@pytest.mark.parametrize("criteria", [{}, {"purpose": "risk", "require": {"selection_rate": 70}}])
def test_a_page_that_computes_metrics_on_demand_gets_the_whole_audit(criteria):
    random = np.random.default_rng(3)
    frame = pd.DataFrame({"g": random.choice(list("abc"), 600, p=[0.6, 0.38, 0.02]), "s": random.random(600)})
    frame["y"] = (random.random(600) < frame.s).astype(int)
    grid = Grid(read_people(open_table(frame), Roles(group="g", score="s", label="y")))
    asked = Criteria(threshold=0.5, **criteria)
    at_once, on_demand = (audit_model(Model(grid, "s", sweeping=way), asked) for way in (False, True))
    assert on_demand.to_dict() == at_once.to_dict()
