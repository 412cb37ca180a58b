"""What the choice among many models, or many history windows, states."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.confidence.claim import Claim
from benchmarks.simulated import attribute
from fairness_core.audit.comparison.choice import Choice
from fairness_core.audit.comparison.compute import compare_models, contenders
from fairness_core.audit.counts import Grid
from fairness_core.audit.options import Criteria, Ranking
from fairness_core.audit.people import People
from fairness_core.history import compare_windows
from fairness_core.history.comparison import HeldOutScores
from fairness_core.history.options import Design, Training
from fairness_core.history.records import Records, read_records
from fairness_core.history.training import held_out
from fairness_core.tables import open_table

Random = np.random.Generator
RATES = np.array([0.5, 0.5 * 0.795])
TRUE_BPS = 79.5
REQUIRED = Criteria(require={"selection_rate": 80})
ANY_ACCURACY = Ranking(tolerance=1)


def _models(count: int, random: Random) -> Choice:
    """Independent models of 4,000 people, each with a true BPS of 79.5."""
    group = np.arange(4_000) % 2
    decisions = {
        f"m{model}": (random.random(len(group)) < RATES[group]).astype(np.int8) for model in range(count)
    }
    models = contenders(Grid(People((attribute("group", group, 2),), decisions=decisions)))
    return compare_models(models, REQUIRED, ANY_ACCURACY).choice


@cache
def _records() -> tuple[Records, Training, np.ndarray]:
    person = np.repeat(np.arange(3_000), 4)
    events = {"id": person, "t": np.tile(np.arange(4), 3_000), "g": person % 2, "y": person // 2 % 2}
    frame = pd.DataFrame(events | {"x": np.arange(len(person)) % 7})
    records = read_records(open_table(frame), Design(person="id", time="t", group=("g",), label="y"))
    training = Training(repeats=2)
    tested = np.concatenate([np.flatnonzero(held_out(records.person, training, repeat)) for repeat in (0, 1)])
    return records, training, tested


def _windows(count: int, random: Random) -> Choice:
    """As `_models`, but each person has a rate of their own, four records, and a place in several repeats."""
    records, training, tested = _records()
    mean = RATES[records.groups[0].codes[::4]]
    scores = {
        window: 1.0 * (random.random(len(records)) < random.beta(mean, 1 - mean)[records.person])[tested]
        for window in range(count)
    }
    return HeldOutScores(records, training, scores, {}).compare(REQUIRED, ANY_ACCURACY).choice


def _is_selected(choose: Callable[[Random], Choice], random: Random) -> bool:
    return choose(random).selected is not None


def _any_interval_misses(choose: Callable[[Random], Choice], random: Random) -> bool:
    return any(s.worst and not s.worst.low <= TRUE_BPS <= s.worst.high for s in choose(random).standings)


def worst_of_many(random: Random) -> bool:
    """One model, ranked on two metrics over three attributes and their intersection."""
    size = 3_000
    columns, label = random.integers(2, size=(3, size)), random.integers(2, size=size).astype(np.int8)
    errors = 0.4 * 0.8 ** columns.sum(axis=0)
    attributes = tuple(attribute(f"a{place}", codes, 2) for place, codes in enumerate(columns))
    people = People(attributes, decisions={"model": label ^ (random.random(size) < errors)}, label=label)
    (standing,) = compare_models(
        contenders(Grid(people)), Criteria(), Ranking(metric=("fpr", "fnr"))
    ).choice.standings
    assert standing.worst
    return not standing.worst.low <= 100 * 0.8**3 <= standing.worst.high


def trained(random: Random) -> bool:
    """A whole history run. The truth is the FPR BPS of the model that endless data would give: x >= 0."""
    person = np.repeat(np.arange(600), 5)
    x = 0.4 * (person % 2) + 0.8 * random.normal(size=600)[person] + 0.6 * random.normal(size=len(person))
    events = {"id": person, "t": np.arange(len(person)), "g": person % 2, "x": x}
    frame = pd.DataFrame(events | {"y": random.random(len(x)) < expit(2 * x)})
    roles: dict[str, Any] = {"person": "id", "time": "t", "group": "g", "label": "y", "feature": "x"}
    found = compare_windows(frame, **roles, window=0, jobs=1).models[0].audits[0].parity["fpr"]
    grid = np.arange(-8, 8, 0.001) + 0.0005
    negatives = np.exp(-((grid - [[0], [0.4]]) ** 2) / 2) * expit(-2 * grid)
    rates = negatives[:, grid >= 0].sum(axis=1) / negatives.sum(axis=1)
    return not found.low <= 100 * rates.min() / rates.max() <= found.high


_MODELS, _WINDOWS = partial(_models, 30), partial(_windows, 8)
_SELECTED, _AT_ONCE = "The model selected meets the requirement", "Every model's interval at once"
CLAIMS = (
    Claim(_SELECTED, "30 models", partial(_is_selected, _MODELS), runs=400, quick_runs=80),
    Claim(_SELECTED, "8 history windows", partial(_is_selected, _WINDOWS), runs=200, quick_runs=15),
    Claim(_AT_ONCE, "30 models", partial(_any_interval_misses, _MODELS), runs=400, quick_runs=30),
    Claim(_AT_ONCE, "8 history windows", partial(_any_interval_misses, _WINDOWS), runs=200, quick_runs=15),
    Claim(
        "The interval of a trained window's BPS", "600 people, 10 repeats", trained, runs=400, quick_runs=15
    ),
    Claim("The interval of a worst BPS", "3 attributes, 2 metrics", worst_of_many, runs=300, quick_runs=20),
)
