"""How the rows are divided into periods, and which periods count."""

from typing import Annotated

from fairness_core.base.options import Options, choice, number, switch, text
from fairness_core.tables.options import column
from fairness_core.tables.values.dates import DATE_ORDERS

MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


class Watching(Options):
    """Without `period`, each file is a period."""

    heading = "periods"

    period: Annotated[
        str | None,
        column("Date or period column", "When each decision was made: a date, or the name of a period."),
    ] = None
    every: Annotated[
        str | None,
        choice(
            "Length of a period",
            "How dates are grouped into periods. The default is months, unless the dates are quarters or "
            "years.",
            {name: name.capitalize() for name in MONTHS_IN},
        ),
    ] = None
    dates: Annotated[
        str | None, choice("Order of dates", "How to read a date such as 03/04/20.", DATE_ORDERS)
    ] = None
    start: Annotated[
        str | None,
        text(
            "Start from",
            "The first period to use, such as 2024-07. Use it to start again after you replace a model.",
            "PERIOD",
        ),
    ] = None
    complete: Annotated[
        bool,
        switch(
            "The last period is complete",
            "Count the last period even though its dates stop before the period ends.",
        ),
    ] = False
    unlabelled: Annotated[
        float,
        number(
            "Share that may lack a label",
            "If a larger share of a period's people have no true label, only selection rates are given for "
            "that period.",
            0,
            1,
        ),
    ] = 0.05
