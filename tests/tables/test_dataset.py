"""The one reader of roles, for a subject that it has never heard of."""

from typing import Annotated

import pandas as pd

from fairness_core.base.options import Options
from fairness_core.tables import LayoutOptions, RowAccount, open_table
from fairness_core.tables.dataset import read_dataset
from fairness_core.tables.options import Reading, Unknown, column, columns
from fairness_core.tables.values.identifiers import identifiers
from tests.tables import reading


class Payroll(Options):
    group: Annotated[tuple[str, ...], columns("Groups", "Who is compared.", "groups")] = ()
    plan: Annotated[str | None, column("Plan", "What was chosen.", "choices", ("no plan",))] = None
    pay: Annotated[str | None, column("Pay", "A year's.", "number")] = None
    hired: Annotated[str | None, column("Hired", "A date.", "time")] = None
    bonus: Annotated[str | None, column("Bonus", "Yes or no.", "classes", gaps=())] = None
    unknown: Unknown = ()


TABLE = open_table(
    pd.DataFrame(
        [
            ("F", "0", "$10", "1970-01-02", "yes"),
            ("0", "Declined", "20", "1970-01-03", ""),
            ("M", "", "", "1970-01-04", "no"),
            ("M", "0", "much", "1970-01-05", "no"),
            ("M", "0", "50", "", "no"),
        ],
        columns=["Sex", "plan", "pay", "hired", "bonus"],
    )
)
ROLES = Payroll(group="sex", plan="plan", pay="pay", hired="hired", bonus="bonus", unknown=["0", "X"])


def test_each_role_is_read_as_what_it_holds():
    data = read_dataset(TABLE, ROLES)
    assert data.columns["group"]["Sex"].codes.tolist() == [0, -1, 1, 1, 1]
    assert data.one("plan").names == ("0", "Declined")
    assert data.one("pay").values[:2].tolist() == [10, 20]
    assert data.one("hired").values[:2].tolist() == [1, 2]
    assert data.one("bonus").codes.tolist() == [1, -1, 0, 0, 0]
    reasons = ["no plan", "something other than a number in 'pay'", "no value in 'hired'"]
    assert data.ledger.account() == RowAccount(5, 2, dict.fromkeys(reasons, 1))
    assert data.ledger.keep.tolist() == [True, True, False, False, False]
    not_a_number, idle = data.warnings
    assert "'much'" in not_a_number
    assert "'unknown' names 'X', which is in none" in idle


def test_a_row_is_left_out_for_the_first_of_its_gaps():
    data = read_dataset(TABLE, ROLES.replaced({"hired": None}), first=["pay"])
    assert list(data.ledger.account().left_out) == [
        "no value in 'pay'",
        "something other than a number in 'pay'",
    ]
    assert data.one("hired") is None


def test_identifiers_are_the_same_however_a_spreadsheet_wrote_them():
    found = identifiers(
        reading.column("b", "17", " 17.0", "１７", "017", "NULL", "Unknown.", " ", "B", "a  z", "a z")
    )
    assert found.tolist() == [4, 1, 1, 1, 0, -1, -1, -1, 2, 3, 3]
    assert identifiers(reading.column("", "NA")).tolist() == [-1, -1]


def test_the_layouts_types_name_its_options():
    assert list(LayoutOptions.__annotations__) == list(Reading.model_fields)
