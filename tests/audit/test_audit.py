import json

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics as fairlearn
from scipy.stats import binomtest
from sklearn import metrics as sklearn

from fairness_core import InputError
from fairness_core.audit import audit
from fairness_core.audit.counts import Grid
from fairness_core.audit.findings import words
from fairness_core.audit.labels import group_name
from fairness_core.audit.model import Model
from fairness_core.audit.parity import bps_of
from fairness_core.audit.reading import read_people
from fairness_core.audit.roles import Roles
from fairness_core.render.labels import against
from fairness_core.tables import open_table
from sample_data import path

COMPAS = path("compas_decile_counts.csv")
OPTIONS = {
    "group": "race",
    "score": "decile_score",
    "threshold": 5,
    "label": "two_year_recid",
    "count": "count",
}
FLAGS = [text for name, value in OPTIONS.items() for text in (f"--{name}", value)]


def random_rows(seed, size=300):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "g": random.choice(list("abcd"), size, p=[0.6, 0.3, 0.09, 0.01]),
            "h": random.choice(list("xy"), size),
            "y": random.integers(0, 2, size),
            "p": random.integers(0, 2, size),
            "s": random.random(size).round(1),
            "w": random.uniform(0.2, 3, size),
            "id": random.integers(0, 90, size),
        }
    )


def totals(*groups, **options):
    frame = pd.DataFrame([(f"g{i}", *group) for i, group in enumerate(groups)], columns=["g", "k", "n"])
    return audit(frame, group="g", selected="k", total="n", **options)


def test_propublicas_figures():
    result = audit(COMPAS, **OPTIONS)
    by_race = result.audits[0]
    assert result.overall.counts == {"tn": 2681, "fp": 1282, "fn": 1216, "tp": 2035}
    assert by_race.group("African-American").counts == {"tn": 990, "fp": 805, "fn": 532, "tp": 1369}
    assert by_race.group("Caucasian").counts == {"tn": 1139, "fp": 349, "fn": 461, "tp": 505}
    fpr, asian = by_race.parity["fpr"], by_race.group("Asian").metrics["fpr"]
    assert (fpr.bps, fpr.low, fpr.high) == pytest.approx((19.39, 0.58, 50.58), abs=0.005)
    assert (fpr.lowest, fpr.highest, fpr.verdict) == (("Asian",), ("African-American",), "below")
    assert (asian.value, asian.low, asian.high, asian.ratio) == pytest.approx(
        (0.087, 0.011, 0.28, 0.194), abs=5e-4
    )


def test_propublicas_two_groups():
    result = audit(COMPAS, **OPTIONS, keep={"race": ["African-American", "caucasian"]})
    expected = {"fpr": 52.30, "fnr": 58.64, "ppv": 93.91, "accuracy": 95.27, "selection_rate": 59.16}
    assert {m: result.audits[0].parity[m].bps for m in expected} == pytest.approx(expected, abs=0.005)
    assert result.rows.read == result.rows.used + sum(result.rows.left_out.values()) > result.rows.used


def test_each_of_the_papers_scores_is_possible_from_its_rounded_rates():
    printed = pd.read_csv(path("bps_published_tables.csv"))
    rates = np.sort(printed[["caucasian", "african_american"]].to_numpy())
    least, most = (bps_of(rates + np.array([-slack, slack])) for slack in (0.0005, -0.0005))
    assert len(printed) == 72
    assert ((least <= printed.bps) & (printed.bps <= most)).all()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(6))
def test_agrees_with_fairlearn_wherever_a_rate_is_defined(seed):
    rows, weighted = random_rows(seed), seed % 2
    theirs = {
        "accuracy": sklearn.accuracy_score,
        "selection_rate": fairlearn.selection_rate,
        "tpr": fairlearn.true_positive_rate,
        "tnr": fairlearn.true_negative_rate,
        "fpr": fairlearn.false_positive_rate,
        "fnr": fairlearn.false_negative_rate,
        "ppv": sklearn.precision_score,
        "npv": lambda y, p, **weights: sklearn.precision_score(y, p, pos_label=0, **weights),
        "fdr": lambda y, p, **weights: sklearn.precision_score(1 - y, p, **weights),
        "for": lambda y, p, **weights: sklearn.precision_score(y, 1 - p, **weights),
        "base_rate": lambda y, p, **weights: fairlearn.selection_rate(y, y, **weights),
        "balanced_error_rate": lambda y, p, **weights: 1 - sklearn.balanced_accuracy_score(y, p, **weights),
    }
    weights = {name: {"sample_weight": rows.w} for name in theirs} if weighted else None
    result = audit(rows, group=["g", "h"], label="y", prediction="p", weight="w" if weighted else None)
    for ours in result.audits[1:]:
        frame = fairlearn.MetricFrame(
            metrics=theirs,
            y_true=rows.y,
            y_pred=rows.p,
            sensitive_features=rows[list(ours.by)],
            sample_params=weights,
        )
        for name in theirs:
            defined = [group for group in ours.groups if group.metrics[name].value is not None]
            expected = [frame.by_group[name][g.key if len(g.key) > 1 else g.key[0]] for g in defined]
            assert [group.metrics[name].value for group in defined] == pytest.approx(expected)
            if len(defined) == len(ours.groups):
                assert ours.parity[name].bps == pytest.approx(100 * frame.ratio()[name])
                assert ours.parity[name].difference == pytest.approx(frame.difference()[name])
    if not weighted:
        gap = fairlearn.equalized_odds_difference(rows.y, rows.p, sensitive_features=rows.h)
        assert result.audits[1].equalised_odds_gap == pytest.approx(gap)


