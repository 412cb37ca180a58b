"""A model that never sees the group, trained on synthetic decisions that were biased against one."""

import numpy as np
import pandas as pd

PEOPLE = 10_000
_PREJUDICE = 1.0


def decisions(segregation: float, *, sees_district: bool) -> pd.DataFrame:
    """The groups have the same merit. At a `segregation` of 1 each lives in a district of its own."""
    from sklearn.linear_model import LogisticRegression

    random = np.random.default_rng(0)
    is_b = random.random(2 * PEOPLE) < 0.5
    merit = random.normal(size=2 * PEOPLE)
    in_east = random.random(2 * PEOPLE) < 0.5 + np.where(is_b, 0.5, -0.5) * segregation
    was_hired = merit - _PREJUDICE * (is_b - 0.5) + random.normal(0, 0.5, 2 * PEOPLE) > 0
    features = np.column_stack([merit, in_east * sees_district])
    past, new = slice(PEOPLE), slice(PEOPLE, None)
    hired = LogisticRegression().fit(features[past], was_hired[past]).predict(features[new])
    return pd.DataFrame(
        {
            "group": np.where(is_b[new], "Group B", "Group A"),
            "district": np.where(in_east[new], "East", "West"),
            "hired": hired.astype(int),
        }
    )
