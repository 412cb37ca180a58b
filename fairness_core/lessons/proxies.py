"""A model that never sees the group, trained on synthetic decisions that were biased against one group."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from fairness_core.lessons.scene import Scene, upright_bars
from fairness_core.render.blocks import Chart, Finding
from fairness_core.stats.intervals import clopper_pearson, pair_tail, parity_interval

PEOPLE = 10_000
_PREJUDICE = 1.0


class Hiring(NamedTuple):
    """Some people's groups and districts, and who was hired."""

    is_b: np.ndarray
    in_east: np.ndarray
    hired: np.ndarray

    def rates(self) -> np.ndarray:
        return np.bincount(self.is_b, self.hired) / np.bincount(self.is_b)

    def to_frame(self) -> pd.DataFrame:
        group, district = np.where(self.is_b, "Group B", "Group A"), np.where(self.in_east, "East", "West")
        return pd.DataFrame({"group": group, "district": district, "hired": self.hired.astype(int)})


def decisions(segregation: float, *, sees_district: bool) -> tuple[Hiring, Hiring]:
    """Returns the past decisions, and the model's decisions on new people.

    The groups have the same merit. At a `segregation` of 1, each group lives in its own district.
    """
    random = np.random.default_rng(0)
    is_b = random.random(2 * PEOPLE) < 0.5
    merit = random.normal(size=2 * PEOPLE)
    in_east = random.random(2 * PEOPLE) < 0.5 + np.where(is_b, 0.5, -0.5) * segregation
    was_hired = merit - _PREJUDICE * (is_b - 0.5) + random.normal(0, 0.5, 2 * PEOPLE) > 0
    features = np.column_stack([np.ones(2 * PEOPLE), merit, *[in_east] * sees_district])
    past, new = slice(PEOPLE), slice(PEOPLE, None)
    hired = features[new] @ _logistic_regression(features[past], was_hired[past]) > 0
    return Hiring(is_b[past], in_east[past], was_hired[past]), Hiring(is_b[new], in_east[new], hired)


def _logistic_regression(features: np.ndarray, outcome: np.ndarray) -> np.ndarray:
    """Returns the weights, by Newton's method. scikit-learn is too slow for a slider that a class moves."""
    weights = np.zeros(features.shape[1])
    for _ in range(8):
        chance = expit(features @ weights)
        curvature = (features.T * (chance * (1 - chance))) @ features
        weights += np.linalg.solve(curvature, (outcome - chance) @ features)
    return weights


def scene(past: Hiring, model: Hiring, *, sees_district: bool) -> Scene:
    old, new = past.rates(), model.rates()
    low, high = parity_interval(clopper_pearson(new, np.bincount(model.is_b), pair_tail(0.05, 2)))
    differs = high < 1
    finding = Finding(
        f"The model never sees the group. It hires {new[0]:.0%} of Group A and {new[1]:.0%} of Group B.",
        f"The Bias Parity Score (the lower rate as a percentage of the higher) is "
        f"{100 * new.min() / new.max():.1f}, with a 95% confidence interval of {100 * low:.1f} to "
        f"{100 * high:.1f}. The gap is {'' if differs else 'not '}statistically significant.",
        "bad" if differs else "good",
    )
    old_gap, new_gap = (abs(round(100 * a) - round(100 * b)) for a, b in (old, new))
    if not sees_district:
        cause = (
            "Here the district is the only proxy, and the model cannot see it. Real data have many proxies."
        )
    else:
        cause = (
            f"Guessing the group from the district is right for {np.mean(model.in_east == model.is_b):.0%} "
            "of people (chance is 50%). "
        ) + (
            "So the district is a proxy (a stand-in) for the group, and the model copies the old bias "
            "through it."
            if differs
            else "So the district says too little about the group to pass on a clear bias."
        )
    notice = (
        f"The gap in percentage points was {old_gap} in the past and is {new_gap} under the model. {cause}"
    )
    series = {"Group A": [old[0], new[0]], "Group B": [old[1], new[1]]}
    draw = upright_bars(["Past decisions", "The model"], series, "Hired")
    note = "The data are synthetic, and the two groups have the same merit."
    return Scene(finding, notice, Chart("Who is hired", draw, finding.headline, note))
