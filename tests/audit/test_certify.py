from itertools import product

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import MetricFrame, false_positive_rate
from scipy.stats import binom

from benchmarks.simulated import Scored
from fairness_core.audit import certify
from fairness_core.audit.certificate.candidate import _agreeing_cuts
from fairness_core.audit.certificate.compute import certify_model
from fairness_core.audit.certificate.options import Certifying
from fairness_core.audit.certificate.present import finding
from fairness_core.audit.counts import Grid
from fairness_core.audit.halves import halves, headcount, pair_bounds
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.model import Model
from fairness_core.audit.options import Criteria
from fairness_core.audit.people import People
from fairness_core.base.errors import InputError
from fairness_core.stats.exact_ratio import ball_radius, ratio_bounds
from fairness_core.stats.intervals import Limits, clopper_pearson, ratio_lower_limit
from sample_data import path

ROLES = {"group": "g", "score": "s", "label": "y"}
COMPAS = {"group": "race", "score": "decile_score", "label": "two_year_recid", "min_size": 1000}


def frame_of(shifts, size=20_000):
    people = Scored(shifts).people(size, 0)
    return pd.DataFrame({"g": people.attributes[0].codes, "s": people.scores["score"], "y": people.label})


@pytest.mark.parametrize("delta", [0.001, 0.05, 0.3])
@pytest.mark.parametrize(("top", "bottom"), [(3, 40), (25, 25), (150, 3)])
def test_the_bound_holds_over_every_possible_sample(delta, top, bottom):
    """At 150 against 3 a MOVER limit errs at several times a small δ."""
    hits, sizes = np.r_[: top + 1, : bottom + 1], np.repeat([top, bottom], [top + 1, bottom + 1])
    bounds = ratio_bounds(lambda tails: clopper_pearson(hits / sizes, sizes, tails), delta)[
        : top + 1, top + 1 :
    ]
    rates, worst = np.linspace(0.01, 1, 100)[:, None], 0
    for ratio in (0.3, 0.8, 1):
        chances = binom.pmf(hits[: top + 1], top, ratio * rates) @ (bounds >= ratio)
        worst = max(worst, (chances * binom.pmf(hits[top + 1 :], bottom, rates)).sum(axis=1).max())
    assert delta / 100 < worst <= delta


@pytest.mark.parametrize("scores", [2, 4])
def test_the_radius_is_that_of_simulated_normals(scores):
    lengths = np.linalg.norm(np.random.default_rng(0).normal(size=(200_000, scores)).clip(0), axis=1)
    assert ball_radius(0.05, scores) == pytest.approx(np.quantile(lengths, 0.95), abs=0.02)


@pytest.mark.parametrize("name", METRICS)
def test_each_metrics_bound_closes_on_its_ratio_from_below(name):
    metric, counts = METRICS[name], np.array([[50.0, 10, 15, 25], [40, 25, 5, 30]])
    bounds = [
        pair_bounds(metric, c, np.array([c @ share.among for share in metric.shares]), 0.05)[0, 1]
        for c in (counts, counts * 1e8)
    ]
    ratio = np.divide(*metric.value(counts))
    assert bounds[0] < 0.95 * ratio < 0.999 * ratio < bounds[1] < ratio


def test_wrong_certificates_are_no_commoner_than_delta_where_the_only_cut_just_misses():
    edge = Scored((0, 0.4), only_cut=1)
    _, wrong = edge.certified(2_000, 150, require={"fpr": edge.true_bps("fpr", 1) + 0.01}, delta=0.3)
    assert 0 < wrong <= 0.3


@pytest.mark.parametrize(
    ("shifts", "require", "per_group"),
    [((0, 0.8), {"selection_rate": 75}, False), ((0, 1), {"fpr": 75}, True)],
)
def test_cuts_are_found_where_there_is_room(shifts, require, per_group):
    world = Scored(shifts)
    assert all(world.true_bps(metric, 1.2 + np.mean(shifts)) < bps for metric, bps in require.items())
    found, wrong = world.certified(50_000, 20, require=require, per_group=per_group)
    assert found >= 0.9 and wrong <= 0.05


