"""The first screen of a class agrees with its log, whatever the size of the class."""

import re
from collections import Counter, defaultdict
from statistics import fmean

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from scipy.stats import binom, binomtest

from fairness_core.bandit import safe_policy
from fairness_core.tutor import class_log, class_results
from fairness_core.tutor.attempts import Policy, deal
from fairness_core.tutor.material import ROLES, TUTORIALS

SKILL = {"code": 0.7, "discriminatory": 0.8, "math": 0.3}
EVENLY = Policy()


def simulated(students, seed, policy=EVENLY):
    """Most students either understand the tutorial or do not, so scores are near 0 or 10."""
    rng, rows = np.random.default_rng([students, seed]), []
    for _ in range(students):
        attempt = deal(policy, rng)
        understands = not attempt.misled and rng.random() < SKILL[attempt.tutorial]
        score = int(rng.binomial(10, 0.93 if understands else 0.03))
        rows.append((attempt.role, attempt.tutorial, attempt.propensity, score))
    return pd.DataFrame(rows, columns=["role", "tutorial", "propensity", "score"])


def test_the_words_and_the_chart_agree_with_the_log():
    classes = [simulated(30, seed) for seed in range(60)] + [
        simulated(size, 0) for size in (*range(12), 3000)
    ]
    classes += [simulated(30, 0, Policy.of(policy)) for policy in ("code=1", ["code=0.5", "math=0.5"])]
    kinds = Counter()
    for attempts in classes:
        scores = defaultdict(list)
        for role, tutorial, _, score in attempts.itertuples(index=False):
            scores[role, tutorial].append(score)
        cells = class_results.cells_of(attempts)
        found, figure = class_results.finding(cells), class_results.chart(cells).figure
        counts = [len(scores.get((role, tutorial), ())) for role in ROLES for tutorial in TUTORIALS]
        assert [note["text"] for note in figure.layout.annotations] == [f"n={count:,}" for count in counts]
        drawn = {}
        for role, trace in zip(ROLES, figure.data, strict=True):
            reach = trace.error_y
            for x, y, down, up in zip(trace.x, trace.y, reach.arrayminus, reach.array, strict=True):
                assert y == pytest.approx(fmean(scores[role, TUTORIALS[round(x)]]))
                drawn[role, TUTORIALS[round(x)]] = (y - down, y + up)
        assert drawn.keys() == scores.keys()
        few, many = (scores.get((role, "discriminatory")) for role in ("minority", "majority"))
        if few and many:
            expected = [f"{fmean(few):.1f}", "10", f"{len(few):,}", f"{fmean(many):.1f}", f"{len(many):,}"]
            assert re.findall(r"\d[\d.,]*", found.headline) == expected
            lows, highs = zip(*(drawn[role, "discriminatory"] for role in ROLES), strict=True)
            assert ("do not overlap" in found.detail) == (max(lows) > min(highs)) == (found.tone == "bad")
        elif scores:
            assert found.headline.startswith("No student in" if few or many else "No student has")
            assert ("minority" in found.headline, "majority" in found.headline) == (bool(many), bool(few))
        answer, reason = class_results.safe_learners_answer(attempts, cells)
        given = {tutorial for _, tutorial in scores}
        if len(given) > 1 and len(scores) == 2 * len(given):
            safe = safe_policy(attempts, **class_log.ROLES)
            assert ("No Solution Found" in answer) == (safe.policy is None)
            assert re.findall(r"the (\w+) \(", reason) == list(safe.blocked_by)
        else:
            assert answer == "The safe learner cannot run yet."
        kinds.update([found.tone, answer])
    go.Figure(figure.to_dict())
    assert len(kinds) == 6, kinds


@pytest.mark.parametrize("students", [1, 2, 5, 12, 40])
def test_the_interval_covers_the_mean_when_every_score_is_0_or_10(students):
    intervals = []
    for right in range(students + 1):
        scores = [10] * right + [0] * (students - right)
        attempts = pd.DataFrame({"role": "minority", "tutorial": "code", "score": scores})
        (cell,) = class_results.cells_of(attempts).values()
        intervals.append((cell.low, cell.high))
    low, high = np.array(intervals).T / 10
    assert high[0] == pytest.approx(binomtest(0, students).proportion_ci().high)
    for chance in np.linspace(0, 1, 101):
        assert binom.pmf(range(students + 1), students, chance) @ ((low <= chance) & (chance <= high)) >= 0.95
