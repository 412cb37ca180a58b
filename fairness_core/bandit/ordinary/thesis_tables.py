"""The thesis's printed tables beside ours, and why they differ."""

import math
from typing import Any

import pandas as pd

from fairness_core.bandit.ordinary.compute import Comparison
from fairness_core.bandit.safe.phrases import candidate_mix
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
                "Return, ours": f"{effect.value:.4f} ± {effect.value_error:.4f}",
                "Change, printed": "not printed"
                if no_change
                else f"{row['change']:+.4f} ± {row['change_plus_minus']:.4f}",
                "Change, ours": f"{effect.change:+.4f} ± {(effect.high - effect.low) / 2:.4f}",
            }
        )
    found = candidate_mix(ours.safe) if ours.safe.policy else "No Solution Found"
    note = (
        "“Return” is the mean reward under a policy, on a scale from 0 to 1. Each ± is half the width of a "
        "97.5% confidence interval, which leaves the thesis's 0.0125 on each side. Our interval for a return "
        "uses Student's t on the weighted rewards. Our interval for a change is widened for rare rewards."
    )
    return [
        Paragraph(
            "This table compares Tables 2 and 3 of the thesis (Brockman, 2018) with our results on the "
            "synthetic study. It uses the thesis's settings: 25% women, ε = 0.1, τ = 2, plain importance "
            "weights, pooled t intervals and the thesis's safe algorithm. The sliders do not change this "
            "table, and nothing was tuned to match the thesis."
        ),
        Sheet.of("The thesis's results and ours", rows, note),
        Heading("Where the results differ, and why", 3),
        Bullets(
            (
                "Table 1 agrees exactly, because the synthetic study has the same counts and means.",
                f"The thesis's safe policy is 97.67% code. Our result is {found}. The safe learner's returns "
                "are estimated on the safety rows, so they change with the split.",
                "The thesis says that it tests both groups. We can reproduce its policy only by testing "
                "women alone. If men are tested too, its algorithm finds no solution with this much data. "
                "Our default learner uses paired differences, which have much less noise, and certifies "
                "both groups.",
                "The returns of Uniform agree, and the returns of UCB are close. Each of our runs learns "
                "from four fifths of the rows. The thesis leaves out one row at a time.",
                "The ± in Table 2 is close to ours for the safe learner. For the ordinary bandits, most "
                "printed values are much smaller than Student's t gives on this many rows.",
                "We cannot reproduce the result for Boltzmann. With rewards from 0 to 1, τ = 2 chooses "
                "almost uniformly, so it cannot halve the return for women as the printed row does.",
                "We cannot reproduce the result for ε-greedy. A single run stays with one arm, and our "
                "figure is the mean of many runs. The thesis also gives ε as both 0.1 and 0.05.",
                "The printed changes are not the differences of the printed returns. For UCB and women, "
                "Table 2 implies −0.0114 and Table 3 gives −0.0426.",
            )
        ),
    ]
