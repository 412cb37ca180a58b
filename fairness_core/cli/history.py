"""`evenhand history`"""

import argparse
from collections.abc import Iterable
from typing import Any

from fairness_core.cli.output import call_and_print
from fairness_core.cli.reading import add_reading_flags
from fairness_core.history import compare_windows
from fairness_core.history.models import MODELS
from fairness_core.history.present.run import summary
from fairness_core.history.settings import LAST_EVENTS, OUTCOMES, SPLITS
from fairness_core.tables.values.dates import DATE_ORDERS

_COLUMNS: dict[str, Any] = {"metavar": "COL", "action": "append"}
_VALUES: dict[str, Any] = {"metavar": "VALUE", "action": "append"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("events").add_argument
    add("--person", metavar="COL", help="who the event is about")
    add("--time", metavar="COL", help="its date, or a number such as a year")
    add("--group", **_COLUMNS, help="a protected attribute, which no model sees")
    add("--label", metavar="COL", help="the outcome, or the flag that it is derived from")
    add("--positive", **_VALUES, help="a value of the label that is positive")
    add(
        "--outcome",
        metavar=_any(OUTCOMES),
        help="the label itself (default), or at the next or any later event",
    )
    add("--last", metavar=_any(LAST_EVENTS), help="last events under a derived outcome (default: drop)")
    add("--feature", **_COLUMNS, help="something known at the event (default: every other column)")
    add("--category", **_COLUMNS, help="a feature whose numbers are codes")
    add("--wide", action="store_true", help="each row is a person, with columns such as date_1, date_2")
    add("--dates", metavar=_any(DATE_ORDERS), help="how to read a date such as 03/04/20")
    add("--unknown", **_VALUES, help="a value that means that the group is not known")
    add("--known", **_VALUES, help="a value to keep as a group, such as 'Decline to state'")
    add = parser.add_argument_group("training").add_argument
    add(
        "--window",
        metavar="N",
        action="append",
        help="past events to see: 5, or 0,1,5 (default: the paper's)",
    )
    add("--model", metavar=_any(MODELS), help="default: logistic")
    add("--repeats", metavar="N", help="random 80:20 splits (default: 10)")
    add("--split", metavar=_any(SPLITS), help="default: person; the paper's split by record flatters")
    add("--seed", metavar="N", help="default: 0")
    add("--jobs", metavar="N", help="processes to train in (default: one a core)")
    add = parser.add_argument_group("choosing").add_argument
    add("--keep", metavar="COL=VALUE", action="append", help="compare only these groups; all are trained on")
    add("--require", metavar="METRIC=BPS", action="append", help="a BPS that must be shown to be met: fpr=80")
    add(
        "--metric",
        action="append",
        help="rank on this metric (default: those required, else the paper's six)",
    )
    add("--tolerance", metavar="GAP", help="the accuracy that may be given up (default: 0.02)")
    add("--alpha", metavar="A", help="the significance level (default: 0.05)")
    add("--target", metavar="BPS", help="the BPS that verdicts are against (default: 80)")
    add("--min-share", metavar="SHARE", help="leave smaller groups out of ratios: 0.02 for 2%%")
    parser.add_argument("--predictions", metavar="FILE", help="write the held-out predictions: .csv")
    add_reading_flags(parser)


def run(options: dict[str, Any]) -> int:
    call_and_print(compare_windows, options, summary)
    return 0


def _any(options: Iterable[str]) -> str:
    return "|".join(options)
