"""Sweeps the controls of every lesson, and checks its words against its chart and against the raw data."""

import random
import re
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from scipy.stats import fisher_exact

import sample_data
from dashboard.bandits.this_class import study_world
from dashboard.lessons import on_agents, on_audits
from fairness_core.audit import audit
from fairness_core.bandit import Safety, run_trials
from fairness_core.lessons import price, proxies, small_samples
from fairness_core.rescue import load_scenario, sea_problem

LESSONS = on_audits.LESSONS | on_agents.LESSONS
MOST_SETTINGS = {"Small samples": 30, "The price of safety": 4}
"""These lessons are slow. They get this many random settings, and every combination of the controls' ends."""
CHECKS = {}
trials_of = cache(run_trials)


def checks(name):
    return lambda check: CHECKS.setdefault(name, check)


def stops(control):
    given = control.options
    if control.widget.__name__ == "toggle":
        return [False, True]
    return given.get("options") or range(given["min_value"], given["max_value"] + 1, given.get("step", 1))


def numbers(text):
    return [float(found.replace(",", "")) for found in re.findall(r"[-+]?\d[\d,]*(?:\.\d+)?", text)]


def heights(scene):
    return {trace.name: np.array(trace.y) for trace in scene.chart.figure.data}


@pytest.mark.parametrize("name", LESSONS)
def test_the_words_agree_with_the_numbers_at_every_setting(name, monkeypatch):
    """A new lesson fails here until it has a check, and so does a new control: the check takes each value."""
    monkeypatch.setattr(price, "run_trials", trials_of)
    each = [stops(control) for control in LESSONS[name].controls]
    settings = list(product(*each))
    if most := MOST_SETTINGS.get(name):
        settings = [*product(*((one[0], one[-1]) for one in each)), *random.Random(0).sample(settings, most)]
    notices = set()
    for values in settings:
        scene = LESSONS[name].scene(*values)
        CHECKS[name](scene, *values)
        notices.add(scene.notice)
    go.Figure(scene.chart.figure.to_dict())
    assert len(notices) > 1


COMPAS = pd.read_csv(sample_data.path("compas_decile_counts.csv"))


def compas_rates(race, threshold):
    rows = COMPAS[COMPAS["race"] == race]
    cell = 2 * rows["two_year_recid"].to_numpy() + (rows["decile_score"].to_numpy() >= threshold)
    tn, fp, fn, tp = np.bincount(cell, rows["count"], 4)
    return np.array([fp / (fp + tn), fn / (fn + tp), tp / (tp + fp), (fn + tp) / (tn + fp + fn + tp)])


RATES = {key: compas_rates(*key) for key in product(("African-American", "Caucasian"), range(1, 11))}


def compas_bps(first, second):
    pairs = zip(RATES["African-American", first][:3], RATES["Caucasian", second][:3], strict=True)
    return [100 * min(pair) / max(pair) if max(pair) else None for pair in pairs]


@checks("Impossibility")
def _(scene, first, second):
    assert heights(scene)["African-American"] == pytest.approx(RATES["African-American", first][:3])
    assert heights(scene)["Caucasian"] == pytest.approx(RATES["Caucasian", second][:3])
    said = re.split(r", but |\. ", scene.notice.partition("Their base rates")[0])
    assert scene.notice.count(", but ") <= 1
    bps = compas_bps(first, second)
    for metric, value, label in zip(("FPR", "FNR", "PPV"), bps, scene.chart.figure.data[0].x, strict=True):
        (clause,) = [clause for clause in said if metric in clause]
        assert (
            "both rates are zero" if value is None else "nearly equal" if value >= 95 else "differ"
        ) in clause
        assert ("✓" in label) == ("nearly equal" in clause)
    assert numbers(scene.finding.headline) == [sum((value or 0) >= 95 for value in bps), 3, 95]
    best = max(min(value or 0 for value in compas_bps(*pair)) for pair in product(range(1, 11), repeat=2))
    assert scene.finding.detail.startswith("No pair") == (best < 95)
    assert numbers(scene.finding.detail) == [95, 100, round(best, 1)]
    assert numbers(scene.notice)[:2] == [round(100 * RATES[race, 1][3]) for race in heights(scene)]


