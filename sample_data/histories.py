"""Makes histories_synthetic.csv: invented arrests of invented people. Run `python -m sample_data.histories`.

Each person has a lasting inclination that no column shows, and that sets how serious their offences are,
how soon they return and how often they are convicted. Most of group B live in the centre, where more
arrests end in conviction. A model that knows one arrest must lean on the district; one that knows the
history can learn about the person. Everyone is followed until their last arrest, as nobody real can be.

It is made so that history helps. That it does here is no evidence that it will elsewhere.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from sample_data import path

FILE = "histories_synthetic.csv"
ROLES = {
    "person": "person",
    "time": "arrested",
    "group": "group",
    "label": "convicted",
    "outcome": "later",
    "last": "negative",
    "feature": ["district", "age", "offence", "convicted", "months_served"],
}
"""The options of `compare_windows` that pose the BPS paper's question: is there a conviction to come?"""

_OFFENCES = np.array(["traffic", "public order", "drug", "property", "violent"])
_MOST_ARRESTS = 99


def arrests(people: int = 4_000, seed: int = 0) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    group = random.choice(["A", "B"], people)
    central = random.random(people) < np.where(group == "B", 0.75, 0.25)
    district = np.where(central, "Centre", random.choice(["North", "South"], people))
    inclination = random.normal(0, 1, people)
    born = random.uniform(1945, 1975, people)
    age = 17 + random.gamma(2, 3.5, people)
    active = np.arange(people)
    cycles: list[pd.DataFrame] = []
    while active.size and len(cycles) < _MOST_ARRESTS:
        own, size = inclination[active], active.size
        gravity = np.digitize(0.5 * own + random.normal(0, 1, size), [-0.8, -0.1, 0.6, 1.5])
        convicted = random.random(size) < expit(-1.9 + 1.3 * own + 0.5 * central[active])
        months = np.where(convicted, random.poisson(1 + gravity**2), 0)
        day = np.datetime64("1970") + ((born[active] + age[active] - 1970) * 365.25).astype("timedelta64[D]")
        cycles.append(
            pd.DataFrame(
                {
                    "person": active + 1,
                    "arrested": day.astype(str),
                    "group": group[active],
                    "district": district[active],
                    "age": age[active].astype(int),
                    "offence": _OFFENCES[gravity],
                    "convicted": convicted.astype(int),
                    "months_served": months,
                }
            )
        )
        age[active] += 0.02 + months / 12 + random.exponential(np.exp(0.1 - 0.5 * own))
        active = active[random.random(size) < expit(2.2 + 0.5 * own - 0.12 * (age[active] - 28))]
    return pd.concat(cycles).sort_values(["person", "arrested"], ignore_index=True)


if __name__ == "__main__":
    arrests().to_csv(path(FILE), index=False, lineterminator="\n")
