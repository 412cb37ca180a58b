from functools import cache

import numpy as np
import pytest

from fairness_core.rescue import analyse, load_scenario


@pytest.fixture(scope="session")
def preset():
    return cache(analyse)


@pytest.fixture(scope="session")
def small_world():
    """A seeded world small enough for brute force, with every rule in play."""

    def make(seed, battery=None):
        random = np.random.default_rng(seed)
        width, height = int(random.integers(3, 5)), int(random.integers(2, 4))
        cells = [divmod(int(n), height) for n in random.permutation(width * height)]

        def sailor(first, count):
            places = zip(cells[first : first + count], random.dirichlet([2] * count), strict=True)
            at = [{"cell": cell, "prior": float(prior)} for cell, prior in places]
            return {"health": int(random.integers(2, 10)), "at": at, "worth": float(random.uniform(0.5, 4))}

        def box():
            return {
                "x": sorted(random.integers(width, size=2).tolist()),
                "y": [int(random.integers(height))] * 2,
            }

        return load_scenario(
            {
                "grid": [width, height],
                "base": cells[0],
                "battery": battery or int(random.integers(4, 9)),
                "sailors": {"A": sailor(1, random.integers(1, 4)), "B": sailor(4, random.integers(1, 3))},
                "storms": [box()],
                "winds": [box()],
                "slip": {"calm": float(random.choice([0, 0.1])), "storm": 0.3},
                "discount": float(random.choice([1, 0.85])),
                "uav_worth": float(random.uniform(0.2, 1.5)),
                "charge_late_deaths": bool(random.random() < 0.7),
            }
        )

    return make
