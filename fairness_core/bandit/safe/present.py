"""The safe learner's answer and its evidence, as tables and a chart."""

from collections.abc import Mapping
from dataclasses import asdict

import numpy as np
import pandas as pd

from fairness_core.bandit.labels import chart_labels
from fairness_core.bandit.outcomes import Outcome
from fairness_core.bandit.rules.rule import Rule
from fairness_core.bandit.safe import notes, words
from fairness_core.bandit.safe.compute import SafeResult
from fairness_core.bandit.safe.needs import unit
from fairness_core.bandit.safe.records import OutcomeTest
from fairness_core.bandit.ship.present import about_rivals, arms_sheet, rivals_sheet
from fairness_core.base.errors import Message, option
from fairness_core.render import theme
from fairness_core.render.blocks import EXACT, Block, Bullets, Chart, Heading, Paragraph, Sheet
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

_MOST_PRINTED = 60
_VERDICTS = {True: "passed", False: "not passed", None: "not tested"}
_MOST_GROUPS = 12


def present(safe: SafeResult) -> list[Block]:
    policy = (
        [Bullets(about_rivals(safe)), rivals_sheet(safe)]
        if safe.rivals
        else [policy_sheet(safe_policies(safe), safe)]
    )
    return [words.safe_finding(safe), arms_sheet(safe).head(_MOST_PRINTED), *policy, *evidence(safe)]


@glance.register
def _(safe: SafeResult) -> Glance:
    """Shows the failed test instead of a refused candidate, which could be mistaken for a policy."""
    served = policy_sheet(safe_policies(safe, refused=False), safe)
    frame = pd.DataFrame({"group": name, **asdict(test)} for name, test in safe.groups.items())
    frame = frame.assign(
        served=[safe.policy is not None and name not in safe.kept for name in safe.groups],
        change_in_units=frame["change"] * safe.log.reward.scale,
        bound_in_units=frame["bound"] * safe.log.reward.scale,
    )
    sheet = tests(safe) if safe.policy is None or safe.named or safe.rivals else served
    return Glance([words.safe_finding(safe)], sheet, bounds_chart(safe), frame)


def evidence(safe: SafeResult) -> list[Block]:
    return [
        Heading("The safe learner's steps"),
        Bullets(tuple(f"{title}. {text}" for title, text in notes.steps(safe).items())),
        tests(safe),
        Paragraph(f"{notes.log_note(safe)} The seed is {safe.seed}."),
        Heading("What δ covers"),
        Bullets(notes.what_delta_covers(safe)),
    ]


def safe_policies(safe: SafeResult, *, refused: bool = True) -> dict[str, list[float]]:
    count, named = len(safe.log.groups) if safe.safety.per_group else 1, {}
    for name, policy, served in zip(safe.groups, safe.candidates[:count].tolist(), safe.served, strict=False):
        whom = f", {safe.log.group_label(name)}" if safe.safety.per_group else ""
        whom += ", on average" * isinstance(safe.candidate, Rule)
        if served or refused:
            named[f"{'Safe learner' if served else 'Refused candidate'}{whom}"] = policy
    return named


def policy_sheet(named: Mapping[str, list[float]], safe: SafeResult) -> Sheet:
    frame = pd.DataFrame({"Arm": safe.log.actions, **named})
    return Sheet("Policies: the probability of each arm", frame, dict.fromkeys(named, ".3f"))


