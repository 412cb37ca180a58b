"""Which value of a decision or a label is positive, and whether that value is adverse for the person."""

import re
from collections.abc import Mapping, Sequence

from fairness_core.tables.guessing import Profile
from fairness_core.tables.guessing.profiles import in_words, says

GOOD_VALUE = (
    "hired?|selected|approved?|accept|accepted|admit|admitted|advanced?|offer|offered|shortlisted|pass|passed|"
    "promoted|granted|originated|recommended"
)
BAD_VALUE = (
    "reject|rejected|deny|denied|declined?|fail|failed|refused|knocked out|knock ?out|screened out|"
    f"disqualified|(?:not|no|do not) (?:{GOOD_VALUE})"
)
BAD_EVENT = (
    "default|defaulted|delinquent|charged off|chargeoff|bad|fraud|fraudulent|recid|recidivism|reoffended|"
    "rearrested"
)
_GOOD_EVENT = "repay|repaid|repayment|paid|success|good|credit score|fico"
_YES, _NO = "1|yes|y|true|t|pos|positive|high|high risk", "0|no|n|false|f|neg|negative|low|low risk"
_BY_THE_PERSON = (
    "offer declined|declined offer|by (?:the )?(?:applicant|candidate)|(?:applicant|candidate) .*"
)
_UNDECIDED = "withdrawn?|withdrew|pending|active|in (?:process|progress|review)|under review|incomplete"
HMDA_ACTION = "^action (?:taken|type)(?: name| code)?$"
_HMDA_ACTIONS = {
    "1": "loan originated",
    "2": "approved but not accepted",
    "3": "application denied",
    "4": "withdrawn by the applicant",
    "5": "file closed as incomplete",
    "6": "purchased loan",
    "7": "preapproval denied",
    "8": "preapproval approved but not accepted",
}
"""The codes of `action_taken` in the Home Mortgage Disclosure Act's data (12 CFR 1003.4(a)(8))."""


def side_of(value: str) -> bool | None:
    """Whether a value is plainly the positive class, or plainly the negative one."""
    value = re.sub(r"^\d+:|^tested[ _]", "", value)  # as Weka writes its classes
    if value.startswith((">", "<")):
        return value.startswith(">")
    words = in_words(value.removesuffix(".0"))
    if says(words, _BY_THE_PERSON):
        return None
    if says(words, "approved but not accepted"):
        return True
    if says(words, f"^(?:{_NO})$|{BAD_VALUE}|^(?:no|not|non)") or value == "-1":
        return False
    return says(words, f"^(?:{_YES})$|{GOOD_VALUE}") or None


def meaning_of(column: Profile, value: str) -> str:
    """What a code stands for, where that is known."""
    return _HMDA_ACTIONS.get(value, "") if column.is_called(HMDA_ACTION) else ""


def positive_values(column: Profile) -> list[str]:
    """Returns the positive values, if both sides are present and every value is clear or undecided."""
    sides = {value: side_of(meaning_of(column, value) or value) for value in column.values}
    if sum(side is True for side in sides.values()) == 1:
        sides = {value: side for value, side in sides.items() if not says(in_words(value), _UNDECIDED)}
    if len(sides) == 2 and None in sides.values():  # as in "Default" and "No default"
        first, second = sorted(sides, key=len)
        is_negated = re.fullmatch(rf"(?:no|not|non) {in_words(first)}", in_words(second))
        return [first] if is_negated else []
    return [value for value, side in sides.items() if side] if set(sides.values()) == {True, False} else []


def is_good_news(words: str) -> bool | None:
    """Says whether a column or value with this name is good for the person. None if the name does not say."""
    if says(words, f"{BAD_VALUE}|{BAD_EVENT}|flagged|^pd$|risk score|high risk"):
        return says(words, f"(?:no|not|non) (?:{BAD_EVENT})")
    return says(words, f"{GOOD_VALUE}|{_GOOD_EVENT}") or None


def positive_is_good(columns: Mapping[str, Sequence[str]]) -> tuple[str, bool] | None:
    """Returns the first value or column whose name shows if the positive class is favourable, and the answer.

    `columns` has each column's positive values, starting with the decision column.
    """
    for value in (value for values in columns.values() for value in values):
        if (news := is_good_news(in_words(value))) is not None:
            return value, news
    for column, values in columns.items():
        if (news := is_good_news(in_words(column))) is not None:
            is_negated = any(says(in_words(value), f"^(?:{_NO})$") for value in values)
            return column, news != is_negated
    return None
