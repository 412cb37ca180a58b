import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.calibration import calibration_curve
from sklearn.metrics import confusion_matrix, roc_auc_score, roc_curve

from benchmarks.simulated import Scored
from fairness_core.audit.case import AuditCase
from fairness_core.audit.certificate import present as certificate
from fairness_core.audit.certificate.compute import certify_model
from fairness_core.audit.certificate.options import Certifying
from fairness_core.audit.counts import Grid
from fairness_core.audit.findings.compute import audit_model
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.model import Model
from fairness_core.audit.options import Criteria
from fairness_core.audit.scores import present as scores
from fairness_core.audit.scores.compute import audit_scores
from fairness_core.audit.scores.curves import Curves
from fairness_core.audit.scores.options import Scoring
from fairness_core.audit.settings import settings_from
from fairness_core.audit.subgroups import present as subgroups
from fairness_core.audit.subgroups.compute import search_model
from fairness_core.audit.subgroups.options import Searching
from fairness_core.base.errors import InputError
from fairness_core.render.blocks import Chart, Sheet
from fairness_core.stats.auc import area_limits, areas_differ, delong
from fairness_core.tables import open_table
from sample_data import path


def model_of(frame, **roles):
    settings = settings_from(None, {"group": "g", "score": "s", "label": "y"} | roles)
    return AuditCase(open_table(frame), settings, sweeping=True).model()


def scored(model, metric=None, **criteria):
    result = audit_scores(model, Criteria(**criteria), Scoring(metric=metric))
    return result, result.audits[0]