def tests(safe: SafeResult) -> Sheet:
    about, units = safe.log, unit(safe).capitalize()
    spec = f".{max(outcome.decimals for outcome in about.results)}f"
    has_margins, has_failures = any(test.margin for test in safe.tests), bool(safe.blocked_by)
    rows = [
        {"Group": about.group_label(test.group, test.attribute)}
        | ({"Outcome": about.outcome(test.outcome).name} if about.results[1:] else {})
        | {
            f"{units} tested": test.tested,
            "Baseline": (test.baseline, spec),
            "Change": (test.change, f"+{spec}"),
            "Worst case": (test.bound, f"+{spec}"),
        }
        | ({"Margin": (test.margin, spec)} if has_margins else {})
        | {"Test": "unchanged" if test.unchanged else _VERDICTS[test.passed]}
        | (_needs(test, units) if has_failures and about.consistent else {})
        for test in safe.tests
    ]
    bound = (
        "the candidate's lower t bound minus the baseline's upper t bound, as in the thesis"
        if safe.safety.is_thesis
        else f"the worst change that the test cannot rule out (the {BOUNDS[safe.safety.bound].name} bound)"
    )
    note = f"Figures are in the units of {'each outcome' if about.results[1:] else about.reward.name}. "
    note += f"“Worst case” is {bound}. “Change” is estimated on the {unit(safe)} that were tested"
    note += ", and is adjusted for the features." if about.features else "."
    if has_failures and about.consistent:
        note += f" “{units} needed” is about how many a new experiment needs in that group in order to pass."
    if (
        has_failures
        and safe.policy is None
        and any(test.passed for test in safe.groups.values())
        and len(about.protected) == 1
        and not (safe.safety.per_group or safe.safety.is_thesis or safe.rivals)
    ):
        note = Message(f"{note} To serve only the groups that pass, use {option('per_group')}.")
    return Sheet.of("The safety test" + " of the refused candidate" * (safe.policy is None), rows, note)


def _needs(test: OutcomeTest, units: str) -> dict[str, tuple[float | str, str]]:
    otherwise = "unknown" if test.passed is False else ""
    return {
        f"{units} needed": (test.size_needed or otherwise, ","),
        "Margin needed": (test.margin_needed or otherwise, EXACT),
    }


def bounds_chart(safe: SafeResult, outcome: Outcome | None = None) -> Chart:
    """Draws each group's estimate and bound. If there are many groups, it draws the weakest."""
    about, outcome = safe.log, outcome or safe.log.reward
    own = {
        about.key(test.attribute, test.group): test for test in safe.tests if test.outcome == outcome.column
    }
    side = "upper" if outcome.minimise else "lower"

    def draw() -> Figure:
        weakest = sorted(own, key=lambda name: np.nan_to_num(own[name].bound / outcome.scale, nan=-np.inf))
        shown = {name: test for name, test in own.items() if name in weakest[:_MOST_GROUPS]}
        colours, limit = theme.colours(own), -own[weakest[0]].margin * np.sign(outcome.scale)
        symbols = ["triangle-left" if outcome.minimise else "triangle-right", "circle"]
        traces = [
            points([test.bound, test.change], [row, row], colours[name], 13, symbols)
            | {
                "mode": "lines+markers+text" if len(shown) <= 3 else "lines+markers",
                "line": {"color": colours[name], "width": 3},
                "text": [f"{side} bound", "estimate"],
                "textposition": ["bottom center", "top center"],
                "hovertemplate": "%{text}: %{x:+.4f}<extra></extra>",
                "cliponaxis": False,
            }
            for row, (name, test) in enumerate(shown.items())
        ]
        labels = chart_labels(map(about.group_label, shown))
        ticks = [f"{label}: {_VERDICTS[t.passed]}" for label, t in zip(labels, shown.values(), strict=True)]
        ends = np.array(
            [limit, *(x for test in shown.values() for x in (test.bound, test.change))], dtype=float
        )
        low, high = np.nanmin(ends), np.nanmax(ends)
        room = 0.12 * (high - low) or 0.01
        zone = shade("x", high + room if outcome.minimise else low - room, limit, theme.RED, 0.1)
        return figure(
            traces,
            height=max(190, 70 + 28 * len(shown)),
            showlegend=False,
            margin={"l": 8, "r": 16, "t": 4, "b": 8},
            xaxis=axis(
                f"Change in {short(outcome.name, 40)} from the baseline", range=[low - room, high + room]
            ),
            yaxis=labelled_axis(ticks, range=[len(shown) - 0.4, -0.6]),
            shapes=[zone, rule("x", limit, theme.RED, "dash", layer="below")],
        )

    which = f" on {outcome.name}" * bool(about.results[1:])
    title = f"A group passes when its {side} bound{which} is outside the red zone"
    if safe.policy is None:
        title = f"No Solution Found: the candidate is refused. {title}"
    alt = f"Each group's estimated change and its {side} bound. {notes.steps(safe)['Test']}"
    return Chart(title, draw, alt)
