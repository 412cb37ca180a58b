"""The safe learner's answer and its evidence, as tables and a chart."""

from collections.abc import Mapping
from dataclasses import asdict

import numpy as np
import pandas as pd

from fairness_core.bandit.safe import words
from fairness_core.bandit.safe.compute import SafeResult
from fairness_core.render import theme
from fairness_core.render.blocks import Block, Bullets, Chart, Heading, Paragraph, Sheet
from fairness_core.render.labels import short
from fairness_core.render.theme import (
    Figure,
    axis,
    figure,
    labelled_axis,
)
from fairness_core.render.traces import (
    points,
    rule,
    shade,
)
from fairness_core.result import Glance, glance
from fairness_core.stats.bounds import BOUNDS

CHANGE = "+.4f"
_VERDICTS = {True: "passed", False: "not passed", None: "not tested"}
_MOST_GROUPS = 12


def present(safe: SafeResult) -> list[Block]:
    return [words.safe_finding(safe), policy_sheet(safe_policies(safe), safe), *evidence(safe)]


@glance.register
def _(safe: SafeResult) -> Glance:
    """A refused candidate is left out, lest it pass for a policy. Without a policy, the test says why."""
    served = policy_sheet(safe_policies(safe, refused=False), safe)
    frame = pd.DataFrame({"group": name, **asdict(test)} for name, test in safe.groups.items())
    sheet = tests(safe) if safe.policy is None else served
    return Glance([words.safe_finding(safe)], sheet, bounds_chart(safe), frame.assign(served=safe.served))


def evidence(safe: SafeResult) -> list[Block]:
    return [
        Heading("The safe learner's steps"),
        Bullets(tuple(f"{title}. {text}" for title, text in words.steps(safe).items())),
        tests(safe),
        Paragraph(f"{words.rows_note(safe.rows)} {words.baseline_note(safe.log)} The seed is {safe.seed}."),
        Heading("What δ covers"),
        Bullets(words.what_delta_covers(safe)),
    ]


def safe_policies(safe: SafeResult, *, refused: bool = True) -> dict[str, list[float]]:
    count, named = len(safe.groups) if safe.safety.per_group else 1, {}
    for name, policy, served in zip(safe.groups, safe.candidates[:count].tolist(), safe.served, strict=False):
        whom = f", {safe.log.group_label(name)}" if safe.safety.per_group else ""
        if served or refused:
            named[f"{'Safe learner' if served else 'Refused candidate'}{whom}"] = policy
    return named


def policy_sheet(named: Mapping[str, list[float]], safe: SafeResult) -> Sheet:
    frame = pd.DataFrame({"Arm": safe.log.actions, **named})
    return Sheet("Policies: the probability of each arm", frame, dict.fromkeys(named, ".3f"))


def tests(safe: SafeResult) -> Sheet:
    rows = [
        {
            "Group": name,
            "Share": (test.share, ".1%"),
            "Candidate rows": test.candidate_rows,
            "Safety rows": test.safety_rows,
            "Baseline": (test.baseline, ".4f"),
            "Change": (test.change, CHANGE),
            "Lower bound": (test.bound, CHANGE),
            "Test": _VERDICTS[test.passed],
        }
        for name, test in safe.groups.items()
    ]
    bound = (
        "Bound: the candidate's lower t bound less the baseline's upper one, as in the thesis."
        if safe.safety.is_thesis
        else f"Bound: {BOUNDS[safe.safety.bound].name}."
    )
    note = f"{bound} The change is the test's own estimate, which other estimators need not match exactly."
    return Sheet.of("The safety test" + " of the refused candidate" * (safe.policy is None), rows, note)


def bounds_chart(safe: SafeResult) -> Chart:
    """Each group's estimate, and the lower bound that must clear the line. The weakest groups are shown."""

    def draw() -> Figure:
        weakest = sorted(safe.groups, key=lambda name: np.nan_to_num(safe.groups[name].bound, nan=-np.inf))
        shown = {name: test for name, test in safe.groups.items() if name in weakest[:_MOST_GROUPS]}
        colours, limit = theme.colours(safe.log.groups), -safe.safety.margin
        traces = [
            points([test.bound, test.change], [row, row], colours[name], 13, ["triangle-right", "circle"])
            | {
                "mode": "lines+markers+text" if len(shown) <= 3 else "lines+markers",
                "line": {"color": colours[name], "width": 3},
                "text": ["lower bound", "estimate"],
                "textposition": ["bottom center", "top center"],
                "hovertemplate": "%{text}: %{x:+.4f}<extra></extra>",
                "cliponaxis": False,
            }
            for row, (name, test) in enumerate(shown.items())
        ]
        ticks = [f"{short(safe.log.group_label(name))}: {_VERDICTS[t.passed]}" for name, t in shown.items()]
        ends = np.array(
            [limit, *(x for test in shown.values() for x in (test.bound, test.change))], dtype=float
        )
        low, high = np.nanmin(ends), np.nanmax(ends)
        room = 0.12 * (high - low) or 0.01
        zone = shade("x", low - room, limit, theme.RED, 0.1)
        return figure(
            traces,
            height=max(190, 70 + 28 * len(shown)),
            showlegend=False,
            margin={"l": 8, "r": 16, "t": 4, "b": 8},
            xaxis=axis("Change from the baseline", range=[low - room, high + room]),
            yaxis=labelled_axis(ticks, range=[len(shown) - 0.4, -0.6]),
            shapes=[zone, rule("x", limit, theme.RED, "dash", layer="below")],
        )

    title = "A group passes when its lower bound clears the red zone"
    if safe.policy is None:
        title = f"No Solution Found: the candidate is refused. {title}"
    alt = f"Each group's estimated change and its lower bound. {words.steps(safe)['Test']}"
    return Chart(title, draw, alt)
