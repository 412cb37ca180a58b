import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def events():
    """Makes random histories, in which `y` is noise."""

    def make(people=60, length=6, seed=0):
        random = np.random.default_rng(seed)
        person = np.repeat(np.arange(people), length)
        return pd.DataFrame(
            {
                "id": person,
                "t": np.tile(np.arange(length), people),
                "g": random.choice(["a", "b"], people)[person],
                "x": random.normal(size=len(person)).round(3),
                "kind": random.choice(["red", "green", "blue"], len(person)),
                "y": random.integers(2, size=len(person)),
            }
        )

    return make


@pytest.fixture
def roles():
    return {"person": "id", "time": "t", "group": "g", "label": "y", "feature": ["x", "kind"]}
