"""The flags that the audit commands share."""

import argparse
from typing import Any


def add_role_flags(parser: argparse.ArgumentParser, *, without: tuple[str, ...] = ()) -> None:
    """What the columns mean. `without` names those that a command has no use for."""
    column: dict[str, Any] = {"metavar": "COL"}
    columns = column | {"action": "append"}
    values: dict[str, Any] = {"metavar": "VALUE", "action": "append"}
    flags: dict[str, dict[str, Any]] = {
        "group": columns | {"help": "an attribute such as sex; repeat it for intersections"},
        "prediction": columns | {"help": "the decisions"},
        "score": columns | {"help": "scores, in which higher is more positive"},
        "label": column | {"help": "the true outcomes"},
        "positive": values | {"help": "a value of the decision or label that is positive"},
        "count": column | {"help": "how many people each row stands for"},
        "weight": column | {"help": "survey weights"},
        "selected": column | {"help": "how many were selected, out of --total"},
        "total": column | {"help": "how many were considered"},
        "person": column | {"help": "an ID, where several rows are about one person"},
        "unknown": values | {"help": "a value that means that the group is not known"},
        "known": values | {"help": "a value to keep as a group, such as 'Decline to state'"},
        "keep": values | {"metavar": "COL=VALUE", "help": "use only the rows with these values"},
        "bands": values | {"metavar": "COL=EDGES", "help": "cut a number into bands: age=25,45,65"},
        "rename": values | {"metavar": "COL=OLD=NEW", "help": "rename a group; one new name merges several"},
        "join": {"metavar": "FILE", "help": "a second file that holds the groups"},
        "join-on": column | {"help": "the ID that both files have"},
    }
    group = parser.add_argument_group("columns")
    for name, options in flags.items():
        if name not in without:
            group.add_argument(f"--{name}", **options)


def add_criteria_flags(parser: argparse.ArgumentParser, *, several_models: bool = False) -> None:
    add = parser.add_argument_group("criteria").add_argument
    cut = "the lowest score that is positive, or 'median' for those above it"
    if several_models:
        each = "one for all, one for each score in order, or SCORE=CUT"
        add("--threshold", metavar="CUT", action="append", help=f"{cut}; {each}")
    else:
        add("--threshold", metavar="CUT", help=cut)
    add("--alpha", metavar="A", help="the significance level (default: 0.05)")
    add("--target", metavar="BPS", help="the BPS that verdicts are against (default: 80)")
    add("--require", metavar="METRIC=BPS", action="append", help="a BPS that must be shown to be met: fpr=80")
    add(
        "--reference", metavar="COL=VALUE", action="append", help="the reference group (default: the highest)"
    )
    add("--min-share", metavar="SHARE", help="leave smaller groups out of ratios: 0.02 for the 2%% rule")
    add("--min-size", metavar="N", help="leave groups of fewer people out of ratios")
    add("--stratum", metavar="COL", help="also compare selection rates within each job or site")
    add("--tier", metavar="COL", help="tiers, for the Local Law 144 tables")
    add("--adverse", action="store_true", help="being selected is the bad outcome")
    add("--selection", action="store_true", help="add the selection audit, though there are true labels")
    parser.add_argument("--settings", metavar="FILE", help="saved settings, which other flags override")
    parser.add_argument("--report", metavar="FILE", help="write a report: .html or .xlsx")