def test_the_figures_are_fairlearns_on_the_held_out_half_which_has_no_say_in_the_choice(monkeypatch):
    people = Scored((0, 0.5)).people(20_000, 0)
    first, second = halves(people, 0)
    certifying = Certifying(require={"fpr": 60}, per_group=True)
    result = certify_model(Model(Grid(people), "score"), Criteria(), certifying)
    group = second.attributes[0].codes
    decision = second.scores["score"] >= np.array([result.thresholds["0"], result.thresholds["1"]])[group]
    rates = MetricFrame(
        metrics=false_positive_rate, y_true=second.label, y_pred=decision, sensitive_features=group
    )
    assert result.candidate.requirements[0].bps == pytest.approx(100 * rates.ratio())
    assert result.candidate.accuracy.after == pytest.approx(np.mean(decision == second.label))

    unlike = Scored((0, 2)).people(5_000, 1)
    monkeypatch.setattr("fairness_core.audit.certificate.compute.halves", lambda *_: (first, unlike))
    failed = certify_model(Model(Grid(people), "score"), Criteria(), certifying)
    assert failed.thresholds is None
    assert [g.threshold for g in failed.candidate.groups] == list(result.thresholds.values())


@pytest.mark.parametrize("seed", range(5))
def test_cuts_for_two_groups_are_the_best_by_brute_force(seed):
    random = np.random.default_rng(seed)
    limits, right = clopper_pearson(random.random((12, 2)), np.array(500), 0.05), random.random((12, 2))

    def agree(cuts):
        one, other = (Limits(*(part[cut, group] for part in limits)) for group, cut in enumerate(cuts))
        return min(ratio_lower_limit(one, other), ratio_lower_limit(other, one)) >= 0.7

    found = _agreeing_cuts({"fpr": limits}, {"fpr": 70}, right)
    assert all(map(agree, found))
    possible = [cuts for cuts in product(range(12), repeat=2) if any(cuts) and agree(cuts)]
    assert right[found, [0, 1]].sum(axis=1).max() == right[np.array(possible), [0, 1]].sum(axis=1).max()


def test_counts_are_split_by_people_just_as_their_rows_are_in_any_order():
    counts = pd.read_csv(path("compas_decile_counts.csv"))
    rows = counts.loc[counts.index.repeat(counts["count"])].sample(frac=1, random_state=0)
    options = COMPAS | {"require": {"fpr": 70}, "per_group": True}
    one, other = certify(counts, count="count", **options), certify(rows, **options)
    assert one.thresholds["African-American"] > one.thresholds["Caucasian"]
    assert one.to_dict() | {"rows": None} == other.to_dict() | {"rows": None}
    assert one.candidate_people + one.held_out_people == 7214 and abs(one.held_out_people - 3607) < 150
    assert any("laws forbid" in warning for warning in one.warnings)
    assert any("does not cover groups under the minimum size: “Asian”" in warning for warning in one.warnings)


