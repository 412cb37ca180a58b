"""`analyse`, and the command `evenhand rescue`."""

from typing import Any

from fairness_core.base.errors import InputError, listed, option
from fairness_core.base.options import Option, as_flags
from fairness_core.base.progress import Progress
from fairness_core.base.saving import check_destination, write_file
from fairness_core.base.shell import command_line
from fairness_core.command import Command, Given
from fairness_core.rescue.analysis import Analysis
from fairness_core.rescue.duties import load_rulings
from fairness_core.rescue.heartbeat import reporting_each_solve
from fairness_core.rescue.options import RescueFiles, RewardSearch
from fairness_core.rescue.present.summary import describe, to_report
from fairness_core.rescue.problem import Problem
from fairness_core.rescue.rulings import NORM_SETS
from fairness_core.rescue.sea.prism import to_prism
from fairness_core.rescue.sea.scenario import PRESETS, load_scenario, marked_if_edited
from fairness_core.rescue.tiers import Tiers

SAVED_AS = {"source": "scenario.json", "norms": "norm-set.json", "rulings": "rulings.json"}
"""The names under which a page saves the files that its command reads."""


def _run(source: Any, given: Given, progress: Progress) -> Analysis:
    if source is None:
        raise InputError("No scenario is given.", f"Give a file, or one of {listed(PRESETS)}.")
    search, files = RewardSearch().replaced(given), RescueFiles().replaced(given)
    inputs = [source, files.norms, files.rulings]
    check_destination(files.report, [".html", ".htm"], inputs=inputs)
    check_destination(files.prism, [".prism", ".pm", ".nm"], inputs=inputs)
    norms = None if files.norms is None else load_rulings(files.norms, "norm set")
    rulings = None if files.rulings is None else load_rulings(files.rulings)
    if not isinstance(source, Problem):
        source = marked_if_edited(load_scenario(source))
    elif files.prism is not None:
        raise InputError("Only a scenario can be exported, not a Problem.", f"Leave out {option('prism')}.")
    if files.prism is not None:  # first, so that a world too large to solve here can go to a model checker
        write_file(files.prism, to_prism(source).encode())
    with reporting_each_solve(progress) as report:
        analysis = Tiers(source, norms, rulings, search, report, one_bar=True).analysis()
    if files.report is not None:
        write_file(files.report, to_report(analysis).encode())
    return analysis


RESCUE = Command(
    name="rescue",
    function_name="analyse",
    purpose="an examination of a search-and-rescue world in three ethical tiers",
    keywords=RescueFiles.keywords() | RewardSearch.keywords(),
    run=_run,
    present=describe,
    source=Option(
        "Scenario",
        f"A scenario's JSON file, or one of {', '.join(PRESETS)}.",
        accepts="str, path, dict, Scenario or Problem",
        metavar="SCENARIO",
    ),
    doc="""Solve a rescue exactly, and examine the policy's consequences, its motives and its duties.

    These are the three tiers of the Explicit Ethical Machines (EEM) framework.

    Returns
    -------
    Analysis
        `policy` is what the agent does under the stated rewards. `consequences` is tier 1. `thresholds` and
        `bias` are tier 2. `findings` are what a person must decide, and `ruled` is the best policy under
        the rulings and rules that were given. `ruled.rules` says what became of each general rule.

    Examples
    --------
    >>> import evenhand
    >>> result = evenhand.analyse("price", budget=5)
    >>> round(result.bias, 2)
    2.93
    >>> result.to_frame()["threshold"].round(2).tolist()
    [2.04, 5.96]
    """,
)


def repeating_command(tiers: Tiers) -> str:
    """Returns the command that repeats this analysis from the saved files."""
    options = tiers.search.model_dump(exclude_defaults=True)
    if tiers.norms:
        built_in = (name for name, norms in NORM_SETS.items() if norms == tiers.norms)
        options["norms"] = next(built_in, SAVED_AS["norms"])
    if tiers.rulings:
        options["rulings"] = SAVED_AS["rulings"]
    return command_line(["evenhand", RESCUE.name, SAVED_AS["source"], *as_flags(options, RESCUE.keywords)])
