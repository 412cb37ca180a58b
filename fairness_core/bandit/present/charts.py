"""The figures, with their titles and alternative text."""

from collections.abc import Mapping
from functools import partial

from fairness_core.bandit.comparison import Comparison
from fairness_core.bandit.experiments import Curves
from fairness_core.bandit.log import Log
from fairness_core.bandit.outlook import regions
from fairness_core.bandit.present import figures, sheets, words
from fairness_core.bandit.present import run_figures as bandit_runs
from fairness_core.bandit.present import size_figures as bandit_sizes
from fairness_core.bandit.safe import SafeResult
from fairness_core.render.blocks import Chart

_MOST_POLICIES = 14


def changes(comparison: Comparison) -> Chart:
    safe = comparison.safe
    promised = safe.safety.delta if safe.guaranteed else None
    note = f"{words.interval_note(comparison)} Chance makes some harmless runs look harmful."
    if promised and comparison.safe_trials is None:
        note += " The safe learner's bar is its guarantee, δ."
    if len(safe.groups) > figures.MOST_GROUPS:
        note += f" Of {len(safe.groups):,} groups, these {figures.MOST_GROUPS} are most at risk."
    finding = words.comparison_finding(comparison)
    alt = f"Each group's change from the baseline under each learner. {finding.headline}"
    return Chart(
        "What each learner does to each group", lambda: figures.changes(comparison, promised), alt, note
    )


def policies(comparison: Comparison, log: Log) -> Chart:
    safe, named = comparison.safe, dict(list(sheets.all_policies(comparison).items())[:_MOST_POLICIES])
    mixes = {
        name: words.mix(log.about, dict(zip(log.about.actions, p, strict=True))) for name, p in named.items()
    }
    alt = " ".join(f"{name}: {mix}." for name, mix in mixes.items())
    if log.shape[1] != 3:
        note = "The tables give every policy in full."
        return Chart(
            "How often each learner plays each arm", lambda: figures.policy_grid(named, log.about), alt, note
        )
    tested = [test.passed is not None for test in safe.groups.values()]
    note = "A corner always plays one arm. The regions are estimates, for one policy serving every group."
    figure = figures.triangle(comparison, regions(log, safe.safety, tested))
    return Chart("Where each learner's policy lies", lambda: figure, f"A triangle of policies. {alt}", note)


def safety_test(safe: SafeResult) -> Chart:
    alt = f"Each group's estimated change and its lower bound. {words.steps(safe)['Test']}"
    return Chart(
        "A group passes when its lower bound clears the red zone", lambda: figures.safety_test(safe), alt
    )


def over_time(comparison: Comparison) -> tuple[Chart, Chart]:
    about = comparison.safe.log
    favourite = about.action_label(about.actions[bandit_runs.favourite_arm(comparison)])
    few = f" The {bandit_runs.MOST_ARMS} most played arms are shown." * (
        len(about.actions) > bandit_runs.MOST_ARMS
    )
    return (
        Chart(
            "Arm choice over time",
            lambda: bandit_runs.choices_over_time(comparison),
            f"The share of runs that choose each arm at each step. Overall, {favourite} is chosen most.",
            f"The share of runs choosing each arm, until half of the runs have ended.{few}",
        ),
        Chart(
            f"How much single runs play {favourite}",
            lambda: bandit_runs.spread_of_runs(comparison),
            f"A dot for each run of each learner, at the share of its choices that went to {favourite}.",
            "A dot is a run. Dots at both ends mean that runs lock onto whichever arm started well.",
        ),
    )


def against_size(curves: Mapping[str, Curves]) -> tuple[Chart, ...]:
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
            ("Mean gain", bandit_sizes.gain, "gain", ".3f"),
            ("Chance of a solution", bandit_sizes.solutions, "solution", ".0%"),
            ("Chance of harm", bandit_sizes.harm, "harm", ".1%"),
        )
    )
