"""The BPS paper's results, from its printed tables: the choice of window, and what the tables imply."""

import os
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from fairness_core.audit.comparison.choice import Choice, Entry, Score, choose
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.options import Criteria, Ranking
from fairness_core.audit.parity import bps_of

TABLES = ("accuracy", "selection_rate", "fpr", "tnr", "fnr", "tpr")
"""The metrics of Tables 1 to 6."""
FIGURES: dict[int, dict[str, tuple[str, ...]]] = {
    1: {"Group 1": ("accuracy", "npv", "for"), "Group 2": ("fnr", "tpr", "treatment_equality")},
    2: {"Group 3": ("fpr", "tnr", "ppv", "fdr")},
}
_RACES = ("caucasian", "african_american")
_ROUNDING = 0.0005


@dataclass(frozen=True, eq=False)
class Published:
    """The paper's tables. `tables` has a row for each window, by metric. `rivals` is Table 7."""

    tables: dict[str, pd.DataFrame]
    rivals: pd.DataFrame

    @property
    def windows(self) -> list[int]:
        return self.tables["accuracy"].index.tolist()

    def choice(self, criteria: Criteria, ranking: Ranking) -> Choice:
        """Chooses a window from the printed BPS values, which have no intervals."""
        scores = {metric: self.scores(metric) for metric in self.tables}
        candidates = [
            Entry(str(window), accuracy, {metric: by_window[place] for metric, by_window in scores.items()})
            for place, (window, accuracy) in enumerate(self.tables["accuracy"]["overall"].items())
        ]
        return choose(
            candidates,
            metrics=ranking.metric,
            require=criteria.require,
            tolerance=ranking.tolerance,
            target=criteria.target,
        )

    def scores(self, metric: str) -> list[Score]:
        """Returns each window's BPS as printed, or else derived, with the range that rounding allows.

        A group's selection rate, FPR and TPR determine its base rate, and so its whole confusion matrix.
        """
        if metric in self.tables:
            return [Score(bps, bps, bps) for bps in self.tables[metric]["bps"].tolist()]
        rates = np.array([self.tables[name][list(_RACES)] for name in ("selection_rate", "fpr", "tpr")])
        corners = np.reshape(list(product((-_ROUNDING, _ROUNDING), repeat=6)), (-1, 3, 1, 2))
        values = [METRICS[metric].value(_cells(*moved)) for moved in rates + corners]
        bps, reach = bps_of(METRICS[metric].value(_cells(*rates))), bps_of(np.array(values))
        signs = np.sign(np.diff(values)[..., 0])
        highs = np.where(signs.min(axis=0) != signs.max(axis=0), 100, reach.max(axis=0))
        return list(map(Score, bps.tolist(), reach.min(axis=0).tolist(), highs.tolist()))


def read_published(tables: os.PathLike[str], rivals: os.PathLike[str]) -> Published:
    rows = pd.read_csv(tables).replace({"measure": {"positive_prediction_rate": "selection_rate"}})
    by_metric = rows.set_index(["measure", "history_cycles"]).sort_index()
    return Published({metric: by_metric.loc[metric] for metric in TABLES}, pd.read_csv(rivals))


def _cells(selected: np.ndarray, fpr: np.ndarray, tpr: np.ndarray) -> np.ndarray:
    base = (selected - fpr) / (tpr - fpr)
    return np.stack([(1 - base) * (1 - fpr), (1 - base) * fpr, base * (1 - tpr), base * tpr], axis=-1)