def test_treatment_equality_is_odds_with_the_odds_of_exact_limits():
    rate = audit(COMPAS, **OPTIONS).audits[0].group("Caucasian").metrics["treatment_equality"]
    low, high = binomtest(461, 461 + 349).proportion_ci()
    assert (rate.value, rate.low, rate.high) == pytest.approx((461 / 349, low / (1 - low), high / (1 - high)))


@pytest.mark.parametrize("extra", [{}, {"weight": "w"}, {"person": "id"}, {"stratum": "h", "count": "id"}])
def test_sorted_scores_give_what_the_rows_do(extra):
    roles = Roles(group=["g", "h"], score="s", label="y", **extra)
    grid = Grid(read_people(open_table(random_rows(0)), roles))
    once, sweeping = Model(grid, "s"), Model(grid, "s", sweeping=True)
    for threshold in (-1.0, 0.0, 0.3, 0.35, 1.0, 2.0, "median"):
        for direct, swept in zip(
            once.counts(threshold).tallies, sweeping.counts(threshold).tallies, strict=True
        ):
            assert direct.keys == swept.keys
            assert swept.weights == pytest.approx(direct.weights)
            assert swept.squares == pytest.approx(direct.squares)


def test_many_intersections_are_counted_like_a_group_by():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.integers(0, 50, (800, 4)).astype(str), columns=list("abcd"))
    rows["p"] = random.integers(0, 2, 800)
    found = audit(rows.assign(y=1), group=list("abcd"), prediction="p", label="y").audits[-1]
    expected = rows.groupby(list("abcd")).p.sum().to_dict()
    assert {group.key: group.counts["tp"] for group in found.groups} == expected


