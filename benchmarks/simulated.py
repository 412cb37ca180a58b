"""Synthetic people whose true rates are known exactly. The tests run these simulations too, more briefly."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr

from fairness_core.audit.certificate.compute import certify_model
from fairness_core.audit.certificate.options import Certifying
from fairness_core.audit.counts import Grid
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.model import Model
from fairness_core.audit.options import Criteria
from fairness_core.audit.parity import bps_of
from fairness_core.audit.people import People
from fairness_core.audit.subgroups.compute import Search, search_model
from fairness_core.audit.subgroups.options import Searching
from fairness_core.tables import Categories

WIDTHS = (2, 5, 4, 3, 4, 3)
PLANTED = {"a0": "1", "a2": "0", "a3": "2"}


def attribute(name: str, codes: np.ndarray, width: int) -> Categories:
    return Categories(name, tuple(map(str, range(width))), codes)


@dataclass(frozen=True)
class Scored:
    """Groups whose scores are normal about their `shifts`, and 2 higher for the 40% truly positive.

    With `only_cut`, scores tell only which side of it they are on, so that no other threshold is possible.
    """

    shifts: Sequence[float]
    shares: Sequence[float] | None = None
    only_cut: float | None = None

    def people(self, size: int, seed: int) -> People:
        random = np.random.default_rng([seed, 1])
        group = random.choice(len(self.shifts), size, p=self.shares)
        label = (random.random(size) < 0.4).astype(np.int8)
        score = random.normal(np.take(self.shifts, group) + 2 * label)
        if self.only_cut is not None:
            score = self.only_cut - (score < self.only_cut)
        return People((attribute("group", group, len(self.shifts)),), scores={"score": score}, label=label)

    def true_bps(self, metric: str, thresholds: float | Sequence[float]) -> float:
        cuts = np.subtract(thresholds, self.shifts)
        cells = [0.6 * ndtr(cuts), 0.6 * ndtr(-cuts), 0.4 * ndtr(cuts - 2), 0.4 * ndtr(2 - cuts)]
        return float(bps_of(METRICS[metric].value(np.column_stack(cells))))

    def certified(self, size: int, runs: int, **options: Any) -> tuple[float, float]:
        """The shares of runs that give a useful certificate, and that give one that is wrong."""
        found = wrong = 0
        for seed in range(runs):
            model = Model(Grid(self.people(size, seed)), "score")
            result = certify_model(model, Criteria(), Certifying(seed=seed, **options))
            if result.thresholds and result.candidate:
                cuts = list(result.thresholds.values())
                found += not result.candidate.useless
                wrong += any(self.true_bps(metric, cuts) < bps for metric, bps in result.required.items())
        return found / runs, wrong / runs


def decided(size: int, seed: int, planted_errors: float = 0.2) -> People:
    """Six attributes. Decisions are wrong for 20% of people, or for `planted_errors` of those `PLANTED`."""
    random = np.random.default_rng([seed, 2])
    columns = {f"a{place}": random.integers(width, size=size) for place, width in enumerate(WIDTHS)}
    inside = np.all([columns[name] == int(value) for name, value in PLANTED.items()], axis=0)
    label = (random.random(size) < 0.4).astype(np.int8)
    is_wrong = random.random(size) < np.where(inside, planted_errors, 0.2)
    attributes = tuple(map(attribute, columns, columns.values(), WIDTHS))
    return People(attributes, decisions={"decision": label ^ is_wrong}, label=label)


def searches(
    size: int, runs: int, metric: str, planted_errors: float = 0.2, alpha: float = 0.05
) -> list[Search]:
    return [
        search_model(
            Model(Grid(decided(size, seed, planted_errors)), "decision"),
            Criteria(alpha=alpha),
            Searching(metric=metric, seed=seed),
        )
        for seed in range(runs)
    ]
