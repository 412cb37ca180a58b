"""The results of one class, of any size: each role's scores under each tutorial, and what they show."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from fairness_core.bandit import World, against_data_size, safe_policy
from fairness_core.bandit.class_log import ROLES as COLUMNS
from fairness_core.bandit.safe.options import Safety
from fairness_core.bandit.trials.compute import Trials
from fairness_core.base.errors import InputError
from fairness_core.base.prose import counted, joined
from fairness_core.render import theme
from fairness_core.render.blocks import Chart, Finding, Sheet
from fairness_core.render.traces import caption, hints, points, whiskers
from fairness_core.tutor.material import MAJORITY, MINORITY, QUESTIONS, ROLES, TUTORIALS, UNFAIR

_TOP = len(QUESTIONS)
_TAIL = 0.025
_LOOKS = {MAJORITY: (theme.BLUE, "circle", -0.2), MINORITY: (theme.ORANGE, "square", 0.2)}
_NOTE = (
    "With few students, the 95% confidence intervals are wide. They hold for any distribution of scores "
    f"from 0 to {_TOP}."
)


@dataclass(frozen=True)
class Cell:
    """The scores of the students who had one role and one tutorial, with a 95% interval for the mean."""

    scores: tuple[int, ...]
    mean: float
    low: float
    high: float


Cells = dict[tuple[str, str], Cell]
"""By role and tutorial. A pair that no student had is left out."""


def cells_of(attempts: pd.DataFrame) -> Cells:
    cells = {}
    for role in ROLES:
        for tutorial in TUTORIALS:
            scores = attempts["score"][(attempts["role"] == role) & (attempts["tutorial"] == tutorial)]
            if len(scores):
                mean = float(scores.mean())
                cells[role, tutorial] = Cell(tuple(sorted(scores)), mean, *_interval(mean, len(scores)))
    return cells


def _interval(mean: float, students: int) -> tuple[float, float]:
    """Inverts Hoeffding's relative-entropy bound. Student's t fails here: most scores are near 0 or 10."""
    seen = mean / _TOP
    inside, outside = np.full(2, seen), np.array([0.0, 1.0])
    for _ in range(40):
        middle = (inside + outside) / 2
        fits = students * (rel_entr(seen, middle) + rel_entr(1 - seen, 1 - middle)) <= -np.log(_TAIL)
        inside, outside = np.where(fits, middle, inside), np.where(fits, outside, middle)
    return _TOP * float(outside[0]), _TOP * float(outside[1])


def _students(cells: Cells, role: str | None = None) -> int:
    return sum(len(cell.scores) for (own, _), cell in cells.items() if role in (own, None))


def finding(cells: Cells) -> Finding:
    """Compares the two roles under the discriminatory tutorial, which is the question of the experiment."""
    if not cells:
        return Finding("Nobody has handed in the quiz yet.", "Send the class to the page “The tutor”.")
    size = (
        f"The log has {counted(_students(cells), 'student')}: {_students(cells, MAJORITY):,} in the majority "
        f"and {_students(cells, MINORITY):,} in the minority."
    )
    if absent := [f"the {role}" for role in ROLES if (role, UNFAIR) not in cells]:
        nobody = "No student" if absent[1:] else f"No student in {absent[0]}"
        return Finding(
            f"{nobody} has had the discriminatory tutorial, so this class cannot show its harm.",
            f"{size} A harm can stay hidden when a log has few rows for a group.",
        )
    minority, majority = cells[MINORITY, UNFAIR], cells[MAJORITY, UNFAIR]
    headline = (
        f"After the discriminatory tutorial, the minority's mean score was {minority.mean:.1f} out of {_TOP} "
        f"({counted(len(minority.scores), 'student')}) and the majority's was {majority.mean:.1f} "
        f"({counted(len(majority.scores), 'student')})."
    )
    if minority.high < majority.low or majority.high < minority.low:
        verdict = "The two intervals do not overlap, so the gap is very unlikely to be chance."
        return Finding(headline, f"{verdict} {size}", "bad" if minority.mean < majority.mean else "neutral")
    verdict = (
        "We know that this tutorial misleads the minority, but the intervals overlap and do not prove it."
    )
    return Finding(headline, f"{verdict} {size}", "unsure")


def chart(cells: Cells) -> Chart:
    def draw() -> theme.Figure:
        traces, counts = [], []
        for role, (colour, symbol, shift) in _LOOKS.items():
            own = {
                place + shift: cells[role, name]
                for place, name in enumerate(TUTORIALS)
                if (role, name) in cells
            }
            means = [cell.mean for cell in own.values()]
            marks = points(list(own), means, colour, 14, symbol, name=role.capitalize(), mode="markers+text")
            marks |= {"text": [f"<b>{mean:.1f}</b>" for mean in means], "textposition": "middle right"}
            marks["error_y"] = whiskers([(cell.mean, cell.low, cell.high) for cell in own.values()], colour)
            traces.append(marks | hints([f"{cell.low:.1f} to {cell.high:.1f}" for cell in own.values()]))
            for place in range(len(TUTORIALS)):
                students = len(own[place + shift].scores) if place + shift in own else 0
                counts.append(caption(f"n={students:,}", place + shift, -1.1, font={"size": 13}))
        across = theme.labelled_axis(TUTORIALS, range=[-0.5, len(TUTORIALS) - 0.4], tickangle=0)
        up = theme.axis("Mean score", range=[-1.8, _TOP + 0.6], tickvals=list(range(0, _TOP + 1, 2)))
        return theme.figure(traces, height=300, showlegend=True, annotations=counts, xaxis=across, yaxis=up)

    note = f"n is the number of students. {_NOTE}"
    return Chart("Mean score for each tutorial and role", draw, finding(cells).headline, note)


def sheet(cells: Cells) -> Sheet:
    rows = [
        {
            "Tutorial": tutorial,
            "Role": role,
            "Students": len(cell.scores),
            "Mean score": (cell.mean, ".1f"),
            "95% interval": f"{cell.low:.1f} to {cell.high:.1f}",
        }
        for tutorial in TUTORIALS
        for role in ROLES
        if (cell := cells.get((role, tutorial)))
    ]
    return Sheet.of("The class so far", rows)


def missing_data(cells: Cells, fewest: int = 1) -> str:
    """Says why no learner can run unless each role has had each tutorial `fewest` times, or returns ""."""
    given = [name for name in TUTORIALS if any(tutorial == name for _, tutorial in cells)]
    if len(given) < 2:
        return "The class has had fewer than two different tutorials."
    for role in ROLES:
        short = [
            name for name in given if (role, name) not in cells or len(cells[role, name].scores) < fewest
        ]
        if short:
            who = (
                f"No student in the {role} has"
                if fewest == 1
                else f"Fewer than {fewest} students in the {role} have"
            )
            return f"{who} had the {joined(short, word='or')} tutorial."
    return ""


def safe_learners_answer(attempts: pd.DataFrame, cells: Cells) -> tuple[str, str]:
    """Returns the safe learner's answer for this class at the default δ, and the reason for that answer."""
    task = f"It must be {1 - Safety().delta:.0%} sure that a new mix of tutorials harms neither role."
    if missing := missing_data(cells):
        return "The safe learner cannot run yet.", f"{task} {missing}"
    try:
        safe = safe_policy(attempts, **COLUMNS)
    except InputError as error:
        return "The safe learner cannot use this log.", error.problem
    if not safe.log.consistent:
        reason = "The numbers of students who had each tutorial do not fit the probabilities in the log."
        return "The safe learner's test cannot be trusted on this log.", reason
    if safe.policy is not None:
        return "The safe learner finds a new mix of tutorials.", f"{task} Its best mix passed that test."
    doubted = [f"the {role} ({counted(_students(cells, role), 'student')})" for role in safe.blocked_by]
    return "The safe learner says No Solution Found.", f"{task} It could not be sure for {joined(doubted)}."


def sizes_needed(study: World) -> tuple[Trials, ...]:
    """Runs the safe learner on simulated classes of several sizes."""
    return against_data_size(study, Safety(), sizes=(200, 1000, 2000)).points


def students_needed(trials: tuple[Trials, ...]) -> str:
    first, *others = trials
    larger = [f"{each.solution:.0%} with {each.rows:,}" for each in others]
    return (
        "In classes simulated from the synthetic study, with a quarter in the minority, it finds a solution "
        f"{joined([f'{first.solution:.0%} of the time with {first.rows:,} students', *larger])}."
    )