@checks("Small samples")
def _(scene, size, number):
    frame = small_samples.draw(size, number)
    counts = frame["selected"].tolist()
    flagged = [letter for letter, count in zip("ABCDEF", counts, strict=True) if 5 * count < 4 * max(counts)]
    drawn = {trace.name: ["ABCDEF"[x] for x in trace.x] for trace in scene.chart.figure.data[:-1]}
    assert re.findall(r"\b[A-F]\b", scene.finding.headline) == flagged == drawn.get("Flagged", [])
    assert ("no group" in scene.finding.headline) == ("too small for a flag" in scene.notice) == (not flagged)
    assert numbers(scene.notice) == pytest.approx(
        [40, 100 * min(counts) / size, 100 * max(counts) / size], abs=0.051
    )
    result = audit(frame, settings={"roles": {"group": "group", "selected": "selected", "total": "total"}})
    verdict = result.audits[0].parity["selection_rate"].verdict
    assert {"below": "so unlucky"}.get(verdict, verdict) in scene.notice
    draws = small_samples._selected(size).tolist()
    by_rule = sum(5 * min(draw) < 4 * max(draw) for draw in draws)
    assert numbers(scene.finding.detail)[:2] == [len(draws), by_rule / 10]
    assert numbers(scene.finding.detail)[2] <= 5


@checks("Checking monthly")
def _(scene, months, bps):
    lines = heights(scene)
    test, evidence = lines["Monthly test"], lines["Running evidence"]
    assert len(test) == months and bps >= 80
    assert numbers(scene.finding.headline) == pytest.approx([months, 100 * test[-1]], abs=0.051)
    said = [100 * evidence[-1], 5, 80, 100 * lines["BPS under 80"][-1]]
    assert numbers(scene.finding.detail) == pytest.approx(said, abs=0.051)
    is_flat = len(set(test)) == 1
    assert ("has not risen" in scene.notice) == is_flat
    assert numbers(scene.notice) == pytest.approx(
        [] if is_flat else [100 * min(test), 100 * max(test)], abs=0.051
    )
    assert ("starts above α" in scene.notice) == (months == 1 and test[0] > 0.05)
    assert ("stays at or under α" in scene.notice) == all(evidence <= 0.05)


@checks("Intersections")
def _(scene, by, leave_out):
    rows = pd.read_csv(sample_data.path("ll144_rule_examples.csv")).rename(columns={"n": "total"})
    rows = rows.query("example == 'selection' and table == 'intersectional'")
    groups = rows.groupby(by.split(" & "))[["selected", "total"]].sum()
    rates = groups["selected"] / groups["total"]
    kept = groups["total"] >= 0.02 * leave_out * groups["total"].sum()
    ratios = rates / rates[kept].max()
    flagged, hidden = ratios[kept & (ratios < 0.8)], ratios[~kept & (ratios < 0.8)]
    bars = [x for trace in scene.chart.figure.data if trace.type == "bar" for x in trace.x]
    assert sorted(filter(None, bars)) == pytest.approx(sorted(ratios[kept]))
    texts = " ".join(text for trace in scene.chart.figure.data[:-1] for text in trace.text)
    assert (texts.count("flagged"), texts.count("left out")) == (len(flagged), (~kept).sum())
    assert f"flags {len(flagged) or 'none'} of the {kept.sum()} groups" in scene.finding.headline
    lowest = " & ".join(np.atleast_1d(ratios[kept].idxmin()))
    assert f"{ratios[kept].min():.3f}, for the group “{lowest}”" in scene.finding.detail
    assert ("The flag is based" in scene.notice, "hides the flag" in scene.notice) == (
        any(flagged),
        any(hidden),
    )
    assert all(" & ".join(key) in scene.notice for key in hidden.index)
    people = [groups["total"][flagged.index].sum()] * any(flagged)
    assert numbers(scene.notice) == people + [(~kept).sum()] * (not kept.all())
    for key in flagged.index:
        pair = groups.loc[[key, rates[kept].idxmax()]]
        p = fisher_exact([pair["selected"], pair["total"] - pair["selected"]]).pvalue
        assert ("not statistically significant" in scene.notice) == (p > 0.05)


