"""The thesis's printed tables beside ours, and why they differ."""

import math
from typing import Any

import pandas as pd

from fairness_core.bandit.ordinary.compute import Comparison
from fairness_core.bandit.safe.words import candidate_mix
from fairness_core.render.blocks import Block, Bullets, Heading, Paragraph, Sheet

SETTINGS: dict[str, Any] = {
    "share": {"women": 0.25},
    "epsilon": 0.1,
    "tau": 2,
    "preset": "thesis",
    "estimator": "plain",
    "interval": "pooled",
}
"""The options of `compare_learners` that the thesis used."""


def beside_thesis(printed: pd.DataFrame, ours: Comparison) -> list[Block]:
    """`printed` is Tables 2 and 3 by learner and group; `ours` is the synthetic study under `SETTINGS`."""
    learners = {each.key: each for each in ours.learners}
    rows = []
    for row in printed.to_dict("records"):
        learner = learners[row["learner"]]
        effect, no_change = learner.groups[row["group"]], math.isnan(row["change"])
        rows.append(
            {
                "Learner": learner.name,
                "Group": row["group"],
                "Return, printed": f"{row['return']:.4f} ± {row['return_plus_minus']:.4f}",
                "Return, ours": f"{effect.value:.4f}",
                "Change, printed": "not printed"
                if no_change
                else f"{row['change']:+.4f} ± {row['change_plus_minus']:.4f}",
                "Change, ours": f"{effect.change:+.4f} ± {effect.high - effect.change:.4f}",
            }
        )
    found = candidate_mix(ours.safe) if ours.safe.policy else "No Solution Found"
    return [
        Paragraph(
            "Brockman (2018), Tables 2 and 3, beside the same settings on the synthetic study: 25% women, "
            "ε = 0.1, τ = 2, plain importance weights, pooled t and the thesis's own safe algorithm. The "
            "sliders do not move this table, and nothing was tuned to match."
        ),
        Sheet("The thesis beside ours", pd.DataFrame(rows)),
        Heading("Where they differ, and why", 3),
        Bullets(
            (
                "Table 1 agrees exactly: the synthetic study has its cell sizes and means.",
                f"The thesis's safe policy is 97.67% code; ours is {found}. Its returns are estimated on the "
                "safety rows, so they move from split to split.",
                "The thesis promises a test of both groups, but its policy is reproduced only when women "
                "alone are tested. With men tested too, it finds no solution on this much data. The default "
                "learner compares each row with itself, which removes most of the noise, and certifies both.",
                "Uniform agrees, and UCB is close. Each of our runs learns from four fifths of the rows, "
                "where the thesis leaves out one row at a time.",
                "Boltzmann does not reproduce. With rewards from 0 to 1, τ = 2 is nearly uniform, so it "
                "cannot halve women's return as the printed row does.",
                "ε-greedy does not reproduce. A single run locks onto one arm, while ours is the mean of "
                "many, and the thesis gives ε as both 0.1 and 0.05.",
                "The printed changes are not the differences of the printed returns. For UCB and women, "
                "Table 2 implies −0.0114 and Table 3 gives −0.0426.",
            )
        ),
    ]
