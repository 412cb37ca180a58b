"""The numbers of an explanation."""

import numpy as np
import pandas as pd
import pytest

from fairness_core.audit import audit, explain

ROLES = {"group": "g", "prediction": "d"}
NAMED = ROLES | {"reference": {"g": "a"}}


def applicants(size=4000, direct=0.0, seed=1):
    """`income` drives the decision, and `zone` only follows the group."""
    rng = np.random.default_rng(seed)
    b = rng.random(size) < 0.4
    income = rng.beta(2, 2 + 2 * b)
    frame = pd.DataFrame({"g": np.where(b, "b", "a"), "income": income, "noise": rng.normal(size=size)})
    frame["zone"] = np.where(rng.random(size) < 0.2 + 0.6 * b, "east", rng.choice(["west", "north"], size))
    frame["grade"] = rng.binomial(2, 0.6 - 0.2 * b)
    frame["d"] = 1 * (rng.random(size) < 0.2 + 0.7 * income + direct * b)
    return frame.assign(y=1 * (rng.random(size) < 0.2 + 0.6 * income))


PEOPLE = applicants()


def parts(result):
    return {one.name: one for one in result.features}


def said(result):
    return " ".join(repr(result).split())


def brute_force(frame, weights):
    """For each set of weights, a plain regression's parts: `zone`, `grade` and the unexplained."""
    b, outcome = (frame.g == "b").to_numpy(), frame.d.to_numpy()
    columns = [pd.get_dummies(frame[name]).iloc[:, 1:] for name in ("zone", "grade")]
    x = np.column_stack([np.ones(len(b)), b, *columns]).astype(float)
    for weight in weights:
        slopes = np.linalg.solve(x.T @ (x * weight[:, None]), x.T @ (weight * outcome))
        each = slopes * (np.average(x[b], 0, weight[b]) - np.average(x[~b], 0, weight[~b]))
        yield [each[2:4].sum(), each[4:].sum(), each[1]]


def test_a_planted_driver_is_found_and_an_idle_proxy_gets_no_share():
    result = explain(applicants(20_000), **ROLES)
    found = parts(result)
    assert [one.name for one in result.drivers] == ["income"]
    assert found["income"].contribution == pytest.approx(0.7 * (1 / 3 - 1 / 2), abs=0.01)
    assert abs(found["zone"].contribution) < 0.01 and found["zone"].proxy
    assert found["zone"].proxy_auc == pytest.approx(0.8, abs=0.01)
    assert found["noise"].proxy_auc == pytest.approx(0.5, abs=0.02) and not found["noise"].proxy
    assert result.proxy_auc > found["zone"].proxy_auc
    assert said(result).startswith("“income” accounts for") and "does not mean justified" in said(result)


def test_a_direct_effect_stays_unexplained():
    result = explain(applicants(20_000, direct=-0.2), **ROLES)
    assert result.unexplained == pytest.approx(-0.2, abs=0.025)
    assert said(result).startswith("The features leave most of")


@pytest.mark.parametrize("metric", ["selection_rate", "fpr", "fnr", "ppv", "accuracy", "base_rate"])
def test_the_parts_add_up_to_the_gap_behind_the_audits_bps(metric):
    frame = PEOPLE.assign(
        income=PEOPLE.income.mask(PEOPLE.index % 9 == 0), zone=PEOPLE.zone.mask(PEOPLE.noise > 2)
    )
    result = explain(frame, **ROLES, label="y", metric=metric)
    parity = audit(frame, **ROLES, label="y").audits[0].parity[metric]
    assert abs(result.gap) == pytest.approx(parity.difference, abs=1e-12)
    assert sum(one.contribution for one in result.features) + result.unexplained == pytest.approx(
        result.gap, abs=1e-12
    )
    assert result.rows.used == len(frame)


