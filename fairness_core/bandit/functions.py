"""`safe_policy` and `compare_learners`, with their commands: from a source and flat options to a result."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from fairness_core.bandit import class_log
from fairness_core.bandit.case import BanditCase
from fairness_core.bandit.guessing import guess_log
from fairness_core.bandit.options import LogRoles, Sampling
from fairness_core.bandit.ordinary import present as ordinary
from fairness_core.bandit.ordinary.options import Replaying
from fairness_core.bandit.rules.applying import APPLY
from fairness_core.bandit.safe import present as safe
from fairness_core.bandit.safe.compute import SafeResult
from fairness_core.bandit.safe.options import Safety, SafetyOptions
from fairness_core.bandit.ship.options import Papers, Shipping
from fairness_core.bandit.ship.report import report, saved_rule
from fairness_core.base.errors import InputError, Message, option, option_name
from fairness_core.base.progress import Progress
from fairness_core.base.saving import check_destination, write_file
from fairness_core.command import Command, Given
from fairness_core.tables import open_table
from fairness_core.tables.options import SOURCE, Reading


def _case(source: Any, given: Given, progress: Progress) -> BanditCase:
    if isinstance(source, str | os.PathLike) and class_log.is_database(source):
        source, given = class_log.read(source), {**class_log.ROLES, **given}
    roles = LogRoles().replaced(given)
    if missing := [role for role in ("group", "action", "reward") if getattr(roles, role) in (None, ())]:
        cure = f"Give {' and '.join(map(option, missing))}."
        raise InputError(f"No column is named for the {' or the '.join(missing)}.", cure)
    safety = Safety(**dict(SafetyOptions().replaced(given)))
    options = Sampling().replaced(given), safety, Replaying().replaced(given)
    table = open_table(source, **dict(Reading().replaced(given)))
    return BanditCase(table, roles, *options, progress, shipping=Shipping().replaced(given))


def _safe_policy(source: Any, given: Given, progress: Progress) -> SafeResult:
    for name, suffixes in (("report", (".html", ".htm")), ("save_rule", (".json",))):
        check_destination(given.get(name), suffixes, inputs=[source])
    case = _case(source, given, progress)
    notes = list(_unused(case))
    if "report" in given:
        write_file(given["report"], report(case, case.table.name).encode())
    if "save_rule" in given and (rule := saved_rule(case.safe)):
        write_file(given["save_rule"], rule.to_json().encode())
    elif "save_rule" in given:
        notes.append(
            f"No solution was found, so '{given['save_rule']}' is not written. An existing file is unchanged."
        )
    return replace(case.safe, warnings=(*case.safe.warnings, *notes)) if notes else case.safe


def _unused(case: BanditCase) -> Iterator[str]:
    modes = {
        "per_group": case.safety.per_group,
        "protect": case.safety.protect,
        "policy": case.shipping.policy,
    }
    if case.sampling.share and (mode := next((name for name in modes if modes[name]), None)):
        unused = f"With {option_name(mode)}, {option_name('share')} has no effect on the policy or its test."
        yield Message(f"{unused} It only weights the overall gain.")
    about = case.log.about
    if about.features and about.propensities == "varying" and about.min_propensity is None:
        yield Message(f"Without {option_name('min_propensity')}, the features cannot narrow the bounds.")


_SHARED = LogRoles.keywords() | Shipping.keywords() | Sampling.keywords() | SafetyOptions.keywords()
_LOG = replace(
    SOURCE, help=f"{SOURCE.help} It has a row for each person. It can also be a class log from the tutor."
)
SAFE = Command(
    name="safe",
    function_name="safe_policy",
    purpose="a policy that harms no group, with a stated confidence, or No Solution Found",
    keywords=_SHARED | Papers.keywords() | Reading.keywords(),
    run=_safe_policy,
    present=safe.present,
    source=_LOG,
    guess=guess_log,
    doc="""Finds a policy that harms no group, or says No Solution Found.

    The chance of returning a policy that costs some group more than `margin` is at most `delta`. The loss is
    measured from the `baseline` arm, or by default from the policy that made the log. The policy is learned,
    unless you name one with `policy`. The rows must be independent, unless `person` identifies people. The
    propensities must be correct. Without them, the arms are assumed to be equally likely. Student's t, which
    the thesis preset uses, gives no guarantee.

    Returns
    -------
    SafeResult
        `policy` gives the probability of each arm, or is None for No Solution Found. `certified` says
        whether δ covers it, and `probabilities(frame)` applies it to new people. `tests` has each group's
        test on each outcome, and `arms` every arm's effect, both in the outcome's own units. `blocked_by`
        names the groups that did not pass.

    Examples
    --------
    >>> import evenhand
    >>> study = evenhand.sample("tutoring_synthetic.csv")
    >>> columns = {"group": "gender", "action": "tutorial", "reward": "score", "reward_range": (0, 10)}
    >>> result = evenhand.safe_policy(study, **columns, share={"women": 0.25})
    >>> max(result.policy, key=result.policy.get)
    'code'

    From arrays, which here are too short to show anything:

    >>> result = evenhand.safe_policy(group=["a", "a", "b", "b"], action=[1, 2, 1, 2], reward=[1, 0, 1, 0])
    >>> result.policy is None, result.blocked_by
    (True, ('a', 'b'))
    """,
)
BANDITS = Command(
    name="bandits",
    function_name="compare_learners",
    purpose="what the ordinary bandits and the safe learner each do to every group",
    keywords=_SHARED | Replaying.keywords() | Reading.keywords(),
    run=lambda source, given, progress: _case(source, given, progress).comparison(),
    present=ordinary.present,
    source=_LOG,
    guess=guess_log,
    doc="""Replays the ordinary bandits on a log, and compares them with the safe learner.

    Returns
    -------
    Comparison
        Each of `learners` has its `policy`, and its change for each of the `groups`, with an interval. The
        safe learner is the last, and `safe` is its own result, as from `safe_policy`.
        `harm_judged_by` says how the share of harmful runs (`harm_share`) was counted.

    Examples
    --------
    >>> import evenhand
    >>> study = evenhand.sample("tutoring_synthetic.csv")
    >>> columns = {"group": "gender", "action": "tutorial", "reward": "score", "reward_range": (0, 10)}
    >>> result = evenhand.compare_learners(study, **columns, share={"women": 0.1}, runs=50)
    >>> for_women = result.to_frame().query("group == 'women'").set_index("learner")["change"]
    >>> bool(for_women["ucb"] < 0 < for_women["safe"])
    True
    """,
)
COMMANDS: tuple[Command, ...] = (SAFE, BANDITS, APPLY)
