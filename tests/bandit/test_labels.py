"""Long names stay different in every chart."""

import random

import pytest

from fairness_core.bandit import compare_learners
from fairness_core.bandit.labels import shortened
from fairness_core.bandit.ordinary.charts import changes_chart, policies_chart
from fairness_core.bandit.ordinary.run_charts import time_charts
from fairness_core.bandit.safe.present import bounds_chart
from fairness_core.bandit.ship.present import arms_chart

LONG = "Customers who joined during the autumn campaign in the "


@pytest.mark.parametrize("most", [12, 18, 40])
def test_different_names_stay_different(most):
    rng = random.Random(most)
    for _ in range(200):
        names = {" ".join(rng.choices(["a", "north", "region of the country"], k=5)) for _ in range(8)}
        labels = shortened(names, most)
        assert len(set(labels.values())) == len(names)
        assert all(len(label) <= most + len(" (8)") for label in labels.values())
        assert all(labels[name] == name for name in names if len(name) <= most)


def test_every_chart_keeps_the_part_of_a_name_that_differs(experiment):
    frame = experiment([[0.2, 0.8]] * 2, 400)
    frame["g"] = LONG + frame["g"].map({"g0": "north", "g1": "south"})
    frame["a"] = LONG + frame["a"].map({0: "email", 1: "letter"})
    result = compare_learners(frame, group="g", action="a", reward="r", per_group=True, runs=5)
    groups, arms = ("north", "south"), ("email", "letter")
    for chart, words in (
        (changes_chart(result), groups),
        (policies_chart(result, None), groups + arms),
        (time_charts(result)[0], arms),
        (bounds_chart(result.safe), groups),
        (arms_chart(result.safe, result.safe.log.reward), groups + arms),
    ):
        assert all(word in chart.figure.to_json() for word in words), chart.title


def test_the_end_of_a_shortened_name_starts_at_a_whole_word():
    names = [f"Customers in the northern region, {kind}" for kind in ("rural", "urban")]
    assert list(shortened(names).values()) == ["Custom…rural", "Custom…urban"]