@pytest.mark.parametrize("design", [{}, {"weight": "w"}, {"person": "id"}, {"weight": "w", "person": "id"}])
def test_parts_and_intervals_match_brute_force_and_a_jackknife(design):
    frame = applicants(600, direct=-0.1).sort_values(["g", "d"], ignore_index=True)
    frame = frame.assign(w=np.random.default_rng(0).uniform(1, 3, 600), id=frame.index // 2)
    weight = frame.w.to_numpy() if "weight" in design else np.ones(600)
    unit = (frame.id if "person" in design else frame.index).to_numpy()
    result = explain(frame, **NAMED, **design, feature=["zone", "grade"])
    found = [(one.contribution, one.high) for one in map(parts(result).get, ("zone", "grade"))]
    value, high = np.array([*found, (result.unexplained, result.unexplained_high)]).T
    assert value == pytest.approx(next(brute_force(frame, [weight])), abs=1e-10)
    left_out = np.array(list(brute_force(frame, (weight * (unit != one) for one in np.unique(unit)))))
    assert high - value == pytest.approx(1.96 * left_out.std(axis=0) * np.sqrt(len(left_out) - 1), rel=0.04)


def test_it_matches_statsmodels():
    oaxaca = pytest.importorskip("statsmodels.stats.oaxaca")
    api = pytest.importorskip("statsmodels.api")
    result = explain(PEOPLE, **NAMED, feature=["zone", "grade"])
    x = pd.get_dummies(PEOPLE[["g", "zone", "grade"]].astype(str), drop_first=True).to_numpy(float)
    theirs = oaxaca.OaxacaBlinder(PEOPLE.d.to_numpy(float), x, 0, hasconst=False).two_fold().params
    assert [result.unexplained, result.explained, result.gap] == pytest.approx(-np.array(theirs))
    fit = api.OLS(PEOPLE.d.to_numpy(float), api.add_constant(x)).fit(cov_type="HC1")
    assert (result.unexplained_low, result.unexplained_high) == pytest.approx(fit.conf_int()[1], abs=1e-4)
    assert result.r_squared == pytest.approx(fit.rsquared_adj)


def test_counts_give_what_their_rows_do():
    frame = PEOPLE[["g", "zone", "income", "d"]].round(2)
    rows, counts = (
        explain(frame, **ROLES),
        explain(frame.value_counts().reset_index(), **ROLES, count="count"),
    )
    columns = ["contribution", "low", "high"]
    assert counts.to_frame()[columns].to_numpy() == pytest.approx(
        rows.to_frame()[columns].to_numpy(), abs=1e-7
    )
    assert counts.proxy_auc == pytest.approx(rows.proxy_auc, abs=0.01)


def test_a_persons_rows_are_on_one_side_of_the_proxy_test():
    person = np.repeat(np.arange(190), 12)
    rng = np.random.default_rng(2)
    frame = pd.DataFrame(
        {"id": person, "g": rng.choice(["a", "b"], 190)[person], "d": rng.integers(2, size=len(person))}
    )
    frame["desk"] = [f"desk {one // 2}" for one in person]
    assert explain(frame, **ROLES, feature="desk").features[0].proxy_auc > 0.8
    assert explain(frame, **ROLES, feature="desk", person="id").features[0].proxy_auc < 0.6


def test_a_curved_effect_and_missing_values_are_explained():
    rng = np.random.default_rng(3)
    b = np.arange(20_000) % 2
    x, blank = rng.normal(0, 1 + b), rng.random(len(b)) < 0.1 + 0.2 * b
    decision = 1 * (rng.random(len(b)) < np.where(blank, 0.1, np.exp(-(x**2) / 4)))
    result = explain(group=b, prediction=decision, feature={"x": np.where(blank, np.nan, x)})
    assert result.gap < -0.25 and abs(result.unexplained) < 0.025


def test_numbers_can_be_read_as_categories():
    code = np.random.default_rng(4).integers(30, size=len(PEOPLE)) * 2 + (PEOPLE.zone == "east")
    frame = PEOPLE.assign(branch=code)
    assert not explain(frame, **ROLES, feature="branch").features[0].proxy
    assert explain(frame, **ROLES, feature="branch", category="branch").features[0].proxy


@pytest.mark.parametrize("copy", [PEOPLE.g.map({"a": "x", "b": "z"}), 9 * (PEOPLE.g == "b") + PEOPLE.noise])
def test_a_feature_that_restates_the_group_takes_no_share(copy):
    result, plain = explain(PEOPLE.assign(club=copy), **ROLES), explain(PEOPLE, **ROLES)
    assert parts(result)["club"].restates_group and parts(result)["club"].contribution == 0
    assert result.unexplained == pytest.approx(plain.unexplained)
    assert "leaves out “club”" in said(result)
    alone = explain(PEOPLE.assign(club=copy), **ROLES, feature="club")
    assert alone.unexplained == pytest.approx(alone.gap)


def test_copies_share_their_credit_and_are_called_collinear():
    found = parts(result := explain(PEOPLE.assign(pay=1000 * PEOPLE.income), **ROLES))
    whole = parts(explain(PEOPLE, **ROLES))["income"]
    assert [found[n].contribution for n in ("pay", "income")] == pytest.approx([whole.contribution / 2] * 2)
    assert found["pay"].collinear and not found["zone"].collinear and not whole.collinear
    assert "such collinear features" in " ".join(result.warnings)


def test_features_that_explain_only_together_are_not_called_idle():
    near = PEOPLE.income + np.random.default_rng(5).normal(0, 0.001, len(PEOPLE))
    result = explain(PEOPLE.assign(pay=near), **ROLES, feature=["income", "pay"])
    assert said(result).startswith("Together, the features account for")


def test_the_score_under_another_name_is_not_called_a_driver():
    frame = PEOPLE.assign(s=PEOPLE.income, points=(900 * PEOPLE.income).round())
    for roles in ({"score": "s", "threshold": 0.5}, {"prediction": "cut"}):
        result = explain(frame.assign(cut=frame.s >= 0.5), group="g", **roles, feature=["points", "zone"])
        assert said(result).startswith("“points” predicts the outcome almost exactly")


def test_a_poor_fit_is_said_and_a_good_one_is_not():
    assert "fits poorly" in " ".join(explain(PEOPLE, **ROLES, feature="noise").warnings)
    frame = PEOPLE.assign(d=PEOPLE.income + 0.1 * PEOPLE.noise > 0.5)
    assert "poorly" not in said(explain(frame, **ROLES))


def test_a_gap_within_chance_is_not_shared_out():
    result = explain(PEOPLE.assign(d=PEOPLE.groupby("g").cumcount() % 2), **ROLES)
    assert result.within_chance and not result.drivers
    assert said(result).startswith("The gap in the selection rate between") and "are proxies" in said(result)


def test_no_hits_in_a_small_group_is_within_chance():
    frame = pd.concat([PEOPLE[PEOPLE.g == "a"], PEOPLE[PEOPLE.g == "b"].head(25)])
    result = explain(frame.assign(d=(frame.g == "a") & (frame.noise > 1.6)), **ROLES, feature="income")
    assert result.within_chance and "may therefore be too narrow" in " ".join(result.warnings)