def sample(size=600, decimals=2, seed=0):
    random = np.random.default_rng(seed)
    score = random.random(size)
    groups = random.choice(["a", "b", "c", ""], size, p=[0.45, 0.3, 0.2, 0.05])
    labels, weights = (random.random(size) < score).astype(int), random.uniform(0.2, 4, size)
    return pd.DataFrame({"g": groups, "s": score.round(decimals), "y": labels, "w": weights})


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("decimals", [1, 6])
def test_counts_and_areas_are_scikit_learns(weight, decimals):
    frame = sample(decimals=decimals)
    curves = Curves(model_of(frame, weight=weight), 0)
    sweep, weights = curves.sweep, frame.w if weight else frame.w * 0 + 1
    assert sweep.complete == (decimals == 1)
    for place in range(0, len(sweep.thresholds), max(len(sweep.thresholds) // 5, 1)):
        everyone = confusion_matrix(frame.y, frame.s >= sweep.thresholds[place], sample_weight=weights)
        assert sweep.overall[place] == pytest.approx(everyone.ravel())
    for group, name in enumerate("abc"):
        own = frame[frame.g == name]
        fpr, tpr, cuts = roc_curve(own.y, own.s, sample_weight=weights[own.index], drop_intermediate=False)
        same = (cuts >= sweep.thresholds[:, None]).sum(axis=1) - 1
        assert METRICS["fpr"].value(sweep.counts[:, group]) == pytest.approx(fpr[same])
        assert METRICS["tpr"].value(sweep.counts[:, group]) == pytest.approx(tpr[same])
        expected = roc_auc_score(own.y, own.s, sample_weight=weights[own.index])
        assert curves.areas[0][group] == pytest.approx(expected)


def test_the_standard_error_is_delongs_by_its_definition():
    frame = sample(decimals=1)
    _, errors = Curves(model_of(frame), 0).areas
    for error, name in zip(errors, "abc", strict=True):
        own = frame[frame.g == name]
        wins = (np.sign(own.s[own.y == 1].to_numpy()[:, None] - own.s[own.y == 0].to_numpy()) + 1) / 2
        variance = sum(wins.mean(axis=axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))
        assert error == pytest.approx(variance**0.5)


def test_auc_intervals_cover_and_like_groups_are_rarely_told_apart():
    random, label, areas = np.random.default_rng(0), np.arange(80) % 2, []
    for _ in range(1500):
        score = random.normal(1.5 * label)
        order = np.argsort(score)
        areas.append(delong(score[order], label[order]))
    value, error = np.transpose(areas)
    _, low, high = area_limits(value, error, 0.025)
    truth = 0.85558  # Φ(1.5 / √2)
    assert 0.93 < np.mean((low < truth) & (truth < high)) < 0.975
    fives = zip(value.reshape(-1, 5), error.reshape(-1, 5), strict=True)
    assert np.mean([areas_differ(*five, 0.05) is not None for five in fives]) <= 0.05
    assert areas_differ(np.array([0.7, np.nan, 0.9]), np.array([0.01, np.nan, 0.01]), 0.05) == (2, 0)


def test_perfect_or_one_sided_groups_get_no_interval():
    frame = pd.DataFrame({"g": [*"aaaabb"], "s": [1, 2, 3, 4, 1, 2], "y": [0, 0, 1, 1, 1, 1]})
    *_, sheet = scores.ranking(*scored(model_of(frame)))
    assert sheet.as_text()[["AUC", "Low"]].to_numpy().tolist() == [["1.000", "undefined"], ["undefined"] * 2]


def test_copies_of_a_persons_row_add_no_certainty():
    frame = sample().assign(id=range(600))
    once, copied = (Curves(model_of(f, person="id"), 0) for f in (frame, pd.concat([frame] * 4)))
    assert copied.areas[1] == pytest.approx(once.areas[1])
    assert once.areas[1] == pytest.approx(Curves(model_of(frame), 0).areas[1], rel=0.02)
    assert np.array(copied.calibration.rates(0.05)) == pytest.approx(np.array(once.calibration.rates(0.05)))


@pytest.mark.parametrize("many_scores", [False, True])
def test_counts_give_what_their_rows_give(many_scores):
    counts = pd.read_csv(path("compas_decile_counts.csv")).set_axis(["g", "sex", "s", "y", "n"], axis=1)
    if many_scores:
        counts = sample(900, 6).assign(n=np.arange(900) % 5)
    rows = counts.loc[counts.index.repeat(counts.n)].sample(frac=1, random_state=0)
    one, other = (
        scores.present(scored(m, threshold=0.5)[0]) for m in (model_of(counts, count="n"), model_of(rows))
    )
    for mine, theirs in zip(one, other, strict=True):
        if isinstance(mine, Sheet):
            pd.testing.assert_frame_equal(mine.frame, theirs.frame)
        elif isinstance(mine, Chart):
            for trace, twin in zip(mine.figure.data, theirs.figure.data, strict=True):
                np.testing.assert_allclose(*(np.array([t.x, t.y], dtype=float) for t in (trace, twin)))
        else:
            assert mine == theirs


def test_every_bps_curve_and_band_is_the_audits_at_that_threshold():
    model = model_of(sample())
    curves = Curves(model, 0)
    sweep, criteria = curves.sweep, Criteria(alpha=0.1, min_share=0.27)
    compared = curves.compared(criteria)
    assert compared.tolist() == [True, True, False]
    for place in (20, 50, 70):
        (audit,) = audit_model(model, criteria.replaced({"threshold": sweep.thresholds[place]})).audits
        for name, parity in audit.parity.items():
            drawn = (sweep.bps(METRICS[name], compared), *sweep.band(METRICS[name], compared, 0.1))
            assert [line[place] for line in drawn] == pytest.approx([parity.bps, parity.low, parity.high])


def test_calibration_is_scikit_learns():
    frame = sample(1001, 9).assign(g="a")
    frame = frame.drop(frame.s.idxmax())
    calibration = Curves(model_of(frame), 0).calibration
    rate, score = calibration_curve(frame.y, frame.s, n_bins=10, strategy="quantile")
    assert calibration.rates(0.05).value[:, 0] == pytest.approx(rate)
    assert calibration.score[:, 0] == pytest.approx(score)


@pytest.mark.parametrize(
    ("bias", "says"),
    [(0, "too high or too low for any group"), (0.3, "underestimates how often the group “b” is")],
)
def test_groups_with_different_scores_are_miscalibrated_only_if_they_are(bias, says):
    random = np.random.default_rng(0)
    in_b = random.random(400_000) < 0.2
    score = random.normal(2.5 * in_b)
    label = random.random(len(score)) < expit(score - 2 + bias * in_b)
    model = model_of(pd.DataFrame({"g": np.where(in_b, "b", "a"), "s": score, "y": label}))
    assert says in scores.calibration(*scored(model))[0].headline


@pytest.mark.parametrize("outlier", [1, 1e9])
def test_the_histogram_holds_everyone_in_bars_that_show_the_bulk(outlier):
    frame = sample()
    frame.loc[0, "s"] = outlier
    histogram = Curves(model_of(frame), 0).histogram
    assert histogram.trimmed == (outlier > 1)
    own = frame.s[frame.g == "b"].clip(*histogram.edges[[0, -1]])
    assert histogram.shares[:, 1] == pytest.approx(np.histogram(own, histogram.edges)[0] / len(own))
    assert histogram.shares.max() < 0.2


def test_a_new_threshold_never_goes_back_to_the_rows():
    def after_a_move(spoil):
        model = Model(Grid(Scored((0, 0.5)).people(3000, 0)), "score", sweeping=True)
        scored(model, "fpr", threshold=0.2)
        if spoil:
            for column in (model.score, model.people.label, model.grid.cell, model.sorted_scores.slots):
                column[:] = 0
        criteria = Criteria(threshold=1)
        return (
            scored(model, "fpr", threshold=1)[0].to_dict(),
            audit_model(model, criteria).audits,
            subgroups.finding(search_model(model, criteria, Searching(metric="fpr"))),
        )

    assert after_a_move(spoil=True) == after_a_move(spoil=False)


@pytest.mark.parametrize("seed", range(30))
def test_scraps_of_data_end_in_words_or_a_clear_error(seed):
    random = np.random.default_rng(seed)
    size = random.choice([1, 2, 5, 30, 120])
    frame = pd.DataFrame(
        {
            "g": ["a", *random.choice(["a", "<b>", ""], size - 1)],
            "h": ["x", *random.choice(["x", "y"], size - 1)],
            "s": random.choice(random.normal(size=random.choice([1, 2, 100])), size)
            * random.choice([1e-9, 1e12]),
            "y": (random.random(size) < random.choice([0, 0.5, 0.5, 1])).astype(int),
            "n": random.integers(1, random.choice([4, 10**9]), size),
            "id": random.integers(9, size=size),
        }
    )
    roles = [{}, {"count": "n"}, {"weight": "n"}, {"person": "id"}, {"person": "id", "count": "n"}][seed % 5]
    model, criteria = model_of(frame, group=["g", "h"], **roles), Criteria(threshold="median")
    metric = list(METRICS)[seed % len(METRICS)]
    results = [scored(model, threshold="median")[0], search_model(model, criteria, Searching(metric=metric))]
    blocks = [*scores.present(results[0]), *subgroups.present(results[1])]
    try:
        certifying = Certifying(by="h", require={metric: 30}, per_group=seed % 2)
        results.append(certify_model(model, criteria, certifying))
        blocks += certificate.present(results[-1])
    except InputError as error:
        assert error.cure
    for result in results:
        assert repr(result) and json.dumps(result.to_dict(), allow_nan=False)
    words = " ".join(
        str(b.as_text().to_numpy() if isinstance(b, Sheet) else b) for b in blocks if not isinstance(b, Chart)
    )
    assert "nan" not in words and "None" not in words
    assert not any("<b>" in (t.name or "") for b in blocks if isinstance(b, Chart) for t in b.figure.data)


def test_the_command_gives_scikit_learns_auc_and_calibration(evenhand_json, tmp_path):
    frame = sample(1001, 9).assign(h="all")
    frame = frame.drop(frame.s.idxmax())
    frame.to_csv(file := tmp_path / "scores.csv", index=False)
    found = evenhand_json("scores", file, "--group", "g", "--group", "h", "--score", "s", "--label", "y")
    by_g, (everyone,) = (one["groups"] for one in found["audits"])
    expected = [roc_auc_score(part.y, part.s) for name, part in frame.groupby("g") if name]
    assert [group["auc"]["value"] for group in by_g] == pytest.approx(expected)
    rate, score = calibration_curve(frame.y, frame.s, n_bins=10, strategy="quantile")
    assert [band["rate"]["value"] for band in everyone["calibration"]] == pytest.approx(rate)
    assert [band["score"] for band in everyone["calibration"]] == pytest.approx(score)
