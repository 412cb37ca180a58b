"""Which amount is audited, and which controls are used."""

from typing import Annotated

from fairness_core.base.options import Options, number, switch, values
from fairness_core.tables.options import column, columns


class Measuring(Options):
    heading = "amounts"

    amount: Annotated[
        str | None, column("Amount column", "A price, pay, a limit, or the number that a model predicts.")
    ] = None
    actual: Annotated[
        str | None,
        column(
            "Actual value column",
            "What the amount should have been. If you give this column, the errors are audited too.",
        ),
    ] = None
    control: Annotated[
        tuple[str, ...],
        columns(
            "Controls",
            "Legitimate reasons for a different amount, such as job or credit score. The adjusted gap "
            "compares people who have the same values of these.",
        ),
    ] = ()
    category: Annotated[
        tuple[str, ...],
        values(
            "Numbers that are categories",
            "Controls whose numbers are codes and not amounts, such as a branch number.",
            "COL",
        ),
    ] = ()
    max_gap: Annotated[
        float,
        number(
            "Largest acceptable gap",
            "The largest gap that you accept, in the amount's own units. With logarithms, 0.05 is about 5%. "
            "With 0, any statistically significant gap is reported.",
            0,
        ),
    ] = 0.0
    log: Annotated[
        bool,
        switch(
            "Compare logarithms",
            "Audit the amount's natural logarithm, as studies of pay do. A gap of 0.05 is then about 5%, "
            "and a few very large amounts matter less.",
        ),
    ] = False