def test_the_rows_needed_settle_the_verdict_and_far_fewer_do_not():
    parity = totals((340, 1000), (400, 1000)).audits[0].parity["selection_rate"]

    def verdict(more):
        size = 50 * round((2000 + more) / 100)
        return (
            totals((size * 17 // 50, size), (size * 2 // 5, size)).audits[0].parity["selection_rate"].verdict
        )

    assert [verdict(parity.more_rows * share) for share in (0.8, 1.1)] == ["inconclusive", "meets"]


def test_no_number_of_rows_settles_a_score_on_the_target():
    parity = totals((48, 100), (60, 100)).audits[0].parity["selection_rate"]
    assert (parity.verdict, parity.more_rows) == ("inconclusive", None)


def test_a_group_without_a_rate_keeps_the_target_from_being_met():
    rows = pd.DataFrame({"g": list("aabbc"), "y": [1, 1, 1, 1, 0], "p": [1, 0, 1, 0, 0], "n": [9000] * 5})
    result = audit(rows, group="g", label="y", prediction="p", count="n", require={"tpr": 80})
    parity = result.audits[0].parity["tpr"]
    assert (parity.bps, parity.verdict, parity.missing) == (100, "inconclusive", (("c",),))
    assert result.requirements_met is False


def test_small_groups_keep_their_rates_and_leave_the_ratios():
    by_race = audit(COMPAS, **OPTIONS, min_size=100, reference={"race": "Caucasian"}).audits[0]
    asian, black = (by_race.group(name).metrics["fpr"] for name in ("Asian", "African-American"))
    assert (asian.value, asian.ratio) == (pytest.approx(2 / 23), None)
    assert (black.ratio, black.difference) == pytest.approx(
        (805 / 1795 / (349 / 1488), 805 / 1795 - 349 / 1488)
    )
    assert by_race.parity["fpr"].lowest == ("Other",)


def test_copies_of_a_person_add_no_certainty():
    rows = random_rows(1, 2000).assign(id=range(2000))
    options = {"group": "h", "prediction": "p", "label": "y"}
    once = audit(rows, **options).audits[0].parity["fpr"]
    tenfold = pd.concat([rows] * 10)
    assert audit(tenfold, **options, person="id").audits[0].parity["fpr"].low == pytest.approx(
        once.low, abs=0.05
    )
    assert audit(tenfold, **options).audits[0].parity["fpr"].low > once.low + 3


def test_records_of_one_person_are_not_called_people():
    result = audit(random_rows(0), group="h", prediction="p", person="id")
    said = words.reading(result) + words.finding(result.audits[0], 0.05).detail
    assert "300 records" in said
    assert "people" not in said


def test_the_scale_of_weights_changes_nothing():
    rows, options = random_rows(2), {"group": "h", "prediction": "p", "label": "y"}
    plain = audit(rows, **options).audits[0].parity["fpr"]
    weighted = audit(rows.assign(w=1000), **options, weight="w").audits[0].parity["fpr"]
    assert (weighted.low, weighted.high) == pytest.approx((plain.low, plain.high))


def test_bands_merges_and_unknown_codes():
    rows = pd.DataFrame({"age": [20, 25, 64, 65, -9], "g": list("abcca"), "p": [1, 0, 1, 0, 1]})
    result = audit(
        rows, group=["age", "g"], prediction="p", bands="age=25,65", rename=["g=a=ab", "g=b=ab"], unknown=-9
    )
    by_age, by_g, _ = ({group.key[0]: group.n for group in found.groups} for found in result.audits)
    assert (by_age, by_g) == ({"under 25": 1, "25 to 64": 2, "65 and over": 1}, {"ab": 3, "c": 2})


def test_one_lost_row_of_counts_is_a_warning():
    counts = pd.read_csv(COMPAS)
    counts.loc[0, "decile_score"] = None
    assert any("1 of 178 rows are left out" in warning for warning in audit(counts, **OPTIONS).warnings)


def test_each_row_left_out_has_one_reason():
    rows = pd.DataFrame(
        {"g": list("aabbbb"), "y": [1, None, 0, 1, 1, 0], "s": ["1", "", "", "oops", "3", "2"]}
    )
    result = audit(rows, group="g", label="y", score="s", threshold=2)
    assert result.rows.used == 3
    assert result.rows.left_out == {
        "no value in 'y'": 1,
        "no value in 's'": 1,
        "something other than a number in 's'": 1,
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": None}, "No group column"),
        ({"group": "gg"}, "no column 'gg'"),
        ({"group": ["g", "G"]}, "same column twice"),
        ({"group": "row"}, "If it is an ID"),
        ({"group": "p"}, "both a group column and an outcome"),
        ({"label": "p"}, "both the decision and the true label"),
        ({"prediction": None}, "No column holds the decisions"),
        ({"prediction": None, "score": "s"}, "need a threshold"),
        ({"threshold": 0.5}, "no score"),
        ({"prediction": ["p", "y"]}, "use compare"),
        ({"alpha": 1}, "alpha"),
        ({"alpha": float("nan")}, "alpha"),
        ({"require": "speed=80"}, "Choose one of"),
        ({"require": {"fpr": 80}}, "without true labels"),
        ({"reference": {"g": "z"}}, "not a value"),
        ({"reference": {"h": "x"}}, "not a group column"),
        ({"count": "w"}, "not a count"),
        ({"weight": "minus"}, "negative"),
        ({"prediction": None, "selected": "row", "total": "id"}, "swapped"),
        ({"unknown": list("abcd")}, "Everyone's 'g' is unknown"),
        ({"colour": "red"}, "no option 'colour'"),
        ({"report": "report.pdf"}, "html"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    rows = random_rows(0, 3000).assign(row=range(3000), minus=-1.5)
    with pytest.raises(InputError, match=message):
        audit(rows, **{"group": "g", "prediction": "p"} | options)


def test_the_command_gives_the_functions_numbers(evenhand_json):
    assert evenhand_json("audit", COMPAS, *FLAGS) == json.loads(
        json.dumps(audit(COMPAS, **OPTIONS).to_dict())
    )


@pytest.mark.parametrize(
    ("required", "status"), [("accuracy=40", 0), ("accuracy=70", 1), ("fpr=80", 1), ("fpr", 2)]
)
def test_require_is_a_gate(evenhand, required, status):
    found, output, errors = evenhand("audit", COMPAS, *FLAGS, "--require", required)
    assert found == status
    assert ("KEY=VALUE" in errors) if status == 2 else ("African-American" in output)


def test_rounding_never_contradicts_the_verdict():
    assert [against(value, 80) for value in (79.96, 80.0, 80.04, 52.34)] == ["79.96", "80.0", "80.0", "52.3"]
    assert group_name(("a & b", "c")) != group_name(("a", "b & c"))
