"""The safe learner's answer and its evidence, as tables and a chart."""

from collections.abc import Mapping
from dataclasses import asdict

import pandas as pd

from fairness_core.bandit.safe import figures, words
from fairness_core.bandit.safe.compute import SafeResult
from fairness_core.render.blocks import Block, Bullets, Chart, Heading, Paragraph, Sheet
from fairness_core.result import Glance, glance
from fairness_core.stats.bounds import BOUNDS

CHANGE = "+.4f"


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
    frame = pd.DataFrame(
        {
            "Group": name,
            "Share": test.share,
            "Candidate rows": test.candidate_rows,
            "Safety rows": test.safety_rows,
            "Baseline": test.baseline,
            "Change": test.change,
            "Lower bound": test.bound,
            "Test": figures.VERDICTS[test.passed],
        }
        for name, test in safe.groups.items()
    )
    bound = (
        "Bound: the candidate's lower t bound less the baseline's upper one, as in the thesis."
        if safe.safety.is_thesis
        else f"Bound: {BOUNDS[safe.safety.bound].name}."
    )
    formats = {"Share": ".1%", "Baseline": ".4f", "Change": CHANGE, "Lower bound": CHANGE}
    note = f"{bound} The change is the test's own estimate, which other estimators need not match exactly."
    return Sheet(
        "The safety test" + " of the refused candidate" * (safe.policy is None), frame, formats, note
    )


def bounds_chart(safe: SafeResult) -> Chart:
    title = "A group passes when its lower bound clears the red zone"
    if safe.policy is None:
        title = f"No Solution Found: the candidate is refused. {title}"
    alt = f"Each group's estimated change and its lower bound. {words.steps(safe)['Test']}"
    return Chart(title, lambda: figures.safety_test(safe), alt)
