"""`apply_rule`: a saved rule, and the arm that it gives each person in a new file."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np
import pandas as pd

from fairness_core.bandit.rules.drawing import tree_chart
from fairness_core.bandit.rules.rule import Rule
from fairness_core.bandit.rules.words import in_words, served
from fairness_core.base.errors import InputError, option
from fairness_core.base.options import Options, file
from fairness_core.base.progress import Progress
from fairness_core.base.prose import counted
from fairness_core.base.saving import check_destination, write_file
from fairness_core.command import Command, Given
from fairness_core.render.blocks import Block, Finding, Sheet
from fairness_core.render.spreadsheets import to_csv
from fairness_core.result import Glance, Result, glance
from fairness_core.tables import RowAccount, Table, open_table
from fairness_core.tables.options import Reading


class Applying(Options):
    """The rule, and where its answers go."""

    rule: Annotated[Any, file("Rule", "A rule that was saved by the safe learner.", "path, dict or Rule")] = (
        None
    )
    output: Annotated[
        Any, file("Output", "A CSV file to write: the same rows, with each arm's probability added.")
    ] = None


@dataclass(frozen=True, eq=False)
class Applied(Result):
    """`shares` says how often each arm is served. `unmatched` rows fit no branch, and get the fallback."""

    rule: Rule
    shares: dict[str, float]
    unmatched: int
    rows: RowAccount
    warnings: tuple[str, ...]
    chances: np.ndarray = field(repr=False)

    def to_frame(self) -> pd.DataFrame:
        """Returns a table with a column for each arm and a row for each person."""
        return pd.DataFrame(self.chances, columns=list(self.rule.arms))


def apply(rule: Rule, table: Table) -> Applied:
    features, rows = rule.read(table)
    chances, unmatched = (
        rule.chances(features, rows.size),
        int((rule.tree.route(features, rows.size) < 0).sum()),
    )
    warnings = list(rows.notes)
    if unmatched:
        warnings.append(
            f"No branch of the rule fits {counted(unmatched)}, because a value is missing or new. "
            "Those people get "
            f"{served(rule.otherwise)}."
        )
    account = RowAccount(rows.size + sum(rows.left_out.values()), rows.size, dict(rows.left_out))
    shares = dict(zip(rule.arms, chances.mean(axis=0).tolist(), strict=True))
    return Applied(rule, shares, unmatched, account, tuple(warnings), chances)


def with_arms(rule: Rule, table: Table) -> bytes:
    """Returns the table as CSV with each arm's probability, and the arm itself if the rule is not random."""
    features, rows = rule.read(table, every_column=True)
    chances = rule.chances(features, rows.size)
    added: dict[str, Any] = {f"probability of {arm}": chances[:, n] for n, arm in enumerate(rule.arms)}
    if (chances.max(axis=1) == 1).all():
        added = {"arm to serve": np.array(rule.arms, dtype=object)[chances.argmax(axis=1)], **added}
    return to_csv(pd.DataFrame({name: rows[name].texts() for name in table.columns} | added))


def present(applied: Applied) -> Iterable[Block]:
    found, sheet, *_ = glance(applied)
    return [*found, sheet]


@glance.register
def _(applied: Applied) -> Glance:
    rule = applied.rule
    found = Finding(f"The rule is applied to {counted(applied.rows.used)}: {in_words(rule)}.", rule.note)
    return Glance([found], shares_sheet(applied), tree_chart(rule, "The rule"), applied.to_frame())


def shares_sheet(applied: Applied) -> Sheet:
    rows = ({"Arm": arm, "Share": (share, ".1%")} for arm, share in applied.shares.items())
    return Sheet.of(
        "How often each arm is served",
        rows,
        f"The shares are of {counted(applied.rows.used)}.{applied.rows.reasons}",
    )


def _run(source: Any, given: Given, progress: Progress) -> Applied:
    if "rule" not in given:
        raise InputError("No rule file is given.", f"Give {option('rule')}.")
    check_destination(given.get("output"), (".csv",), inputs=[source, given["rule"]])
    rule, table = Rule.load(given["rule"], "rule"), open_table(source, **dict(Reading().replaced(given)))
    applied = apply(rule, table)
    if "output" in given:
        write_file(given["output"], with_arms(rule, table))
    return applied


APPLY = Command(
    name="apply",
    function_name="apply_rule",
    purpose="the arm that a saved rule serves to each person in a new file",
    keywords=Applying.keywords() | Reading.keywords(),
    run=_run,
    present=present,
    doc="""Applies a rule from `safe_policy` to new people. The table needs the columns that the rule uses.

    Returns
    -------
    Applied
        `to_frame()` has a column for each arm, and a row for each person.

    Examples
    --------
    >>> import evenhand, pandas
    >>> branch = {"under": 4, "serve": {"B": 1}}
    >>> tree = {"feature": "recency", "branches": [branch]}
    >>> rule = {"arms": ["A", "B"], "tree": tree, "otherwise": {"A": 1}}
    >>> evenhand.apply_rule(pandas.DataFrame({"recency": [2, 9]}), rule=rule).to_frame()["B"].tolist()
    [1.0, 0.0]
    """,
)