def test_a_persons_rows_stay_together_and_their_copies_buy_no_confidence():
    people = Scored((0, 0)).people(600, 0)
    first, second = halves(People(people.attributes, person=np.arange(600) // 3), 0)
    assert not set(first.person) & set(second.person) and headcount(first) + headcount(second) == 600
    copies = pd.concat([frame_of((0, 0), 120).assign(id=range(120))] * 200)
    assert certify(copies, **ROLES, require="accuracy=85").thresholds
    honest = certify(copies, **ROLES, require="accuracy=85", person="id")
    assert honest.thresholds is None and honest.approximate


def test_weights_are_approximate_and_their_scale_buys_no_confidence():
    frame = frame_of((0, 0.3), 4_000)
    small, large = (certify(frame.assign(w=w), **ROLES, weight="w", require="tpr=80") for w in (0.5, 1024))
    assert small.candidate.requirements[0].low == pytest.approx(large.candidate.requirements[0].low)
    assert "about 95% confidence" in finding(large).headline and "approximate" in large.warnings[0]


def test_giving_everyone_the_same_decision_wins_nothing():
    world = Scored((0, 1), only_cut=1)
    result = certify_model(
        Model(Grid(world.people(20_000, 0)), "score"), Criteria(), Certifying(require="fpr=90")
    )
    assert result.thresholds is None and "90 is required" in result.reason


def test_a_cut_that_is_no_better_than_that_says_so():
    result = certify(frame_of((0, 1.5)), **ROLES, require="selection_rate=90")
    assert result.thresholds and result.candidate.useless
    assert "useless" in finding(result).headline and "useless" in result.warnings[-1]
    assert "Nearly everyone gets the same decision" in finding(result).detail


def test_a_requirement_with_room_costs_nothing_and_a_tight_one_names_who_loses():
    frame = frame_of((0, 0.6))
    assert "no accuracy is lost. No group loses." in finding(certify(frame, **ROLES, require="tpr=50")).detail
    for adverse, loses in ((False, False), (True, True)):
        detail = finding(certify(frame, **ROLES, require="tpr=92", adverse=adverse)).detail
        assert "a loss of" in detail and "Accuracy falls" in detail
        assert ("Favourable outcomes fall for every group" in detail) == loses


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda f: f.assign(y=f.y * f.g), "TPR is undefined for “0”"),
        (lambda f: f.assign(g=[7, *f.g[1:]]), "too few people in '7'"),
        (lambda f: f.assign(s=3), "the same score"),
    ],
)
def test_no_solution_found_gives_its_reason(change, reason):
    result = certify(change(frame_of((0, 0), 2_000)), **ROLES, require="tpr=50")
    assert result.thresholds is None and reason in result.reason


def test_several_columns_mean_their_intersection_and_no_two_groups_share_a_name():
    frame = frame_of((0, 0), 4_000)
    frame = frame.assign(g=np.where(frame.g, "a & b", "a"), h=np.where(frame.g, "c", "b & c"))
    assert len(certify(frame, **ROLES | {"group": ["g", "h"]}, require="tpr=70").thresholds) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"require": None}, "`require=`"),
        ({"label": None}, "`label=`"),
        ({"score": None}, "`score=`"),
        ({"require": "base_rate=80"}, "base rate"),
        ({"require": "fpr=101"}, "at most 100"),
        ({"delta": 0}, "delta"),
        ({"seed": -1}, "seed"),
        ({"min_size": 10**6}, "fewer than two groups"),
        ({"group": "many"}, "40 at most"),
        ({"threshold": "high"}, "threshold"),
        ({"cost": {"fp": 5}}, "one for a false negative"),
        ({"cost": {"fp": 5, "fn": 0}}, "cost of fn"),
        ({"approve": 40}, "0.4 for 40%"),
    ],
)
def test_bad_input_names_its_cure(options, message):
    with pytest.raises(InputError, match=message):
        certify(
            frame_of((0, 0), 200).assign(many=np.arange(200) % 50), **ROLES | {"require": "fpr=80"} | options
        )


def test_the_command_prints_what_the_function_returns_and_repeats_saved_settings(evenhand, evenhand_json):
    file, roles = (
        path("lending_synthetic.csv"),
        {"group": "sex", "score": "established_score", "label": "repaid"},
    )
    flags = [f"--{name}={column}" for name, column in roles.items()]
    printed = evenhand_json("certify", file, *flags, "--require", "tpr=90", "--delta", 0.1, "--seed", 3)
    assert printed == certify(file, **roles, require={"tpr": 90}, delta=0.1, seed=3).to_dict()
    assert printed["thresholds"]["Female"] == printed["thresholds"]["Male"]
    saved = {"roles": roles, "certify": {"require": {"tpr": 90}, "delta": 0.1, "seed": 3}}
    assert certify(file, settings=saved).to_dict() == printed
    status, output, _ = evenhand("certify", file, *flags, "--require", "accuracy=99.9")
    assert status == 0 and output.startswith("No Solution Found")
