import math

import numpy as np
import pandas as pd
import pytest
import sklearn
from fairlearn.metrics import demographic_parity_ratio, false_positive_rate_ratio
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.tree import DecisionTreeClassifier

import evenhand
from evenhand import bias_parity_score

LOANS = pd.read_csv(evenhand.sample("lending_synthetic")).query("ethnicity != 'Decline to state'").head(2000)
X, Y, GROUP = LOANS[["established_score", "age"]], LOANS.repaid, LOANS.ethnicity
DECIDED = (LOANS.established_score >= 0.5).astype(int)


@pytest.mark.parametrize("groups", [GROUP, list(GROUP), LOANS[["sex", "ethnicity"]]], ids=type)
def test_it_is_fairlearns_ratio(groups):
    for metric, theirs in (("selection_rate", demographic_parity_ratio), ("fpr", false_positive_rate_ratio)):
        ours = bias_parity_score(Y, DECIDED, sensitive_features=groups, metric=metric)
        assert type(ours) is float
        assert ours == pytest.approx(100 * theirs(Y, DECIDED, sensitive_features=groups))


def test_with_weights_and_named_classes():
    weights, named = LOANS.age.to_numpy(), [column.map({1: "good", 0: "bad"}) for column in (Y, DECIDED)]
    ours = bias_parity_score(*named, sensitive_features=GROUP, positive="good", sample_weight=weights)
    theirs = demographic_parity_ratio(Y, DECIDED, sensitive_features=GROUP, sample_weight=weights)
    assert ours == pytest.approx(100 * theirs)


def test_a_group_with_no_value_is_not_dropped_to_make_a_score():
    groups = ["a", "a", "b", "b", "c"]
    assert math.isnan(
        bias_parity_score([0, 0, 0, 0, 1], [0, 1, 0, 1, 1], sensitive_features=groups, metric="fpr")
    )


def test_a_grid_search_gives_each_fold_its_own_groups():
    tree, folds = DecisionTreeClassifier(random_state=0), KFold(2, shuffle=True, random_state=0)
    with sklearn.config_context(enable_metadata_routing=True):
        scorer = make_scorer(bias_parity_score, metric="fpr").set_score_request(sensitive_features=True)
        search = GridSearchCV(tree, {"max_depth": [1, 4]}, scoring=scorer, cv=folds, error_score="raise")
        search.fit(X, Y, sensitive_features=GROUP)
    for place, (train, test) in enumerate(folds.split(X)):
        decided = tree.set_params(max_depth=4).fit(X.iloc[train], Y.iloc[train]).predict(X.iloc[test])
        theirs = false_positive_rate_ratio(Y.iloc[test], decided, sensitive_features=GROUP.iloc[test])
        assert search.cv_results_[f"split{place}_test_score"][1] == pytest.approx(100 * theirs)


@pytest.mark.parametrize("groups", [None, GROUP, np.asarray(GROUP), list(GROUP)], ids=type)
def test_everyones_groups_are_never_paired_with_one_fold(groups):
    scorer = make_scorer(bias_parity_score, sensitive_features=groups)
    search = GridSearchCV(DecisionTreeClassifier(), {"max_depth": [1]}, scoring=scorer, error_score="raise")
    with pytest.raises(evenhand.InputError, match="set_score_request"):
        search.fit(X, Y)


def test_an_error_names_its_own_arguments():
    with pytest.raises(evenhand.InputError, match="indexes of y_true and sensitive_features"):
        bias_parity_score(Y, DECIDED, sensitive_features=GROUP.sort_values())


@pytest.mark.parametrize("kinds", [(int, bool), (bool, int), (bool, bool)], ids=str)
@pytest.mark.parametrize("positive", [0, False])
def test_false_and_zero_are_one_class(kinds, positive):
    classes = (Y.astype(kinds[0]), DECIDED.astype(kinds[1]))
    ours = bias_parity_score(*classes, sensitive_features=GROUP, metric="fpr", positive=positive)
    assert ours == pytest.approx(
        100 * false_positive_rate_ratio(1 - Y, 1 - DECIDED, sensitive_features=GROUP)
    )


def test_rows_that_are_left_out_are_warned_of_and_scores_are_refused():
    with pytest.warns(UserWarning, match="left out"):
        bias_parity_score(Y, DECIDED.mask(LOANS.index == 0), sensitive_features=GROUP)
    with pytest.raises(evenhand.InputError, match="y_pred holds scores"):
        bias_parity_score(Y, LOANS.established_score, sensitive_features=GROUP)
