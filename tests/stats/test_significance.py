import numpy as np
import pytest
from statsmodels.stats.contingency_tables import StratifiedTable, Table2x2
from statsmodels.stats.meta_analysis import combine_effects, effectsize_2proportions
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportions_ztest

from fairness_core.stats.significance import Stratified, holm, mantel_haenszel_each, two_proportion_z


def mantel_haenszel(tables, alpha):
    each = mantel_haenszel_each(tables, np.zeros(len(tables), dtype=int), 1, alpha)
    return Stratified(*(field[0] for field in each))


@pytest.mark.parametrize("seed", range(10))
def test_against_statsmodels(seed):
    random = np.random.default_rng(seed)
    tables = random.integers(1, 10 ** random.integers(1, 7), (random.integers(2, 8), 2, 2))
    theirs, ours = StratifiedTable(list(tables.astype(float))), mantel_haenszel(tables, 0.05)
    assert ours.ratio == pytest.approx(theirs.riskratio_pooled)
    assert ours.p == pytest.approx(theirs.test_null_odds().pvalue, abs=1e-9)
    hit, size = tables[..., 0].T, tables.sum(axis=2).T
    logs = effectsize_2proportions(hit[0], size[0], hit[1], size[1], statistic="rr")
    with np.errstate(invalid="ignore"):  # in their random-effects figures, which are not used
        assert ours.homogeneity_p == pytest.approx(combine_effects(*logs).test_homogeneity().pvalue, abs=1e-9)

    hits, sizes = tables[0, :, 0], tables[0].sum(axis=1)
    z = two_proportion_z(hits[0] / sizes[0], sizes[0], hits[1] / sizes[1], sizes[1])
    assert z == pytest.approx(proportions_ztest(hits, sizes))
    alone = mantel_haenszel(tables[:1], 0.05)
    assert (alone.low, alone.high) == pytest.approx(Table2x2(tables[0]).riskratio_confint())

    p_values = random.random(7) ** 4
    assert holm(p_values, 7) == pytest.approx(multipletests(p_values, method="holm")[1])
    assert holm(p_values, 10) == pytest.approx(multipletests([*p_values, 1, 1, 1], method="holm")[1][:7])


def test_strata_that_say_nothing_leave_the_ratio_undefined():
    one_group_each = np.array([[[3, 4], [0, 0]], [[0, 0], [5, 1]]])
    found = mantel_haenszel(one_group_each, 0.05)
    assert found.strata == 0
    assert np.isnan([found.ratio, found.low, found.p, found.homogeneity_p]).all()
