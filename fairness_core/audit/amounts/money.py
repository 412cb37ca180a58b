"""Reads sums such as $52,000, where the digits alone do not show what the comma means."""

from copy import copy
from dataclasses import replace

import pyarrow.compute as pc

from fairness_core.tables import Column
from fairness_core.tables.columns import NumberColumn
from fairness_core.tables.values.numbers import decimal_evidence

_LEADING_SIGN = r"(?i)^[ (+-]*(?:(?:us)?\$|£|usd|gbp) ?[1-9]\d{0,2},\d{3}"


def as_money(column: Column) -> Column:
    """After a dollar or pound sign the comma is for thousands, unless the file gives a reason to doubt it."""
    marks = column.marks
    if isinstance(column, NumberColumn) or marks.given or marks.doubt_point or marks.seen == ",":
        return column
    if not pc.match_substring_regex(column.distinct, _LEADING_SIGN).true_count:
        return column
    if decimal_evidence(column.distinct):
        return column
    money = copy(column)
    money.marks = replace(marks, given=".")
    return money
