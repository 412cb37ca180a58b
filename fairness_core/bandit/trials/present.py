"""Trials of the safe learner, as findings, tables and charts."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial

import pandas as pd

from fairness_core.bandit.trials import figures
from fairness_core.bandit.trials.compute import SizeCurve, Trials
from fairness_core.base.prose import counted
from fairness_core.render.blocks import Chart, Finding, Sheet
from fairness_core.result import Glance, glance
from fairness_core.stats.bounds import BOUNDS

_HEADERS = {
    "bound": "Bound",
    "rows": "Rows",
    "trials": "Logs",
    "gain": "Gain",
    "solution": "Chance of a solution",
    "harm": "Chance of harm",
    "harm_low": "Harm, low",
    "harm_high": "Harm, high",
}
NOTE = "No Solution Found counts as no gain and no harm."


@glance.register
def _(trials: Trials) -> Glance:
    headline = (
        f"On {counted(trials.trials, 'log')} of {counted(trials.rows)}, the safe learner found a solution in "
        f"{trials.solution:.0%} and harmed a group in {trials.harm:.1%}."
    )
    detail = f"The 95% interval on harm is {trials.harm_low:.1%} to {trials.harm_high:.1%}. {NOTE}"
    chart = Chart("What the safe learner did", lambda: figures.shares_of_logs(trials), headline)
    return Glance([Finding(headline, detail)], _sheet("Trials", _frame([trials])), chart, _frame([trials]))


@glance.register
def _(curve: SizeCurve) -> Glance:
    largest = max(curve.points, key=lambda point: point.rows)
    worst = max(curve.points, key=lambda point: point.harm)
    finding = Finding(
        f"With {counted(largest.rows)}, the safe learner finds a solution in {largest.solution:.0%} of logs. "
        f"At the worst size, it harms a group in {worst.harm:.1%} of logs; δ is {curve.safety.delta:g}.",
        f"Its mean gain with {counted(largest.rows)} is {largest.gain:.3f}, and the best safe gain is "
        f"{curve.best_safe_gain:.3f}. {NOTE}",
        "bad" if worst.harm_low > curve.safety.delta else "neutral",
    )
    frame, (*_, harm) = _frame(curve.points), size_charts({BOUNDS[curve.safety.bound].name: curve})
    return Glance([finding], _sheet("Against data size", frame), harm, frame)


def size_sheet(curves: Mapping[str, SizeCurve]) -> Sheet:
    frames = [_frame(curve.points).assign(bound=name) for name, curve in curves.items()]
    return _sheet("Against data size", pd.concat(frames, ignore_index=True))


def _frame(points: Sequence[Trials]) -> pd.DataFrame:
    return pd.DataFrame(map(asdict, points)).drop(columns="harm_by_group")


def _sheet(title: str, frame: pd.DataFrame) -> Sheet:
    shown = frame.filter(list(_HEADERS)).rename(columns=_HEADERS)
    return Sheet(title, shown, {"Gain": ".4f"} | dict.fromkeys(shown.columns[-4:], ".1%"))


def size_charts(curves: Mapping[str, SizeCurve]) -> tuple[Chart, ...]:
    def alt(what: str, field: str, spec: str) -> str:
        spans = (
            f"{name}: {getattr(c.points[0], field):{spec}} at {c.points[0].rows:,} rows, "
            f"{getattr(c.points[-1], field):{spec}} at {c.points[-1].rows:,}."
            for name, c in curves.items()
        )
        return f"{what} against the number of rows. {' '.join(spans)}"

    return tuple(
        Chart(title, partial(draw, curves), alt(title, field, spec))
        for title, draw, field, spec in (
            ("Mean gain", figures.gain, "gain", ".3f"),
            ("Chance of a solution", figures.solutions, "solution", ".0%"),
            ("Chance of harm", figures.harm, "harm", ".1%"),
        )
    )
