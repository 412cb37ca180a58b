"""A synthetic tutoring study. `python -m sample_data.tutoring` writes tutoring_synthetic.csv again.

No row is a real student. Each cell has the size and the total score of Brockman's (2018), and scores that
are the quantiles of the beta-binomial distribution with that cell's mean and standard deviation.
"""

from typing import Any

import numpy as np
import pandas as pd

from sample_data import path

FILE = "tutoring_synthetic.csv"
QUESTIONS = 10
GROUPS = {"female": "women", "male": "men"}
ROLES: dict[str, Any] = {"group": "gender", "action": "tutorial", "reward": "score", "reward_range": (0, 10)}
"""How to read the file: `safe_policy(path(FILE), **ROLES)`."""


def study() -> pd.DataFrame:
    cells = [
        pd.DataFrame(
            {
                "gender": GROUPS[cell.gender],
                "tutorial": cell.tutorial,
                "score": _scores(cell.students, cell.total_score, cell.sd),
            }
        )
        for cell in pd.read_csv(path("tutoring_summary.csv")).itertuples()
    ]
    rows = pd.concat(cells, ignore_index=True)
    return rows.iloc[np.random.default_rng(0).permutation(len(rows))].reset_index(drop=True)


def _scores(students: int, total: int, sd: float) -> np.ndarray:
    from scipy.stats import betabinom

    mean = total / students / QUESTIONS
    correlation = (sd**2 / (QUESTIONS * mean * (1 - mean)) - 1) / (QUESTIONS - 1)
    size = 1 / correlation - 1
    scores = betabinom.ppf((np.arange(students) + 0.5) / students, QUESTIONS, mean * size, (1 - mean) * size)
    # Quantiles miss the total by a few marks, which students spread over the middle scores make up.
    missing = total - int(scores.sum())
    middle = np.flatnonzero((scores > 0) & (scores < QUESTIONS))
    scores[middle[np.linspace(0, middle.size - 1, abs(missing) + 2).astype(int)[1:-1]]] += np.sign(missing)
    return np.sort(scores).astype(int)


if __name__ == "__main__":
    study().to_csv(path(FILE), index=False, lineterminator="\n")