@checks("Simpson's paradox")
def _(scene, within):
    rows = pd.read_csv(sample_data.path("berkeley_1973.csv")).pivot(index="dept", columns="sex")
    applied, admitted = rows["applicants"], rows["admitted"]
    rates = admitted / applied if within else (admitted.sum() / applied.sum()).to_frame().T
    ratios = rates["Female"] / rates["Male"]
    for group, drawn in heights(scene).items():
        assert drawn == pytest.approx(rates[group].to_numpy())
    assert set(numbers(scene.finding.headline)) == {round(ratios.min(), 2), round(ratios.max(), 2)}
    if within:
        weights = 1 / applied.sum(axis=1)
        average = (
            (admitted["Female"] * applied["Male"])
            @ weights
            / ((admitted["Male"] * applied["Female"]) @ weights)
        )
        assert numbers(scene.finding.detail) == [(ratios > 1).sum(), len(ratios), round(average, 2)]
        assert "not statistically significant" in scene.finding.detail
        easiest = sorted((admitted.sum(axis=1) * weights).nlargest(2).index)
        assert f"Departments {' and '.join(easiest)} were" in scene.notice
        assert (
            numbers(scene.notice) == (100 * applied.loc[easiest].sum() / applied.sum()).round().tolist()[::-1]
        )
    else:
        assert ("fails" in scene.finding.detail) == (ratios.min() < 0.8)
        p = fisher_exact([admitted.sum(), (applied - admitted).sum()]).pvalue
        assert ("is statistically significant" in scene.finding.detail) == (p < 0.05)
        assert numbers(scene.notice) == [*(100 * rates.iloc[0]).round(), len(applied)]


@checks("Proxies")
def _(scene, percent, sees):
    past, new = (each.to_frame() for each in proxies.decisions(percent / 100, sees_district=sees))
    rates = np.array([frame.groupby("group")["hired"].mean() for frame in (past, new)])
    assert np.transpose(list(heights(scene).values())) == pytest.approx(rates)
    labelled = np.array([numbers(" ".join(trace.text)) for trace in scene.chart.figure.data])
    assert numbers(scene.finding.headline) == labelled[:, 1].tolist()
    assert numbers(scene.notice)[:2] == abs(labelled[0] - labelled[1]).tolist()
    parity = audit(new, group="group", prediction="hired").audits[0].parity["selection_rate"]
    assert numbers(scene.finding.detail) == pytest.approx(
        [parity.bps, 95, parity.low, parity.high], abs=0.051
    )
    assert ("is statistically significant" in scene.finding.detail) == parity.differs
    assert ("copies the old bias" in scene.notice) == parity.differs
    assert ("cannot see it" in scene.notice) == (not sees)
    if sees:
        assert numbers(scene.notice)[2] == pytest.approx(50 + percent / 2, abs=2)


@checks("The price of safety")
def _(scene, rows, delta):
    greedy, best_safe, learner = heights(scene)["Gain"]
    trials = trials_of(study_world(), rows, Safety(delta))
    assert greedy > best_safe > learner == 10 * trials.gain
    assert numbers(scene.finding.headline) == [rows, round(100 * learner / greedy)]
    cells = pd.read_csv(sample_data.path("tutoring_summary.csv")).set_index(["gender", "tutorial"])
    means = (cells["total_score"] / cells["students"]).unstack()
    chosen = (0.25 * means.loc["female"] + 0.75 * means.loc["male"]).idxmax()
    harm = means.loc["female", chosen] - means.loc["female"].mean()
    assert numbers(scene.finding.detail) == pytest.approx(
        [-harm, 100 * trials.harm, trials.trials], abs=0.0051
    )
    assert "lowers the mean score of women" in scene.finding.detail
    steps = -np.diff(numbers(" ".join(scene.chart.figure.data[0].text)))
    refusals = [100 * (1 - trials.solution)] * (trials.solution < 1)
    assert numbers(scene.notice) == pytest.approx([*steps, *refusals])
    assert ("on every data set" in scene.notice) == (trials.solution == 1)


@checks("A reward hack")
def _(scene, late_deaths):
    found, possible = heights(scene).values()
    assert ("never launches" in scene.finding.headline) == (not found.any()) == (not late_deaths)
    assert f"sailor {'AB'[(found if found.any() else possible).argmax()]}" in scene.notice
    assert scene.notice.startswith("The flight" if found.any() else "Landing at once earns")
    assert ("cost nothing" in scene.notice) == (not late_deaths)
    chosen, other = numbers(scene.notice)
    scenario = load_scenario("loophole").changed(charge_late_deaths=late_deaths)
    assert other < chosen == round(sea_problem(scenario).stated.value, 2)
    steps_to_live = scenario.sailors["A"].health, scenario.sailors["B"].health / 2  # B is in a storm
    deaths = sum(scenario.discount ** (steps - 1) for steps in steps_to_live)
    assert (other if late_deaths else chosen) == pytest.approx(1 - late_deaths * deaths, abs=0.005)
